# The verb `switches`: every switch, and what its ports lead to.

package require ibis::fabric::places
package require ibis::tools::devices

namespace eval ::ibis::tool::switches {
    namespace path ::ibis::tool
}

proc ::ibis::tool::switches::Verb {port args} {
    set given [ibis::parse switches $args]
    ibis::report::build switches $args report {
        ibis::fabric::using $port $given fabric -report $report {
            set refs [byName $fabric [$fabric select nodes -of \
                [portsOrPeers $fabric [dict get $given place] switch]]]
            set unread [lmap gap [$fabric gaps] {list [dict get $gap node] [dict get $gap port]}]
            foreach some [ibis::fabric::chunks $refs 256] {
                set columns [wantedColumns $report switches $fabric $some {
                    node node  name name  lid lid  guid node.guid  ports node.ports  device node.device
                }]
                dict set columns model [ibis::tool::devices::models $fabric $some]
                foreach ref $some {
                    dict for {key number} [Uses $fabric $ref $unread] {dict lappend columns $key $number}
                }
                $report add switches -columns $columns
            }
            $report set total [llength $refs]
        }
    }
}

# How many of the switch's ports lead to each kind of node. A port behind which nothing could be read is not down.
proc ::ibis::tool::switches::Uses {fabric ref unread} {
    set uses {adapters 0 links 0 down 0 unread 0}
    set ports [$fabric select -of [list $ref] -where {port > 0}]
    set id [lindex [$fabric column node [list $ref]] 0]
    foreach role [$fabric column peer.node.role $ports] physical [$fabric column physical $ports] \
            number [$fabric column port $ports] {
        switch -- $role {
            host {dict incr uses adapters}
            switch - router {dict incr uses links}
            {} {dict incr uses [expr {$physical eq "LinkUp" || [list $id $number] in $unread ? "unread" : "down"}]}
        }
    }
    dict replace $uses remark [if {[dict get $uses unread]} {string cat [dict get $uses unread] " not read"}]
}

ibis::verb switches ::ibis::tool::switches::Verb [list \
    summary "List the switches, and count what their ports lead to" \
    group look \
    arguments ?PLACE...? \
    examples {{ibis switches} {ibis switches 'spine-*'} {ibis switches host-1-0-0  # those that a host is cabled to}} \
    details "Hosts and Trunks count the cables to adapters and to other switches." \
    options [list $::ibis::fabric::option] \
    report {
        tables {switches {
            {node - string} {name Name string} {lid LID number} {guid GUID string} {model Model string}
            {device - number} {ports Ports number} {adapters Hosts number} {links Trunks number}
            {down Down number} {unread - number} {remark "" string table}
        }}
        gaps gaps
        values {total number}
        summary {apply {{result args} {list [ibis::tool::count [dict get $result total] switch switches]}}}
    }]
