# The verb `snapshot`: everything that can be read without harm, in one file.

package require ibis::tools::cables::read
package require ibis::fabric::harmless
package require ibis::fabric::places

namespace eval ::ibis::tool::snapshot {
    namespace path ::ibis::tool
}

proc ::ibis::tool::snapshot::Verb {port args} {
    set given [ibis::parse snapshot $args]
    set path [dict get $given file]
    if {[dict exists $given source]} {ibis::fabric::declareFrom [dict get $given source]}
    set attributes [Attributes $given]
    if {$path ne "-"} {mustBeWritable $path}
    ibis::report::build snapshot $args report {
        ibis::fabric::using $port {} fabric -report $report {
            set refs [if {[llength [dict get $given place]]} {list [Refs $fabric [dict get $given place]]}]
            set also [Names $given also]
            set optional [lmap name $attributes {
                if {$name in $also || ![ibis::fabric::isOptional $name]} continue
                set name
            }]
            $fabric collect [lmap name $attributes {if {$name in $optional} continue; set name}] {*}$refs
            $report set unanswered [lmap name $optional {
                set gaps [$fabric collect [list $name] {*}$refs -optional]
                if {[ibis::fabric::isAnswered $fabric $name]} {
                    foreach gap $gaps {if {![IsDeclared $name]} {$fabric miss [dict get $gap message]}}
                    continue
                }
                if {![llength $gaps]} continue
                set name
            }]
            Registers $fabric [Names $given without] {*}$refs
            if {[$fabric live] ne ""} {NoteEntries $port $fabric {*}$refs}
            if {![llength $refs]} {AskManager $fabric [Names $given without]}
            $fabric save -- $path
            $report set file $path {*}[dict filter [$fabric summary] key nodes links] \
                attributes [$fabric attributes] bytes [if {$path ne "-"} {file size $path}]
        }
    }
}

# Modules, bit error rates and the chips' temperatures. Nodes without a vendor's agent have none.
proc ::ibis::tool::snapshot::Registers {fabric without args} {
    if {"PCAM" in $without || "MlnxGeneralInfo" ni $without && ![ibis::fabric::isAnswered $fabric MlnxGeneralInfo]} return
    set refs [if {[llength $args]} {lindex $args 0} else {$fabric select}]
    if {[cables::whyUnanswered $fabric $refs] ne ""} return
    cables::collect $fabric $refs [dict values [dict remove {PDDR modules PPCNT ber} {*}$without]]
    if {"MTMP" ni $without} {$fabric collect MTMP [$fabric filter $refs {PCAM@cause eq {}}]}
}

# An answer tells by which port its request came in, and by LID only the switch knows which that is.
proc ::ibis::tool::snapshot::NoteEntries {port fabric args} {
    set refs [$fabric select nodes -type Switch {*}[if {[llength $args]} {list -of {*}$args}] -where {lid > 0 lid < 0xc000}]
    set requests [lmap lid [$fabric column lid $refs] {list get NodeInfo -lid $lid -retries 0 -fields {NodeGUID LocalPortNum}}]
    foreach ref $refs guid [$fabric column node.guid $refs] result [$port batch $requests] {
        if {[dict get $result status] ne "ok" || [dict get $result value NodeGUID] != $guid} continue
        $fabric put EntryPort $ref [binary format c [dict get $result value LocalPortNum]]
    }
}

# What only the SA knows, and `check` and `routes` need: its groups, and the SLs of paths in a circle.
proc ::ibis::tool::snapshot::AskManager {fabric without} {
    if {![llength [$fabric select endports -where {SMInfo.SMState eq Master}]]} return
    if {"MCMemberRecord" ni $without} {$fabric collect MCMemberRecord -optional}
    foreach table {LinearForwardingTable MulticastForwardingTable SLtoVLMappingTable} {
        if {$table in $without} return
    }
    package require ibis::tools::routes
    routes::analyse $fabric 1
}

proc ::ibis::tool::snapshot::IsDeclared {name} {
    dict get [ibis attribute info [regsub {^.*:} $name ""]] declared
}

# The attributes of an option, as they are spelt.
proc ::ibis::tool::snapshot::Names {given option} {
    lmap word [if {[dict exists $given $option]} {regexp -all -inline {[^\s,{}]+} [dict get $given $option]}] {
        regexp {^(.*:)?(.*)$} $word - class name
        string cat $class [dict get [ibis attribute info $name] name]
    }
}

proc ::ibis::tool::snapshot::Attributes {given} {
    set without [Names $given without]
    set attributes {}
    foreach name [concat [ibis::fabric::harmless] [Names $given also]] {
        if {$name ni $without && $name ni $attributes} {lappend attributes $name}
    }
    return $attributes
}

proc ::ibis::tool::snapshot::Refs {fabric places} {
    concat {*}[lmap {id numbers} [ibis::place::nodes $fabric $places] {
        set main [$fabric ref -id $id]
        if {![llength $numbers]} {concat $main [$fabric select -of $main]} else {
            lmap number $numbers {$fabric ref -id $id -port $number}
        }
    }]
}

proc ::ibis::tool::snapshot::Print {result args} {
    dict with result {}
    if {$file eq "-"} return
    string cat "Saved [ibis::files::label $file]: [count $nodes node] and [count $links link]\
        in [count [expr {($bytes + 1023) / 1024}] KiB KiB]" \
        [if {[llength $unanswered]} {string cat "; no node answers [ibis::choices $unanswered]"}] \
        [if {[llength $gaps]} {string cat "; incomplete: [count [llength $gaps] gap]"}]
}

ibis::verb snapshot ::ibis::tool::snapshot::Verb {
    summary "Save everything that can be read without harm"
    group files
    arguments {FILE ?PLACE...?}
    options {
        {-also NAMES "further attributes or SA tables to save"}
        {-without NAMES "attributes to leave out"}
        {-source FILE "a script that declares attributes, which are saved too"}
    }
    details "A name that ends in .gz is compressed, and - is standard output. No key is saved.\nWith\
        places, the file has the whole topology, but the tables and counters of only those."
    examples {
        {ibis snapshot week52.json.gz}
        {ibis snapshot leaf.json leaf-0-0 -without SLtoVLMappingTable}
    }
    report {
        gaps gaps
        values {nodes number links number bytes number attributes {list string} unanswered {list string}}
    }
    print ::ibis::tool::snapshot::Print
}
