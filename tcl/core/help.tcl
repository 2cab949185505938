# `ibis help`: text made from the declarations of verbs and attributes.

package require ibis::core::attributes

namespace eval ::ibis::help {}

ibis::verb help ibis::help::Run {
    summary "List the verbs, or describe a verb or an attribute"
    arguments ?TOPIC?
    details "TOPIC is a verb, an attribute, a field, or the word attributes."
    print {apply {{text args} {set text}}}
    json {apply {{text args} {ibis::json::encode string $text}}}
    complete {apply {args {
        if {![llength $args]} {concat attributes [ibis::verbNames] [ibis attribute names]}
    }}}
}

proc ::ibis::help::Run {port args} {
    set given [ibis::parse help $args]
    if {![dict exists $given topic]} {return [Verbs]}
    set topic [dict get $given topic]
    if {[string tolower $topic] eq "attributes"} {return [Attributes]}
    if {[string tolower $topic] in [ibis::verbNames]} {return [Verb [string tolower $topic]]}
    if {![catch {ibis attribute info $topic} info]} {return [Attribute $info]}
    set rows [FieldsNamed $topic]
    if {![llength $rows]} {
        ibis::refuse "no help on [ibis::quote $topic]: `ibis help` lists the verbs,\
            and `ibis help attributes` the attributes"
    }
    ibis::format::table {Attribute Field Bit Width Values} $rows
}

proc ::ibis::help::FieldsNamed {topic} {
    concat {*}[lmap name [ibis attribute names] {
        lmap field [dict get [ibis attribute info $name] fields] {
            if {![string equal -nocase [dict get $field name] $topic]} continue
            list $name {*}[FieldRow $field]
        }
    }]
}

proc ::ibis::help::Indented {headings rows} {
    regsub -all -line ^ [ibis::format::table $headings $rows] "  "
}

proc ::ibis::help::Verbs {} {
    set rows [lmap verb [ibis::verbNames] {list $verb [dict get [ibis::declaration $verb] summary]}]
    return "ibis VERB ...\n\n[Indented {} $rows]\n\nSee also `ibis help VERB`,\
        `ibis help attributes` and `ibis help ATTRIBUTE`."
}

proc ::ibis::help::Verb {name} {
    set declared [ibis::declaration $name]
    set parts [list [ibis::usage $name] [dict get $declared summary].]
    set rows [lmap row [dict get $declared options] {
        lassign $row option value help default
        if {$default ne ""} {append help " (default $default)"}
        list [string trim "$option $value"] $help
    }]
    if {[llength $rows]} {lappend parts [Indented {} $rows]}
    if {[dict get $declared details] ne ""} {lappend parts [string trim [dict get $declared details]]}
    join $parts \n\n
}

proc ::ibis::help::ClassNames {info} {
    lmap class [dict get $info classes] {
        set name [dict get [ibis attribute class $class] name]
        if {[string is digit $name]} {format 0x%02x $name} else {set name}
    }
}

proc ::ibis::help::Attributes {} {
    ibis::format::table {Attribute Class Id {}} [lmap name [ibis attribute names] {
        set info [ibis attribute info $name]
        list $name [lindex [ClassNames $info] 0] [format 0x%04x [dict get $info id]] \
            [dict get $info summary]
    }]
}

proc ::ibis::help::Attribute {info} {
    dict with info {}
    set parts [list [ibis::format::text [string trimright "$name: $summary" ": "]]]
    if {[llength $classes]} {
        set vendor [if {$oui} {format ", OUI 0x%06x" $oui}]
        lappend parts "Class [join [ClassNames $info] {, }]$vendor; attribute [format 0x%04x $id];\
            $size bytes; [join $methods {, }]."
    }
    if {[llength $modifiers]} {
        lappend parts [Indented {} [lmap modifier $modifiers {ModifierRow $modifier}]]
    }
    lappend parts [Indented {Field Bit Width Values} [lmap field $fields {FieldRow $field}]]
    join $parts \n\n
}

proc ::ibis::help::ModifierRow {modifier} {
    dict with modifier {}
    set note [expr {$required ? "required" : "default $default"}]
    if {$setif ne ""} {set note "`set` uses 1 if $setif is not 0"}
    list "-$name N" "$min to $max; $note"
}

proc ::ibis::help::FieldRow {field} {
    dict with field {}
    set notes {}
    if {$type ni {integer hex}} {lappend notes [expr {$layout ne "" ? $layout : $type}]}
    if {[llength $enum]} {lappend notes [join [dict keys $enum]]}
    if {[llength $flags]} {lappend notes "any of [join [dict keys $flags]]"}
    dict for {other values} $when {lappend notes "if $other is [ibis::choices $values]"}
    if {$nochange} {lappend notes "acts when written"}
    list $name $offset [expr {$count ? "$count x $width" : $width}] [join $notes "; "]
}
