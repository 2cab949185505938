# ibis neighbours.tcl ?ROUTE?: what is cabled to each port of a switch. It needs no subnet manager.
package require ibis

set route [expr {$argc ? [lindex $argv 0] : "0,[dict get [ibis info] port]"}]
set count [dict get [ibis get NodeInfo -dr $route] NumPorts]

# A batch goes out side by side, so each step takes about one round trip for all the ports.
set ports {}
for {set port 1} {$port <= $count} {incr port} {lappend ports $port}
set states [ibis batch [lmap port $ports {list get PortInfo -dr $route -port $port}]]
set cabled [lmap port $ports result $states {
    if {[dict get $result status] eq "ok" && [dict get $result value PortState] eq "Down"} continue
    set port
}]
set names [ibis batch [lmap port $cabled {list get NodeDescription -dr $route,$port}]]

package require ibis::core::format
foreach port $cabled result $names {
    if {[dict get $result status] eq "ok"} {
        # Any host can set its description, so it is made harmless before it is printed.
        puts "$port [ibis::format::text [dict get $result value NodeString]]"
    } else {
        puts "$port ([dict get $result status])"
    }
}
