# For `bringup`: reads the subnet as it is now, and finds the reasons to write nothing.

package require ibis::tools

namespace eval ::ibis::tool::bringup {
    namespace path ::ibis::tool
}

# Returns the results of Refresh and EndPorts, for the fabric that GIVEN names or a new one.
proc ::ibis::tool::bringup::Survey {port given gapsVariable} {
    upvar 1 $gapsVariable gaps
    ibis::fabric::using $port $given fabric {
        ibis::fabric::attach $port $fabric
        foreach twin [$fabric duplicates] {
            if {[dict get $twin kind] eq "lid"} continue
            Stop "several nodes have the GUID [dict get $twin value]"
        }
        foreach gap [$fabric gaps] {
            if {[dict get $gap message] ni $gaps} {lappend gaps [dict get $gap message]}
        }
        set origin [$fabric port -dr 0]
        set ports [index $fabric]
    }
    set ports [Refresh $port $ports $origin gaps]
    list $ports [EndPorts $ports $origin]
}

# The ports that take a LID or have a link, each with its PortInfo under `info`, and a switch's port
# 0 with its SwitchInfo under `switch`. A port is left out with its link if either does not answer.
proc ::ibis::tool::bringup::Refresh {port ports origin gapsVariable} {
    upvar 1 $gapsVariable gaps
    lassign {} asked requests
    foreach own [concat {*}[lmap node [dict values $ports] {dict values $node}]] {
        if {[dict get $own route] eq "none" || ![isEndPort $own] && [dict get $own peer] eq ""} continue
        set address [list -dr [dict get $own route]]
        lappend asked $own info
        lappend requests [list get PortInfo {*}$address -port [dict get $own port] -numeric -fields {
            LID LMC MasterSMLID GIDPrefix CapabilityMask CapabilityMask2 PortState NeighborMTU
            MTUCap OperationalVLs VLCap
        }]
        if {[dict get $own port] == 0} {
            lappend asked $own switch
            lappend requests [list get SwitchInfo {*}$address]
        }
        if {[isEndPort $own]} {
            lappend asked $own identity
            lappend requests [list get NodeInfo {*}$address -fields PortGUID]
        }
    }
    lassign {} fresh silent
    foreach {own key} $asked result [batch $port "Reading ports" $requests] {
        if {[dict get $result status] ne "ok"} {
            if {![dict exists $silent [Key $own]]} {gap gaps "[label $own]: [dict get $result cause]"}
            dict set silent [Key $own] {}
        } elseif {$key eq "identity" && [dict get $result value PortGUID] != [dict get $own guid]} {
            Stop "[nodeLabel $own] is no longer at route [dict get $own route]: discover again"
        } else {
            if {![dict exists $fresh [Key $own]]} {dict set fresh [Key $own] $own}
            dict set fresh [Key $own] $key [dict get $result value]
        }
    }
    if {[dict exists $silent [Key $origin]]} {Stop "the local port does not answer"}
    set fresh [dict filter $fresh script {key own} {
        expr {![dict exists $silent $key] && ![dict exists $silent [list [dict get $own node] 0]]}
    }]
    dict map {key own} $fresh {
        set peer [list [dict get $own peer] [dict get $own peerport]]
        if {![dict exists $fresh $peer] || [dict get $own info PortState] < 2} {set peer {}}
        dict set own peer $peer
    }
}

# The ports that take a LID: the local one first, then by distance and route.
proc ::ibis::tool::bringup::EndPorts {ports origin} {
    set rows [lmap own [dict values $ports] {
        if {![isEndPort $own]} continue
        set route [expr {[Key $own] eq [Key $origin] ? "" : [dict get $own route]}]
        list "[llength [split $route ,]] $route" $own
    }]
    lmap row [lsort -dictionary -index 0 $rows] {lindex $row 1}
}

# A port as any fabric names it. Text files only guess at an adapter's node GUID.
proc ::ibis::tool::bringup::Identity {own} {
    list [dict get $own guid] [dict get $own port]
}

# Tables made for cables that have moved would send packets astray.
proc ::ibis::tool::bringup::MustBeCabledAlike {ports allPorts} {
    set peers {}
    foreach own [dict values $allPorts] {
        if {[dict get $own peer] eq ""} continue
        dict set peers [Identity $own] [Identity [dict get $allPorts [dict get $own peer]]]
    }
    foreach own [dict values $ports] {
        if {[dict get $own peer] eq "" || ![dict exists $peers [Identity $own]]} continue
        set peer [dict get $ports [dict get $own peer]]
        if {[dict get $peers [Identity $own]] ne [Identity $peer]} {
            Stop "[label $own] no longer leads to [label $peer]: discover again"
        }
    }
}

# Those of ALL_ENDS that are not among ENDS.
proc ::ibis::tool::bringup::Outside {ends allEnds} {
    foreach own $ends {dict set inside [Identity $own] {}}
    lmap own $allEnds {if {[dict exists $inside [Identity $own]]} continue; set own}
}

# A message, if one of these ports may be carrying traffic.
proc ::ibis::tool::bringup::InUse {outside} {
    foreach own $outside {
        if {[dict get $own info PortState] == 4 && [isLid [dict get $own info LID]]} {
            return "[label $own] is Active but not in that fabric, and the new tables have no route to it"
        }
    }
}

# A message for each subnet manager that runs, or may. One shows by its port's IsSM bit, and by the
# MasterSMLID that it leaves in other ports. UNREAD says that ENDS may not be all.
proc ::ibis::tool::bringup::Managers {port ends unread} {
    set named {}
    foreach own $ends {
        if {[isLid [dict get $own info MasterSMLID]]} {dict set named [dict get $own info MasterSMLID] $own}
    }
    set unheld $named
    lassign {} suspects requests
    foreach own $ends {
        set claims [ibis attribute has PortInfo [dict get $own info] IsSM]
        dict unset unheld [dict get $own info LID]
        if {!$claims && ![dict exists $named [dict get $own info LID]]} continue
        lappend suspects [label $own] [if {$claims} {string cat "[label $own] claims a subnet manager"}]
        lappend requests [list get SMInfo -dr [dict get $own route] -fields SMState]
    }
    dict for {lid own} $unheld {
        lappend suspects "LID $lid" [if {$unread} {
            string cat "[label $own] names a subnet manager at LID $lid, in the part that is unread"
        }]
        lappend requests [list get SMInfo -lid $lid -fields SMState]
    }
    lmap {place doubt} $suspects result [$port batch $requests] {
        if {[dict exists $result value]} {
            if {[dict get $result value SMState] eq "NotActive"} continue
            string cat "a [string tolower [dict get $result value SMState]] subnet manager is running at\
                $place, and would undo the work: stop it first"
        } elseif {$doubt eq "" || [dict exists $result code] && ([dict get $result code] & 0x1d) in {8 12}} {
            # Nothing speaks for one, or the node says that it has no SMInfo.
            continue
        } else {
            string cat "$doubt, which may be running: [dict get $result cause]"
        }
    }
}
