# Errors since the counters were last cleared. A few are normal in a fabric that has run for months.

ibis::checks::define counters [list \
    summary "No port has counted many errors" \
    order 90  needs {PortCounters PortCountersExtended}  routed 1  cable 1 \
    settings [lmap {name limit} {
        SymbolErrorCounter 10  LinkErrorRecoveryCounter 10  LinkDownedCounter 10  PortRcvErrors 10
        LocalLinkIntegrityErrors 10  ExcessiveBufferOverrunErrors 10  PortXmitDiscards 1000
        PortXmitConstraintErrors 100  PortRcvConstraintErrors 100  VL15Dropped 1000
        PortRcvRemotePhysicalErrors off  PortRcvSwitchRelayErrors off  QP1Dropped off
    } {list $name count $limit "the least value that is a finding"}] \
] {
    package require ibis::tools::countersweep
    set ports [ibis::tool::counters::countable $fabric [addressable $fabric [$fabric select]]]
    set counted [ibis::tool::counters::errors $fabric $ports]
    set minor {}
    dict for {ref counts} $counted {
        # Each restart of a host takes its link down, and clears only the host's own counters.
        if {[dict exists $counts LinkDownedCounter] && [$fabric column peer.type $ref] eq "CA"} {
            set peer [$fabric column peer.ref $ref]
            if {![dict exists $counted $peer LinkDownedCounter]} {dict unset counts LinkDownedCounter}
        }
        set state [$fabric column state $ref]
        if {$state ne "Active"} {dict unset counts PortXmitDiscards}
        # What a port counted before its link went down harms nobody now.
        set high [dict filter $counts script {name reading} {
            set limit [dict get $settings $name]
            expr {$limit ne "off" && ([lindex $reading 0] >= $limit || [lindex $reading 1]) && $state ne "Down"}
        }]
        if {![dict size $high]} {lappend minor $ref}
        dict for {name reading} $high {
            found warning $ref "$name is [lindex $reading 0][if {[lindex $reading 1]} {string cat " and can count no more"}]" \
                -like $name -follows growing-$name \
                -advice "clear the counters with `ibis counters -clearerrors`; if errors return, replace the cable"
        }
    }
    string cat [count [llength [$fabric filter $ports {port > 0}]] port] \
        [if {[llength $minor]} {string cat ", [llength $minor] with a few errors, which `ibis counters` lists"}]
}
