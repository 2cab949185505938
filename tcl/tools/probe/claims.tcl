# What a device says that it has. A claim is a pair: 1 or 0, and the field or bit that says so.
# FACTS holds the NodeInfo, PortInfo, SwitchInfo and ClassPortInfo (as Perf) that could be read.

namespace eval ::ibis::probe {
    # Attributes that have a capability bit or a capacity, but no built-in layout. The ids are libibumad's.
    variable undeclared {
        RandomForwardingTable 0x1a  LinkSpeedWidthPairsTable 0x1c  VendorSpecificMadsTable 0x1d  HierarchyInfo 0x1e
    }
    # A class's number or an attribute's name, then the owner of its claims and any one of these.
    variable claims {
        1 always  129 always  4 always
        3 {PortInfo IsSM}
        6 {PortInfo IsDeviceManagementSupported}
        7 {PortInfo IsCommunicationManagementSupported}
        8 {PortInfo IsSNMPTunnelingSupported}
        NodeInfo always  NodeDescription always  PortInfo always  PortCounters always
        SwitchInfo switch
        GUIDInfo {PortInfo GUIDCap}
        P_KeyTable {NodeInfo PartitionCap}
        LinearForwardingTable {SwitchInfo LinearFDBCap}
        RandomForwardingTable {SwitchInfo RandomFDBCap}
        MulticastForwardingTable {SwitchInfo MulticastFDBCap}
        SLtoVLMappingTable {PortInfo IsSLMappingSupported}
        VLArbitrationTable {Outer VLArbitrationLowCap VLArbitrationHighCap}
        SMInfo {PortInfo IsSM}
        Notice {PortInfo IsNoticeSupported}
        LedInfo {PortInfo IsLEDInfoSupported}
        PortInfoExtended {PortInfo IsPortInfoExtendedSupported}
        LinkSpeedWidthPairsTable {PortInfo IsLinkSpeedWidthPairsTableSupported}
        VendorSpecificMadsTable {PortInfo IsVendorSpecificMadsTableSupported}
        HierarchyInfo {PortInfo IsHierarchyInfoSupported}
        PortCountersExtended {Perf IsExtendedWidthSupported IsExtendedWidthSupportedNoIETF}
    }
    # Entries in a block, for the tables whose claim is their capacity.
    variable blockSizes {GUIDInfo 8  P_KeyTable 32  LinearForwardingTable 64  MulticastForwardingTable 32}
    variable allPorts 255
    # Of a modifier about which nothing is claimed, so many values are tried, and its last.
    variable mostValues 256
}

proc ::ibis::probe::IsSwitch {facts} {
    expr {[dict get $facts NodeInfo NodeType] eq "Switch"}
}

proc ::ibis::probe::Claim {facts subject} {
    variable claims
    if {![dict exists $claims $subject]} return
    set names [lassign [dict get $claims $subject] owner]
    if {$owner eq "always"} {return {1 mandatory}}
    if {$owner eq "switch" || $owner eq "SwitchInfo" && ![IsSwitch $facts]} {
        return [list [IsSwitch $facts] "NodeType [dict get $facts NodeInfo NodeType]"]
    }
    if {![dict exists $facts $owner]} return
    set fields [dict get $facts $owner]
    set found [lmap name $names {
        if {[dict exists $fields $name]} {
            list [expr {[dict get $fields $name] > 0}] "$name [dict get $fields $name]"
        } else {
            list [ibis attribute has $owner $fields $name] $name
        }
    }]
    lindex $found [expr {max(0, [lsearch -index 0 $found 1])}]
}

proc ::ibis::probe::Span {first last claim} {
    set values {}
    for {set value $first} {$value <= $last} {incr value} {lappend values $value $claim}
    return $values
}

# The values to try for a modifier, each with its claim. They reach one beyond what is claimed.
proc ::ibis::probe::Values {facts info modifier} {
    variable mostValues
    lassign [list [dict get $modifier min] [dict get $modifier max]] min max
    set values [Claimed $facts $info [dict get $modifier name]]
    if {![llength $values]} {
        set values [dict merge [Span $min [expr {min($max, $min + $mostValues - 1)}] {}] [list $max {}]]
    }
    dict filter $values script {value -} {expr {$min <= $value && $value <= $max}}
}

proc ::ibis::probe::Claimed {facts info modifier} {
    variable blockSizes
    set name [dict get $info name]
    set ports [dict get $facts NodeInfo NumPorts]
    if {$modifier in {port inport}} {return [Ports $facts $info $modifier $ports]}
    if {$modifier eq "position" && $name eq "MulticastForwardingTable"} {
        return [Extent 0 [expr {$ports / 16}] "NumPorts $ports"]
    }
    if {$modifier ne "block"} return
    if {$name eq "VLArbitrationTable" && [dict exists $facts Outer]} {
        return [concat {*}[lmap {block field before} {1 Low 0  2 Low 32  3 High 0  4 High 32} {
            set room [dict get $facts Outer VLArbitration${field}Cap]
            list $block [list [expr {$room > $before}] "VLArbitration${field}Cap $room"]
        }]]
    }
    if {[dict exists $blockSizes $name] && [lindex [set claim [Claim $facts $name]] 0] eq "1"} {
        Extent 0 [expr {([lindex $claim 1 1] - 1) / [dict get $blockSizes $name]}] [lindex $claim 1]
    }
}

proc ::ibis::probe::Extent {first last source} {
    concat [Span $first $last [list 1 $source]] [list [expr {$last + 1}] [list 0 $source]]
}

# Port 0 and an adapter's other ports may or may not answer, and an adapter may ignore the number.
proc ::ibis::probe::Ports {facts info modifier ports} {
    variable allPorts
    set name [dict get $info name]
    if {[IsSwitch $facts]} {
        set values [dict merge {0 {}} [Extent [expr {$name ni {PortInfo P_KeyTable}}] $ports "NumPorts $ports"]]
        if {$name eq "P_KeyTable" && !([dict exists $facts SwitchInfo] && [dict get $facts SwitchInfo PartitionEnforcementCap])} {
            set values [dict merge $values [Span 1 $ports {}]]
        }
    } else {
        set values [Span 0 [expr {$ports + 1}] {}]
        if {$name eq "PortInfo"} {set values [Extent 0 $ports "NumPorts $ports"]}
        if {$modifier eq "port"} {dict set values [dict get $facts NodeInfo LocalPortNum] [list 1 "NumPorts $ports"]}
    }
    if {$name in {PortCounters PortCountersExtended} && [dict exists $facts Perf]} {
        dict set values $allPorts [list [ibis attribute has Perf [dict get $facts Perf] IsAllPortSelectSupported] \
            IsAllPortSelectSupported]
    }
    return $values
}

# The options of the one request that stands for an attribute.
proc ::ibis::probe::Usual {facts info} {
    concat {*}[lmap modifier [dict get $info modifiers] {
        dict with modifier {}
        set value [expr {max($min, $default)}]
        if {$name in {port inport} && [dict get $info name] ne "P_KeyTable" && ($name eq "port" || [IsSwitch $facts])} {
            set value [expr {[IsSwitch $facts] ? 1 : [dict get $facts NodeInfo LocalPortNum]}]
        }
        list -$name [expr {min($value, $max)}]
    }]
}
