# The verb `discover`.

package require ibis::fabric

proc ::ibis::fabric::DiscoverVerb {port args} {
    set given [ibis::parse discover $args]
    set settings [walkSettings $given]
    if {[dict exists $given dr]} {dict set settings route [ibis::c::route [dict get $given dr]]}
    set options [concat {*}[lmap {key value} [dict filter $settings key mkey timeout retries] {list -$key $value}]]
    if {[dict exists $given place]} {
        if {[dict size [dict filter $settings key route lid]]} {ibis::refuse "a place excludes -dr and -lid"}
        package require ibis::fabric::places
        dict set settings route [ibis::place::route $port [dict get $given place] {*}$options]
    } elseif {[dict exists $settings lid]} {
        set route [routeToLid $port [dict get $settings lid] {*}$options]
        if {[dict exists $settings route]} {
            append route [string range [dict get $settings route] 1 end]
        }
        set settings [dict replace [dict remove $settings lid] route $route]
    }
    deliver [discover $port $settings] $given
}

# Follows the forwarding tables. Unlike LID routing with a directed tail, the route that this
# gives works everywhere, and for every node found from there. ARGS are options of `get`.
proc ::ibis::fabric::routeToLid {port lid args} {
    set route 0
    for {set hops 0} {$hops < 64} {incr hops} {
        set address [list -dr $route {*}$args]
        set node [$port get NodeInfo {*}$address]
        set isSwitch [expr {[dict get $node NodeType] eq "Switch"}]
        set number [expr {$isSwitch ? 0 : [dict get $node LocalPortNum]}]
        lassign [dict values [$port get PortInfo {*}$address -port $number -fields {LID LMC}]] \
            base lmc
        if {$base <= $lid && $lid < $base + (1 << $lmc) && $base != 0} {return $route}
        if {$isSwitch} {
            set number [ExitPort $port $address $lid]
        } elseif {$hops > 0} {
            break
        }
        if {$number < 1 || $number > min(254, [dict get $node NumPorts])} break
        append route , $number
    }
    return -code error -errorcode {IBIS TIMEOUT} \
        "LID $lid cannot be reached: the forwarding tables end at route $route;\
        is it assigned, and has a subnet manager run?"
}

proc ::ibis::fabric::ExitPort {port address lid} {
    if {$lid > [dict get [$port get SwitchInfo {*}$address] LinearFDBTop]} {return 0}
    set block [$port get LinearForwardingTable {*}$address -block [expr {$lid / 64}] -raw]
    scan [string index $block [expr {$lid % 64}]] %c
}

ibis::fabric::verb discover ::ibis::fabric::DiscoverVerb {
    summary "Walk the subnet and return its fabric"
    group look
    examples {
        {ibis discover}
        {ibis discover -save monday.json}
        {ibis discover leaf-1-0 -hops 1  # start there, and stop at its neighbours}
    }
    arguments ?PLACE?
    options {
        {-dr ROUTE "start at the end of this route"}
        {-lid LID "start at this LID"}
        {-hops N "go no further than N links from the start"}
        {-maxnodes N "stop at N nodes"}
        {-mkey KEY "the M_Key, in place of the port's"}
        {-timeout MS "per try, in place of the port's"}
        {-retries N "in place of the port's"}
    }
    details "Sends only Gets, and needs no subnet manager. It prints ibnetdiscover's text.\nIn Tcl it\
        returns an object, with the methods summary, nodes, ports, links, node, port,\nroute,\
        exists, get, collect, select, column, chassis, gaps, duplicates, reroute, text, json, save and destroy."
}
