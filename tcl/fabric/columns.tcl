# The fabric object's methods that choose ports and read them by column.

package require ibis::fabric::object

namespace eval ::ibis::fabric {
    variable readOptions {{-modifier M {} {}} {-numeric}}
}

oo::define ::ibis::Fabric {
    method select {args} {
        set given [ibis::parseWith ?KIND? {{-of REFS} {-type TYPE} {-where CONDITIONS}} $args \
            {$fabric select ?KIND? ?-of REFS? ?-type TYPE? ?-where CONDITIONS?}]
        set everywhere [expr {![dict exists $given of]}]
        set given [dict merge {kind ports of {} where {}} $given]
        set refs [ibis::c::fabric_select $handle [dict get $given kind] $everywhere [dict get $given of]]
        if {[dict exists $given type]} {
            set type [lsearch -inline -exact -nocase {Switch CA Router} [dict get $given type]]
            if {$type eq ""} {ibis::refuse "a node's type is Switch, CA or Router"}
            set refs [my filter $refs [list type eq $type]]
        }
        my filter $refs [dict get $given where]
    }

    method filter {refs conditions args} {
        set how [my How "filter REFS CONDITIONS" $args]
        if {![string is list $conditions] || [llength $conditions] % 3} {
            ibis::refuse "each condition is three words, such as {state ne Active}"
        }
        foreach {name test operand} $conditions {
            set refs [ibis::c::fabric_filter $handle $name $refs {*}$how $test $operand]
        }
        return $refs
    }

    method ref {args} {
        lassign [my Find [my Parse ref $args {{-port N}}]] position number
        ibis::c::fabric_port $handle $position $number
        expr {$position * 256 + $number}
    }

    method column {name refs args} {
        my Column $name $refs [my How "column COLUMN REFS" $args]
    }

    method columns {names refs args} {
        set how [my How "columns COLUMNS REFS" $args]
        set columns {}
        foreach name $names {dict set columns $name [my Column $name $refs $how]}
        return $columns
    }

    method kinds {names refs args} {
        set how [my How "kinds COLUMNS REFS" $args]
        if {![llength $names]} {ibis::refuse "name at least one column"}
        ibis::c::distinct_rows [lmap name $names {my Column $name $refs $how}]
    }

    method group {names refs args} {
        lassign [my kinds $names $refs {*}$args] kinds indexes
        foreach index $indexes ref $refs {lappend members($index) $ref}
        set groups {}
        set index -1
        foreach kind $kinds {dict set groups $kind $members([incr index])}
        return $groups
    }

    method bytes {attribute ref args} {
        set modifier [lindex [my How "bytes ATTRIBUTE REF" $args] 0]
        my Place $ref
        # A name without a layout is a column only once it has been put.
        if {[catch {ibis::c::fabric_subject $handle $attribute}]
                && [lsearch -exact -nocase [my attributes] $attribute] < 0} return
        lindex [ibis::c::fabric_column $handle $attribute@bytes [list $ref] $modifier 0] 0
    }

    method routing {args} {
        set given [ibis::parseWith WHAT {{-unicast} {-pairs N {} 0}} $args \
            {$fabric routing check|balance|tables|entries ?-unicast? ?-pairs N?}]
        set multicast [expr {![dict get $given unicast]}]
        switch -- [dict get $given what] {
            check {ibis::c::routing_check $handle $multicast [dict get $given pairs]}
            balance {ibis::c::routing_balance $handle}
            tables {ibis::c::routing_tables $handle $multicast}
            entries {ibis::c::routing_entries $handle $multicast}
            default {ibis::refuse "bad word [ibis::quote [dict get $given what]]: must be check, balance, tables or entries"}
        }
    }

    method attributes {} {ibis::c::fabric_attributes $handle}
    method readings {attribute ref} {ibis::c::fabric_readings $handle $attribute {*}[my Place $ref]}
    method table {attribute ref} {ibis::c::fabric_table $handle $attribute {*}[my Place $ref]}

    method records {attribute args} {
        set options [lrepeat [lindex [my How "records ATTRIBUTE" $args] 1] -numeric]
        lassign [ibis::c::fabric_subject $handle $attribute] - class layout
        if {$class != 3} {ibis::refuse "$layout is no SA record: use `column`"}
        set reading [lindex [my readings $attribute [lindex [my select nodes] 0]] 0]
        if {$reading eq "" || [dict get $reading cause] ne ""} {
            ibis::refuse "this fabric has no table of $layout: it was not read"
        }
        set bytes [dict get $reading bytes]
        set size [ibis::c::layout_size $layout]
        set records {}
        for {set at 0} {$at + $size <= [string length $bytes]} {incr at $size} {
            lappend records [ibis attribute decode $layout [string range $bytes $at $at+[expr {$size - 1}]] {*}$options]
        }
        return $records
    }

    method put {attribute ref bytes args} {
        set given [ibis::parseWith {} [list {-modifier M {} 0} [list -time US {} [clock microseconds]]] $args \
            {$fabric put ATTRIBUTE REF BYTES ?-modifier M? ?-time US?}]
        if {![regexp {^\w[\w:]*$} $attribute]} {ibis::refuse "bad name [ibis::quote $attribute] for an attribute"}
        ibis::c::fabric_put $handle $attribute {*}[my Place $ref] \
            [ibis::integer -modifier [dict get $given modifier] 0 0xffffffff] \
            [ibis::integer -time [dict get $given time] 0 0x7fffffffffffffff] $bytes
    }

    # The modifier, and whether numbers go without their names.
    method How {usage words} {
        if {![llength $words]} {return {{} 0}}
        set given [ibis::parseWith {} $::ibis::fabric::readOptions $words "\$fabric $usage ?-modifier M? ?-numeric?"]
        list [dict get $given modifier] [dict get $given numeric]
    }

    method Column {name refs how} {
        if {$name ni {label peer.label}} {return [ibis::c::fabric_column $handle $name $refs {*}$how]}
        set side [string range $name 0 end-5]
        set names [ibis::c::fabric_column $handle ${side}name $refs {} 0]
        if {![string is print [join $names ""]]} {set names [lmap text $names {ibis::format::text $text}]}
        set numbers [ibis::c::fabric_column $handle ${side}port $refs {} 0]
        set labels [lmap text $names number $numbers {
            if {$number ne ""} {string cat \" $text \"\[ $number \]}
        }]
        set nameless [lsearch -all $labels {""\[*}]
        set ids [if {[llength $nameless]} {
            ibis::c::fabric_column $handle [dict get {label node peer.label peer} $name] $refs {} 0
        }]
        foreach at $nameless {lset labels $at [lindex $ids $at]\[[lindex $numbers $at]\]}
        return $labels
    }
}

# The columns of a finding for each port, as `$report add` takes them.
proc ::ibis::fabric::findings {fabric refs check severity messages} {
    ibis::report::finding $check $severity {}
    set count [llength $refs]
    dict create check [lrepeat $count $check] severity [lrepeat $count $severity] \
        {*}[$fabric columns {node name port} $refs] peer [$fabric column peer.label $refs] message $messages
}

# A list in parts that are small enough to hold many columns of.
proc ::ibis::fabric::chunks {list {size 2048}} {
    set chunks {}
    for {set first 0} {$first < [llength $list]} {incr first $size} {
        lappend chunks [lrange $list $first [expr {$first + $size - 1}]]
    }
    return $chunks
}
