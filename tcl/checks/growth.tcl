# Errors that are being counted now. The other checks run between the two readings.

ibis::checks::define growth [list \
    summary "No error counter grows" \
    order 100  live 1  routed 1  cable 1 \
    settings [list {seconds seconds 1 "the least time between the two readings"} {*}[lmap {name limit} {
        SymbolErrorCounter 1  LinkErrorRecoveryCounter 1  LinkDownedCounter 1  PortRcvErrors 1
        LocalLinkIntegrityErrors 10  ExcessiveBufferOverrunErrors 10  PortXmitDiscards 10
        PortXmitConstraintErrors 10  PortRcvConstraintErrors 10  VL15Dropped 10
        PortRcvRemotePhysicalErrors off  PortRcvSwitchRelayErrors off  QP1Dropped off
    } {list $name count $limit "the least gain that is a finding"}]] \
    first {
        package require ibis::tools::countersweep
        set start [clock milliseconds]
        set ports [ibis::tool::counters::countable $fabric [addressable $fabric [$fabric select]]]
        set counted [ibis::tool::counters::errors $fabric $ports]
        foreach ref [ibis::tool::counters::unread $fabric $ports] {set isUnread($ref) {}}
        list $start [lmap ref $ports {if {[info exists isUnread($ref)]} continue; set ref}] $counted
    } \
] {
    lassign $earlier start ports before
    after [expr {max(0, $start + round(1000 * [dict get $settings seconds]) - [clock milliseconds])}]
    set seconds [expr {max(1, round(([clock milliseconds] - $start) / 1000.0))}]
    set now [ibis::tool::counters::errors $fabric $ports -again]
    foreach ref [ibis::tool::counters::unread $fabric $ports] {dict unset before $ref}
    dict for {ref -} [dict merge $before $now] {
        lassign {} gains fallen
        foreach {name limit} [dict remove $settings seconds] {
            lassign [lmap reading [list $before $now] {
                expr {[dict exists $reading $ref $name] ? [lindex [dict get $reading $ref $name] 0] : 0}
            }] old new
            # A port that is not Active drops whatever is routed to it, our own requests too.
            if {$limit eq "off" || $name eq "PortXmitDiscards" && [$fabric column state $ref] ne "Active"} continue
            if {$new - $old >= $limit} {lappend gains "$name grew by [expr {$new - $old}]"}
            if {$new < $old} {lappend fallen $name}
        }
        if {[llength $gains]} {
            set causes [lmap gain $gains {string cat growing- [lindex $gain 0]}]
            found error $ref "[join $gains ", "] in $seconds s" -like $causes -causes $causes -advice [expr {
                [regexp {Symbol|Link|RcvErrors} $gains] ? "reseat or replace the cable"
                : [regexp Constraint $gains] ? "look for a port that uses a partition which it is not in"
                : "look for congestion, with `ibis counters -interval 10`"}]
        } elseif {[llength $fallen]} {
            found note $ref "its counters were cleared meanwhile, so their growth is not known"
        }
    }
    string cat [count [llength [$fabric filter $ports {port > 0}]] port] " in $seconds s"
}
