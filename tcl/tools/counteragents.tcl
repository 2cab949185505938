# For `counters`: which performance agents to ask, and how to read each.

package require ibis::tools

namespace eval ::ibis::tool::counters {
    namespace path ::ibis::tool
}

# The performance agents that answer: each an end port's dict, with the `numbers` of the ports that
# it counts for, and the `plan` to read them by.
proc ::ibis::tool::counters::Agents {port fabric given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set agents [Candidates $fabric $given gaps]
    set results [batch $port "Asking agents" [lmap agent $agents {
        list get ClassPortInfo -class Perf -lid [dict get $agent lid] \
            -fields {CapabilityMask CapabilityMask2}
    }]]
    set plans {}
    set agents [lmap agent $agents result $results {
        if {[dict get $result status] eq "ok"} {
            set masks [dict get $result value]
        } elseif {[dict get $result status] eq "refused"} {
            # ClassPortInfo was optional for the first agents.
            set masks {CapabilityMask 0 CapabilityMask2 0}
        } else {
            gap gaps "[nodeLabel $agent]: [dict get $result cause]"
            continue
        }
        if {![dict exists $plans $masks]} {dict set plans $masks [Plan $masks]}
        dict set agent plan [dict get $plans $masks]
    }]
    if {[dict get $given confirm]} {set agents [Confirmed $port $fabric $agents $given gaps]}
    WithPlanes $port $agents
}

# The agents that still have their LIDs. A port without QP0 can read counters, yet confirm nothing,
# and may then not clear them. XDR fabrics need not carry SMPs by LID, so there the route is tried.
proc ::ibis::tool::counters::Confirmed {port fabric agents given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set unconfirmed 0
    set agents [lmap agent $agents verdict [confirm $port -lid $agents] {
        lassign $verdict status message
        if {$status eq "silent" && [dict exists $given fabric]} {
            if {![dict get $given writing]} {
                incr unconfirmed
            } elseif {![IsAtRoute $port $fabric $agent]} {
                set status moved
            }
        }
        if {$status ni {"" silent}} {
            gap gaps $message
            continue
        }
        set agent
    }]
    if {$unconfirmed} {
        ibis::warn "no answer to NodeInfo at [count $unconfirmed LID]: the fabric's names are trusted"
    }
    return $agents
}

proc ::ibis::tool::counters::IsAtRoute {port fabric agent} {
    try {
        ibis::fabric::attach $port $fabric
        set own [$fabric port -id [dict get $agent node] -port [dict get $agent port]]
        mustBeThere $port $own
        mustHaveLid $port $own [dict get $agent lid]
    } trap IBIS {} {
        return 0
    }
    return 1
}

# An adapter with planes may count them as one port. It then refuses the numbers of the others.
proc ::ibis::tool::counters::WithPlanes {port agents} {
    lassign {} places requests
    set index -1
    foreach agent $agents {
        incr index
        if {[dict get $agent port] == 0} continue
        foreach number [lrange [dict get $agent numbers] 1 end] {
            lappend places $index $number
            lappend requests [list get PortCounters -lid [dict get $agent lid] -port $number -raw]
        }
    }
    foreach {index number} $places result [batch $port "Asking agents" $requests] {
        if {[dict get $result status] ne "refused"} continue
        set agent [lindex $agents $index]
        lset agents $index [dict replace $agent numbers \
            [lsearch -all -inline -not -exact [dict get $agent numbers] $number]]
    }
    return $agents
}

proc ::ibis::tool::counters::Candidates {fabric given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set only [if {[dict exists $given node]} {$fabric node -- [dict get $given node]}]
    if {[dict exists $given port]} {
        set number [dict get [$fabric port -id [dict get $only id] -port [dict get $given port]] port]
    }
    # One agent would answer for both holders of a LID.
    set shared [lmap twin [$fabric duplicates] {
        if {[dict get $twin kind] ne "lid"} continue
        dict get $twin value
    }]
    set agents {}
    set unassigned {}
    foreach node [expr {$only eq "" ? [$fabric nodes] : [list $only]}] {
        set id [dict get $node id]
        set isSwitch [expr {[dict get $node type] eq "Switch"}]
        if {$isSwitch || [dict get $node ports] == 1 && ![dict get $given confirm]} {
            # The node's dict has all that is needed, which spares making those of its ports.
            set ends [list [dict create node $id name [dict get $node name] \
                port [expr {!$isSwitch}] lid [dict get $node lid]]]
            if {[dict get $given confirm]} {set ends [list [$fabric port -id $id -port 0]]}
        } else {
            set ends [$fabric ports -id $id]
        }
        foreach agent $ends {
            # One agent counts for all planes of a port.
            set numbers [lmap own $ends {
                if {[dict get $own port] ni [planes $agent]} continue
                dict get $own port
            }]
            if {[dict get $agent port] != [lindex $numbers 0]} continue
            if {$isSwitch} {
                set numbers [if {[dict get $node enhanced]} {list 0}]
                for {set n 1} {$n <= [dict get $node ports]} {incr n} {lappend numbers $n}
            }
            if {[info exists number]} {
                if {!$isSwitch && $number ni $numbers} continue
                set numbers [list $number]
            }
            if {![isLid [dict get $agent lid]]} {
                lappend unassigned $agent
            } elseif {[dict get $agent lid] ni $shared} {
                lappend agents [dict replace $agent numbers $numbers]
            }
        }
    }
    if {![llength $agents] && [llength $unassigned] > 1} {
        gap gaps "no port has a LID, which counters need: run a subnet manager, or `ibis bringup`"
    } else {
        foreach agent $unassigned {gap gaps "[label $agent] has no LID, which counters need"}
    }
    return $agents
}

# How to read an agent with these capabilities. `reads` holds each attribute, the fields to take
# from it, and for each of these its name in a result, its greatest value and its unit.
proc ::ibis::tool::counters::Plan {masks} {
    variable capabilities
    variable errors
    variable volume
    variable casts
    variable inBytes
    dict for {name bit} $capabilities {set $name [ibis attribute has Perf $masks $bit]}
    set faults [expr {$qp1 ? $errors : [lrange $errors 0 end-1]}]
    set extended [expr {$wide || $wideVolume}]
    set errorSource [expr {$extended && $wideErrors ? "PortCountersExtended" : "PortCounters"}]
    dict lappend sources $errorSource {*}$faults {*}[lrepeat $xmitWait PortXmitWait]
    dict lappend sources [expr {$extended ? "PortCountersExtended" : "PortCounters"}] {*}$volume
    if {$wide} {dict lappend sources PortCountersExtended {*}$casts}

    set reads {}
    dict for {attribute fields} $sources {
        foreach field [dict get [ibis attribute info $attribute] fields] {
            dict set widths [dict get $field name] [dict get $field width]
        }
        set names [string map $inBytes $fields]
        lappend reads $attribute $fields [concat {*}[lmap field $fields name $names {
            list $name [expr {(1 << [dict get $widths $field]) - 1}] [expr {$name eq $field ? 1 : 4}]
        }]]
    }
    dict create reads $reads errorSource $errorSource faults $faults allPorts $allPorts
}
