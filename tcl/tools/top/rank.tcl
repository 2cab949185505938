# One frame of `top`: the ports in order, by their rates or else by their totals.

package require ibis::tools::rounds

namespace eval ::ibis::tool::top {
    namespace path ::ibis::tool

    variable tables {busiest congested faulty}
    variable traffic {PortXmitBytes PortRcvBytes PortXmitWait}
}

# The result of `top` for ports that were swept, twice if TIMED. GIVEN has `rows` and `only`. The
# variable holds what each port's error counters have gained in all frames.
proc ::ibis::tool::top::frame {fabric refs given timed gainedVariable} {
    upvar 1 $gainedVariable gained
    variable tables
    variable traffic
    set spans [if {$timed} {counters::spans $fabric $refs}]
    set time [rounds::timestamp [counters::readAt $fabric $refs]]
    set measured [Measure $fabric $refs $traffic $timed $spans]
    set spans [lsearch -all -inline -not -exact $spans ""]
    set amounts [dict get $measured [expr {$timed ? "rates" : "counters"}]]
    set congested [Descending $refs [dict get $amounts PortXmitWait]]
    set faulty [Faulty $fabric [counters::withErrors $fabric $refs] $timed gained]
    set ranked [dict create busiest [Descending $refs [Throughput $fabric $refs $amounts]] \
        congested $congested faulty [lmap row $faulty {lindex $row 0}]]
    set frame [dict map {table order} $ranked {
        if {$table in [dict get $given only]} {
            Rows $fabric [lrange $order 0 [dict get $given rows]-1] $table $timed $time gained
        }
    }]
    dict replace $frame time $time total [llength $refs] erring [llength $faulty] \
        waiting [if {[lsearch -not -exact [dict get $amounts PortXmitWait] ""] >= 0} {llength $congested}] \
        growing [if {$timed} {llength [lmap row $faulty {if {![lindex $row 1]} continue}]}] \
        seconds [if {[llength $spans]} {
            format %.3f [expr {[tcl::mathop::+ {*}$spans] / [llength $spans]}]
        } elseif {$timed} {
            expr {[dict get $given wait] / 1000.0}
        }] gaps [gaps $fabric]
}

# Under each of `counters`, `gains`, `rates` and `saturated`, a column for each name. A counter that
# is saturated, was cleared or was read only once has no gain and no rate.
proc ::ibis::tool::top::Measure {fabric refs names timed {spans {}}} {
    set blank [lrepeat [llength $refs] {}]
    if {$timed} {
        if {![llength $spans]} {set spans [counters::spans $fabric $refs]}
        set earlier [counters::values $fabric $refs $names Earlier:]
    }
    dict for {name found} [counters::values $fabric $refs $names] {
        lassign $found column full
        lassign [lrepeat 3 $blank] gains rates saturated
        if {$timed} {
            set gains [lmap new $column old [lindex [dict get $earlier $name] 0] span $spans {
                if {$new ne "" && $old ne "" && $span ne "" && $new >= $old} {expr {$new - $old}}
            }]
            foreach row $full {lset gains $row {}}
            set rates [lmap gain $gains span $spans {
                if {$gain ne ""} {expr {!$gain ? 0 : $gain >= 1000 * $span ? round($gain / $span) : round($gain * 1e6 / $span) / 1e6}}
            }]
        }
        foreach row $full {lset saturated $row 1}
        foreach group {counters gains rates saturated} cells [list $column $gains $rates $saturated] {
            dict set measured $group $name $cells
        }
    }
    return $measured
}

# The ports whose score is above 0, the highest first.
proc ::ibis::tool::top::Descending {refs scores} {
    set pairs {}
    foreach ref $refs score $scores {if {$score ne "" && $score > 0} {lappend pairs $ref $score}}
    dict keys [lsort -stride 2 -index 1 -real -decreasing $pairs]
}

# A flow is listed once, at its sender. It counts at its receiver only if no sender accounts for it.
proc ::ibis::tool::top::Throughput {fabric refs amounts} {
    foreach ref $refs sent [dict get $amounts PortXmitBytes] {if {$sent ne ""} {set sends($ref) $sent}}
    lmap sent [dict get $amounts PortXmitBytes] received [dict get $amounts PortRcvBytes] peer [$fabric column peer.ref $refs] {
        if {$received eq "" || [info exists sends($peer)] && 2 * $sends($peer) >= $received} {
            set sent
        } else {
            expr {$sent eq "" ? $received : max($sent, $received)}
        }
    }
}

# {REF RATE GAINED TOTAL} for each port: those that count errors now, then those that did since the
# first frame, then the rest.
proc ::ibis::tool::top::Faulty {fabric refs timed gainedVariable} {
    upvar 1 $gainedVariable gained
    set names $::ibis::tool::counters::errors
    set measured [Measure $fabric $refs $names $timed]
    set rows [lmap ref $refs {list $ref 0 0 0}]
    foreach name $names {
        set values [dict get $measured counters $name]
        foreach row [lsearch -all -glob $values {[1-9]*}] {
            lassign [lindex $rows $row] ref rate since total
            lassign [lmap group {gains rates} {lindex [dict get $measured $group $name] $row}] gain now
            set sum [expr {[Gained gained $ref $name] + ($gain eq "" ? 0 : $gain)}]
            if {$sum} {dict set gained $ref $name $sum}
            lset rows $row [list $ref [expr {$now eq "" ? $rate : $rate + $now}] [expr {$since + $sum}] \
                [expr {$total + [lindex $values $row]}]]
        }
    }
    foreach index {3 2 1} {set rows [lsort -real -decreasing -index $index $rows]}
    return $rows
}

proc ::ibis::tool::top::Gained {gainedVariable ref name} {
    upvar 1 $gainedVariable gained
    expr {[info exists gained] && [dict exists $gained $ref $name] ? [dict get $gained $ref $name] : 0}
}

proc ::ibis::tool::top::Rows {fabric refs table timed time gainedVariable} {
    upvar 1 $gainedVariable gained
    variable traffic
    $fabric confirm $refs
    set peers [confirmedPeers $fabric $refs]
    set measured [Measure $fabric $refs [expr {$table eq "faulty" ? $::ibis::tool::counters::errors : $traffic}] $timed]
    set row -1
    lmap ref $refs own [rowsOf [$fabric columns {node name port lid} $refs]] \
        peer [rowsOf [$fabric columns {node name port} $peers]] label [$fabric column label $refs] \
        peerLabel [$fabric column label $peers] capacity [rounds::capacities $fabric $refs] {
        incr row
        set cells [dict map {group columns} $measured {dict map {name column} $columns {lindex $column $row}}]
        set more [if {$table eq "faulty"} {Errors $cells $timed $ref gained} else {Traffic $cells $timed $capacity}]
        dict set more text port $label
        dict set more text peer [expr {$peerLabel eq "" ? "-" : $peerLabel}]
        dict merge $own [list time $time peer $peer] [dict filter $cells key counters rates] $more
    }
}

proc ::ibis::tool::top::Traffic {cells timed capacity} {
    foreach key {sent received wait} name $::ibis::tool::top::traffic unit {B B {}} {
        set amount [dict get $cells [expr {$timed ? "rates" : "counters"}] $name]
        dict set text $key [expr {[dict get $cells saturated $name] ne "" ? "saturated"
            : [dict get $cells counters $name] eq "" ? "unsupported" : $amount eq "" ? "-" : [Amount $amount $unit $timed]}]
    }
    set rates [lsearch -all -inline -not -exact [dict values [dict filter [dict get $cells rates] key *Bytes]] ""]
    set load [if {[llength $rates] && $capacity ne ""} {
        format %.4f [expr {double([tcl::mathfunc::max {*}$rates]) / $capacity}]
    }]
    list load $load text [dict set text load [expr {$load eq "" ? "-" : "[expr {round(100 * $load)}]%"}]]
}

proc ::ibis::tool::top::Amount {amount unit timed} {
    if {$amount >= 100} {set amount [expr {round($amount)}]}
    string cat [ibis::format::units $amount $unit] [lrepeat $timed /s]
}

# Names each counter with its value, and with its gain since the first frame. Those that grow come first.
proc ::ibis::tool::top::Errors {cells timed ref gainedVariable} {
    upvar 1 $gainedVariable gained
    lassign {{} {} 0 {}} found saturated since rate
    dict for {name value} [dict get $cells counters] {
        if {$value in {{} 0}} continue
        set gain [Gained gained $ref $name]
        incr since $gain
        set phrase "$name [ibis::format::units $value]"
        if {[dict get $cells saturated $name] ne ""} {
            lappend saturated $name
            append phrase " saturated"
        } elseif {$gain} {
            append phrase " (+[ibis::format::units $gain])"
        }
        if {[set now [dict get $cells rates $name]] ne ""} {set rate [expr {$rate eq "" ? $now : $rate + $now}]}
        lappend found [list $name $phrase $gain]
    }
    set found [lsort -real -decreasing -index 2 $found]
    dict create errors [lmap row $found {lindex $row 0}] saturated $saturated rate $rate gained [if {$timed} {set since}] \
        problems [join [lmap row $found {lindex $row 1}] ", "] \
        text [list rate [expr {$rate eq "" ? "-" : [Amount $rate {} 1]}]]
}
