# The verb `export`: the fabric as metrics for Prometheus, once or round after round.

package require ibis::tools::export::metrics

proc ::ibis::tool::export::Verb {port args} {
    set given [Parse $port $args]
    ibis::report::build export $args report {
        if {[$report form] in {csv junit} && ![dict exists $given textfile]} {
            ibis::refuse "the metrics have no form for --[$report form]; `ibis counters -all` has"
        }
        for {set round 1} {1} {incr round} {
            set began [clock milliseconds]
            ibis::unrepeated warned {set result [Round $port $report $given [expr {$round == 1}]]}
            if {$round >= [dict get $given count]} break
            rounds::rest $began [dict get $given wait]
        }
        $report set {*}$result
    }
}

proc ::ibis::tool::export::Parse {port words} {
    set given [rounds::parse $port export $words]
    if {[dict exists $given count] && ![dict exists $given interval]} {ibis::refuse "-count needs -interval"}
    if {[dict exists $given textfile]} {
        mustBeWritable [dict get $given textfile]
    } elseif {[dict get $given repeats]} {
        ibis::refuse "-interval needs -textfile"
    }
    dict merge [list count [expr {[dict get $given repeats] ? Inf : 1}]] $given
}

# Reads the fabric and writes its metrics. If nothing can be read, the file says so, since the old one
# would pass for news. A place that no longer matches is such a case, but in the first round it is a mistake.
proc ::ibis::tool::export::Round {port report given first} {
    set began [clock milliseconds]
    set places [dict get $given places]
    try {
        ibis::place::using $port $given $places fabric -needs $::ibis::tool::rounds::needs \
            {*}[lrepeat [dict get $given repeats] -live] {
            set reading [collect $fabric [chosenPorts $fabric $places] [dict get $given cables]]
            lappend reading began $began whole [expr {![llength $places]}]
            set read 1
            Deliver $report $given [list [namespace current]::write $fabric $reading]
            set result [list total [llength [dict get $reading counted]] gaps [gaps $fabric]]
        }
    } trap IBIS {message options} {
        set kind [lindex [dict get $options -errorcode] 1]
        if {[info exists read] || $kind ni {TIMEOUT STATUS MALFORMED} && ($first || $kind ne "ARGUMENT")} {
            return -options $options $message
        }
        ibis::warn $message
        Deliver $report $given [list [namespace current]::writeStatus 0 1 $began {}]
        set result [list total 0 gaps [list $message]]
    }
    return $result
}

proc ::ibis::tool::export::Deliver {report given producer} {
    if {[dict exists $given textfile]} {
        ibis::files::stream [dict get $given textfile] $producer
    } else {
        {*}$producer [list $report text]
    }
}

ibis::verb export ::ibis::tool::export::Verb [list \
    summary "Write the counters and links of all ports as metrics for Prometheus" \
    group files \
    arguments ?PLACE...? \
    examples {
        {ibis export leaf-1-0/3  # to standard output}
        {ibis export -textfile ibis.prom -cables}
        {ibis export -textfile ibis.prom -interval 0.1 -count 2  # without -count, until it is stopped}
    } \
    options [list \
        {-textfile FILE "replace this file atomically, for node_exporter's textfile collector"} \
        {-interval SECONDS "do so again and again"} \
        {-count N "with -interval, end after this many rounds"} \
        {-cables {} "add modules and bit error rates"} \
        $ibis::fabric::option] \
    details "A counter's labels name only its own port, and ibis_port_info has the peer. What was not read has no sample." \
    report {
        gaps gaps
        values {total number}
        text metrics
    }]
