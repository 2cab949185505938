# The verb `bringup`: the least of a subnet manager's work, done once, for a bench.
# The fabric gives only the cabling. All else is read afresh, and only what differs is written.

ibis::library tools/common

namespace eval ::ibis::tool::bringup {
    namespace path ::ibis::tool

    variable isSm 0x2
    variable linkLocalPrefix 0xfe80000000000000

    # In the order in which they are done.
    variable stages {
        addresses "Giving out LIDs"  links "Matching links"  tables "Writing tables"
        tops "Sizing tables"         armed "Arming ports"    active "Activating ports"
    }
}

proc ::ibis::tool::bringup::Verb {port args} {
    variable stages
    set given [ibis::parse bringup $args]
    ibis::fabric::using $port $given fabric {
        ibis::fabric::attach $port $fabric
        foreach twin [$fabric duplicates] {
            if {[dict get $twin kind] eq "lid"} continue
            Stop "several nodes have the GUID [dict get $twin value]"
        }
        set gaps [lmap gap [$fabric gaps] {dict get $gap message}]
        set origin [$fabric port -dr 0]
        set ports [index $fabric]
    }
    set ports [Refresh $port $ports $origin gaps]
    set ends [EndPorts $ports $origin]
    set managers [Managers $port $ends gaps]
    if {[dict get $given plan]} {
        foreach message $managers {gap gaps $message}
    } elseif {[llength $managers]} {
        Stop "[lindex $managers 0], and would undo the work: stop it first"
    } elseif {[llength $gaps] && ![dict get $given partial]} {
        Stop "a part of the fabric is unread, and a subnet manager may run there:\
            -partial brings up the rest"
    }

    set lids [Lids $ports $ends]
    set steps [concat [Addresses $ends $lids] [Links $ports] [Tables $port $ports $lids gaps] \
        [States $ports]]
    set written 0
    if {![dict get $given plan]} {
        dict for {stage doing} $stages {
            set requests [lmap step $steps {
                if {[dict get $step stage] ne $stage} continue
                dict get $step request
            }]
            incr written [llength $requests]
            foreach result [batch $port $doing $requests] request $requests {
                if {[Failed $port $request $result]} {gap gaps [dict get $result cause]}
            }
        }
    }
    set rows [lmap {key lid} [lsort -stride 2 -index 1 -integer $lids] {
        set own [dict get $ports $key]
        dict replace [end $own] lid $lid guid [dict get $own guid] route [dict get $own route] \
            oldlid [dict get $own info LID]
    }]
    set result [dict create ports $rows steps $steps written $written]
    if {![dict get $given plan]} {
        set verdicts [confirm $port -lid $rows]
        foreach verdict $verdicts {if {$verdict ne ""} {gap gaps [lindex $verdict 1]}}
        dict set result answered [llength [lsearch -all -exact $verdicts {}]]
    }
    dict set result gaps $gaps
}

proc ::ibis::tool::bringup::Stop {reason} {
    throw {IBIS UNSAFE} "nothing was written: $reason"
}

# When the answer to a change of state is lost, the second try is refused: it has been made.
proc ::ibis::tool::bringup::Failed {port request result} {
    if {[dict get $result status] eq "ok"} {return 0}
    if {![dict exists [lindex $request end] PortState]} {return 1}
    set now [lindex [$port batch [list [list get {*}[lrange $request 1 end-1] -fields PortState]]] 0]
    expr {![dict exists $now value] || [dict get $now value] ne [lindex $request end]}
}

proc ::ibis::tool::bringup::Key {own} {
    list [dict get $own node] [dict get $own port]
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
            LID LMC MasterSMLID GIDPrefix CapabilityMask PortState NeighborMTU MTUCap
            OperationalVLs VLCap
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

# A message for each subnet manager that is or may become master.
proc ::ibis::tool::bringup::Managers {port ends gapsVariable} {
    variable isSm
    upvar 1 $gapsVariable gaps
    set hosts [lmap own $ends {if {!([dict get $own info CapabilityMask] & $isSm)} continue; set own}]
    set requests [lmap own $hosts {list get SMInfo -dr [dict get $own route] -fields SMState}]
    lmap own $hosts result [$port batch $requests] {
        if {[dict get $result status] ni {ok refused}} {
            gap gaps "[label $own] claims a subnet manager, which does not answer"
        }
        if {![dict exists $result value] || [dict get $result value SMState] eq "NotActive"} continue
        string cat "a [string tolower [dict get $result value SMState]] subnet manager is running at\
            [label $own]"
    }
}

# End port -> LID. A port keeps its LID if that fits all tables and no port before it has it.
proc ::ibis::tool::bringup::Lids {ports ends} {
    set highest 0xbfff
    foreach own $ends {
        if {![dict exists $own switch]} continue
        set room [expr {max(0, [dict get $own switch LinearFDBCap] - 1)}]
        if {$room < [llength $ends]} {
            Stop "the table of [nodeLabel $own] has room for $room LIDs, not [llength $ends]"
        }
        set highest [expr {min($highest, $room)}]
    }
    if {[llength $ends] > $highest} {Stop "a subnet has at most [expr {$highest}] LIDs"}
    lassign {} lids taken
    foreach own $ends {
        set lid [dict get $own info LID]
        if {![isLid $lid] || $lid > $highest || [dict exists $taken $lid]} continue
        dict set lids [Key $own] $lid
        dict set taken $lid {}
    }
    set lid 0
    foreach own $ends {
        if {[dict exists $lids [Key $own]]} continue
        while {[dict exists $taken [incr lid]]} {}
        dict set lids [Key $own] $lid
    }
    return $lids
}

proc ::ibis::tool::bringup::Step {stage own attribute args} {
    dict create stage $stage node [dict get $own node] name [dict get $own name] \
        request [list set $attribute -dr [dict get $own route] {*}$args]
}

# One step that writes those of FIELDS that differ, or none.
proc ::ibis::tool::bringup::Change {stage own fields} {
    set fields [dict filter $fields script {name value} {expr {[dict get $own info $name] != $value}}]
    if {[dict size $fields]} {list [Step $stage $own PortInfo -port [dict get $own port] $fields]}
}

# Agents want a manager's LID before they leave Init; it is the local port's.
proc ::ibis::tool::bringup::Addresses {ends lids} {
    variable linkLocalPrefix
    set manager [dict get $lids [Key [lindex $ends 0]]]
    concat {*}[lmap own $ends {
        set fields [dict create LID [dict get $lids [Key $own]] LMC 0 MasterSMLID $manager]
        if {[dict get $own info GIDPrefix] == 0} {dict set fields GIDPrefix $linkLocalPrefix}
        Change addresses $own $fields
    }]
}

# Both ends must agree on the MTU and the lanes, and these may change only in Init.
proc ::ibis::tool::bringup::Links {ports} {
    concat {*}[lmap own [dict values $ports] {
        if {[dict get $own peer] eq "" || [dict get $own info PortState] != 2} continue
        set near [dict get $own info]
        set far [dict get $ports [dict get $own peer] info]
        Change links $own [dict map {field limit} {NeighborMTU MTUCap OperationalVLs VLCap} {
            set other [dict get $far [expr {[dict get $far PortState] > 2 ? $field : $limit}]]
            expr {max(1, min([dict get $near $limit], $other ? $other : [dict get $far $limit]))}
        }]
    }]
}

proc ::ibis::tool::bringup::States {ports} {
    lassign {} armed active
    foreach own [dict values $ports] {
        # A base port 0 has no state to set.
        if {[dict get $own peer] eq ""
                && !([dict exists $own switch] && [dict get $own switch EnhancedPort0])} continue
        set address [list -port [dict get $own port]]
        set state [dict get $own info PortState]
        if {$state == 2} {lappend armed [Step armed $own PortInfo {*}$address {PortState Armed}]}
        if {$state in {2 3}} {lappend active [Step active $own PortInfo {*}$address {PortState Active}]}
    }
    concat $armed $active
}

# Switch -> its table: a list with the exit port of each LID, in whole blocks.
proc ::ibis::tool::bringup::ShortestPaths {ports lids top} {
    lassign {} tables cables delivers
    dict for {key own} $ports {
        lassign $key id number
        if {$number == 0} {
            dict set tables $id [lrepeat [expr {($top / 64 + 1) * 64}] $ibis::tool::noRoute]
            dict lappend cables $id
            dict lappend delivers $id [dict get $lids $key] 0
        } elseif {[dict get $own type] eq "Switch" && [dict get $own peer] ne ""} {
            set peer [dict get $own peer]
            if {[dict exists $lids $peer]} {
                dict lappend delivers $id [dict get $lids $peer] $number
            } else {
                dict lappend cables $id {*}$peer
            }
        }
    }
    array set table $tables
    set done 0
    dict for {home local} $delivers {
        ibis::progress "Finding paths: [incr done] of [dict size $tables] switches"
        foreach {lid number} $local {lset table($home) $lid $number}
        # Outward from the switch that delivers: a switch's exits are those into the wave before it.
        set reached [dict create $home {}]
        for {set wave $reached} {[dict size $wave]} {set reached [dict merge $reached $wave]} {
            set next {}
            foreach id [dict keys $wave] {
                foreach {peer entry} [dict get $cables $id] {
                    if {![dict exists $reached $peer]} {dict lappend next $peer $entry}
                }
            }
            dict for {id exits} [set wave $next] {
                set exits [lsort -integer $exits]
                foreach {lid -} $local {
                    lset table($id) $lid [lindex $exits [expr {$lid % [llength $exits]}]]
                }
            }
        }
    }
    ibis::progress ""
    dict map {id -} $tables {set table($id)}
}

proc ::ibis::tool::bringup::Tables {port ports lids gapsVariable} {
    upvar 1 $gapsVariable gaps
    set top [tcl::mathfunc::max {*}[dict values $lids]]
    lassign {} blocks requests tops
    dict for {id table} [ShortestPaths $ports $lids $top] {
        set own [dict get $ports [list $id 0]]
        for {set block 0} {$block <= $top / 64} {incr block} {
            lappend blocks $own $block [lrange $table [expr {$block * 64}] [expr {$block * 64 + 63}]]
            lappend requests [list get LinearForwardingTable -dr [dict get $own route] -block $block -raw]
        }
        if {[dict get $own switch LinearFDBTop] != $top} {
            lappend tops [Step tops $own SwitchInfo [list LinearFDBTop $top]]
        }
    }
    concat [lmap {own block exits} $blocks result [batch $port "Reading tables" $requests] {
        if {[dict exists $result value] && [dict get $result value] eq [binary format c* $exits]} continue
        Step tables $own LinearForwardingTable -block $block [list Port $exits]
    }] $tops
}

proc ::ibis::tool::bringup::Print {result args} {
    set rows [lmap own [dict get $result ports] {
        dict with own {}
        list $lid [label $own] $guid $route [expr {$oldlid == $lid ? "kept" : $oldlid ? "was $oldlid" : ""}]
    }]
    set lids [table {LID Port GUID Route ""} $rows]
    if {[dict exists $result answered]} {
        return [paragraphs $lids [summary $result [count [dict get $result written] write] \
            "[dict get $result answered] of [count [llength $rows] port] answer by LID"]]
    }
    set steps [lmap step [dict get $result steps] {list [nodeLabel $step] [dict get $step request]}]
    paragraphs $lids [table {Node Request} $steps] \
        [summary $result "[count [llength $steps] write] planned, none made"]
}

ibis::verb bringup ::ibis::tool::bringup::Verb [list \
    summary "Bring up a bench that has no subnet manager: LIDs, tables, Active ports" \
    options [list \
        {-plan {} "show the writes, and make none"} \
        {-partial {} "go on although a part of the fabric does not answer"} \
        $ibis::fabric::option] \
    details "For a bench only: its shortest paths can deadlock under load, and nothing answers for\
        the SA.\nIt refuses while a subnet manager runs, and a second run writes only what has changed." \
    print ::ibis::tool::bringup::Print \
    json {::ibis::tool::json {
        ports {list {dict {port number lid number oldlid number}}} written number answered number
        steps {list {dict {request {list string}}}}
    }} \
    failed {::ibis::tool::failed {}}]
