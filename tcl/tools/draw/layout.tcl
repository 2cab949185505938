# Where each node goes. Graphviz would take minutes to lay out a large fat tree.

package require ibis::tools::draw::graph

# The tiers from the bottom up, each a list of nodes from left to right. Nodes start in the order
# of their names; then each moves towards the middle of its neighbours, which untangles a tree.
proc ::ibis::tool::draw::Rows {graph tiers} {
    set neighbours [Neighbours $graph]
    set byTier {}
    foreach {id -} [lsort -stride 2 -index 1 -dictionary [dict map {id node} [dict get $graph nodes] {
        dict get $node name
    }]] {
        dict lappend byTier [dict get $tiers $id] $id
    }
    set rows [dict values [lsort -stride 2 -integer $byTier]]
    set last [expr {[llength $rows] - 1}]
    set lowest [expr {$last > 0 && [dict exists $byTier 0]}]
    set moves {}
    for {set i $lowest} {$i < $last} {incr i} {lappend moves [expr {$i + 1}] $i}
    for {set i $last} {$i > 0} {incr i -1} {lappend moves [expr {$i - 1}] $i}
    foreach {moving fixed} $moves {
        set places {}
        foreach id [lindex $rows $fixed] {dict set places $id [dict size $places]}
        set middle 0
        set middles [lmap id [lindex $rows $moving] {
            set near [lmap peer [lsort -unique [dict get $neighbours $id]] {
                if {[dict exists $places $peer]} {dict get $places $peer} else continue
            }]
            if {[llength $near]} {set middle [expr {[tcl::mathop::+ 0.0 {*}$near] / [llength $near]}]}
            list $id $middle
        }]
        # Going down, a row of switches that is already grouped by what is below it stays so.
        if {$moving < $fixed && $moving > $lowest} continue
        lset rows $moving [lmap pair [lsort -real -index 1 $middles] {lindex $pair 0}]
    }
    return $rows
}

# Returns each node's place, the picture's width, and the greatest rise from tier to tier. A place is
# x, y, and the heights at which lines leave the row, downward and upward. All are in points, of
# which a character takes about 6. If COMPACT, a long row takes two lines, and a short one rises less.
proc ::ibis::tool::draw::Places {graph rows captions compact} {
    lassign {} rooms steps lengths
    foreach row $rows {
        set own [lmap id $row {dict get $captions $id}]
        set room [expr {[tcl::mathfunc::max 4 {*}[lmap line [concat {*}$own] {string length $line}]] * 6 + 18}]
        set height [expr {[tcl::mathfunc::max {*}[lmap lines $own {llength $lines}]] * 12 + 20}]
        set step [expr {$compact && $room * [llength $row] > 1100 ? $height : 0}]
        if {$step} {set room [expr {$room / 2 + 8}]}
        lappend steps $step
        lappend rooms $room
        lappend lengths [expr {$room * [llength $row]}]
    }
    set width [tcl::mathfunc::max [expr {$compact ? 500 : 0}] {*}$lengths]
    set rise [expr {max($compact ? 140 : 110, $width / 9)}]
    set y 0
    foreach row $rows step $steps length $lengths next [lrange $lengths 1 end] {
        set at -1
        foreach id $row {
            dict set places $id [list [expr {$width * [incr at 2] / [llength $row] / 2}] [expr {$y + $at / 2 % 2 * $step}] \
                [expr {$y - $step * 2 / 3}] [expr {$y + $step * 5 / 3}]]
        }
        incr y [expr {$step * 2 + ($compact && $next ne "" ? max(140, max($length, $next) / 9) : $rise)}]
    }
    # A few hosts under many switches hang below their own.
    if {[llength [lindex $rows 0]] < [llength [lindex $rows 1]] && ![lindex $steps 0]} {
        set neighbours [Neighbours $graph]
        set free 0
        foreach id [lindex $rows 0] {
            if {[dict get $graph nodes $id type] eq "Switch"} break
            set above [lindex [concat [dict get $neighbours $id] $id] 0]
            set x [expr {max($free, [lindex [dict get $places $above] 0])}]
            dict set places $id [list $x {*}[lrepeat 3 [expr {[lindex [dict get $places [lindex $rows 1 0]] 2] - max(110, $rise / 2)}]]]
            set free [expr {$x + [lindex $rooms 0]}]
        }
    }
    list $places $width $rise
}

# The NUMBERth line from a place to one above or beside it, as the four points of its part between
# the rows. It is an arc within a tier, and lies beside an earlier line.
proc ::ibis::tool::draw::Curve {from to number rise isLevel} {
    lassign [list [lindex $from 0] [lindex $from 3] [lindex $to 0] [lindex $to [expr {$isLevel ? 3 : 2}]]] x0 y0 x1 y1
    set lift [expr {$isLevel ? $rise * $number / 3 : 0}]
    set shift [expr {$isLevel ? 0 : ($number - 1) * $rise / 6}]
    list [list $x0 $y0] {*}[lmap part {1 2} {
        list [expr {$x0 + ($x1 - $x0) * $part / 3 + $shift}] [expr {$y0 + ($y1 - $y0) * $part / 3 + $lift}]
    }] [list $x1 $y1]
}

# The point that lies this PART of the way along a curve.
proc ::ibis::tool::draw::Along {curve part} {
    set rest [expr {1 - $part}]
    lmap axis {0 1} {
        lassign [lmap point $curve {lindex $point $axis}] a b c d
        expr {round($rest**3 * $a + 3 * $rest**2 * $part * $b + 3 * $rest * $part**2 * $c + $part**3 * $d)}
    }
}

# The points of a whole line, which goes straight on from each end of a curve to the node there.
proc ::ibis::tool::draw::Line {from curve to} {
    lassign [list [lrange $from 0 1] [lrange $to 0 1] [lindex $curve 0] [lindex $curve end]] from to first last
    concat [if {$from ne $first} {list $from $from $first}] $curve [if {$to ne $last} {list $last $to $to}]
}
