# Port counters in a fabric: which attribute holds each, how to collect them, and their columns.

package require ibis::tools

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

    variable masks {Perf:ClassPortInfo.CapabilityMask Perf:ClassPortInfo.CapabilityMask2}
    variable capabilities {
        xmitWait IsPortXmitWaitSupported  qp1 IsQP1DropSupported
        wide IsExtendedWidthSupported     wideVolume IsExtendedWidthSupportedNoIETF
        wideErrors IsAdditionalPortCountersExtendedSupported
    }
    # The two masks -> their plan.
    variable plans {}
}

# How to read an agent with these capabilities. `sources` has each attribute with its fields, and
# `counters` has each counter's column, greatest value and unit. ClassPortInfo was optional for the
# first agents, whose masks are empty.
proc ::ibis::tool::counters::Plan {masks} {
    namespace upvar [namespace current] plans plans errors errors volume volume casts casts inBytes inBytes
    if {[dict exists $plans $masks]} {return [dict get $plans $masks]}
    set info [list CapabilityMask [expr {[lindex $masks 0] eq "" ? 0 : [lindex $masks 0]}] \
        CapabilityMask2 [expr {[lindex $masks 1] eq "" ? 0 : [lindex $masks 1]}]]
    dict for {name bit} $::ibis::tool::counters::capabilities {set $name [ibis attribute has Perf $info $bit]}
    set faults [expr {$qp1 ? $errors : [lrange $errors 0 end-1]}]
    set volumeSource [expr {$wide || $wideVolume ? "PortCountersExtended" : "PortCounters"}]
    set errorSource [expr {$wideErrors ? $volumeSource : "PortCounters"}]
    dict lappend sources $errorSource {*}$faults {*}[lrepeat $xmitWait PortXmitWait]
    dict lappend sources $volumeSource {*}$volume {*}[if {$wide} {set casts}]
    dict for {attribute fields} $sources {
        foreach field [dict get [ibis attribute info $attribute] fields] {
            if {[set name [dict get $field name]] ni $fields} continue
            dict set counters [string map $inBytes $name] [list $attribute.$name \
                [expr {(1 << [dict get $field width]) - 1}] [expr {[dict exists $inBytes $name] ? 4 : 1}]]
        }
    }
    dict set plans $masks [dict create sources $sources counters $counters errorSource $errorSource \
        volumeSource $volumeSource faults $faults]
    dict get $plans $masks
}

# A list of plans, each followed by its ports.
proc ::ibis::tool::counters::ByPlan {fabric refs} {
    variable masks
    concat {*}[lmap {kind members} [$fabric group $masks $refs] {list [Plan $kind] $members}]
}

# The ports whose agents answer and count for them. ARGS are options of `collect`.
proc ::ibis::tool::counters::countable {fabric refs args} {
    set refs [$fabric filter $refs {PortCounters@cause ne unsupported}]
    $fabric collect Perf:ClassPortInfo $refs {*}$args
    $fabric filter $refs {Perf:ClassPortInfo@cause in {{} unsupported}}
}

# Collects all counters of countable ports, and returns the ports that were read.
proc ::ibis::tool::counters::sweep {fabric refs args} {
    lassign {} batches done
    foreach {plan members} [ByPlan $fabric $refs] {
        dict lappend batches [dict keys [dict get $plan sources]] {*}$members
    }
    dict for {attributes members} $batches {
        $fabric collect $attributes $members {*}$args
        foreach attribute $attributes {set members [$fabric filter $members [list $attribute@cause eq {}]]}
        lappend done {*}$members
    }
    lsort -integer $done
}

proc ::ibis::tool::counters::AboveZero {fabric refs attribute fields} {
    concat {*}[lmap field $fields {$fabric filter $refs [list $attribute.$field > 0]}]
}

# Those of the swept ports that have counted an error.
proc ::ibis::tool::counters::withErrors {fabric refs} {
    lsort -unique -integer [concat {*}[lmap {plan members} [ByPlan $fabric $refs] {
        AboveZero $fabric $members [dict get $plan errorSource] [dict get $plan faults]
    }]]
}

# When the last of the swept ports was read, in seconds since 1970.
proc ::ibis::tool::counters::readAt {fabric refs} {
    set times [concat {*}[lmap {plan members} [ByPlan $fabric $refs] {
        $fabric column [dict get $plan volumeSource]@time $members
    }]]
    expr {[llength $times] ? [tcl::mathfunc::max {*}$times] / 1000000 : [clock seconds]}
}

# The countable ports that have counted an error. A switch that can sum up its ports is asked about
# each only if the sum shows one. ARGS are options of `collect`.
proc ::ibis::tool::counters::erring {fabric refs args} {
    set found {}
    foreach {plan members} [ByPlan $fabric $refs] {
        set source [dict get $plan errorSource]
        if {[$fabric live] ne ""} {
            $fabric collect AllPorts:$source $members -optional {*}$args
            set members [concat [$fabric filter $members [list AllPorts:$source@cause ne {}]] \
                [lsort -unique -integer [AboveZero $fabric $members AllPorts:$source [dict get $plan faults]]]]
        }
        $fabric collect $source $members {*}$args
        lappend found {*}[AboveZero $fabric $members $source [dict get $plan faults]]
    }
    lsort -unique -integer $found
}

# Ref -> counter -> its value and whether it is saturated, for each error counter that is not 0.
proc ::ibis::tool::counters::errors {fabric refs args} {
    variable errors
    set refs [erring $fabric $refs {*}$args]
    set counted {}
    dict for {name found} [values $fabric $refs $errors] {
        lassign $found column full
        foreach row [lsearch -all -glob $column {[1-9]*}] {
            dict set counted [lindex $refs $row] $name [list [lindex $column $row] [expr {$row in $full}]]
        }
    }
    lsort -stride 2 -integer $counted
}

# The ports of which `erring` could learn nothing, neither from them nor from their switch's sum.
proc ::ibis::tool::counters::unread {fabric refs} {
    set refs [$fabric filter $refs {PortCounters@cause ni {{} unsupported} PortCountersExtended@cause ne {}}]
    concat {*}[lmap {plan members} [ByPlan $fabric $refs] {
        set source [dict get $plan errorSource]
        concat [$fabric filter $members [list AllPorts:$source@cause ne {}]] \
            [$fabric filter $members [list AllPorts:$source@cause eq {} $source@cause ne unread]]
    }]
}

# For each of NAMES: a column of its values, which are empty where it is unsupported, and the rows
# in which it is saturated. PREFIX is empty, or Earlier: for the reading before the latest.
proc ::ibis::tool::counters::values {fabric refs names {prefix {}}} {
    variable masks
    lassign [$fabric kinds $masks $refs] kinds indexes
    set plans [lmap kind $kinds {dict get [Plan $kind] counters}]
    set result {}
    foreach name $names {
        set sources [lmap plan $plans {if {[dict exists $plan $name]} {dict get $plan $name}}]
        set column [lrepeat [llength $refs] {}]
        set saturated {}
        foreach source [lsort -unique $sources] {
            if {$source eq ""} continue
            lassign $source field most unit
            set mine [lmap other $sources {expr {$other eq $source}}]
            set found [$fabric column $prefix$field [expr {0 ni $mine ? $refs
                : [lmap ref $refs index $indexes {if {[lindex $mine $index]} {set ref}}]}]]
            lappend saturated {*}[lsearch -all -exact $found $most]
            if {$unit != 1} {set found [lmap value $found {if {$value ne ""} {expr {$value * $unit}}}]}
            set column [expr {0 ni $mine ? $found
                : [lmap old $column new $found {expr {$new eq "" ? $old : $new}}]}]
        }
        dict set result $name [list $column $saturated]
    }
    return $result
}

# For each port, the seconds from its earlier reading to its latest.
proc ::ibis::tool::counters::spans {fabric refs} {
    variable masks
    lassign [$fabric kinds $masks $refs] kinds indexes
    set sources [lmap kind $kinds {dict get [Plan $kind] volumeSource}]
    foreach source [lsort -unique $sources] {
        set spans($source) [lmap old [$fabric column Earlier:$source@time $refs] new [$fabric column $source@time $refs] {
            if {$old ne "" && $new ne ""} {expr {max(1, $new - $old) / 1e6}}
        }]
    }
    set row -1
    lmap index $indexes {lindex $spans([lindex $sources $index]) [incr row]}
}

# Zeroes the error counters of these ports, or all their counters. Returns at how many that worked.
proc ::ibis::tool::counters::clear {port fabric refs everything} {
    variable volume
    set failed {}
    foreach {plan members} [ByPlan $fabric $refs] {
        set clearing [list PortCounters [dict get $plan faults]]
        dict set clearing [dict get $plan errorSource] [dict get $plan faults]
        if {$everything} {
            dict lappend clearing PortCounters {*}$volume
            dict for {attribute fields} [dict get $plan sources] {dict lappend clearing $attribute {*}$fields}
        }
        foreach some [ibis::fabric::chunks $members] {
            dict for {attribute fields} $clearing {
                set fields [lsort -unique $fields]
                set requests [lmap lid [$fabric column lid $some] number [$fabric column port $some] {
                    list clear $attribute -lid $lid -port $number -fields $fields
                }]
                foreach ref $some result [batch $port "Clearing counters" $requests] {
                    if {[dict get $result status] eq "ok"} continue
                    $fabric miss "[lindex [$fabric column label $ref] 0]: [dict get $result cause]"
                    dict set failed $ref {}
                }
            }
        }
    }
    expr {[llength $refs] - [dict size $failed]}
}
