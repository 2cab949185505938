# Counters in Prometheus' text format, for `counters` and `export`.

package require ibis::tools::counters

namespace eval ::ibis::tool::prometheus {
    namespace path ::ibis::tool
}

proc ::ibis::tool::prometheus::quote {text} {
    set lines [lmap line [split $text \n] {string map {\\ \\\\ \" \\\"} [plain $line]}]
    return "\"[join $lines {\n}]\""
}

proc ::ibis::tool::prometheus::labels {fabric refs prefix} {
    set names [$fabric column name $refs]
    foreach name [lsort -unique $names] {set quoted($name) [quote $name]}
    lmap id [$fabric column node $refs] name $names number [$fabric column port $refs] {
        string cat $prefix guid=\" $id \", $prefix name= $quoted($name) , $prefix port=\" $number \"
    }
}

# PortRcvErrors becomes ibis_port_rcv_errors_total.
proc ::ibis::tool::prometheus::Metric {counter} {
    set words [regsub -all {^Port|Counter$} $counter ""]
    return ibis_port_[string tolower [regsub -all {([a-z0-9])([A-Z])} $words {\1_\2}]]_total
}

proc ::ibis::tool::prometheus::heading {metric type help} {
    return "# HELP $metric $help\n# TYPE $metric $type\n"
}

# Hands the text to the prefix WRITER piece by piece.
proc ::ibis::tool::prometheus::Write {fabric refs writer} {
    set chunks [ibis::fabric::chunks $refs]
    set labels [lmap some $chunks {
        lmap own [labels $fabric $some ""] peer [labels $fabric [::ibis::tool::confirmedPeers $fabric $some] peer_] {
            string cat $own , $peer
        }
    }]
    writeCounters $fabric $chunks $labels $writer
    writeTotals [llength $refs] [llength [gaps $fabric]] $writer
}

# LABELS has a list for each chunk of ports. A counter that a port lacks has no sample.
proc ::ibis::tool::prometheus::writeCounters {fabric chunks labels writer} {
    set saturated ""
    foreach name $ibis::tool::counters::names {
        set metric [Metric $name]
        set text [heading $metric counter $name]
        foreach some $chunks theirs $labels {
            lassign [dict get [::ibis::tool::counters::values $fabric $some $name] $name] column full
            foreach row $full {append saturated "ibis_port_saturated{[lindex $theirs $row],counter=\"$name\"} 1\n"}
            if {[lsearch -not -exact $column ""] < 0} continue
            foreach value $column own $theirs {
                if {$value ne ""} {append text $metric \{ $own "\} " $value \n}
            }
            {*}$writer $text
            set text ""
        }
    }
    if {$saturated ne ""} {
        {*}$writer [heading ibis_port_saturated gauge "The counter is saturated, and counts no more"]$saturated
    }
}

proc ::ibis::tool::prometheus::writeTotals {ports gaps writer} {
    {*}$writer [string cat [heading ibis_ports gauge "Ports that were read"] "ibis_ports $ports\n" \
        [heading ibis_gaps gauge "Nodes and ports that could not be read"] "ibis_gaps $gaps\n"]
}

proc ::ibis::tool::prometheus::export {report fabric refs given} {
    set producer [list ::ibis::tool::prometheus::Write $fabric $refs]
    if {[dict exists $given textfile]} {ibis::files::stream [dict get $given textfile] $producer}
    if {[dict get $given prometheus]} {{*}$producer [list $report text]}
}
