# The rows of `counters` in Prometheus' text format.

package require ibis::tools::counters

namespace eval ::ibis::tool::prometheus {
    namespace path ::ibis::tool
}

proc ::ibis::tool::prometheus::Quote {text} {
    set lines [lmap line [split $text \n] {string map {\\ \\\\ \" \\\"} [plain $line]}]
    return "\"[join $lines {\n}]\""
}

proc ::ibis::tool::prometheus::Labels {prefix end} {
    if {$end eq ""} {set end {node {} name {} port {}}}
    join [lmap label {guid name port} key {node name port} {
        string cat $prefix$label = [Quote [dict get $end $key]]
    }] ,
}

# PortRcvErrors becomes ibis_port_rcv_errors_total.
proc ::ibis::tool::prometheus::Metric {counter} {
    set words [regsub -all {^Port|Counter$} $counter ""]
    return ibis_port_[string tolower [regsub -all {([a-z0-9])([A-Z])} $words {\1_\2}]]_total
}

proc ::ibis::tool::prometheus::Family {name type help samples} {
    if {![llength $samples]} return
    return "# HELP $name $help\n# TYPE $name $type\n$name[join $samples \n$name]\n"
}

# A counter that a port lacks has no sample.
proc ::ibis::tool::prometheus::text {rows gaps} {
    set labels [lmap row $rows {string cat [Labels "" $row] , [Labels peer_ [dict get $row peer]]}]
    foreach name $ibis::tool::counters::names {
        append text [Family [Metric $name] counter $name [lmap row $rows own $labels {
            set value [dict get $row counters $name]
            if {$value eq ""} continue
            string cat "{$own} " $value
        }]]
    }
    set saturated {}
    foreach row $rows own $labels {
        foreach name [dict get $row saturated] {lappend saturated "{$own,counter=\"$name\"} 1"}
    }
    append text \
        [Family ibis_port_saturated gauge "The counter is saturated, and counts no more" $saturated] \
        [Family ibis_ports gauge "Ports that were read" [list " [llength $rows]"]] \
        [Family ibis_gaps gauge "Nodes and ports that could not be read" [list " [llength $gaps]"]]
}
