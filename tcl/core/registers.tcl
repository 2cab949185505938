# The verb `register`. A register is a layout without a class, and `get` does the reading.

package require ibis::core::requests

namespace eval ::ibis::register {}

ibis::verb register ::ibis::register::Run [list \
    summary "Read one of NVIDIA's access registers, list them, or declare one" \
    group requests \
    examples {
        {ibis register  # the names}
        {ibis register MTMP leaf-1-0  # the temperature of its chip}
        {ibis register PDDR leaf-1-0/3 -page Module}
        {ibis register MTMP 0,1 -sensor 64  # by directed route}
        {% ibis register define Fan -id 0x9003 -size 8 -fields {{RPM 48 16}}}
    } \
    arguments {?REGISTER? ?PLACE...? ?FIELDS?} \
    options [concat {{-carrier CARRIER "blocks, tlv or smp; without it, each that fits is tried in that order"}} \
        [lmap row [dict get [ibis::declaration get] options] {
            if {[lindex $row 0] ni {-fields -numeric -raw -lid -dr -guid -name -all -mkey -key -timeout -retries -command}} continue
            set row
        }]] \
    details "`ibis help REGISTER` gives its fields, and its indexes such as -port and -page.
`ibis register define NAME -id ID` takes -size, -modifiers, -fields, -summary and -acts, as an attribute does." \
    print ::ibis::register::Print \
    json ::ibis::register::Json \
    failed {::ibis::register::AsGet failed} \
    report {fill ::ibis::register::Fill} \
    complete ::ibis::register::Complete]

proc ::ibis::register::Run {port args} {
    if {![llength $args]} {return [Rows]}
    set words [lassign $args name]
    if {$name eq "define"} {return [Define {*}$words]}
    set name [Named $name]
    if {[lsearch -exact -nocase [ibis::c::register_names] $name] < 0} {
        package require ibis::core::nearest
        ibis::refuse "no register [ibis::quote $name]: `ibis register` lists them, and `ibis register define`\
            declares one[ibis::suggestion $name [ibis::c::register_names]]"
    }
    $port get $name {*}$words
}

# A register's id stands for its name.
proc ::ibis::register::Named {word} {
    if {![regexp {^0[xX][[:xdigit:]]{1,4}$} $word]} {return $word}
    foreach row [lreverse [Rows]] {if {[dict get $row id] == $word} {return [dict get $row name]}}
    return $word
}

proc ::ibis::register::Define {{name {}} args} {
    set at [lsearch -exact -nocase $args -id]
    if {$at < 0} {ibis::refuse "a register needs a name, -id and -fields"}
    ibis attribute define $name {*}[lset args $at -register]
}

proc ::ibis::register::Rows {} {
    lmap name [ibis::c::register_names] {
        set info [ibis attribute info $name]
        dict create name $name id [dict get $info register] size [dict get $info size] \
            indexes [lmap index [dict get $info modifiers] {string cat - [dict get $index name]}] \
            summary [dict get $info summary]
    }
}

proc ::ibis::register::Reads {words} {
    expr {[llength $words] && [lindex $words 0] ne "define"}
}

# What the declaration of `get` has under that key, for the words that read a register.
proc ::ibis::register::AsGet {key result args} {
    set prefix [dict get [ibis::declaration get] $key]
    if {[Reads $args] && [llength $prefix]} {{*}$prefix $result [Named [lindex $args 0]] {*}[lrange $args 1 end]} else {return 0}
}

proc ::ibis::register::Print {result args} {
    if {[Reads $args]} {return [AsGet print $result {*}$args]}
    if {[llength $args]} return
    ibis::format::table {Register Id Bytes Holds} [lmap row $result {
        dict with row {list $name [format 0x%04x $id] $size $summary}
    }]
}

proc ::ibis::register::Json {result args} {
    if {[Reads $args]} {return [AsGet json $result {*}$args]}
    ibis::json::encode [expr {[llength $args] ? "string" : {list {dict {id number size number indexes {list string}}}}}] $result
}

proc ::ibis::register::Fill {report result args} {
    if {[Reads $args]} {
        return [{*}[dict get [ibis::declaration get] report fill] $report $result [Named [lindex $args 0]] {*}[lrange $args 1 end]]
    }
    $report adapt {tables {registers {{name - string} {id - number} {size - number} {indexes - {list string}} {summary - string}}}}
    if {![llength $args]} {$report add registers -dicts $result}
}

proc ::ibis::register::Complete {args} {
    if {![llength $args]} {return [list define {*}[ibis::c::register_names]]}
    if {[lindex $args end] eq "-carrier"} {return {blocks tlv smp}}
    {*}[dict get [ibis::declaration get] complete] {*}$args
}
