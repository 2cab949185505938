# The verb `inventory`: the model and firmware of every node.

package require ibis::fabric::places
package require ibis::tools::devices

namespace eval ::ibis::tool::inventory {
    namespace path ::ibis::tool
}

proc ::ibis::tool::inventory::Verb {port args} {
    set given [ibis::parse inventory $args]
    set places [dict get $given place]
    ibis::report::build inventory $args report {
        ibis::place::using $port $given $places fabric -report $report {
            set refs [if {[llength $places]} {
                $fabric select nodes -of [chosenPorts $fabric $places]
            } else {
                $fabric select nodes -where {node.role ne aggregation}
            }]
            $report set total [llength $refs] simulated [Collect $port $fabric $refs]
            set kinds {}
            foreach some [ibis::fabric::chunks [concat {*}[lmap type {Switch Router CA} {
                byName $fabric [$fabric filter $refs [list type eq $type]]
            }]]] {
                set columns [Columns $fabric $some]
                $report add nodes -columns $columns
                foreach row [rowsOf [dict filter $columns key type model psid firmware]] {dict incr kinds $row}
            }
            $report add kinds -dicts [lmap kind [lsort -dictionary [dict keys $kinds]] {
                dict replace $kind count [dict get $kinds $kind]
            }]
        }
    }
}

# Returns whether the nodes are ibsim's, which have no firmware to miss.
proc ::ibis::tool::inventory::Collect {port fabric refs} {
    if {[$fabric live] ne "" && [isIbsim $port]} {return 1}
    $fabric collect MlnxGeneralInfo $refs
    return 0
}

proc ::ibis::tool::inventory::Columns {fabric refs} {
    set columns [$fabric columns {node name type lid} $refs]
    foreach {key column} {
        guid node.guid  systemguid node.systemguid  vendor node.vendor  device node.device  ports node.ports
        psid MlnxGeneralInfo.PSID  uptime MlnxGeneralInfo.UpTime
    } {dict set columns $key [$fabric column $column $refs]}
    set dates [$fabric columns {MlnxGeneralInfo.FWYear MlnxGeneralInfo.FWMonth MlnxGeneralInfo.FWDay} $refs]
    dict replace $columns model [ibis::tool::devices::models $fabric $refs] firmware [ibis::tool::devices::versions $fabric $refs] \
        date [lmap row [rowsOf $dates] {
            if {[lindex $row 1] ne "" && [lindex $row 1] != 0} {format %04x-%02x-%02x {*}[dict values $row]}
        }]
}

proc ::ibis::tool::inventory::Tables {args} {
    list tables [eitherTable [expr {![dict get [ibis::parse inventory $args] summary]}] kinds {
        {count Nodes number} {type Type name} {model Model string} {psid PSID string} {firmware Firmware string}
    } nodes {
        {node - string} {name Name string} {type - name} {guid GUID string} {lid - number} {model Model string}
        {psid PSID string} {firmware Firmware string} {date - string} {uptime - number} {ports - number}
        {vendor - number} {device - number} {systemguid - string}
    }]
}

proc ::ibis::tool::inventory::Summary {result args} {
    list [count [dict get $result total] node] {*}[lrepeat [dict get $result simulated] "ibsim has no firmware"]
}

ibis::verb inventory ::ibis::tool::inventory::Verb [list \
    summary "List the model and firmware of every switch and adapter" \
    group look \
    arguments ?PLACE...? \
    examples {
        {ibis inventory -summary  # how many nodes run each firmware}
        {ibis inventory 'leaf-*'}
        {ibis inventory --csv  # also dates, uptimes and IDs}
    } \
    options [list {-summary {} "a line for each model and firmware"} $::ibis::fabric::option] \
    report {
        adapt ::ibis::tool::inventory::Tables
        gaps gaps
        values {total number simulated boolean}
        summary ::ibis::tool::inventory::Summary
    }]
