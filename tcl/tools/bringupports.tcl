# For `bringup`: the ports that it works on, from a new walk and perhaps an earlier fabric.

package require ibis::tools::writing

namespace eval ::ibis::tool::bringup {
    namespace path {::ibis::tool ::ibis::tool::writing}
}

# {NODE PORT} -> the dict of each port that takes a LID or has a link. `info` holds its PortInfo,
# `switch` the SwitchInfo of a port 0, and `peer` the key of the far end if both ends were read.
proc ::ibis::tool::bringup::Ports {fabric} {
    set refs [$fabric filter [$fabric select] {route ne none PortInfo@cause eq {}}]
    set unread [$fabric column node [concat {*}[lmap attribute {PortInfo SwitchInfo} {
        $fabric select nodes -type Switch -where [list $attribute@cause ne {}]
    }]]]
    set rows [rowsOf [$fabric columns {ref node name type port guid route planes peer peerport} $refs]]
    set fields {LID LMC MasterSMLID GIDPrefix CapabilityMask CapabilityMask2 PortState NeighborMTU MTUCap
        OperationalVLs VLCap}
    set infos [rowsOf [concat {*}[lmap field $fields {list $field [$fabric column PortInfo.$field $refs -numeric]}]]]
    set ports {}
    foreach own $rows info $infos {
        if {[dict get $own node] in $unread || ![isEndPort $own] && [dict get $own peer] eq ""} continue
        if {[dict get $own port] == 0} {dict set own switch [$fabric get SwitchInfo -ref [dict get $own ref]]}
        set peer [if {[dict get $info PortState] > 1} {list [dict get $own peer] [dict get $own peerport]}]
        dict set ports [Key $own] [dict replace $own info $info peer $peer]
    }
    Joined $ports
}

# A link counts only if both of its ends do.
proc ::ibis::tool::bringup::Joined {ports} {
    dict map {key own} $ports {
        expr {[dict exists $ports [dict get $own peer]] ? $own : [dict replace $own peer {}]}
    }
}

proc ::ibis::tool::bringup::Key {own} {
    list [dict get $own node] [dict get $own port]
}

# A port as any fabric names it. Text files only guess at an adapter's node GUID.
proc ::ibis::tool::bringup::Identity {own} {
    list [dict get $own guid] [dict get $own port]
}

# Those of the live PORTS and their cables that the fabric EARLIER has too. Tables that were made
# for nodes or cables that have moved would send packets astray.
proc ::ibis::tool::bringup::Within {fabric ports earlier} {
    ibis::fabric::attach [$fabric live] $earlier
    set peers {}
    foreach own [rowsOf [$earlier columns {name type guid port route peer.name peer.guid peerport} [$earlier select]]] {
        dict set peers [Identity $own] [list guid [dict get $own peer.guid] name [dict get $own peer.name] \
            port [dict get $own peerport]]
        set route [dict get $own route]
        if {![isEndPort $own] || $route eq "none"} continue
        if {![$fabric exists -dr $route]} {
            $fabric miss "[label $own] does not answer at route $route"
        } elseif {[dict get [$fabric port -dr $route] guid] != [dict get $own guid]} {
            stop "[nodeLabel $own] is no longer at route $route: discover again"
        }
    }
    Joined [dict map {key own} $ports {
        if {![dict exists $peers [Identity $own]]} continue
        set peer [dict get $peers [Identity $own]]
        if {[dict get $peer port] eq ""} {
            dict set own peer {}
        } elseif {[dict get $own peer] ne "" && [Identity [dict get $ports [dict get $own peer]]] ne [Identity $peer]} {
            stop "[label $own] no longer leads to [label $peer]: discover again"
        }
        set own
    }]
}

# The ports that take a LID: the one with the key LOCAL first, then by distance and route.
proc ::ibis::tool::bringup::EndPorts {ports local} {
    set rows [lmap {key own} $ports {
        if {![isEndPort $own]} continue
        set route [expr {$key eq $local ? "" : [dict get $own route]}]
        list "[llength [split $route ,]] $route" $own
    }]
    lmap row [lsort -dictionary -index 0 $rows] {lindex $row 1}
}

# A message, if one of these ports may be carrying traffic.
proc ::ibis::tool::bringup::InUse {outside} {
    foreach own $outside {
        if {[dict get $own info PortState] == 4 && [isLid [dict get $own info LID]]} {
            return "[label $own] is Active but not in that fabric, and the new tables have no route to it"
        }
    }
}
