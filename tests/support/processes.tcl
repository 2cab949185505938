# For suites that watch other processes.

# Waits until an expression holds, and returns whether it came to.
proc eventually {condition} {
    for {set i 0} {$i < 6000} {incr i} {
        if {[uplevel 1 [list expr $condition]]} {return 1}
        after 10
    }
    return 0
}

# A zombie counts as gone: to reap an orphan is init's job.
proc alive {pid} {
    expr {![catch {exec cat /proc/$pid/stat} stat] && ![regexp {\) Z } $stat]}
}

proc kill {signal args} {
    exec sh -c {kill "$@"} sh -$signal {*}$args
}

# The words that start a program of this build: a sanitized one needs its runtime in front.
proc ours {args} {
    if {![info exists ::env(IBIS_TEST_PRELOAD)]} {return $args}
    list env LD_PRELOAD=$::env(IBIS_TEST_PRELOAD) {*}$args
}
