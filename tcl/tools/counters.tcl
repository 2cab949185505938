# The verb `counters`: the error and traffic counters of all ports.

package require ibis::fabric::places
package require ibis::tools::countersweep

namespace eval ::ibis::tool::counters {
    variable shown {PortXmitBytes PortRcvBytes PortXmitPkts PortRcvPkts PortXmitWait}
    variable advice "`ibis counters -interval 10 -errors` shows whether they still grow"
}

proc ::ibis::tool::counters::Verb {port args} {
    set given [Parse $args]
    set live [expr {[dict get $given writing] || [dict exists $given interval]}]
    if {[dict exists $given interval] && [$port configure -transport] eq "snapshot"} {
        ibis::refuse "-interval needs a live fabric; `ibis diff` compares two snapshots"
    }
    ibis::report::build counters $args report {
        ibis::place::using $port $given [dict get $given places] fabric -report $report \
            -needs {PortCounters PortCountersExtended} {*}[lrepeat $live -live] {
            Fill $report $port $fabric $given
        }
    }
}

# Adds `places`, `listall`: whether to list ports without errors, `sweeping`: whether to read them,
# `writing`, `metrics` and `wait`.
proc ::ibis::tool::counters::Parse {words} {
    set given [ibis::parse counters $words]
    set modes [dict keys [dict filter $given key interval textfile]]
    foreach flag {clear clearerrors prometheus} {if {[dict get $given $flag]} {lappend modes $flag}}
    if {[llength $modes] > 1 && [lsort $modes] ne {prometheus textfile}} {
        ibis::refuse "-[join $modes { and -}] exclude each other"
    }
    set places [ibis::place::given $given]
    if {[dict exists $given port] && ![llength $places]} {ibis::refuse "-port needs a place or -node"}
    if {"interval" in $modes} {
        dict set given wait [milliseconds -interval [dict get $given interval] 1]
    }
    set listAll [expr {([dict get $given all] || [llength $places] || "interval" in $modes) && ![dict get $given errors]}]
    dict replace $given places $places listall $listAll sweeping [expr {$listAll || [llength $modes]}] \
        writing [expr {"clear" in $modes || "clearerrors" in $modes}] \
        metrics [expr {"prometheus" in $modes || "textfile" in $modes}]
}

proc ::ibis::tool::counters::Fill {report port fabric given} {
    set writing [dict get $given writing]
    set places [dict get $given places]
    set ports [chosenPorts $fabric $places -write [expr {!$writing || [dict get $given all]}]]
    # Even after a new walk, each LID is asked who has it before anything is cleared there.
    set ports [countable $fabric $ports {*}[lrepeat $writing -again]]
    set start [clock milliseconds]
    set refs [sweep $fabric [if {[dict get $given sweeping]} {set ports} else {erring $fabric $ports}]]
    if {[dict exists $given interval]} {
        ibis::progress "Waiting [dict get $given interval] s"
        after [expr {max(0, $start + [dict get $given wait] - [clock milliseconds])}]
        set refs [sweep $fabric $refs -keep]
        set spans [spans $fabric $refs]
        $report set seconds [expr {[llength $spans] ? [tcl::mathop::+ {*}$spans] / [llength $spans]
            : [dict get $given wait] / 1000.0}]
    }
    if {[dict get $given metrics]} {$fabric confirm $refs}
    # Only ports that were read are cleared, so that no count is lost unseen.
    if {$writing} {$report set cleared [clear $port $fabric $refs [dict get $given clear]]}
    set findings 0
    foreach some [ibis::fabric::chunks $refs] {incr findings [AddRows $report $fabric $some $given]}
    set uncounted [$fabric filter $ports {PortCounters@cause eq unsupported}]
    $report set total [expr {[llength $ports] - [llength $uncounted]}] findings $findings
    if {[dict get $given metrics]} {
        package require ibis::tools::prometheus
        ibis::tool::prometheus::export $report $fabric $refs $given
    }
}

# The findings of all ports that have counted errors, for other tools.
proc ::ibis::tool::counters::findings {fabric} {
    set refs [erring $fabric [countable $fabric [$fabric select]]]
    $fabric confirm $refs
    concat {*}[lmap some [ibis::fabric::chunks $refs] {
        rowsOf [Findings $fabric $some [dict get [Readings $fabric $some 0] problems]]
    }]
}

# The columns counters.NAME, saturated, errors and problems; if TIMED, also deltas.NAME, rates.NAME
# and reset. A gain is unknown if the counter is saturated or was cleared meanwhile.
proc ::ibis::tool::counters::Readings {fabric refs timed} {
    namespace upvar [namespace current] names names errors errorNames
    set blank [lrepeat [llength $refs] {}]
    lassign [lrepeat 4 $blank] saturated reset errors problems
    if {$timed} {
        set spans [spans $fabric $refs]
        set earlier [values $fabric $refs $names Earlier:]
    }
    dict for {name found} [values $fabric $refs $names] {
        lassign $found column full
        dict set columns counters.$name $column
        foreach row $full {lset saturated $row end+1 $name}
        set gains $column
        if {$timed} {
            set gains [lmap new $column old [lindex [dict get $earlier $name] 0] {if {$new ne ""} {expr {$new - $old}}}]
            foreach row $full {lset gains $row {}}
            foreach row [lsearch -all -glob $gains -*] {
                lset gains $row {}
                lset reset $row end+1 $name
            }
            dict set columns deltas.$name $gains
            dict set columns rates.$name [set rates [lmap gain $gains span $spans {
                if {$gain ne ""} {expr {$gain ? round($gain * 1000 / $span) / 1000.0 : 0}}
            }]]
        }
        if {$name ni $errorNames} continue
        foreach row [lsort -unique -integer [concat $full [lsearch -all -glob $gains {[1-9]*}]]] {
            lset errors $row end+1 $name
            lset problems $row end+1 [expr {
                $name in [lindex $saturated $row] ? "$name [lindex $column $row] saturated"
                : $timed ? [format "%s +%s (%.3g/s)" $name [lindex $gains $row] [lindex $rates $row]]
                : "$name [lindex $column $row]"}]
        }
    }
    if {$timed} {dict set columns reset $reset}
    dict replace $columns saturated $saturated errors $errors problems [lmap list $problems {join $list ", "}]
}

proc ::ibis::tool::counters::Findings {fabric refs problems} {
    variable advice
    dict replace [ibis::fabric::findings $fabric $refs port-errors warning $problems] \
        peer [$fabric column label [confirmedPeers $fabric $refs]] advice [lrepeat [llength $refs] $advice]
}

proc ::ibis::tool::counters::Pick {column rows} {
    lmap row $rows {lindex $column $row}
}

# Returns how many of these ports have errors.
proc ::ibis::tool::counters::AddRows {report fabric refs given} {
    set timed [dict exists $given interval]
    set columns [Readings $fabric $refs $timed]
    set faulty [lsearch -all -not -exact [dict get $columns problems] ""]
    set problems [Pick [dict get $columns problems] $faulty]
    set erring [Pick $refs $faulty]
    if {![dict get $given listall]} {
        set refs $erring
        set columns [dict map {key column} $columns {Pick $column $faulty}]
    }
    if {![dict get $given metrics]} {$fabric confirm $refs}
    set peers [confirmedPeers $fabric $refs]
    foreach name $::ibis::tool::counters::shown {
        if {[$report wants ports text.$name]} {dict set columns text.$name [Cells $columns $name $timed]}
    }
    if {[$report wants ports text.peer]} {
        dict set columns text.peer [lmap label [$fabric column label $peers] {expr {$label eq "" ? "-" : $label}}]
    }
    $report add ports -columns [dict merge $columns \
        [wantedColumns $report ports $fabric $refs {node node  name name  port port  lid lid  text.port label}] \
        [wantedColumns $report ports $fabric $peers {peer.node node  peer.name name  peer.port port  peer.lid lid}]]
    $report add faults -columns [Findings $fabric $erring $problems]
    llength $erring
}

# A counter, or its rate, as a table shows it.
proc ::ibis::tool::counters::Cells {columns name timed} {
    set values [dict get $columns counters.$name]
    lmap value $values saturated [dict get $columns saturated] rate [if {$timed} {dict get $columns rates.$name}] {
        expr {$name in $saturated ? "saturated" : $value eq "" ? "unsupported" : !$timed ? $value
            : $rate eq "" ? "cleared" : round($rate)}
    }
}

proc ::ibis::tool::counters::Layout {args} {
    namespace upvar [namespace current] names names shown shown
    set given [Parse $args]
    set timed [dict exists $given interval]
    set columns {
        {node - string} {name - string} {port - number} {text.port Port string table} {lid LID number}
        {peer.node - string} {peer.name - string} {peer.port - number} {peer.lid - number}
        {text.peer Peer string table}
    }
    foreach name [lrange $shown 0 [expr {[dict get $given listall] ? "end" : 1}]] {
        lappend columns [list text.$name [string range $name 4 end][lrepeat $timed /s] name table]
    }
    foreach group [list counters {*}[if {$timed} {list deltas rates}]] {
        foreach name $names {lappend columns [list $group.$name - number]}
    }
    foreach key [list saturated errors {*}[lrepeat $timed reset]] {lappend columns [list $key - {list string}]}
    lappend columns {problems Errors string table}
    list tables [list ports $columns] text [lrepeat [dict get $given prometheus] prometheus]
}

proc ::ibis::tool::counters::Summary {result args} {
    set parts [list [count [dict get $result total] port] "[dict get $result findings] with errors"]
    if {[dict exists $result seconds]} {lset parts 1 [format "%s in %.3f s" [lindex $parts 1] [dict get $result seconds]]}
    if {[dict exists $result cleared]} {lappend parts "[dict get $result cleared] cleared since"}
    return $parts
}

ibis::verb counters ::ibis::tool::counters::Verb [list \
    summary "Read the counters of all ports, and list those with errors" \
    group faults \
    arguments ?PLACE...? \
    examples {
        {ibis counters  # the ports that have counted errors}
        {ibis counters leaf-1-0  # every port of one switch}
        {ibis counters -interval 0.1 -errors  # what is counting errors now}
    } \
    options [list \
        {-all {} "list every port; and clear every match, where a place has several"} \
        {-node PLACE "the same as a place"} \
        {-port N "with a place, only this port"} \
        {-interval SECONDS "read twice, and list every port's gains and rates"} \
        {-errors {} "with a place or -interval, still list only ports with errors"} \
        {-clear {} "zero all counters after reading them"} \
        {-clearerrors {} "zero only the error counters"} \
        {-prometheus {} "print every port in Prometheus' text format"} \
        {-textfile FILE "write that text to a file, atomically"} \
        $ibis::fabric::option] \
    report {
        tables {ports {}}
        findings {faults json}
        gaps gaps
        values {total number findings number seconds number cleared number}
        checks port-errors
        adapt ::ibis::tool::counters::Layout
        summary ::ibis::tool::counters::Summary
    }]
