# The verb `trace`: the way that a packet takes, by the switches' forwarding tables.

package require ibis::tools

namespace eval ::ibis::tool::trace {
    namespace path ::ibis::tool
}

proc ::ibis::tool::trace::Verb {port args} {
    set given [ibis::parse trace $args]
    ibis::fabric::using $port $given fabric {
        ibis::fabric::attach $port $fabric
        set from [EndPort $fabric [dict get $given from]]
        set to [EndPort $fabric [dict get $given to]]
        set lid [Lid $to [dict get $given to]]
        set hops {}
        set gaps {}
        try {
            if {[dict exists $given fabric]} {
                mustBeThere $port $to
                mustHaveLid $port $to $lid
            }
            Follow $port $fabric $from $to $lid hops
            set problem ""
        } trap {TRACE} problem {
        } trap {IBIS TIMEOUT} problem - trap {IBIS STATUS} problem - trap {IBIS STALE} problem \
            - trap {IBIS MALFORMED} problem {
            lappend gaps $problem
        }
    }
    dict create from [Stop $from] to [Stop $to] lid $lid hops $hops reached [expr {$problem eq ""}] \
        problem $problem gaps $gaps
}

proc ::ibis::tool::trace::EndPort {fabric where} {
    set port [$fabric port -- $where]
    if {[isEndPort $port]} {return $port}
    $fabric port -id [dict get $port node] -port 0
}

# With an LMC, each of a port's LIDs has its own way.
proc ::ibis::tool::trace::Lid {to word} {
    set base [dict get $to lid]
    if {![isLid $base]} {
        ibis::refuse "[label $to] has no LID: run a subnet manager, or `ibis bringup`"
    }
    set last [expr {$base + (1 << [dict get $to lmc]) - 1}]
    try {ibis::integer LID $word $base $last} trap {IBIS ARGUMENT} {} {set base}
}

proc ::ibis::tool::trace::Stop {port} {
    dict replace [end $port] guid [dict get $port guid]
}

# Adds to the list in VARIABLE until TO is reached, or throws TRACE.
proc ::ibis::tool::trace::Follow {port fabric at to lid variable} {
    upvar 1 $variable hops
    set visited {}
    while 1 {
        set id [dict get $at node]
        if {[dict get $at type] eq "Switch"} {
            if {$id in $visited} {throw TRACE "loop: LID $lid comes back to [nodeLabel $at]"}
            lappend visited $id
            # A switch takes its own LID whatever its table says.
            if {$id eq [dict get $to node]} return
            set at [$fabric port -id $id -port [Exit $port $fabric $id $lid]]
        } elseif {$id eq [dict get $to node] && [dict get $at port] in [planes $to]} {
            return
        } elseif {[llength $hops]} {
            throw TRACE "dead end: LID $lid is sent to [label $at], which has another LID"
        }
        if {[dict get $at peer] eq ""} {
            if {[dict get $at state] in {Down {}}} {
                throw TRACE "dead end: LID $lid is sent to [label $at], which has no link"
            }
            throw {IBIS TIMEOUT} "the node behind [label $at] was not read"
        }
        set next [$fabric port -id [dict get $at peer] -port [dict get $at peerport]]
        foreach side [list $at $next] {
            if {[dict get $side state] ni {Active {}}} {
                throw TRACE "dead end: the link from [label $at] to [label $next] is\
                    [dict get $side state]"
            }
        }
        lappend hops [dict create from [Stop $at] to [Stop $next] \
            {*}[dict filter $at key width speed gbps]]
        set at $next
    }
}

# The port by which a switch sends LID on.
proc ::ibis::tool::trace::Exit {port fabric id lid} {
    set switch [$fabric port -id $id]
    mustBeThere $port $switch
    set route [dict get $switch route]
    set exit $ibis::tool::noRoute
    if {$lid <= [dict get [$port get SwitchInfo -dr $route] LinearFDBTop]} {
        set block [$port get LinearForwardingTable -dr $route -block [expr {$lid / 64}]]
        set exit [lindex [dict get $block Port] [expr {$lid % 64}]]
    }
    if {$exit == $ibis::tool::noRoute} {
        throw TRACE "dead end: [nodeLabel $switch] has no route to LID $lid"
    } elseif {$exit == 0} {
        throw TRACE "dead end: [nodeLabel $switch] keeps LID $lid, which is not its own"
    } elseif {$exit > [dict get [$fabric node -id $id] ports]} {
        throw TRACE "dead end: [nodeLabel $switch] sends LID $lid to port $exit, which it lacks"
    }
    return $exit
}

proc ::ibis::tool::trace::Print {result args} {
    dict with result {}
    set number 0
    set rows [lmap hop $hops {
        list [incr number] [label [dict get $hop from]] [label [dict get $hop to]] \
            [dict get $hop to lid] [dict get $hop to guid] [rate $hop]
    }]
    set way "from [nodeLabel $from] (LID [dict get $from lid]) to [nodeLabel $to] (LID $lid)"
    paragraphs [table {Hop From To LID GUID Rate} $rows] \
        [expr {$reached ? "[count $number hop] $way" : "no way $way: $problem"}]
}

ibis::verb trace ::ibis::tool::trace::Verb [list \
    summary "Follow the forwarding tables from one port to another" \
    arguments {FROM TO} \
    options [list $ibis::fabric::option] \
    details "FROM and TO are LIDs, names, GUIDs or routes." \
    print ::ibis::tool::trace::Print \
    json [list ::ibis::tool::json [list from $ibis::tool::endShape to $ibis::tool::endShape \
        lid number reached boolean hops [list list [list dict [list from $ibis::tool::endShape \
            to $ibis::tool::endShape width name speed name gbps number]]]]] \
    failed {apply {{result args} {expr {![dict get $result reached]}}}}]
