# What `conform` checks of the performance agent. It is asked by LID, so the way to it must be Active.

package require ibis::tools::conform::writes

namespace eval ::ibis::tool::conform {

proc perfHas {args} {
    set info [get ClassPortInfo -class Perf]
    expr {1 in [lmap name $args {ibis attribute has Perf $info $name}]}
}

proc hasExtendedCounters {} {
    perfHas IsExtendedWidthSupported IsExtendedWidthSupportedNoIETF
}

proc counters {attribute number} {
    set values [get $attribute -port $number]
    expect {[dict get $values PortSelect] == $number} \
        {$attribute of port $number has PortSelect [dict get $values PortSelect]}
    dict remove $values PortSelect CounterSelect CounterSelect2
}

proc cabled {numbers} {
    lsearch -all -inline -not -exact $numbers 0
}

# The linked port at which the most packets arrive while the agent is asked, and their count.
# Firmware may take a moment to show them.
proc busiest {attribute numbers} {
    if {![llength [hops]]} {skip "it is the local node, whose MADs cross no link"}
    set top [expr {$attribute eq "PortCounters" ? 0xffffffff : 0xffffffffffffffff}]
    set read [list lmap number [linked $numbers] "dict get \[counters $attribute \$number\] PortRcvPkts"]
    set before [eval $read]
    foreach ms {0 100 400 1500} {
        for {set i 0} {$i < 8} {incr i} {get ClassPortInfo -class Perf}
        if {$ms} {pause $ms}
        lassign [lindex [lsort -command {apply {{a b} {expr {([lindex $a 0] > [lindex $b 0]) - ([lindex $a 0] < [lindex $b 0])}}}} \
            [lmap number [linked $numbers] was $before is [eval $read] {
                list [expr {$is == $top && [isOnRoute $number] ? 8 : $is - $was}] $number $is
            }]] end] growth number count
        if {$growth >= 8} {return [list $number [expr {$count == $top}]]}
    }
    # The planes of a port share its LID, and each request arrives on one of them.
    if {[ownPort] && [dict get [fields NodeInfo] NumPorts] > 1 && [hasCapability [ownPort] IsLinkSpeedXDRSupported]
            && ([mayLoseSmpsByLid] || [dict get [fields NodeInfo 0 -lid [activeLid]] LocalPortNum] != [ownPort])} {
        skip "its LID may lead to another plane of the port"
    }
    expect 0 {PortRcvPkts of $attribute grew by at most $growth while 32 requests arrived}
}

check perf.ClassPortInfo "the performance agent answers ClassPortInfo" "IBA 13.4.8.1; $qib, pma_get_classportinfo" {
    set info [get ClassPortInfo -class Perf]
    dict with info {}
    expect {$BaseVersion == 1 && $ClassVersion >= 1} {versions $BaseVersion and $ClassVersion}
}

check perf.PortCounters "answers PortCounters for each port" "IBA 16.1.3.5; $qib, pma_get_portcounters" {
    foreach number [cabled $numbers] {counters PortCounters $number}
}

check perf.PortCountersExtended "answers PortCountersExtended for each port, if it claims to" \
        "IBA 16.1.4.11; infiniband-diags' perfquery" {
    if {![hasExtendedCounters]} {skip "IsExtendedWidthSupported is not set"}
    foreach number [cabled $numbers] {counters PortCountersExtended $number}
}

check perf.PortSamplesControl "answers PortSamplesControl" "IBA 16.1.3.2; $qib, pma_get_portsamplescontrol" {
    set info [get PortSamplesControl -port [lindex [cabled $numbers] 0] -numeric]
    expect {[dict get $info SampleStatus] < 3} {SampleStatus 3 is reserved}
}

check perf.allPorts "port 255 counts at least what each port does, if it claims that" \
        "IBA 16.1.3.5; infiniband-diags' perfquery" {
    if {![perfHas IsAllPortSelectSupported]} {skip "IsAllPortSelectSupported is not set"}
    set each [lmap number [cabled $numbers] {counters PortCounters $number}]
    dict for {name sum} [counters PortCounters 255] {
        foreach number [cabled $numbers] values $each {
            expect {$sum >= [dict get $values $name]} {$name is $sum for all ports, and [dict get $values $name] for port $number}
        }
    }
}

check perf.counts "PortRcvPkts grows with the requests that arrive" "IBA 16.1.3.5" {
    if {[ibis::fabric::snapshotOf $::ibis::tool::conform::run(port)] ne ""} {skip "a snapshot's counters stand still"}
    lassign [busiest [expr {[hasExtendedCounters] ? "PortCountersExtended" : "PortCounters"}] $numbers] number full
    if {$full} {skip "the counter of port $number is full"}
}

check perf.saturation "no counter falls between two readings" "IBA 16.1.3.5; $qib, pma_get_portcounters" {
    set before [lmap number [linked $numbers] {counters PortCounters $number}]
    for {set i 0} {$i < 8} {incr i} {get ClassPortInfo -class Perf}
    foreach number [linked $numbers] values $before {
        dict for {name value} [counters PortCounters $number] {
            expect {$value >= [dict get $values $name]} {$name of port $number fell from [dict get $values $name] to $value}
        }
    }
}

check status.PerfAttribute "the performance agent refuses an unknown attribute with 0x000c" "IBA 13.4.7; $qib, process_perf" {
    refused 0x0c "attribute 0x00f0" 0x00f0 0 -class Perf
}

check status.PerfVersion "the performance agent refuses class version 127 with 0x0004" "IBA 13.4.7; $qib, process_perf" {
    refused 0x04 "class version 127" ClassPortInfo 0 -class Perf -version 127
}

check status.PortCountersPort "PortCounters of an absent port gets status 0x001c" "IBA 16.1.3.5; $qib, pma_get_portcounters" {
    if {[set number [absentPort $node]] == 255} {skip "port 255 stands for all ports"}
    expectStatus 0x1c [request get PortCounters -port $number] "port $number"
}

# It clears a count of packets, so that the port's history of errors stays.
proc clears {attribute numbers} {
    lassign [busiest $attribute $numbers] number
    set before [counters $attribute $number]
    set result [request clear $attribute -port $number -fields PortRcvPkts]
    leave note "PortRcvPkts of $attribute at port $number [expr {[dict get $result status] eq "ok" ? "was" : "may have been"}] cleared"
    expectStatus 0 $result "clearing PortRcvPkts"
    set clearing [lindex $::ibis::tool::conform::run(last) 0]
    set after [counters $attribute $number]
    blame $clearing
    dict for {name value} $after {
        set was [dict get $before $name]
        expect {$name eq "PortRcvPkts" ? $value < $was : $value >= $was} \
            {after a Set that selects PortRcvPkts, $name of port $number is $value, and was $was}
    }
}

check clear.PortCounters "a Set clears the counter that it selects, and no other" \
    "IBA 16.1.3.5; $qib, pma_set_portcounters" -write {clears PortCounters $numbers}

check clear.PortCountersExtended "a Set clears the 64-bit counter that it selects, and no other" \
        "IBA 16.1.4.11; $qib, pma_set_portcounters_ext" -write {
    if {![hasExtendedCounters]} {skip "IsExtendedWidthSupported is not set"}
    clears PortCountersExtended $numbers
}

}
