# Port counters. Values that follow the traffic are replaced by N.

source [file join [file dirname [info script]] common.tcl]

bind

proc counters {script} {
    set code [catch {uplevel #0 $script} result]
    regsub -all {(_data|_pkts) [0-9]+} $result {\1 N} result
    puts "$script -> $code <$result>"
}

set leaf [lidAt 1 0]
set core [lidAt {1 3 3} 0]
set far [lidAt {1 3 3 4 2 2} 1]

show {pmMultiMaxGet}
show {pmClrAllCounters $core 2}
show {pmClrAllCountersMulti 3 [list $leaf $core $far] {2 3 1}}
counters {pmGetPortCounters $core 2}
counters {pmGetPortCounters [format 0x%x $far] 1}
counters {pmGetPortCountersMulti 1 $leaf 2}
counters {pmGetPortCountersMulti 3 [list $leaf $core $far] {2 3 1}}
counters {pmGetExtPortCountersMulti 1 $core 2}
show {llength [pmGetPortCountersMulti 64 [lrepeat 64 $core] [lrepeat 64 2]]}

# The shape that ibdiagnet takes apart.
show {lmap pair [join [pmGetPortCounters $core 2]] {lindex $pair 0}}

# A target that cannot be reached keeps its place in the result.
counters {pmGetPortCountersMulti 3 [list $core 999 $far] {2 1 1}}
counters {pmGetPortCounters 999 1}
counters {pmGetExtPortCountersMulti 1 999 1}
show {pmClrAllCounters 999 1}
show {pmClrAllCounters $core 9}

# The unroutable packets above were counted where they were dropped.
proc relayErrors {lid port} {
    lindex [lsearch -inline -index 0 [join [pmGetPortCounters $lid $port]] \
        port_rcv_switch_relay_errors] 1
}
show {expr {[relayErrors $leaf 1] > 0}}
show {pmClrAllCounters $leaf 1}
show {relayErrors $leaf 1}
