# The verb `bringup`: the least of a subnet manager's work, done once, for a bench.
# It works from a new walk, and writes only what differs.

package require ibis::tools
package require ibis::tools::bringupports

namespace eval ::ibis::tool::bringup {
    variable linkLocalPrefix 0xfe80000000000000

    # In the order in which they are done.
    variable stages {
        addresses "Giving out LIDs"  links "Matching links"  tops "Sizing tables"
        tables "Writing tables"      armed "Arming ports"    active "Activating ports"
    }
}

proc ::ibis::tool::bringup::Verb {port args} {
    set given [ibis::parse bringup $args]
    if {![dict exists $given fabric]} {return [Run $port $given {}]}
    ibis::fabric::using $port $given earlier {Run $port $given $earlier}
}

# EARLIER is a fabric to which the work keeps, or empty.
proc ::ibis::tool::bringup::Run {port given earlier} {
    ibis::fabric::using $port {} fabric -live {
        set result [Plan $fabric $given $earlier]
        if {![dict get $given plan]} {set result [Write $fabric $result]}
        dict set result gaps [concat [lmap gap [$fabric gaps] {dict get $gap message}] [$fabric missed]]
    }
    dict remove $result xdr
}

proc ::ibis::tool::bringup::Plan {fabric given earlier} {
    set ports [set all [Ports $fabric]]
    if {$earlier ne ""} {set ports [Within $fabric $all $earlier]}
    foreach message [guard $fabric -plan [dict get $given plan] -partial [dict get $given partial]] {
        $fabric miss $message
    }
    set local [Key [$fabric port -dr 0]]
    if {![dict exists $ports $local]} {stop "the local port does not answer"}
    set outside [EndPorts [dict remove $all {*}[dict keys $ports]] $local]
    if {[set used [InUse $outside]] ne ""} {
        if {![dict get $given plan] && ![dict get $given partial]} {stop "$used: leave out -fabric, or give -partial"}
        $fabric miss $used
    }
    set ends [EndPorts $ports $local]
    set lids [Lids $ends $outside]
    lassign {} rows xdr
    foreach {key lid} [lsort -stride 2 -index 1 -integer $lids] {
        set own [dict get $ports $key]
        lappend rows [dict create {*}[dict filter $own key node name port] lid $lid guid [dict get $own guid] \
            route [dict get $own route] oldlid [dict get $own info LID]]
        lappend xdr [ibis attribute has PortInfo [dict get $own info] IsLinkSpeedXDRSupported]
    }
    dict create ports $rows xdr $xdr written 0 \
        steps [concat [Addresses $ends $lids] [Links $ports] [Tables $fabric $ports $lids] [States $ports]]
}

proc ::ibis::tool::bringup::Write {fabric plan} {
    variable stages
    set port [$fabric live]
    dict for {stage doing} $stages {
        set requests [lmap step [dict get $plan steps] {
            if {[dict get $step stage] ne $stage} continue
            dict get $step request
        }]
        dict incr plan written [llength $requests]
        foreach result [batch $port $doing $requests] request $requests {
            if {[Failed $port $request $result]} {$fabric miss [dict get $result cause]}
        }
    }
    set verdicts [Verdicts $port [dict get $plan ports] [dict get $plan xdr]]
    foreach verdict $verdicts {if {$verdict ne ""} {$fabric miss [lindex $verdict 1]}}
    dict set plan answered [llength [lsearch -all -exact $verdicts {}]]
}

# As `confirm` by LID. An XDR fabric need not carry SMPs by LID, so there the counters' agent is asked.
proc ::ibis::tool::bringup::Verdicts {port rows xdr} {
    set verdicts [confirm $port -lid $rows]
    set places [lmap at [lsearch -all -index 0 -exact [lmap verdict $verdicts {concat $verdict -}] silent] {
        if {![lindex $xdr $at]} continue
        set at
    }]
    foreach at $places result [batch $port "Confirming nodes" [lmap at $places {
        list get ClassPortInfo -class Perf -lid [dict get [lindex $rows $at] lid]
    }]] {
        if {[dict get $result status] in {ok refused}} {lset verdicts $at {}}
    }
    return $verdicts
}

# When the answer to a change of state is lost, the second try is refused: it has been made.
proc ::ibis::tool::bringup::Failed {port request result} {
    if {[dict get $result status] eq "ok"} {return 0}
    if {![dict exists [lindex $request end] PortState]} {return 1}
    set now [lindex [$port batch [list [list get {*}[lrange $request 1 end-1] -fields PortState]]] 0]
    expr {![dict exists $now value] || [dict get $now value] ne [lindex $request end]}
}

# End port -> LID. A port keeps its LID if that fits all tables and no port before it has it, nor
# any port OUTSIDE the work. The planes of a port get one LID.
proc ::ibis::tool::bringup::Lids {ends outside} {
    set takers {}
    foreach own $ends {
        if {![dict exists $takers [Taker $own]]} {dict set takers [Taker $own] [dict get $own info LID]}
    }
    set highest 0xbfff
    foreach own $ends {
        if {![dict exists $own switch]} continue
        set room [expr {max(0, [dict get $own switch LinearFDBCap] - 1)}]
        if {$room < [dict size $takers]} {
            stop "the table of [nodeLabel $own] has room for $room LIDs, not [dict size $takers]"
        }
        set highest [expr {min($highest, $room)}]
    }
    lassign {} lids taken
    foreach own $outside {
        for {set i 0} {$i < 1 << [dict get $own info LMC]} {incr i} {
            dict set taken [expr {[dict get $own info LID] + $i}] {}
        }
    }
    dict for {taker lid} $takers {
        if {![isLid $lid] || $lid > $highest || [dict exists $taken $lid]} continue
        dict set lids $taker $lid
        dict set taken $lid {}
    }
    set lid 0
    dict for {taker -} $takers {
        if {[dict exists $lids $taker]} continue
        while {[dict exists $taken [incr lid]]} {}
        if {$lid > $highest} {stop "no LID up to [expr {$highest}] is free"}
        dict set lids $taker $lid
    }
    concat {*}[lmap own $ends {list [Key $own] [dict get $lids [Taker $own]]}]
}

proc ::ibis::tool::bringup::Taker {own} {
    list [dict get $own node] [lindex [planes $own] 0]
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
        # A strict agent checks every field of a Set, and an untouched port may have no MTU yet.
        if {[dict get $own info NeighborMTU] ni {1 2 3 4 5} && [llength [Change addresses $own $fields]]} {
            dict set fields NeighborMTU 1
        }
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
    # The planes of a port have one LID, which several switches deliver.
    lassign {} homes groups
    dict for {home local} $delivers {
        foreach {lid number} $local {
            lset table($home) $lid $number
            dict set homes $lid $home {}
        }
    }
    dict for {lid sources} $homes {dict lappend groups $sources $lid}
    dict for {reached local} $groups {
        ibis::progress "Finding paths: [incr done] of [dict size $groups]"
        # Outward from the switches that deliver: a switch's exits are those into the wave before it.
        for {set wave $reached} {[dict size $wave]} {set reached [dict merge $reached $wave]} {
            set next {}
            foreach id [dict keys $wave] {
                foreach {peer entry} [dict get $cables $id] {
                    if {![dict exists $reached $peer]} {dict lappend next $peer $entry}
                }
            }
            dict for {id exits} [set wave $next] {
                set exits [lsort -integer $exits]
                foreach lid $local {
                    lset table($id) $lid [lindex $exits [expr {$lid % [llength $exits]}]]
                }
            }
        }
    }
    ibis::progress ""
    dict map {id -} $tables {set table($id)}
}

proc ::ibis::tool::bringup::Tables {fabric ports lids} {
    set top [tcl::mathfunc::max {*}[dict values $lids]]
    set tables [ShortestPaths $ports $lids $top]
    set switches [lmap id [dict keys $tables] {dict get $ports [list $id 0]}]
    for {set block 0} {$block <= $top / 64} {incr block} {lappend numbers $block}
    $fabric collect LinearForwardingTable [lmap own $switches {dict get $own ref}] -modifiers $numbers -optional
    lassign {} tops blocks
    foreach own $switches table [dict values $tables] {
        if {[dict get $own switch LinearFDBTop] != $top} {
            lappend tops [Step tops $own SwitchInfo [list LinearFDBTop $top]]
        }
        foreach block $numbers {
            set exits [lrange $table [expr {$block * 64}] [expr {$block * 64 + 63}]]
            if {[$fabric bytes LinearForwardingTable [dict get $own ref] -modifier $block] eq [binary format c* $exits]} continue
            lappend blocks [Step tables $own LinearForwardingTable -block $block [list Port $exits]]
        }
    }
    concat $tops $blocks
}

# Only a plan shows its steps as a table.
proc ::ibis::tool::bringup::Fill {report result args} {
    set forms [list json csv {*}[if {![dict exists $result answered]} {list table}]]
    $report adapt [list tables [dict create ports {
        {node - string} {name - string} {port - number} {lid LID number} {place Port string table} {guid GUID string}
        {route Route string} {oldlid - number} {remark "" string table}
    } steps [list {stage - string} {node - string} [list name Node string $forms] \
        {request - {list string} json} [list command Request string [lrange $forms 1 end]]]]]
    $report add ports -dicts [lmap own [dict get $result ports] {
        set old [dict get $own oldlid]
        dict replace $own place [label $own] remark [expr {$old == [dict get $own lid] ? "kept" : $old ? "was $old" : ""}]
    }]
    $report add steps -dicts [lmap step [dict get $result steps] {dict replace $step command [dict get $step request]}]
    $report set {*}[dict remove $result ports steps]
    $report adapt [list summary [list apply {{phrases args} {set phrases}} [if {[dict exists $result answered]} {
        list [count [dict get $result written] write] \
            "[dict get $result answered] of [count [llength [dict get $result ports]] port] answer by LID"
    } else {
        list "[count [llength [dict get $result steps]] write] planned, none made"
    }]]]
}

ibis::verb bringup ::ibis::tool::bringup::Verb [list \
    summary "Bring up a bench that has no subnet manager: LIDs, tables, Active ports" \
    group change \
    examples {
        {ibis --model --no-sm bringup -plan  # show the writes}
        {ibis --model --no-sm bringup}
    } \
    options [list \
        {-plan {} "show the writes, and make none"} \
        {-partial {} "go on although a part of the fabric does not answer"} \
        $ibis::fabric::option] \
    details "For a bench only: its shortest paths can deadlock under load, and nothing answers for\
        the SA.\nIt refuses if a subnet manager may be running, and a second run writes only what has changed." \
    report {gaps gaps values {written number answered number} fill ::ibis::tool::bringup::Fill}]
