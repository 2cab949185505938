# With -write: the M_Key, its levels of protection, its lease, and the count of violations.

package require ibis::tools::conform::traps

namespace eval ::ibis::tool::conform {

# It is in the manual, for a port that is left with it when ibis is killed.
variable testKey 0x1b151b151b151b15
variable wrongKeys {0 0x1b151b151b151b14 0x9b151b151b151b15}
variable keySource "IBA 14.2.4; $qib, check_mkey"

# Gives the node our key. Violations send traps, which are taken here if they can be.
proc lock {level {lease 60}} {
    variable run
    variable testKey
    if {![llength [hops]]} {skip "it is the local port, whose SMPs cross no link"}
    set site [portSite [ownPort]]
    set fields [list M_Key $testKey M_KeyProtectBits $level M_KeyLeasePeriod $lease]
    if {$run(key) ne ""} {return [keeps $site $fields]}
    try listen trap {CONFORM SKIP} {} {}
    prepare $site
    remember $site [list {*}$fields M_KeyViolations 0]
    # Whatever comes of this Set, the node may have our key from now on.
    try {set result [request set {*}$site $fields]} finally {set run(key) $testKey}
    if {[dict get $result status] ne "timeout"} {expectStatus 0 $result [describe $site $fields]}
    keeps $site $fields
}

# Gives it its own key back. If an earlier try has done so unseen, ours no longer works.
proc unlock {} {
    variable run
    if {$run(key) eq ""} {return 1}
    set site [portSite [ownPort]]
    set fields [dict filter [saved $site] key M_Key M_KeyProtectBits M_KeyLeasePeriod]
    foreach key [list $run(key) [dict get $fields M_Key]] {
        if {[dict get [request set {*}$site -mkey $key $fields] status] eq "timeout"} continue
        set run(key) ""
        return 1
    }
    return 0
}

proc getWith {key args} {
    request get {*}[portSite [ownPort]] -mkey $key -numeric {*}$args
}

# A Set of MasterSMSL that carries our key, so that it does no harm if it is taken.
proc setWith {key sl args} {
    set info [portInfo [ownPort]]
    foreach field [dict get [layout PortInfo] fields] {
        if {[dict get $field nochange]} {dict set info [dict get $field name] 0}
    }
    request send -class SMP -method Set -attribute PortInfo -modifier [ownPort] -mkey $key {*}$args \
        -data [ibis attribute encode PortInfo [dict replace $info MasterSMSL $sl]]
}

# A violation whose timeout is not waited for.
proc violate {} {
    setWith [lindex $::ibis::tool::conform::wrongKeys 1] [dict get [portInfo [ownPort]] MasterSMSL] -retries 0 -timeout 20
}

check key.kept "the M_Key and each level of protection are kept" $keySource -write {
    foreach level {0 1 2 3} {lock $level}
}

check key.set "a Set with a wrong M_Key gets no answer and changes nothing, at every level" $keySource -write {
    variable wrongKeys
    foreach level {0 1 2 3} key [list {*}$wrongKeys 0] {
        set sl [dict get [lock $level] MasterSMSL]
        set result [setWith $key [expr {$sl ^ 1}] -retries 1]
        expect {[dict get $result status] eq "timeout"} {at level $level, a Set with the M_Key $key: [outcome $result]}
        expect {[dict get [portInfo $own] MasterSMSL] == $sl} {at level $level, a Set with the M_Key $key changed MasterSMSL}
    }
}

check key.get "a Get with a wrong M_Key is answered at levels 0 and 1 only" $keySource -write {
    variable wrongKeys
    foreach level {0 1 2 3} key [list 0 {*}$wrongKeys] {
        lock $level
        set result [getWith $key {*}[if {$level > 1} {list -retries 1}]]
        expect {[dict get $result status] eq ($level < 2 ? "ok" : "timeout")} \
            {at level $level, a Get with the M_Key $key: [outcome $result]}
        portInfo $own
    }
}

check key.hidden "a Get without the M_Key shows it at level 0, and not at level 1" \
        "IBA 14.2.4; $qib, subn_get_portinfo" -write {
    variable testKey
    foreach level {0 1} shown [list $testKey 0] {
        lock $level
        expectStatus 0 [set result [getWith 0]] "at level $level, a Get without the M_Key"
        expect {[dict get $result value M_Key] == $shown} {at level $level, the M_Key is [lindex {hidden shown} $level]}
    }
}

check key.violations "a wrong M_Key counts in M_KeyViolations, and writing 0 clears that" $keySource -write {
    set before [dict get [lock 0] M_KeyViolations]
    if {$before == 0xffff} {set before [dict get [keeps [portSite $own] {M_KeyViolations 0}] M_KeyViolations]}
    foreach try {1 2 3} {
        violate
        if {[set after [dict get [portInfo $own] M_KeyViolations]] > $before} break
    }
    expect {$after > $before} {M_KeyViolations is $after after three wrong keys, and was $before}
    keeps [portSite $own] {M_KeyViolations 0}
}

# The right key would stop the lease, so the wait asks with a wrong one.
check key.lease "the protection ends when the lease that a violation starts has run out" $keySource -write {
    lock 2 1
    set start [clock milliseconds]
    expect {[within 4000 {[dict get [getWith 0 -retries 0] status] eq "ok"}]} \
        {4 s after a violation, a lease of 1 s has not ended the protection}
    set elapsed [expr {[clock milliseconds] - $start}]
    expect {$elapsed >= 500} {a Get with a wrong M_Key was answered $elapsed ms into a lease of 1 s}
    expectEqual "after the lease, M_KeyProtectBits" 0 [dict get [portInfo $own] M_KeyProtectBits]
}

check key.leaseStop "the right M_Key stops the lease" $keySource -write {
    foreach lease {1 4 16} {
        lock 2 $lease
        set start [clock milliseconds]
        violate
        portInfo $own
        # A busy machine may bring the right key too late, and then tries a longer lease.
        if {[set inTime [expr {[clock milliseconds] - $start < $lease * 500}]]} break
    }
    if {!$inTime} {skip [missed "it answers too slowly to stop a lease"]}
    pause [expr {$lease * 1500}]
    expectEqual "after a lease that the right key stopped, M_KeyProtectBits" 2 [dict get [portInfo $own] M_KeyProtectBits]
}

}
