# Finds the loops and dead ends in forwarding tables. Each is reported where it is, and not at the
# switches that only send packets there.

package require ibis::tools

namespace eval ::ibis::tool::routes {
    namespace path ::ibis::tool
}

# Adds `exits` to each switch that has a table: exit port -> the LIDs that it sends there.
proc ::ibis::tool::routes::withExits {tables} {
    # All tables share these numbers, and so the text that printing makes of them.
    set numbers {}
    dict for {id switch} [dict get $tables switches] {
        if {![dict exists $switch unicast]} continue
        set table [dict get $switch unicast]
        while {[llength $numbers] < [llength $table]} {lappend numbers [llength $numbers]}
        foreach exit $table lid [lrange $numbers 0 [llength $table]-1] {lappend groups($exit) $lid}
        dict set tables switches $id exits [lsort -stride 2 -integer [array get groups]]
        array unset groups
    }
    return $tables
}

# Returns findings: dicts of `kind`, `lids`, `path` and `message`. TABLES come from `withExits`.
proc ::ibis::tool::routes::check {tables} {
    set switches [dict get $tables switches]
    set owners [dict get $tables lids]
    set highest [tcl::mathfunc::max 0 {*}[dict keys $owners]]
    set findings {}
    set exits {}
    set homes [Homes $switches]
    dict for {id switch} $switches {
        if {![dict exists $switch exits]} continue
        set own [dict get $switch exits]
        dict set exits $id $own
        ibis::files::blaming "[llength $findings] findings are " {
            ibis::files::need [expr {[llength $findings] * 4000}]
        }
        # A switch drops what is above its table's top.
        for {set lid [llength [dict get $switch unicast]]} {$lid <= $highest} {incr lid} {
            dict lappend own $ibis::tool::noRoute $lid
        }
        set links [dict get $switch links]
        foreach {exit lids} $own {
            if {[dict exists $links $exit] && [dict get $links $exit state] eq "Active"
                && [dict exists $switches [dict get $links $exit node]]} continue
            lappend findings {*}[DeadEnds $switches $owners $homes $id $exit $lids]
        }
    }
    concat $findings [Loops $switches $owners $exits] [Multicast $switches]
}

proc ::ibis::tool::routes::IsInner {link} {
    expr {[dict exists $link role] && [dict get $link role] eq "aggregation"}
}

# Aggregation node -> the switch that it is in.
proc ::ibis::tool::routes::Homes {switches} {
    set homes {}
    dict for {id switch} $switches {
        foreach link [dict values [dict get $switch links]] {
            if {[IsInner $link]} {dict set homes [dict get $link node] $id}
        }
    }
    return $homes
}

proc ::ibis::tool::routes::Finding {kind lids path message} {
    dict create kind $kind lids $lids path $path message $message
}

proc ::ibis::tool::routes::Exit {switches id exit} {
    dict create node $id name [dict get $switches $id name] port $exit
}

# Why nothing can leave by this port, if that is so.
proc ::ibis::tool::routes::Blocked {switch exit} {
    if {$exit > [dict get $switch ports]} {return "which does not exist"}
    if {![dict exists $switch links $exit]} {return "which has no link"}
    set link [dict get $switch links $exit]
    if {[dict get $link state] ni {Active {}}} {
        return "whose link to [label $link] is [dict get $link state]"
    }
}

# None or one finding, for the LIDS that a switch sends to EXIT.
proc ::ibis::tool::routes::DeadEnds {switches owners homes id exit lids} {
    set switch [dict get $switches $id]
    set taker {}
    if {$exit == 0} {
        set taker [list $id 0]
        set why "which is the switch itself"
    } elseif {$exit != $ibis::tool::noRoute && [set why [Blocked $switch $exit]] eq ""} {
        set link [dict get $switch links $exit]
        if {[dict get $link node] eq "" || [dict exists $switches [dict get $link node]]} return
        set taker [list [dict get $link node] [dict get $link port]]
        set why "which leads to [label $link]"
    }
    set lost [lmap lid $lids {
        if {![dict exists $owners $lid]} continue
        set owner [dict get $owners $lid]
        if {[dict get $owner node] eq [lindex $taker 0] && [lindex $taker 1] in [planes $owner]} continue
        if {$exit == $ibis::tool::noRoute && [Unneeded $switches $homes $id $lid $owner]} continue
        set lid
    }]
    if {![llength $lost]} return
    set at [Exit $switches $id $exit]
    list [Finding dead-end $lost [list $at] [expr {
        $exit == $ibis::tool::noRoute ? "no route at [nodeLabel $at]" : "sent to [label $at], $why"
    }]]
}

# Fat-tree and up/down routing give the upper switches no route to some other switches, nor to the
# aggregation nodes in them. That does no harm while no host hangs on such a switch, and no
# neighbour sends it those packets. Aggregation nodes in neighbouring switches do talk.
proc ::ibis::tool::routes::Unneeded {switches homes id lid owner} {
    set home [dict get $owner node]
    set isInner [dict exists $homes $home]
    if {$isInner} {set home [dict get $homes $home]}
    if {!$isInner && [dict get $owner port] != 0 || $home eq $id} {return 0}
    foreach link [dict values [dict get $switches $id links]] {
        set peer [dict get $link node]
        if {$peer eq ""} continue
        if {$isInner && $peer eq $home} {return 0}
        if {![dict exists $switches $peer]} {
            if {![IsInner $link]} {return 0}
        } elseif {[dict exists $switches $peer unicast]
                && [lindex [dict get $switches $peer unicast] $lid] eq [dict get $link port]} {
            return 0
        }
    }
    return 1
}

# Takes each switch in turn, finds the loops through it, and then leaves it out of later walks.
# Starting at the top of a tree makes most walks end at once. Switches are numbered here, and
# `away` stands for all else.
proc ::ibis::tool::routes::Loops {switches owners exits} {
    lassign {} numbers tables onward neighbours leaves loops
    foreach id [dict keys $exits] {dict set numbers $id [dict size $numbers]}
    set away [dict size $numbers]
    dict for {id -} $numbers {
        lappend tables [dict get $switches $id unicast]
        set next [lrepeat 256 $away]
        dict for {exit link} [dict get $switches $id links] {
            set peer [dict get $link node]
            if {[dict exists $numbers $peer]} {
                lset next $exit [dict get $numbers $peer]
                dict lappend neighbours $id $peer
            } elseif {![dict exists $leaves $id] && ![IsInner $link]} {
                dict set leaves $id {}
            }
        }
        lappend onward $next
    }
    set open [list {*}[lrepeat $away 1] 0]
    # For each switch and LID, whether a walk from there has come to an end.
    set ends [lrepeat $away {}]
    set tiers [tiers $neighbours [dict keys $leaves] [dict keys $numbers]]
    foreach {id -} [lsort -stride 2 -index 1 -integer -decreasing $tiers] {
        set start [dict get $numbers $id]
        foreach {exit lids} [dict get $exits $id] {
            set first [lindex $onward $start $exit]
            if {![lindex $open $first]} continue
            set known [lindex $ends $first]
            lset ends $first {}
            foreach lid $lids {
                if {[dict exists $known $lid]} continue
                set at $first
                for {set steps $away} {$at != $start && [lindex $open $at] && $steps} {incr steps -1} {
                    set exit [lindex $tables $at $lid]
                    set at [expr {$exit eq "" ? $away : [lindex $onward $at $exit]}]
                }
                if {![lindex $open $at]} {
                    dict set known $lid {}
                } elseif {$at == $start && [dict exists $owners $lid]} {
                    dict lappend loops [Circle $switches $id $lid] $lid
                }
            }
            lset ends $first $known
        }
        lset open $start 0
    }
    lmap {path lids} $loops {Finding loop $lids $path [Round $path]}
}

proc ::ibis::tool::routes::Circle {switches start lid} {
    set id $start
    while 1 {
        set exit [lindex [dict get $switches $id unicast] $lid]
        lappend path [Exit $switches $id $exit]
        set id [dict get $switches $id links $exit node]
        if {$id eq $start} {return $path}
    }
}

proc ::ibis::tool::routes::Round {path} {
    string cat [join [lmap end $path {label $end}] " -> "] " -> " [nodeLabel [lindex $path 0]]
}

proc ::ibis::tool::routes::Multicast {switches} {
    set groups {}
    dict for {id switch} $switches {
        if {![dict exists $switch multicast]} continue
        dict for {mlid exits} [dict get $switch multicast] {dict set groups $mlid $id $exits}
    }
    lassign {} deadEnds loops
    foreach {mlid members} [lsort -stride 2 -integer $groups] {
        # Switch -> exit -> the switch and port that it leads to.
        set flows {}
        dict for {id exits} $members {
            set switch [dict get $switches $id]
            foreach exit $exits {
                if {$exit == 0} continue
                set why [Blocked $switch $exit]
                set link [if {$why eq ""} {dict get $switch links $exit}]
                if {$why eq "" && [dict exists $members [dict get $link node]]} {
                    dict set flows $id $exit [list [dict get $link node] [dict get $link port]]
                } elseif {$why eq "" && [dict exists $switches [dict get $link node] multicast]} {
                    set why "which leads to [label $link], where there is no entry"
                }
                if {$why ne ""} {dict lappend deadEnds [list [Exit $switches $id $exit] $why] $mlid}
            }
        }
        set path [Storm $switches $flows]
        if {[llength $path]} {dict lappend loops $path $mlid}
    }
    concat [lmap {key lids} $deadEnds {
        lassign $key at why
        Finding dead-end $lids [list $at] "sent to [label $at], $why"
    }] [lmap {path lids} $loops {Finding loop $lids $path [Round $path]}]
}

# The exits of FLOWS that copy what enters at this switch and port: all but that port.
proc ::ibis::tool::routes::Copies {flows id entry} {
    if {[dict exists $flows $id]} {dict keys [dict remove [dict get $flows $id] $entry]}
}

# A circle in which multicast packets would be copied for ever. Prunes the flows that end, until
# only circles and the ways into them are left.
proc ::ibis::tool::routes::Storm {switches flows} {
    for {set pruned 1} {$pruned} {} {
        set pruned 0
        dict for {id exits} $flows {
            dict for {exit far} $exits {
                if {[llength [Copies $flows {*}$far]]} continue
                dict unset flows $id $exit
                set pruned 1
            }
        }
    }
    set flows [dict filter $flows value ?*]
    if {![dict size $flows]} return
    set step [list [lindex $flows 0] [lindex $flows 1 0]]
    for {set steps {}} {$step ni $steps} {} {
        lappend steps $step
        set far [dict get $flows {*}$step]
        set step [list [lindex $far 0] [lindex [Copies $flows {*}$far] 0]]
    }
    lmap step [lrange $steps [lsearch -exact $steps $step] end] {Exit $switches {*}$step}
}
