# Counts of results and of their latencies, which do not grow with the number of results.

namespace eval ::ibis::tally {
    variable outcomes {ok {} refused refused timeout lost error failed}
}

# Adds a batch's result to the tally under KEY, in the dict in VARIABLE.
proc ::ibis::tally::add {variable key result} {
    variable outcomes
    upvar 1 $variable tallies
    set status [dict get $result status]
    if {$status ne "ok" && [dict get $result errorcode] eq "IBIS CLOSED"} {throw {IBIS CLOSED} [dict get $result cause]}
    if {$status eq "cancelled"} return
    # Ctrl-C may come at any line, so TALLIES only ever gets a whole tally.
    set tally [if {[dict exists $tallies $key]} {dict get $tallies $key} else {
        dict create requests 0 lost 0 refused 0 failed 0 retried 0 causes {} min Inf max 0 bins {}
    }]
    dict incr tally requests
    if {[dict get $result tries] > 1} {dict incr tally retried}
    if {$status ne "ok" || [dict exists $result warning]} {
        set outcome [dict get $outcomes [expr {$status eq "ok" ? "error" : $status}]]
        dict incr tally $outcome
        if {[dict get $tally $outcome] == 1} {
            dict set tally causes $outcome [dict get $result [expr {$status eq "ok" ? "warning" : "cause"}]]
        }
    }
    if {[set latency [dict get $result latency]] ne ""} {
        if {$latency < [dict get $tally min]} {dict set tally min $latency}
        if {$latency > [dict get $tally max]} {dict set tally max $latency}
        # A bin holds the microseconds that round up to the same three digits.
        set bin [expr {round($latency * 1e6)}]
        if {$bin > 999} {
            set step [expr {10 ** ([string length $bin] - 3)}]
            set bin [expr {($bin + $step - 1) / $step * $step}]
        }
        set count [expr {[dict exists $tally bins $bin] ? [dict get $tally bins $bin] + 1 : 1}]
    }
    dict set tallies $key $tally
    # With no other reference, the bins are changed in place.
    unset tally
    if {$latency ne ""} {dict set tallies $key bins $bin $count}
    return
}

# The counts, the share that was lost, and the latencies in seconds, which are empty if none is known.
proc ::ibis::tally::figures {tally} {
    dict with tally {}
    set answered 0
    set ranks [lmap bin [lsort -integer [dict keys $bins]] {list [incr answered [dict get $bins $bin]] $bin}]
    set times [dict map {name thousandths} {min 0 p50 500 p90 900 p99 990 p999 999 max 1000} {
        if {$answered} {
            set below [lsearch -bisect -integer -index 0 $ranks [expr {($answered * $thousandths + 999) / 1000 - 1}]]
            format %.6f [expr {$name eq "min" ? $min : min($max, [lindex $ranks $below+1 1] / 1e6)}]
        }
    }]
    dict create requests $requests answered $answered lost $lost loss [expr {double($lost) / $requests}] \
        refused $refused failed $failed retried $retried {*}$times
}
