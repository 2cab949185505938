# What `conform` checks of the subnet management agent with Gets that are in order.

package require ibis::tools::conform::words

namespace eval ::ibis::tool::conform {

proc switchInfo {isSwitch} {
    if {!$isSwitch} {skip "not a switch"}
    fields SwitchInfo
}

# Whether a node, given by its NodeInfo's ids, has MlnxExtPortInfo: Mellanox's chips from SwitchX
# and ConnectX-3 on, under any vendor's id; and Bull's.
proc mayHaveFdr10 {vendor device} {
    expr {$device >= 0x1003 && $device <= 0x10ff || $device >> 8 == 0xa2
        || $device >= 0xc738 && $device <= 0xd2ff || $vendor == 0x119f && $device >> 8 == 0x1b}
}

# A port's PortInfo, with 0 in the speed fields that its node does not claim, and with `FDR10`.
# ARGS is the node's address, if it is not the one under test.
proc speedInfo {number args} {
    set node [fields NodeInfo 0 {*}$args]
    set own [expr {[dict get $node NodeType] == 2 ? 0 : $number}]
    set info [dict replace [fields PortInfo $number {*}$args] FDR10 0]
    set claimed 1
    foreach suffix {"" 2} name {IsExtendedSpeedsSupported IsExtendedSpeeds2Supported} {
        if {[set claimed [expr {$claimed && [hasCapability $own $name {*}$args]}]]} continue
        foreach part {Supported Enabled Active} {dict set info LinkSpeedExt$part$suffix 0}
    }
    if {[dict get $info LinkSpeedActive] == 4 && ![dict get $info LinkSpeedExtActive]
            && ![dict get $info LinkSpeedExtActive2]
            && [mayHaveFdr10 [dict get $node VendorID] [dict get $node DeviceID]]
            && [dict get [ask MlnxExtPortInfo $number {*}$args] status] eq "ok"} {
        dict set info FDR10 [dict get [fields MlnxExtPortInfo $number {*}$args] LinkSpeedActive]
    }
    # The evidence of a failure is the last Get.
    fields PortInfo $number {*}$args
    return $info
}

# Those of these ports for whose PortInfo fields CONDITION holds. Most fields mean nothing for a
# switch's port 0, so it is left out.
proc portsWhere {numbers condition reason} {
    set chosen [lmap number $numbers {
        if {$number == 0} continue
        set info [fields PortInfo $number]
        dict with info {}
        if $condition {set number} else continue
    }]
    if {![llength $chosen]} {skip $reason}
    return $chosen
}

# Runs BODY for each port, with `number` and the fields of its PortInfo as variables.
proc eachPort {numbers body} {
    foreach number $numbers {
        uplevel 1 [list set number $number]
        dict for {name value} [fields PortInfo $number] {uplevel 1 [list set $name $value]}
        uplevel 1 $body
    }
}

proc linked {numbers} {
    portsWhere $numbers {$PortState > 1} "no port has a link"
}

proc withLanes {numbers} {
    portsWhere $numbers {$VLCap > 1} "no port has more than one data lane"
}

proc isOneOf {value set} {
    expr {$value != 0 && ($value & $value - 1) == 0 && ($value & $set)}
}

check mandatory.NodeInfo "answers NodeInfo" "IBA 14.2.5.3" {}

check mandatory.NodeDescription "answers NodeDescription" "IBA 14.2.5.2" {fields NodeDescription}

check mandatory.PortInfo "answers PortInfo for each port" "IBA 14.2.5.6" {eachPort $numbers {}}

check mandatory.GUIDInfo "answers GUIDInfo for each block within GUIDCap" "IBA 14.2.5.5" {
    set count [dict get [fields PortInfo $own] GUIDCap]
    for {set block 0} {$block * 8 < max(1, $count)} {incr block} {fields GUIDInfo $block}
}

check mandatory.P_KeyTable "answers P_KeyTable for its first and last block" "IBA 14.2.5.7" {
    fields P_KeyTable 0
    fields P_KeyTable [expr {max(0, [dict get $node PartitionCap] - 1) / 32}]
}

check mandatory.SwitchInfo "a switch answers SwitchInfo" "IBA 14.2.5.4" {switchInfo $isSwitch}

generate {
    foreach {table capacity size section} {
        LinearForwardingTable LinearFDBCap 64 10  MulticastForwardingTable MulticastFDBCap 32 12
    } {
        check mandatory.$table "a switch answers for the first and last block within $capacity" \
            "IBA 14.2.5.$section" [list tableEnds $table $capacity $size]
    }
}

proc lastBlock {isSwitch capacity size} {
    set count [dict get [switchInfo $isSwitch] $capacity]
    if {!$count} {skip "$capacity is 0"}
    expr {($count - 1) / $size}
}

proc tableEnds {table capacity size} {
    foreach block [list 0 [lastBlock [uplevel 1 {set isSwitch}] $capacity $size]] {fields $table $block}
}

check mandatory.SLtoVLMappingTable "answers SLtoVLMappingTable for each port with several lanes" "IBA 14.2.5.8" {
    if {!$isSwitch && ![hasCapability $own IsSLMappingSupported]} {skip "IsSLMappingSupported is not set"}
    foreach number [withLanes $numbers] {
        fields SLtoVLMappingTable [expr {$isSwitch ? 1 << 8 | $number : 0}]
    }
}

check mandatory.VLArbitrationTable "answers VLArbitrationTable for each port with several lanes" "IBA 14.2.5.9" {
    eachPort [withLanes $numbers] {
        set selected [expr {$isSwitch ? $number : 0}]
        if {$VLArbitrationLowCap} {fields VLArbitrationTable [expr {1 << 16 | $selected}]}
        if {$VLArbitrationHighCap} {fields VLArbitrationTable [expr {3 << 16 | $selected}]}
    }
}

check mandatory.LedInfo "answers LedInfo if it claims to" "IBA 14.2.5.15" {
    if {![hasCapability $own IsLEDInfoSupported]} {skip "IsLEDInfoSupported is not set"}
    fields LedInfo
}

check mandatory.PortInfoExtended "answers PortInfoExtended if it claims to" "IBA, PortInfoExtended" {
    if {![hasCapability $own IsPortInfoExtendedSupported]} {skip "IsPortInfoExtendedSupported is not set"}
    foreach number $numbers {if {$number} {fields PortInfoExtended $number}}
}

check fields.node "NodeInfo's versions, type, ports and GUIDs are possible" "IBA 14.2.5.3" {
    dict with node {}
    expect {$BaseVersion >= 1 && $ClassVersion >= 1} {versions $BaseVersion and $ClassVersion}
    expect {$NodeType in {1 2 3}} {NodeType $NodeType is reserved}
    expect {$NumPorts >= 1 && $NumPorts <= 254} {NumPorts is $NumPorts}
    expect {$LocalPortNum <= $NumPorts && ($LocalPortNum || $isSwitch && ![llength [hops]])} \
        {LocalPortNum is $LocalPortNum, of $NumPorts ports}
    expect {$NodeGUID != 0 && $PortGUID != 0} {NodeGUID is $NodeGUID and PortGUID $PortGUID}
    expect {$PartitionCap >= 1} {PartitionCap is 0}
}

check fields.description "NodeDescription is UTF-8" "IBA 14.2.5.2" {
    fields NodeDescription
    set bytes [lindex [split [string range [dict get [ask NodeDescription] value] 64 127] \0] 0]
    expect {[encoding convertto utf-8 [encoding convertfrom utf-8 $bytes]] eq $bytes} \
        {it is not UTF-8}
}

check fields.entry "NodeInfo and PortInfo name the same LocalPortNum" "IBA 14.2.5.6" {
    eachPort $numbers {
        expect {$LocalPortNum == [dict get $node LocalPortNum]} \
            {port $number says $LocalPortNum, and NodeInfo [dict get $node LocalPortNum]}
    }
}

check fields.guid "the first GUID of GUIDInfo is the PortGUID" "IBA 14.2.5.5" {
    expect {[dict get [fields PortInfo $own] GUIDCap] >= 1} {GUIDCap is 0}
    set first [lindex [dict get [fields GUIDInfo] GUID] 0]
    expect {$first == [dict get $node PortGUID]} {it is $first, not [dict get $node PortGUID]}
}

check fields.state "the logical state fits the physical one" "IBA 7.2 and 14.2.5.6" {
    eachPort [portsWhere $numbers 1 "it has no ports"] {
        expect {$PortState in {1 2 3 4} && $PortPhysicalState in {1 2 3 4 5 6 7}
            && ($PortState == 1 || $PortPhysicalState in {5 6})} \
            {port $number has PortState $PortState and PortPhysicalState $PortPhysicalState}
    }
}

# The active value is one of those supported. What is enabled may have changed since it trained.
proc rates {numbers field {suffix {}}} {
    foreach number [portsWhere $numbers 1 "no port has it"] {
        set info [speedInfo $number]
        lassign [lmap part {Supported Enabled Active} {dict get $info $field$part$suffix}] \
            supported enabled active
        set isExtended [string match *Ext $field]
        set limit "and ${field}Supported$suffix $supported"
        expect {($enabled || $isExtended) && !($enabled & ~$supported) || $isExtended && $enabled == 30} \
            {port $number has ${field}Enabled$suffix $enabled, $limit}
        if {[dict get $info PortState] == 1 || $isExtended && !$active} continue
        # Each newer speed field overrides the older ones.
        if {$field eq "LinkSpeed" && [dict get $info LinkSpeedExtActive]
            || $field ne "LinkWidth" && $suffix eq "" && [dict get $info LinkSpeedExtActive2]} continue
        expect {[isOneOf $active $supported]} {port $number has ${field}Active$suffix $active, $limit}
    }
}

check fields.width "the enabled and active widths are supported" "IBA 14.2.5.6" {rates $numbers LinkWidth}

check fields.speed "the enabled and active speeds are supported" "IBA 14.2.5.6" {rates $numbers LinkSpeed}

check fields.extendedSpeed "the enabled and active extended speeds are supported" "IBA 14.2.5.6" {
    if {![hasCapability $own IsExtendedSpeedsSupported]} {skip "IsExtendedSpeedsSupported is not set"}
    set hasXdr [hasCapability $own IsExtendedSpeeds2Supported]
    set numbers [portsWhere $numbers "$hasXdr || \$LinkSpeedExtSupported || \$LinkSpeedExtActive" \
        "no port has it"]
    foreach suffix [lrange {"" 2} 0 $hasXdr] {rates $numbers LinkSpeedExt $suffix}
}

check fields.mtu "NeighborMTU is within MTUCap" "IBA 14.2.5.6" {
    eachPort [linked $numbers] {
        expect {1 <= $NeighborMTU && $NeighborMTU <= $MTUCap && $MTUCap <= 5} \
            {port $number has NeighborMTU $NeighborMTU and MTUCap $MTUCap, as codes}
    }
}

check fields.lanes "OperationalVLs is within VLCap" "IBA 14.2.5.6" {
    eachPort [linked $numbers] {
        expect {$OperationalVLs <= $VLCap && $VLCap in {1 2 3 4 5}} \
            {port $number has OperationalVLs $OperationalVLs and VLCap $VLCap, as codes}
    }
}

check fields.lid "the LID is unicast, and a multiple of what the LMC spans" "IBA 14.2.5.6" {
    eachPort $own {
        if {$LID in {0 65535} && ($isSwitch || $PortState < 3)} {skip "it has no LID"}
        expect {[isLid $LID] && $LID % (1 << $LMC) == 0} {LID $LID with LMC $LMC}
    }
}

check fields.switch "SwitchInfo's tables are possible" "IBA 14.2.5.4" {
    set info [switchInfo $isSwitch]
    dict with info {}
    expect {!$LinearFDBCap != !$RandomFDBCap} \
        {LinearFDBCap is $LinearFDBCap and RandomFDBCap $RandomFDBCap: exactly one must be 0}
    expect {!$LinearFDBCap || $LinearFDBTop < $LinearFDBCap && $LinearFDBCap <= 0xc000} \
        {LinearFDBTop is $LinearFDBTop and LinearFDBCap $LinearFDBCap}
    expect {$MulticastFDBCap <= 0x4000} {MulticastFDBCap is $MulticastFDBCap}
}

# The node's LID, if packets can be routed to it.
proc routedLid {} {
    if {[mayLoseSmpsByLid]} {skip "an XDR fabric need not carry SMPs by LID"}
    activeLid
}

# The two ways may enter a switch by different ports, or an XDR adapter by different planes, and
# some fields change by themselves.
proc same {attribute own modifier} {
    set lid [routedLid]
    set anyEntry [expr {$own == 0 || [hasCapability $own IsLinkSpeedXDRSupported]}]
    set byRoute [dict remove [fields $attribute $modifier] {*}[lrepeat $anyEntry LocalPortNum] \
        M_Key M_KeyViolations P_KeyViolations Q_KeyViolations PortStateChange]
    set byLid [fields $attribute $modifier -lid $lid]
    dict for {name value} $byRoute {
        expect {[dict get $byLid $name] eq $value} \
            {$name is [ibis::quote $value] by route, and [ibis::quote [dict get $byLid $name]] by LID $lid}
    }
}

check same.NodeInfo "NodeInfo is the same by route and by LID" "IBA 14.2.1" {same NodeInfo $own 0}

check same.NodeDescription "NodeDescription is the same by route and by LID" "IBA 14.2.1" {
    same NodeDescription $own 0
}

check same.PortInfo "each PortInfo is the same by route and by LID" "IBA 14.2.1" {
    foreach number $numbers {same PortInfo $own $number}
}

check same.SwitchInfo "SwitchInfo is the same by route and by LID" "IBA 14.2.1" {
    switchInfo $isSwitch
    same SwitchInfo $own 0
}

# For each link whose far end answers: its port here, the route to the far node, and the port there.
proc peers {node numbers} {
    set peers {}
    foreach number [linked $numbers] {
        if {[llength [hops]] && $number == [dict get $node LocalPortNum]} {
            set far [list [spell [lrange [hops] 0 end-1]] [lindex [hops] end]]
        } elseif {[llength [hops]] < 63} {
            set route [spell [list {*}[hops] $number]]
            if {[dict get [set result [ask NodeInfo 0 -dr $route]] status] ne "ok"} {
                missed "the peer on port $number: [outcome $result]"
                continue
            }
            set far [list $route [dict get [fields NodeInfo 0 -dr $route] LocalPortNum]]
        } else {
            missed "the peer on port $number is more than 63 hops away"
            continue
        }
        if {[dict get [set result [ask PortInfo [lindex $far 1] -dr [lindex $far 0]]] status] eq "ok"} {
            lappend peers $number {*}$far
        } else {
            missed "PortInfo of the peer on port $number: [outcome $result]"
        }
    }
    if {![llength $peers]} {skip "no peer answers"}
    return $peers
}

# These fields must be equal at both ends of each link that has reached STATE.
proc agree {node numbers state names {read {fields PortInfo}}} {
    set compared 0
    foreach {number route peer} [peers $node $numbers] {
        set far [{*}$read $peer -dr $route]
        set near [{*}$read $number]
        if {min([dict get $near PortState], [dict get $far PortState]) < $state} continue
        foreach name $names {
            expect {[dict get $near $name] == [dict get $far $name]} \
                {port $number has $name [dict get $near $name], and its peer [dict get $far $name]}
            if {[string match LinkSpeedExt* $name] && [dict get $near $name]} break
        }
        incr compared
    }
    if {!$compared} {skip "no link is far enough up"}
}

check peer.state "the far end of each link is up too" "IBA 7.2" {
    foreach {number route peer} [peers $node $numbers] {
        expect {[dict get [fields PortInfo $peer -dr $route] PortState] > 1} \
            {port $number is up, and its peer Down}
    }
    if {[llength [hops]]} {
        expect {[dict get [fields PortInfo [dict get $node LocalPortNum]] PortState] > 1} \
            {port [dict get $node LocalPortNum] says Down, yet requests enter by it}
    }
}

check peer.width "both ends of each link have the same width" "IBA 14.2.5.6" {agree $node $numbers 2 LinkWidthActive}

check peer.speed "both ends of each link have the same speed" "IBA 14.2.5.6" {
    agree $node $numbers 2 {LinkSpeedExtActive2 LinkSpeedExtActive LinkSpeedActive FDR10} speedInfo
}

check peer.mtu "both ends of each Active link have the same MTU and lanes" "IBA 14.2.5.6; OpenSM's osm_link_mgr.c" {
    agree $node $numbers 4 {NeighborMTU OperationalVLs}
}

check peer.return "a route out of each port and back enters by that port" "IBA 14.2.2; Linux's smi.c" {
    set tried 0
    foreach {number route peer} [peers $node $numbers] {
        set back $route,$peer
        if {[llength [split $back ,]] > 64 || $back eq [spell [hops]]
                || [dict get [fields NodeInfo 0 -dr $route] NodeType] != 2} continue
        if {[dict get [ask NodeInfo 0 -dr $back] status] eq "timeout" && [dict get [fields PortInfo $own] M_KeyProtectBits] > 1} {
            skip [missed "no answer at route $back: the node is protected, and the key files may lack that cable"]
        }
        set seen [fields NodeInfo 0 -dr $back]
        expect {[dict get $seen NodeGUID] == [dict get $node NodeGUID]
            && [dict get $seen LocalPortNum] == $number} \
            {out of port $number and back is [dict get $seen NodeGUID], port [dict get $seen LocalPortNum]}
        incr tried
    }
    if {!$tried} {skip "no further switch is cabled to it"}
}

check peer.combined "a switch forwards a route that starts at its LID" "IBA 14.2.2; Linux's smi.c" {
    switchInfo $isSwitch
    set lid [routedLid]
    lassign [peers $node $numbers] number route
    set expected [dict get [fields NodeInfo 0 -dr $route] NodeGUID]
    set seen [dict get [fields NodeInfo 0 -lid $lid -dr 0,$number] NodeGUID]
    expect {$seen == $expected} {behind port $number is $seen, not $expected}
}

}
