# Words the loops and dead ends that the library finds. One cause is one finding.

package require ibis::tools::routes

namespace eval ::ibis::tool::routes {
    # SwitchX, Switch-IB and Quantum.
    variable adaptiveDevices {0xc738 0xcb20 0xcf08 0xd2f0 0xd2f2 0xd2f4}
    variable reroute "have the subnet manager route again"
}

# A few of many LIDs, the first with the name of its owner.
proc ::ibis::tool::routes::some {lids name} {
    set shown [lmap lid [lrange $lids 0 7] {if {$lid < 0xc000} {set lid} else {format 0x%x $lid}}]
    if {$name ne ""} {lset shown 0 "[lindex $shown 0] ([nodeLabel [list name $name]])"}
    string cat [expr {[llength $lids] > 1 ? "LIDs " : "LID "}] [join $shown] \
        [if {[llength $lids] > 8} {string cat " and [expr {[llength $lids] - 8}] more"}]
}

proc ::ibis::tool::routes::Cell {fabric column ref} {
    lindex [$fabric column $column [list $ref]] 0
}

# An exit may be a port that its switch lacks.
proc ::ibis::tool::routes::Path {fabric exits} {
    set switches [lmap exit $exits {expr {$exit & ~255}}]
    lmap exit $exits id [$fabric column node $switches] name [$fabric column name $switches] {
        list node $id name $name port [expr {$exit & 255}]
    }
}

proc ::ibis::tool::routes::Round {path} {
    string cat [join [lmap end $path {exactLabel $end}] " -> "] " -> " [exactLabel [dict remove [lindex $path 0] port]]
}

proc ::ibis::tool::routes::Finding {fabric kind severity lids path message args} {
    set first [lindex $lids 0]
    set owner [if {$first ne "" && $first < 0xc000} {
        try {dict get [$fabric node -lid $first] name} trap {IBIS ARGUMENT} {} {}
    }]
    dict merge [ibis::report::finding $kind $severity $message {*}[lrange [lindex $path 0] 0 5]] \
        [list kind $kind lids $lids path $path destinations [if {$first ne ""} {some $lids $owner}]] $args
}

# FAULTS are those of `$fabric routing check`, without any that rest on what could not be confirmed.
proc ::ibis::tool::routes::Confirmed {fabric faults} {
    set stale [$fabric select -where {stale eq 1}]
    if {![llength $stale]} {return $faults}
    foreach ref $stale {set isStale($ref) {}}
    dict for {lid ref} [dict get [$fabric routing tables -unicast] owners] {
        if {[info exists isStale($ref)]} {set moved($lid) {}}
    }
    lmap fault $faults {
        lassign $fault cause exits lids
        set lids [lmap lid $lids {if {[info exists moved($lid)]} continue; set lid}]
        foreach exit $exits {if {[info exists isStale($exit)]} {set lids {}}}
        if {$cause eq "stray" && [info exists isStale([Cell $fabric peer.ref $exits])] || ![llength $lids]} continue
        list $cause $exits $lids
    }
}

proc ::ibis::tool::routes::faults {fabric faults} {
    set groups {}
    foreach fault [Confirmed $fabric $faults] {
        lassign $fault cause exits lids
        # Routes over lost links all wait for the subnet manager, and so do LIDs that many tables lack.
        set key [switch -- $cause {
            unlinked - inactive {list $cause}
            none {list $cause [binary format S* $lids]}
            default {list $cause $exits}
        }]
        dict lappend groups $key $exits $lids
    }
    lmap {key members} $groups {
        set cause [lindex $key 0]
        set exits [concat {*}[dict keys $members]]
        set lids [if {$cause eq "none"} {lindex $members 1} else {Union [lmap {- lids} $members {set lids}]}]
        set path [Path $fabric $exits]
        if {$cause eq "loop"} {
            Finding $fabric loop error $lids $path [Round $path] peer [Cell $fabric peer.label [lindex $exits 0]] \
                advice $::ibis::tool::routes::reroute
        } else {
            DeadEnd $fabric $cause $exits $path $lids
        }
    }
}

proc ::ibis::tool::routes::Union {lists} {
    foreach list $lists {foreach lid $list {set seen($lid) {}}}
    lsort -integer [array names seen]
}

proc ::ibis::tool::routes::DeadEnd {fabric cause exits path lids} {
    variable reroute
    if {$cause eq "none"} {
        return [Finding $fabric dead-end error $lids $path "no route at [few [lmap end $path {exactLabel [dict remove $end port]}]]" \
            port {} advice $reroute]
    }
    set first [lindex $exits 0]
    set peer [if {$cause ni {self absent}} {Cell $fabric peer.label $first}]
    set isOne [expr {[llength $exits] == 1}]
    set why [switch -- $cause {
        self {string cat "which is the switch itself"}
        absent {string cat "which does not exist"}
        unlinked {string cat "which [expr {$isOne ? "has" : "have"}] no link"}
        inactive {expr {$isOne ? "whose link to $peer is [Cell $fabric link.state $first]" : "whose links are not Active"}}
        stray {string cat "which leads to $peer"}
        ungrouped {string cat "which leads to $peer, where there is no entry"}
    }]
    Finding $fabric dead-end error $lids $path "sent to [few [lmap end $path {exactLabel $end}]], $why" peer $peer \
        {*}[if {$cause in {unlinked inactive}} {
            list cause link advice "bring the [expr {$isOne ? "link" : "links"}] up, or $reroute"
        } else {list advice $reroute}]
}

# A note, if the tables may not be all that switches go by. One switch of each model is asked.
proc ::ibis::tool::routes::adaptive {fabric} {
    variable adaptiveDevices
    set models [$fabric group node.device [$fabric select nodes -type Switch -where {node.vendor eq 713}]]
    set samples [lmap refs [dict values $models] {lindex $refs 0}]
    if {![llength $samples]} return
    $fabric collect MlnxAdaptiveRoutingInfo $samples -optional
    set refs [concat {*}[lmap {device refs} $models cause [$fabric column MlnxAdaptiveRoutingInfo@cause $samples] {
        if {$cause eq "unsupported" || $cause ni {{} refused} && [format 0x%x $device] ni $adaptiveDevices} continue
        set refs
    }]]
    if {![llength $refs]} return
    list [Finding $fabric adaptive-routing note {} {} "[count [llength $refs] switch switches] may use adaptive routing;\
        if it is on, packets also take ways that these tables do not show"]
}
