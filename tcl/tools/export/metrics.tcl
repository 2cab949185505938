# The metrics of `export`. What is not known has no sample.

package require ibis::tools::prometheus
package require ibis::tools::rounds

namespace eval ::ibis::tool::export {
    namespace path ::ibis::tool

    # A metric, its help, and the key of `cables` that holds it.
    variable sensors {
        ibis_module_temperature_celsius "The module's temperature" temperature
        ibis_module_supply_volts "The module's supply voltage" voltage
    }
    variable lanes {
        ibis_module_rcv_power_dbm "The light that a lane receives" rx
        ibis_module_xmit_power_dbm "The light that a lane sends" tx
    }
}

# Reads all that `write` needs. Returns `ports`, those of them that were `counted`, and those whose
# modules were asked for, as `caged`.
proc ::ibis::tool::export::collect {fabric refs cables} {
    set counted [counters::sweep $fabric [counters::countable $fabric $refs]]
    $fabric confirm $refs
    set caged {}
    if {$cables} {
        package require ibis::tools::cables::read
        set caged [cables::caged $fabric $refs]
        if {[llength $caged] && ![cables::collectIfAnswered $fabric $caged]} {set caged {}}
    }
    dict create ports [lsort -unique -integer [concat $counted [$fabric filter $refs {port > 0}]]] \
        counted $counted caged $caged
}

# Hands the text to the prefix WRITER piece by piece. READING is from `collect`, and also has when the
# round `began`, and whether it covers the `whole` fabric.
proc ::ibis::tool::export::write {fabric reading writer} {
    set counted [dict get $reading counted]
    set chunks [ibis::fabric::chunks $counted]
    prometheus::writeCounters $fabric $chunks [lmap some $chunks {prometheus::labels $fabric $some ""}] $writer
    Ports $fabric [dict get $reading ports] $counted $writer
    if {[llength [dict get $reading caged]]} {Cables $fabric [dict get $reading caged] $writer}
    if {[dict get $reading whole]} {Nodes $fabric $writer}
    writeStatus [llength $counted] [llength [gaps $fabric]] [dict get $reading began] \
        [if {[llength $counted]} {counters::readAt $fabric $counted}] $writer
}

proc ::ibis::tool::export::writeStatus {ports gaps began time writer} {
    prometheus::writeTotals $ports $gaps $writer
    foreach {metric help value} [list \
        ibis_read_timestamp_seconds "When the counters were read" $time \
        ibis_export_duration_seconds "How long this round took" [expr {max(0, [clock milliseconds] - $began) / 1000.0}] \
    ] {
        if {$value ne ""} {{*}$writer "[prometheus::heading $metric gauge $help]$metric $value\n"}
    }
}

proc ::ibis::tool::export::Nodes {fabric writer} {
    set nodes [dict merge {host {} switch {} router {} aggregation {}} [$fabric group node.role [$fabric select nodes]]]
    Gauge $writer ibis_nodes "Nodes that were found" [lmap role [dict keys $nodes] {string cat role=\" $role \"}] \
        [lmap refs [dict values $nodes] {llength $refs}]
}

proc ::ibis::tool::export::Gauge {writer metric help labels values} {
    set text ""
    foreach own $labels value $values {if {$value ne ""} {append text $metric \{ $own "\} " $value \n}}
    if {$text ne ""} {{*}$writer [prometheus::heading $metric gauge $help]$text}
}

proc ::ibis::tool::export::Ports {fabric refs counted writer} {
    set labels [prometheus::labels $fabric $refs ""]
    set columns [$fabric columns {node.role lid state width speed} $refs]
    Gauge $writer ibis_port_info "The port's link, and the port at its other end" \
        [lmap own $labels peer [prometheus::labels $fabric [confirmedPeers $fabric $refs] peer_] \
            role [dict get $columns node.role] lid [dict get $columns lid] \
            width [dict get $columns width] speed [dict get $columns speed] {
            string cat $own , $peer ,role=\"$role\",lid=\"$lid\",width=\"$width\",speed=\"$speed\"
        }] [lrepeat [llength $refs] 1]
    Gauge $writer ibis_port_active "Whether the port's state is Active" $labels \
        [lmap state [dict get $columns state] {if {$state ne ""} {expr {$state eq "Active"}}}]
    Gauge $writer ibis_port_capacity_bytes_per_second "What the link can carry in each direction" $labels \
        [rounds::capacities $fabric $refs]
    foreach ref $counted {set read($ref) 1}
    Gauge $writer ibis_port_read "Whether the port's counters were read" $labels \
        [lmap ref $refs cause [$fabric column PortCounters@cause $refs] {
            if {[info exists read($ref)] || $cause ne "unsupported"} {info exists read($ref)}
        }]
}

proc ::ibis::tool::export::Cables {fabric refs writer} {
    variable sensors
    variable lanes
    set labels [prometheus::labels $fabric $refs ""]
    set descriptions [concat {*}[lmap some [ibis::fabric::chunks $refs] {cables::describe $fabric $some}]]
    Gauge $writer ibis_module_info "What is plugged into the port" [lmap own $labels facts $descriptions {
        foreach key {type vendor part serial} {append own , $key = [prometheus::quote [dict get $facts $key]]}
        set own
    }] [lmap facts $descriptions {if {[dict get $facts type] ni {none {}}} {list 1}}]
    foreach {metric help key} $sensors {Gauge $writer $metric $help $labels [lmap facts $descriptions {dict get $facts $key}]}
    foreach {metric help key} $lanes {
        Several $writer $metric $help $labels lane {1 2 3 4 5 6 7 8} [lmap facts $descriptions {dict get $facts $key}]
    }
    Several $writer ibis_port_bit_error_ratio "The bit error rate since it was last cleared" $labels stage {raw effective symbol} \
        [lmap facts $descriptions {lmap key {rawber effectiveber symbolber} {dict get $facts $key}}]
}

# A gauge with a list of values for each port, which the label NAME tells apart by WORDS.
proc ::ibis::tool::export::Several {writer metric help labels name words lists} {
    set all {}
    foreach own $labels values $lists {
        foreach word [lrange $words 0 [llength $values]-1] {lappend all "$own,$name=\"$word\""}
    }
    Gauge $writer $metric $help $all [concat {*}$lists]
}
