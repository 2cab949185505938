# For suites that go past a limit.

support program
support subnet

# What `ibis WORDS` says under a cap on memory and processor time. A sanitizer reserves more address
# space than any cap allows.
proc capped {args} {
    set cap [expr {[info exists ::env(IBIS_TEST_PRELOAD)] ? "unlimited" : 400000}]
    outcome sh -c "ulimit -v $cap; ulimit -t 60; exec \"\$@\"" sh $::ibisProgram {*}$args
}

proc numbered {count pattern} {
    for {set i 1} {$i <= $count} {incr i} {append text [format $pattern $i]}
    return $text
}
