# The verb `routes`: the switches' forwarding tables. What `tables` returns holds all that the
# check and the comparison need, so both work on a saved file as well.

package require ibis::tools
package require ibis::tools::routecheck

namespace eval ::ibis::tool::routes {
    namespace path ::ibis::tool

    variable firstMlid 0xc000
}

proc ::ibis::tool::routes::Verb {port args} {
    set given [ibis::parse routes $args]
    if {[dict exists $given load] && [dict size [dict filter $given key fabric]]} {
        ibis::refuse "-load and -fabric exclude each other"
    }
    if {[dict size [dict filter $given key load save diff]]} {package require ibis::tools::routefile}
    set old [if {[dict exists $given diff]} {load [dict get $given diff]}]
    if {[dict exists $given load]} {
        set result [load [dict get $given load]]
    } else {
        ibis::fabric::using $port $given fabric {
            ibis::fabric::attach $port $fabric
            set result [tables $port $fabric [expr {![dict get $given unicast]}] \
                [dict exists $given fabric]]
        }
    }
    if {[dict exists $given save]} {save [dict get $given save] $result}
    set result [withExits $result]
    set gaps [dict get $result gaps]
    dict unset result gaps
    dict set result findings [check $result]
    if {$old ne ""} {
        dict set result changes [compare $old $result]
        lappend gaps {*}[lmap message [dict get $old gaps] {string cat "before: " $message}]
    }
    dict set result gaps $gaps
}

# Returns a dict of `lids`, `switches` and `gaps`. CONFIRM is for a fabric that may be out of date.
proc ::ibis::tool::routes::tables {port fabric multicast confirm} {
    set gaps [gaps $fabric]
    lassign [Topology $fabric] lids switches targets
    if {![dict size $lids] && [dict size $switches]} {
        gap gaps "no port has a LID: run a subnet manager, or `ibis bringup`"
    }
    set targets [lmap target $targets {
        if {[dict get $target route] ne "none"} {set target} else {
            gap gaps "no route to [nodeLabel $target] is known"
            continue
        }
    }]
    if {$confirm} {
        set targets [lmap target $targets verdict [confirm $port -dr $targets] {
            if {$verdict eq ""} {set target} else {
                gap gaps [lindex $verdict 1]
                continue
            }
        }]
    }

    set requests {}
    set plans [lmap target $targets {info mask} [Sizes $port $targets $multicast] {
        set id [dict get $target node]
        set cause [Cause [list $info $mask]]
        if {$cause ne ""} {
            gap gaps "[nodeLabel $target]: $cause"
            continue
        }
        set info [dict get $info value]
        if {![dict get $info LinearFDBCap]} {
            gap gaps "[nodeLabel $target] has no linear forwarding table"
            continue
        }
        set route [dict get $target route]
        set top [expr {min([dict get $info LinearFDBTop], [dict get $info LinearFDBCap] - 1, 0xbfff)}]
        set first [llength $requests]
        for {set block 0} {$block <= $top / 64} {incr block} {
            lappend requests [list get LinearForwardingTable -dr $route -modifier $block -raw]
        }
        set middle [llength $requests]
        set count [expr {$multicast ? [MulticastCount $info [dict get $mask value]] : 0}]
        set positions [expr {[dict get $switches $id ports] / 16 + 1}]
        for {set block 0} {$block * 32 < $count} {incr block} {
            for {set position 0} {$position < $positions} {incr position} {
                lappend requests [list get MulticastForwardingTable -dr $route \
                    -modifier [expr {$position << 28 | $block}] -raw]
            }
        }
        list $target $top $count $positions $first $middle [llength $requests]
    }]

    set results [batch $port "Reading tables" $requests]
    foreach plan $plans {
        lassign $plan target top count positions first middle next
        set id [dict get $target node]
        set bytes [Bytes $target [lrange $results $first $middle-1] gaps]
        if {[llength $bytes]} {
            binary scan [lindex $bytes 0] cu[expr {$top + 1}] exits
            dict set switches $id unicast $exits
        }
        if {!$multicast} continue
        set bytes [Bytes $target [lrange $results $middle $next-1] gaps]
        if {[llength $bytes]} {
            dict set switches $id multicast [Groups [lindex $bytes 0] $count $positions]
        }
    }
    dict create lids $lids switches $switches gaps $gaps
}

# Returns each LID's port, each switch with its links, and the port 0 of each switch.
proc ::ibis::tool::routes::Topology {fabric} {
    lassign {} lids links switches targets
    set inner [aggregationNodes $fabric]
    # By position: making dicts of all ports would take longer than reading the tables.
    foreach link [$fabric links] {
        lassign $link - a - b - state
        foreach near [list $a $b] far [list $b $a] {
            lassign $near - id - - - type - number
            if {$type ne "Switch"} {
                Claim lids $near
                continue
            }
            lassign $far - peer - name - - - entry
            dict set links $id $number [list node $peer name $name port $entry state $state]
            if {[lindex $far 5] ne "CA"} continue
            dict set links $id $number role [expr {[dict exists $inner $peer] ? "aggregation" : "host"}]
        }
    }
    # Something that did not answer may be cabled there.
    foreach gap [$fabric gaps] {
        dict with gap {}
        if {$port > 0 && ![dict exists $links $node $port]} {
            dict set links $node $port {node {} name {} port 0 state {}}
        }
    }
    foreach node [$fabric nodes Switch] {
        set id [dict get $node id]
        lappend targets [$fabric port -id $id]
        Claim lids [lindex $targets end]
        dict set switches $id [dict create name [dict get $node name] ports [dict get $node ports] \
            links [if {[dict exists $links $id]} {dict get $links $id}]]
    }
    list [lsort -stride 2 -integer $lids] $switches $targets
}

proc ::ibis::tool::routes::Claim {variable port} {
    upvar 1 $variable lids
    lassign $port - id - name - - - number - - - base - lmc
    if {![isLid $base]} return
    set planes [planes $port]
    set owner [list node $id name $name port [lindex $planes 0]]
    if {[llength $planes] > 1} {lappend owner planes $planes}
    set count [expr {$lmc > 0 ? 1 << $lmc : 1}]
    for {set lid $base} {$lid < min($base + $count, 0xc000)} {incr lid} {dict set lids $lid $owner}
}

# Two results for each switch: its SwitchInfo, and its capabilities if they matter.
proc ::ibis::tool::routes::Sizes {port targets multicast} {
    set infos [batch $port "Asking switches" [lmap target $targets {
        list get SwitchInfo -dr [dict get $target route] \
            -fields {LinearFDBCap LinearFDBTop MulticastFDBCap MulticastFDBTop}
    }]]
    set asked [lmap info $infos {
        expr {$multicast && [dict exists $info value] && [dict get $info value MulticastFDBTop]}
    }]
    set masks [batch $port "Asking switches" [lmap target $targets ask $asked {
        if {!$ask} continue
        list get PortInfo -dr [dict get $target route] -port 0 -fields CapabilityMask
    }]]
    set next -1
    concat {*}[lmap info $infos ask $asked {
        list $info [expr {$ask ? [lindex $masks [incr next]] : {status ok value {CapabilityMask 0}}}]
    }]
}

proc ::ibis::tool::routes::Cause {results} {
    foreach result $results {if {[dict exists $result cause]} {return [dict get $result cause]}}
}

# How many multicast entries are in force. A top of 0 is none that the switch honours.
proc ::ibis::tool::routes::MulticastCount {info portInfo} {
    variable firstMlid
    set count [expr {min([dict get $info MulticastFDBCap], 0xffff - $firstMlid)}]
    if {![ibis attribute has PortInfo $portInfo IsMulticastFDBTopSupported]} {return $count}
    expr {max(0, min($count, [dict get $info MulticastFDBTop] + 1 - $firstMlid))}
}

# A list of the joined blocks, or an empty one: a table with a hole is no table.
proc ::ibis::tool::routes::Bytes {target results gapsVariable} {
    set bytes [binary format {}]
    foreach result $results {
        if {[lindex $result 1] ne "ok"} {
            upvar 1 $gapsVariable gaps
            gap gaps "[nodeLabel $target]: [dict get $result cause]"
            return
        }
        append bytes [lindex $result 3]
    }
    list $bytes
}

# Multicast LID -> its ports. BYTES holds POSITIONS blocks for each 32 LIDs.
proc ::ibis::tool::routes::Groups {bytes count positions} {
    variable firstMlid
    if {$bytes eq [binary format x[string length $bytes]]} return
    binary scan $bytes Su* masks
    set groups {}
    foreach at [lsearch -all -not -exact -integer $masks 0] {
        set entry [expr {$at / 32 / $positions * 32 + $at % 32}]
        if {$entry >= $count} continue
        set number [expr {$at / 32 % $positions * 16}]
        for {set mask [lindex $masks $at]} {$mask} {set mask [expr {$mask >> 1}]; incr number} {
            if {$mask & 1} {dict lappend groups [expr {$firstMlid + $entry}] $number}
        }
    }
    lsort -stride 2 -integer $groups
}

# A few of many LIDs, the first with its owner.
proc ::ibis::tool::routes::Some {result lids} {
    set first [lindex $lids 0]
    if {$first >= 0xc000} {
        set lids [lmap lid $lids {format 0x%x $lid}]
    } elseif {[dict exists $result lids $first]} {
        lset lids 0 "$first ([nodeLabel [dict get $result lids $first]])"
    }
    set more [expr {[llength $lids] > 12 ? " and [expr {[llength $lids] - 12}] more" : ""}]
    string cat [expr {[llength $lids] > 1 ? "LIDs " : "LID "}] [join [lrange $lids 0 11]] $more
}

proc ::ibis::tool::routes::PrintSwitch {id switch} {
    set text "Switch $id [nodeLabel $switch]"
    if {![dict exists $switch unicast]} {append text "\n  not read"}
    foreach {exit lids} [if {[dict exists $switch exits]} {dict get $switch exits}] {
        if {$exit == $ibis::tool::noRoute} continue
        if {[dict exists $switch links $exit]} {
            set peer [dict get $switch links $exit]
            set peer [expr {[dict get $peer node] eq "" ? "an unread node" : [label $peer]}]
        } else {
            set peer [expr {$exit == 0 ? "itself" : "nothing"}]
        }
        append text "\n  port $exit to $peer: " [join $lids]
    }
    foreach {mlid exits} [if {[dict exists $switch multicast]} {dict get $switch multicast}] {
        append text [format "\n  multicast 0x%x: ports %s" $mlid [join $exits]]
    }
    return $text
}

proc ::ibis::tool::routes::Print {result args} {
    set given [ibis::parse routes $args]
    set parts [list [count [dict size [dict get $result switches]] switch switches] \
        [count [dict size [dict get $result lids]] LID]]
    set rows [lmap finding [dict get $result findings] {
        list [string map {- " "} [dict get $finding kind]] \
            "[Some $result [dict get $finding lids]]: [dict get $finding message]"
    }]
    lappend parts [expr {[llength $rows] ? [count [llength $rows] finding] : "no loop or dead end"}]
    set tables {}
    if {[dict exists $result changes]} {
        lappend parts [count [llength [dict get $result changes]] change]
        set tables [list [PrintChanges $result]]
    } elseif {![dict get $given check] && ![dict exists $given save]} {
        set tables [lmap {id switch} [dict get $result switches] {PrintSwitch $id $switch}]
    }
    paragraphs {*}$tables [table {} $rows] [summary $result {*}$parts]
}

proc ::ibis::tool::routes::Json {result args} {
    package require ibis::tools::routefile
    encode $result
}

ibis::verb routes ::ibis::tool::routes::Verb [list \
    summary "Read all forwarding tables, and look for loops and dead ends" \
    options [list \
        {-check {} "print only what is wrong"} \
        {-unicast {} "leave out the multicast tables"} \
        {-save FILE "save the tables, and print only what is wrong"} \
        {-diff FILE "list the changes since these were saved"} \
        {-load FILE "take saved tables in place of the live ones"} \
        $ibis::fabric::option] \
    print ::ibis::tool::routes::Print \
    json ::ibis::tool::routes::Json \
    failed {::ibis::tool::failed {findings changes}}]
