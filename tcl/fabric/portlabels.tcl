# The ports after a place: numbers, ranges, and the labels on a switch's panel.

namespace eval ::ibis::place {
    namespace export labelOfPort portOfLabel

    variable portsPattern {^(\d{1,3}((\.\.|-)\d{1,3}|(/\d{1,3}){0,3})(,(?=.)|$))+$}

    # The port count of a switch, less its aggregation node's -> the ports in each of its cages, and
    # the halves of each port.
    variable cages {80 {1 2}  64 {2 1}  128 {2 2}}
    variable quantum3 0xd2f4
}

proc ::ibis::place::IsPorts {text} {
    variable portsPattern
    expr {[string length $text] < 2048 && [regexp $portsPattern $text]}
}

# The numbers that TEXT, such as 1..4,7, stands for. Only a label needs the node's dict.
proc ::ibis::place::PortNumbers {text node} {
    set numbers {}
    foreach item [split $text ,] {
        if {[string first / $item] >= 0} {
            lappend numbers [portOfLabel $node $item]
            continue
        }
        set ends [lmap end [regexp -all -inline {\d+} $item] {ibis::integer "a port" $end 0 255}]
        if {[lindex $ends 0] > [lindex $ends end]} {ibis::refuse "the ports $item run backwards"}
        for {set number [lindex $ends 0]} {$number <= [lindex $ends end]} {incr number} {
            lappend numbers $number
        }
    }
    lsort -unique -integer $numbers
}

# The number of the port with a label such as 3/2 or 1/3/2. NODE needs `type`, `ports` and `device`.
proc ::ibis::place::portOfLabel {node label} {
    variable cages
    variable quantum3
    if {![regexp {^\d{1,3}(/\d{1,3}){0,3}$} $label]} {
        ibis::refuse "[ibis::quote $label] is no port label, such as 3/2"
    }
    set parts [lmap part [split $label /] {scan $part %d}]
    if {[llength $parts] == 1} {return $parts}
    set count [dict get $node ports]
    if {[dict get $node type] ne "Switch" || [dict get $node device] == $quantum3 || $count > 129} {
        ibis::refuse "the label $label does not tell this node's port: give the port's number"
    }
    set panel [expr {$count / 2 * 2}]
    lassign [dict get [dict merge [list $panel {1 1}] $cages] $panel] inCage halves
    set sizes [list [expr {$panel / $inCage / $halves}] {*}[lsearch -all -inline [list $inCage $halves] 2]]
    # The number of the chip may come first. With it, a port that is not split needs no half.
    if {[llength $parts] == 3 && [llength $sizes] == 3} {lappend parts 1}
    if {[llength $parts] > [llength $sizes] && [lindex $parts 0] == 1} {set parts [lrange $parts 1 end]}
    if {[llength $parts] == 2 && [llength $sizes] == 3} {lappend parts 1}
    set number 0
    foreach part $parts size $sizes {
        if {$part eq "" || $size eq "" || $part < 1 || $part > $size} {
            ibis::refuse "a switch of $count ports has no label $label: its labels run from\
                1/[join [lrepeat [llength $sizes] 1] /] to 1/[join $sizes /]"
        }
        set number [expr {$number * $size + $part - 1}]
    }
    incr number
}

# The label of a switch's port, which is its number unless cages are shared or split.
proc ::ibis::place::labelOfPort {node number} {
    variable cages
    set panel [expr {[dict get $node ports] / 2 * 2}]
    if {![dict exists $cages $panel] || $number < 1 || $number > $panel} {return $number}
    set label ""
    foreach parts [lsearch -all -inline [dict get $cages $panel] 2] {
        set label /[expr {2 - $number % 2}]$label
        set number [expr {($number + 1) / 2}]
    }
    string cat [if {[dict get $cages $panel] eq {2 2}} {string cat 1/}] $number $label
}
