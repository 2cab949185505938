# With -write: the states of a port. The link by which requests arrive is never taken down.

package require ibis::tools::conform::writes

namespace eval ::ibis::tool::conform {

variable stateSource "IBA 7.2; $qib, subn_set_portinfo"

proc stateOf {number} {
    dict get [portInfo $number] PortState
}

# A switch's port with a link that may go down, and the site of the far end's PortInfo. A link to an
# adapter carries nobody else's traffic. But an adapter that has no LID would keep one from us.
proc spareLink {} {
    variable run
    if {[ownPort]} {skip "its only port is the one that leads to it"}
    if {[isIbsim $run(port)]} {skip "ibsim would not train the link again"}
    set fabric $run(fabric)
    set refs [$fabric select -of [list [$fabric ref -dr [spell [hops]]]] -where {peer ne {}}]
    set rows [lmap row [rowsOf [$fabric columns {port peerport peer.type peer.lid peer.node.role} $refs]] {
        dict with row {}
        if {[isOnRoute $port] || $port ni [chosen [list $port]] || [llength [hops]] > 62
            || ${peer.node.role} eq "aggregation" || [stateOf $port] < 2} continue
        list [expr {${peer.type} eq "Switch" ? 1 : [isLid ${peer.lid}] ? 0 : 2}] $port $peerport
    }]
    if {![llength $rows]} {skip "it has no link but the one that leads to it"}
    lassign [lindex [lsort -integer -index 0 $rows] 0] rank number peer
    set route [spell [list {*}[hops] $number]]
    set far [list PortInfo -dr $route -port $peer]
    set sites [list [site SwitchInfo] {*}[if {$rank == 1} {list [list SwitchInfo -dr $route]}] $far]
    foreach site $sites {
        try {remember $site} trap {CONFORM FAIL} message {skip [missed "the peer on port $number: $message"]}
    }
    # The far end must take Sets, or the link could not be made Active again.
    if {[dict get [saved $far] PortState] > 2} {
        try {set result [put {*}$far [dict filter [saved $far] key VLHighLimit]]} trap {IBIS ARGUMENT} message {
            skip [missed "the peer on port $number: $message"]
        }
        if {[dict get $result status] ne "ok"} {skip [missed "the peer on port $number takes no Set: [outcome $result]"]}
    }
    prepare [portSite 0]
    remember [portSite $number]
    list $number [if {$rank < 2} {set far}]
}

# A Set that takes the link down. Returns whether the link is up again in time.
proc bounce {number {fields {PortState Down}}} {
    variable run
    leave note "the link at port $number was taken down, which both ends have counted"
    expectStatus 0 [change [portSite $number] $fields] [describe [portSite $number] $fields]
    within $run(patience) {[stateOf $number] > 1}
}

proc retrain {number args} {
    expect {[bounce $number {*}$args]} {the link at port $number is still Down; -within gives it more time}
}

# Steps that no port may take from its present state. Faulty firmware might take Init for a reset.
proc rejectsSteps {number} {
    set steps [dict get {1 {Init Armed Active} 2 Active 3 Init 4 {Armed Init}} [stateOf $number]]
    foreach state $steps {
        if {$state ne "Init" || ![isOnRoute $number]} {rejects [portSite $number] [list PortState $state]}
    }
}

check state.down "a port that is set Down trains again, and stops in Init" $stateSource -write {
    lassign [spareLink] number
    if {[stateOf $number] == 2} {change [portSite $number] {PortState Armed}}
    retrain $number
    set info [portInfo $number]
    expect {[dict get $info PortState] == 2 && [dict get $info PortPhysicalState] == 5} \
        {port $number has PortState [dict get $info PortState] and PortPhysicalState [dict get $info PortPhysicalState]}
}

check state.up "a port goes from Init to Armed to Active, and takes no other step" $stateSource -write {
    lassign [spareLink] number far
    retrain $number
    rejectsSteps $number
    keeps [portSite $number] {PortState Armed}
    rejectsSteps $number
    if {$far eq ""} {skip "it became Armed, but its peer has no LID to follow it with"}
    put {*}$far {PortState Armed}
    if {[dict get [get {*}$far] PortState] ne "Armed"} {skip [missed "the peer on port $number did not become Armed"]}
    keeps [portSite $number] {PortState Active}
    rejectsSteps $number
}

check state.illegal "a step that skips a state or goes back gets status 0x001c" "IBA 7.2; OpenSM's osm_port_info_rcv.c" -write {
    set kinds {}
    foreach number [chosen $numbers] {
        if {[isOnRoute $number] || $number && [stateOf $number] == 1} {dict set kinds [isOnRoute $number] $number}
    }
    set tried [lmap number [dict values $kinds] {if {[stateOf $number] ni {1 2 4}} continue; set number}]
    if {![llength $tried]} {skip "no port is in a state to try"}
    foreach number $tried {rejectsSteps $number}
}

check state.disable "a Disabled port stays Down until it is set to Polling" $stateSource -write {
    lassign [spareLink] number
    leave note "the link at port $number was taken down, which both ends have counted"
    set site [portSite $number]
    expectStatus 0 [change $site {PortPhysicalState Disabled}] [describe $site {PortPhysicalState Disabled}]
    within 1000 {[dict get [portInfo $number] PortPhysicalState] == 3}
    pause 100
    lassign [dict values [dict filter [portInfo $number] key PortState PortPhysicalState]] state physical
    expect {$state == 1 && $physical == 3} {port $number has PortState $state and PortPhysicalState $physical}
    retrain $number {PortPhysicalState Polling}
}

check state.width "a link trains to the width that is enabled" "IBA 14.2.5.6; infiniband-diags' ibportstate" -write {
    lassign [spareLink] number far
    set info [portInfo $number]
    set route [spell [list {*}[hops] $number]]
    set peer [get PortInfo -dr $route -port [dict get [get NodeInfo -dr $route] LocalPortNum] -numeric]
    set common [expr {[dict get $info LinkWidthSupported] & [dict get $peer LinkWidthEnabled] & ~[dict get $info LinkWidthActive]}]
    set narrower [lmap bit [dict get {1 {} 16 1 2 {16 1} 4 {2 1} 8 {2 1}} [dict get $info LinkWidthActive]] {
        if {$bit & $common} {set bit} continue
    }]
    if {[set width [lindex $narrower 0]] eq ""} {skip "port $number and its peer have no narrower width in common"}
    change [portSite $number] [list LinkWidthEnabled $width]
    if {![bounce $number {PortState Down PortPhysicalState Polling}]} {
        skip "the link at port $number did not train with LinkWidthEnabled $width, which may be its cable's doing"
    }
    expectEqual "with LinkWidthEnabled $width, LinkWidthActive of port $number" $width [dict get [portInfo $number] LinkWidthActive]
}

check state.change "a change of a link sets PortStateChange, and writing 1 clears it" \
        "IBA 14.2.5.4; OpenSM's ib_types.h" -write {
    lassign [spareLink] number
    foreach expected {0 1} {
        if {$expected} {retrain $number} else {change [site SwitchInfo] {PortStateChange 1}}
        expectEqual "after [lindex {{a Set of 1} {a link went down}} $expected], PortStateChange" $expected \
            [dict get [get SwitchInfo] PortStateChange]
    }
}

proc rejectsCodes {name} {
    lassign [spareLink] number
    foreach value {5 15} {rejects [portSite $number] [list $name $value]}
}

generate {
    foreach name {PortState PortPhysicalState} {
        check illegal.PortInfo.$name "a $name that cannot be asked for gets status 0x001c" \
            $::ibis::tool::conform::stateSource -write [list rejectsCodes $name]
    }
}

}
