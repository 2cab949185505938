# The verb `counters`: the error and traffic counters of all ports.

package require ibis::tools
package require ibis::tools::counteragents

namespace eval ::ibis::tool::counters {
    namespace path ::ibis::tool

    variable errors {
        SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors
        PortRcvRemotePhysicalErrors PortRcvSwitchRelayErrors PortXmitDiscards
        PortXmitConstraintErrors PortRcvConstraintErrors LocalLinkIntegrityErrors
        ExcessiveBufferOverrunErrors VL15Dropped QP1Dropped
    }
    variable volume {PortXmitData PortRcvData PortXmitPkts PortRcvPkts}
    variable casts {PortUnicastXmitPkts PortUnicastRcvPkts PortMulticastXmitPkts PortMulticastRcvPkts}

    # These count words of 4 bytes, at any link width.
    variable inBytes {PortXmitData PortXmitBytes PortRcvData PortRcvBytes}
    variable names [string map $inBytes [concat $errors PortXmitWait $volume $casts]]
    variable unsupported [concat {*}[lmap name $names {list $name {}}]]

    variable capabilities {
        allPorts IsAllPortSelectSupported  xmitWait IsPortXmitWaitSupported  qp1 IsQP1DropSupported
        wide IsExtendedWidthSupported      wideVolume IsExtendedWidthSupportedNoIETF
        wideErrors IsAdditionalPortCountersExtendedSupported
    }
}

proc ::ibis::tool::counters::Verb {port args} {
    set given [Parse $args]
    ibis::fabric::using $port $given fabric {
        set gaps [gaps $fabric]
        set agents [Agents $port $fabric $given gaps]
        set total 0
        foreach agent $agents {incr total [llength [dict get $agent numbers]]}
        set wanted [expr {[dict get $given all] ? $agents : [Suspects $port $agents]}]
        set targets [Targets $fabric $wanted]
    }
    set start [clock microseconds]
    set rows [Read $port $targets gaps]
    set result {}
    if {[dict exists $given interval]} {
        ibis::progress "Waiting [dict get $given interval] s"
        after [expr {max(0, [dict get $given wait] - ([clock microseconds] - $start) / 1000)}]
        set seconds [expr {([clock microseconds] - $start) / 1e6}]
        set targets [lmap target $targets row $rows {if {$row eq ""} continue; set target}]
        set rows [lmap old [Present $rows] new [Read $port $targets gaps] {
            if {$new ne ""} {Difference $old $new $seconds}
        }]
        dict set result seconds $seconds
    }
    set rows [Present $rows]
    if {[dict get $given writing]} {
        dict set result cleared [Clear $port $agents $rows [dict get $given clear] gaps]
    }
    set faulty [lmap row $rows {if {![llength [dict get $row errors]]} continue; set row}]
    set result [dict create ports [expr {[dict get $given listall] ? $rows : $faulty}] {*}$result \
        total $total findings [llength $faulty] gaps $gaps]
    if {[dict get $given prometheus] || [dict exists $given textfile]} {
        package require ibis::tools::prometheus
        set text [ibis::tool::prometheus::text $rows $gaps]
        if {[dict exists $given textfile]} {ibis::files::save [dict get $given textfile] $text}
        if {[dict get $given prometheus]} {dict set result prometheus $text}
    }
    return $result
}

# Adds `all`: whether to read every port, `listall`: whether to return them, `writing`, `wait`,
# and `confirm`: whether to ask who has each LID.
proc ::ibis::tool::counters::Parse {words} {
    set given [ibis::parse counters $words]
    set modes [dict keys [dict filter $given key interval textfile]]
    foreach flag {clear clearerrors prometheus} {if {[dict get $given $flag]} {lappend modes $flag}}
    if {[llength $modes] > 1 && [lsort $modes] ne {prometheus textfile}} {
        ibis::refuse "-[join $modes { and -}] exclude each other"
    }
    if {[dict exists $given port] && ![dict exists $given node]} {ibis::refuse "-port needs -node"}
    if {"interval" in $modes} {
        dict set given wait [milliseconds -interval [dict get $given interval] 1]
    }
    set listAll [expr {[dict get $given all] || [dict exists $given node] || "interval" in $modes}]
    if {[dict get $given errors]} {set listAll 0}
    set writing [expr {"clear" in $modes || "clearerrors" in $modes}]
    dict replace $given listall $listAll all [expr {$listAll || [llength $modes]}] writing $writing \
        confirm [expr {$writing || [dict exists $given fabric]}]
}

proc ::ibis::tool::counters::Present {rows} {
    lmap row $rows {if {![dict size $row]} continue; set row}
}

# The agents that may have counted an error. A switch that can sum up its ports takes one MAD.
proc ::ibis::tool::counters::Suspects {port agents} {
    set suspects {}
    set requests {}
    set asked [lmap agent $agents {
        set plan [dict get $agent plan]
        set number [dict get $agent numbers]
        if {[llength $number] > 1} {
            if {![dict get $plan allPorts]} {
                dict set suspects [dict get $agent lid] {}
                continue
            }
            set number 255
        }
        lappend requests [list get [dict get $plan errorSource] -lid [dict get $agent lid] \
            -port $number -fields [dict get $plan faults]]
        dict get $agent lid
    }]
    foreach lid $asked result [batch $port "Looking for errors" $requests] {
        if {[dict get $result status] ne "ok"
                || [tcl::mathop::| {*}[dict values [dict get $result value]]]} {
            dict set suspects $lid {}
        }
    }
    lmap agent $agents {if {![dict exists $suspects [dict get $agent lid]]} continue; set agent}
}

# For each port of these agents: the start of its row, and its plan.
proc ::ibis::tool::counters::Targets {fabric agents} {
    if {![llength $agents]} return
    set ports [index $fabric]
    set targets {}
    foreach agent $agents {
        foreach number [dict get $agent numbers] {
            set own [dict get $ports [dict get $agent node] $number]
            set row [end $own]
            dict set row peer [if {[dict get $own peer] ne ""} {end [peer $ports $own]}]
            lappend targets [list $row [dict get $agent plan reads]]
        }
    }
    return $targets
}

# A row for each target, or nothing where it did not answer.
proc ::ibis::tool::counters::Read {port targets gapsVariable} {
    variable unsupported
    variable errors
    upvar 1 $gapsVariable gaps
    set requests {}
    foreach target $targets {
        lassign $target row reads
        foreach {attribute fields -} $reads {
            lappend requests [list get $attribute -lid [dict get $row lid] \
                -port [dict get $row port] -fields $fields]
        }
    }
    set results [batch $port "Reading counters" $requests]
    set next -1
    lmap target $targets {
        lassign $target row reads
        set counters $unsupported
        lassign {} saturated cause
        foreach {- - meanings} $reads {
            set result [lindex $results [incr next]]
            if {[dict get $result status] ne "ok"} {
                set cause [dict get $result cause]
                continue
            }
            foreach value [dict values [dict get $result value]] {name most unit} $meanings {
                if {$value == $most} {lappend saturated $name}
                dict set counters $name [expr {$value * $unit}]
            }
        }
        if {$cause ne ""} {
            gap gaps "[label $row]: $cause"
            list
        } else {
            dict replace $row counters $counters saturated $saturated errors [Errors $counters]
        }
    }
}

# The names of the error counters that are above zero.
proc ::ibis::tool::counters::Errors {counters} {
    variable errors
    set names {}
    foreach name $errors {if {[dict get $counters $name] > 0} {lappend names $name}}
    return $names
}

# NEW, with what each counter gained. That is unknown if it is saturated or was cleared meanwhile.
proc ::ibis::tool::counters::Difference {old new seconds} {
    variable errors
    set saturated [dict get $new saturated]
    set reset {}
    set deltas [dict map {name value} [dict get $new counters] {
        set before [dict get $old counters $name]
        if {$value eq "" || $name in $saturated} {
            list
        } elseif {$value < $before} {
            lappend reset $name
            list
        } else {
            expr {$value - $before}
        }
    }]
    set rates [dict map {name delta} $deltas {
        if {$delta ne ""} {expr {$delta ? round($delta * 1000 / $seconds) / 1000.0 : 0}}
    }]
    set growing [Errors $deltas]
    dict replace $new deltas $deltas rates $rates reset $reset errors [lmap name $errors {
        if {$name ni $growing && $name ni $saturated} continue
        set name
    }]
}

# Clears the ports that were read, so that no count is lost unseen. Returns how many.
proc ::ibis::tool::counters::Clear {port agents rows everything gapsVariable} {
    upvar 1 $gapsVariable gaps
    foreach agent $agents {dict set plans [dict get $agent lid] [dict get $agent plan]}
    lassign {} requests owners failed
    foreach row $rows {
        set plan [dict get $plans [dict get $row lid]]
        set clearing [list PortCounters [dict get $plan faults]]
        dict set clearing [dict get $plan errorSource] [dict get $plan faults]
        if {$everything} {
            variable volume
            dict lappend clearing PortCounters {*}$volume
            foreach {attribute fields -} [dict get $plan reads] {
                dict lappend clearing $attribute {*}$fields
            }
        }
        dict for {attribute fields} $clearing {
            lappend requests [list clear $attribute -lid [dict get $row lid] \
                -port [dict get $row port] -fields [lsort -unique $fields]]
            lappend owners $row
        }
    }
    foreach row $owners result [batch $port "Clearing counters" $requests] {
        if {[dict get $result status] eq "ok"} continue
        gap gaps "[label $row]: [dict get $result cause]"
        dict set failed [list [dict get $row lid] [dict get $row port]] {}
    }
    expr {[llength $rows] - [dict size $failed]}
}

proc ::ibis::tool::counters::Cell {row name} {
    if {$name in [dict get $row saturated]} {return saturated}
    if {[dict get $row counters $name] eq ""} {return unsupported}
    if {![dict exists $row rates]} {return [dict get $row counters $name]}
    if {$name in [dict get $row reset]} {return cleared}
    expr {round([dict get $row rates $name])}
}

proc ::ibis::tool::counters::ErrorCell {row} {
    join [lmap name [dict get $row errors] {
        if {$name in [dict get $row saturated]} {
            string cat $name " " [dict get $row counters $name] " saturated"
        } elseif {[dict exists $row deltas]} {
            format "%s +%s (%.3g/s)" $name [dict get $row deltas $name] [dict get $row rates $name]
        } else {
            string cat $name " " [dict get $row counters $name]
        }
    }] ", "
}

proc ::ibis::tool::counters::Print {result args} {
    if {[dict exists $result prometheus]} {return [dict get $result prometheus]}
    set columns {PortXmitBytes PortRcvBytes PortXmitPkts PortRcvPkts PortXmitWait}
    set timed [dict exists $result seconds]
    if {![dict get [Parse $args] listall]} {
        set columns [lrange $columns 0 1]
    }
    set rows [lmap row [dict get $result ports] {
        list [label $row] [dict get $row lid] [label [dict get $row peer]] \
            {*}[lmap name $columns {Cell $row $name}] [ErrorCell $row]
    }]
    set headings [lmap name $columns {string cat [string range $name 4 end] [lrepeat $timed /s]}]
    set parts [list [count [dict get $result total] port] "[dict get $result findings] with errors"]
    if {$timed} {lset parts 1 [format "%s in %.3f s" [lindex $parts 1] [dict get $result seconds]]}
    if {[dict exists $result cleared]} {lappend parts "[dict get $result cleared] cleared since"}
    paragraphs [table [list Port LID Peer {*}$headings Errors] $rows] [summary $result {*}$parts]
}

# A port with no cable has no peer, which is null.
proc ::ibis::tool::counters::Json {result args} {
    dict set result ports [lmap row [dict get $result ports] {
        set peer [dict get $row peer]
        dict set row peer [expr {$peer eq "" ? "null" : [ibis::json::encode $ibis::tool::endShape $peer]}]
    }]
    json {
        total number findings number seconds number cleared number
        ports {list {dict {
            port number lid number peer json saturated {list string} errors {list string}
            reset {list string} counters {dict {* number}} deltas {dict {* number}}
            rates {dict {* number}}
        }}}
    } $result
}

ibis::verb counters ::ibis::tool::counters::Verb [list \
    summary "Read the counters of all ports, and list those with errors" \
    options [list \
        {-all {} "list every port"} \
        {-node WHERE "every port of this node: a name, LID, GUID or route"} \
        {-port N "with -node, only this port"} \
        {-interval SECONDS "read twice, and list every port's gains and rates"} \
        {-errors {} "with -node or -interval, still list only ports with errors"} \
        {-clear {} "zero all counters after reading them"} \
        {-clearerrors {} "zero only the error counters"} \
        {-prometheus {} "print every port in Prometheus' text format"} \
        {-textfile FILE "write that text to a file, atomically"} \
        $ibis::fabric::option] \
    print ::ibis::tool::counters::Print \
    json ::ibis::tool::counters::Json \
    failed {::ibis::tool::failed findings}]
