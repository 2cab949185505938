# What the verbs that read the counters again and again have in common.

package require ibis::fabric::places
package require ibis::tools::counters

namespace eval ::ibis::tool::rounds {
    namespace path ::ibis::tool

    variable needs {PortCounters PortCountersExtended}
    # The share of a link's nominal rate that its line code leaves for packets.
    variable payload {SDR 0.8 DDR 0.8 QDR 0.8 FDR 0.974025974}
    variable alarms
    variable count 0
}

# Adds `places`, `wait` in milliseconds, and `count`, which is Inf for no end. `repeats` tells
# whether the words ask for more than one reading.
proc ::ibis::tool::rounds::parse {port verb words} {
    set given [ibis::parse $verb $words]
    dict set given places [ibis::place::given $given]
    dict set given repeats [expr {[dict exists $given interval] || [dict exists $given count]}]
    if {[dict exists $given interval]} {dict set given wait [milliseconds -interval [dict get $given interval] 1]}
    if {[dict exists $given count]} {
        set count [ibis::integer -count [dict get $given count] 0 0xffffffff]
        dict set given count [expr {$count ? $count : Inf}]
    }
    if {[dict get $given repeats] && [ibis::fabric::snapshotOf $port] ne ""} {
        ibis::refuse "-interval and -count need a live fabric; `ibis diff` compares two snapshots"
    }
    return $given
}

# Waits for the next round, given when this one began. The fabric rests for at least as long as it
# was read.
proc ::ibis::tool::rounds::rest {began wait} {
    variable alarms
    set id [incr ::ibis::tool::rounds::count]
    set busy [expr {max(0, [clock milliseconds] - $began)}]
    set timer [after [expr {max($wait - $busy, $busy)}] [list set [namespace current]::alarms($id) 1]]
    try {vwait [namespace current]::alarms($id)} finally {
        after cancel $timer
        unset -nocomplain alarms($id)
    }
}

# For each port, the bytes that its link can carry in a second, or nothing.
proc ::ibis::tool::rounds::capacities {fabric refs} {
    variable payload
    lmap gbps [$fabric column gbps $refs] speed [$fabric column speed $refs] {
        if {$gbps ne ""} {
            expr {round($gbps * ([dict exists $payload $speed] ? [dict get $payload $speed] : 1) * 1000) * 125000}
        }
    }
}

proc ::ibis::tool::rounds::timestamp {seconds} {
    clock format $seconds -gmt 1 -format %Y-%m-%dT%H:%M:%SZ
}
