# Emulated devices that behave as the specification says, where ibsim does not: they check every
# modifier, keep what is set, train anew, and take a state only in order.
#
#   h0 - 1 sw0 3 - 1 sw1 2 - h2
#   h1 - 2

namespace eval rig {
    # {NODE ATTRIBUTE MODIFIER} -> fields. Counters have the port's number as their modifier.
    variable state
    variable cables
    # Called with a dict of node, attribute, modifier, method, directed, combined and version,
    # and for counters the port.
    # Returns nothing, "mute", or a dict of `status`, `fields` to change, or `bytes` to put at offsets.
    variable fault
    variable log
}

proc rig::build {{up 1}} {
    variable state {}
    variable cables {}
    variable fault {}
    variable log {}
    foreach {name ports lid} {h0 1 1  sw0 4 2  h1 1 3  sw1 20 4  h2 1 5} {node $name $ports $lid $up}
    foreach {a b} {{h0 1} {sw0 1}  {h1 1} {sw0 2}  {sw0 3} {sw1 1}  {sw1 2} {h2 1}} {cable $a $b $up}
    if {!$up} return
    foreach {name exits} {sw0 {255 1 0 2 3 3} sw1 {255 1 1 1 0 2}} {
        put $name LinearForwardingTable 0 [list Port [concat $exits [lrepeat 58 255]]]
        put $name SwitchInfo 0 {LinearFDBTop 5}
    }
}

# Joins two ports, each a node and a number, or trains them anew.
proc rig::cable {a b {up 1}} {
    dict set ::rig::cables $a $b
    dict set ::rig::cables $b $a
    Train {*}$a
    foreach {name number} [concat $a $b] {
        if {$up} {put $name PortInfo $number {PortState 4 NeighborMTU 5}}
    }
}

proc rig::node {name ports lid up} {
    set isSwitch [string match sw* $name]
    set guid [expr {$lid << 8}]
    put $name NodeInfo 0 [list BaseVersion 1 ClassVersion 1 NodeType [expr {$isSwitch + 1}] \
        NumPorts $ports NodeGUID $guid PortGUID [expr {$guid + !$isSwitch}] PartitionCap 32]
    put $name NodeDescription 0 [list NodeString $name]
    put $name GUIDInfo 0 [list GUID [expr {$guid + !$isSwitch}]]
    put $name ClassPortInfo 0 {CapabilityMask 0x1200 CapabilityMask2 0}
    for {set n [expr {!$isSwitch}]} {$n <= $ports} {incr n} {
        put $name PortInfo $n {
            LID 0 LMC 0 PortState 1 PortPhysicalState 2 LinkWidthSupported 0x13 LinkWidthEnabled 0x13
            LinkSpeedSupported 7 LinkSpeedEnabled 7 LinkSpeedExtSupported 15 LinkSpeedExtEnabled 15
            MTUCap 5 NeighborMTU 1 VLCap 4 OperationalVLs 4 VLArbitrationLowCap 8
            VLArbitrationHighCap 8
        }
    }
    put $name PortInfo [expr {!$isSwitch}] [list LID [expr {$up * $lid}] GUIDCap 8 CapabilityMask 0x4240]
    if {!$isSwitch} return
    put $name PortInfo 0 [list PortState [expr {$up ? 4 : 2}] PortPhysicalState 5]
    put $name SwitchInfo 0 {
        LinearFDBCap 128 LinearFDBTop 0 MulticastFDBCap 64 PartitionEnforcementCap 32 EnhancedPort0 1
    }
}

proc rig::put {name attribute modifier fields} {
    dict set ::rig::state [list $name $attribute $modifier] \
        [dict merge [fields $name $attribute $modifier] $fields]
}

proc rig::fields {name attribute modifier} {
    variable state
    set key [list $name $attribute $modifier]
    if {[dict exists $state $key]} {dict get $state $key}
}

proc rig::value {name attribute modifier field} {
    dict get [fields $name $attribute $modifier] $field
}

proc rig::Best {near far field order} {
    set common [expr {[dict get $near ${field}Enabled] & [dict get $far ${field}Enabled]}]
    if {30 in [list [dict get $near ${field}Enabled] [dict get $far ${field}Enabled]]} {return 0}
    foreach bit $order {if {$common & $bit} {return $bit}}
    return 0
}

proc rig::Train {name number} {
    variable cables
    if {![dict exists $cables [list $name $number]]} return
    set ends [list [list $name $number] [dict get $cables [list $name $number]]]
    lassign [lmap end $ends {fields [lindex $end 0] PortInfo [lindex $end 1]}] near far
    set fields [list PortState 2 PortPhysicalState 5 LinkWidthActive [Best $near $far LinkWidth {2 16 1}] \
        LinkSpeedActive [Best $near $far LinkSpeed {4 2 1}] \
        LinkSpeedExtActive [Best $near $far LinkSpeedExt {8 4 2 1}]]
    set off [lmap info [list $near $far] {expr {[dict get $info PortPhysicalState] == 3}}]
    foreach end $ends isOff $off {
        if {1 in $off} {set fields [list PortState 1 PortPhysicalState [expr {$isOff ? 3 : 2}]]}
        put [lindex $end 0] PortInfo [lindex $end 1] $fields
    }
}

proc rig::open {args} {
    ibis open -transport loop -local {guid 0x101} -peer rig::Answer {*}$args
}

# The node and port behind a port whose state is at least LEAST.
proc rig::Cross {name number least} {
    variable cables
    if {[dict exists $cables [list $name $number]] && [value $name PortInfo $number PortState] >= $least} {
        dict get $cables [list $name $number]
    }
}

proc rig::ByLid {lid} {
    set place {h0 1}
    for {set hops 0} {$hops < 9 && $place ne ""} {incr hops} {
        set name [lindex $place 0]
        set isSwitch [string match sw* $name]
        if {[value $name PortInfo [expr {!$isSwitch}] LID] == $lid} {return $place}
        set exit [expr {$hops ? 255 : 1}]
        if {$isSwitch && $lid <= [value $name SwitchInfo 0 LinearFDBTop]} {
            set exit [lindex [fields $name LinearForwardingTable [expr {$lid / 64}]] 1 [expr {$lid % 64}]]
        }
        set place [Cross $name $exit 4]
    }
}

proc rig::Answer {port mad address} {
    variable fault
    binary scan $mad @1cucucu@7cu@16Su@20Iu class version method hops id modifier
    set directed [expr {$class == 0x81}]
    set lid [dict get [dict merge {lid 0xffff} $address] lid]
    set place [expr {$lid == 0xffff ? {h0 1} : [ByLid $lid]}]
    set entries {}
    binary scan $mad @129cu[expr {$directed * $hops}] route
    foreach exit $route {
        if {$place eq ""} break
        lappend entries [lindex [set place [Cross [lindex $place 0] $exit 2]] 1]
    }
    if {$place eq ""} {return [$port inject $mad -undelivered]}
    lassign $place name entry
    set attribute [ibis attribute find $class $id]
    set request [dict create node $name attribute $attribute modifier $modifier method $method \
        directed $directed combined [expr {$directed && $lid != 0xffff}] version $version]
    if {$class == 4} {dict set request port [scan [string index $mad 65] %c]}
    lappend ::rig::log $request
    set planted [if {$fault ne ""} {{*}$fault $request}]
    if {$planted eq "mute"} {return [$port inject $mad -undelivered]}

    set data [string range $mad 64 [expr {$class == 4 ? 255 : 127}]]
    set status [expr {$version != 1 ? 4 : 0}]
    set fields {}
    if {!$status} {lassign [Serve $name $entry $attribute $modifier $method $data] status fields}
    set planted [dict merge [list status $status fields {} bytes {}] $planted]
    if {!$status} {
        set data [ibis attribute encode $attribute [dict merge $fields [dict get $planted fields]]]
    }
    set reply [binary format a256@3cS@64a* $mad 0x81 [expr {$directed << 15 | [dict get $planted status]}] $data]
    if {$directed} {set reply [binary format a256@193c*@256 $reply $entries]}
    foreach {offset byte} [dict get $planted bytes] {set reply [binary format a256@${offset}c@256 $reply $byte]}
    $port inject $reply
}

# Returns a status and fields.
proc rig::Serve {name entry attribute modifier method data} {
    set isSwitch [string match sw* $name]
    set ports [value $name NodeInfo 0 NumPorts]
    lassign [list [expr {$modifier >> 16}] [expr {$modifier & 0xffff}]] high low
    if {!$isSwitch && [regexp {^Switch|Forwarding} $attribute]} {return 12}
    set valid [switch -- $attribute {
        NodeInfo - NodeDescription - SwitchInfo - LedInfo - ClassPortInfo {expr 1}
        PortInfo {expr {[set modifier $low] <= $ports}}
        GUIDInfo {expr {$modifier == 0}}
        P_KeyTable {expr {$low == 0 && $high <= $ports}}
        SLtoVLMappingTable {expr {$low >> 8 <= $ports && ($low & 255) <= $ports}}
        VLArbitrationTable {expr {$high in {1 3} && $low <= $ports}}
        LinearForwardingTable {expr {$modifier < 2}}
        MulticastForwardingTable {expr {$low < 2 && $modifier >> 28 <= $ports / 16}}
        PortCounters - PortCountersExtended {
            binary scan $data xcu modifier
            expr {$modifier <= $ports || $modifier == 255}
        }
        default {if {[fields $name $attribute 0] eq ""} {return 12} else {expr 1}}
    }]
    if {!$valid} {return 28}
    if {$method == 2} {
        set status [Write $name $attribute $modifier [ibis attribute decode $attribute $data -numeric]]
        if {$status ne ""} {return $status}
    }
    set fields [fields $name $attribute $modifier]
    if {$attribute in {NodeInfo PortInfo}} {dict set fields LocalPortNum $entry}
    list 0 $fields
}

# Returns a status if it refuses.
proc rig::Write {name attribute number given} {
    variable cables
    if {[string match PortCounters* $attribute]} {
        foreach field [dict get [ibis attribute info $attribute] fields] {
            lassign [dict get $field select] selector bit
            if {$selector ne "" && [dict get $given $selector] >> $bit & 1} {
                put $name $attribute $number [list [dict get $field name] 0]
            }
        }
        return
    }
    if {$attribute ne "PortInfo"} {put $name $attribute $number $given; return}
    set now [value $name PortInfo $number PortState]
    set state [dict get $given PortState]
    if {[dict get $given NeighborMTU] ni {1 2 3 4 5} || [dict get $given PortPhysicalState] > 3} {return 28}
    foreach field [expr {$number == 0 || ![string match sw* $name] ? "LID MasterSMLID" : ""}] {
        if {[dict get $given $field] == 0 || [dict get $given $field] > 0xbfff} {return 28}
    }
    if {$state > 2} {
        set peer [Cross $name $number 2]
        set own [expr {![string match sw* $name]}]
        if {$state != $now + 1 || ![value $name PortInfo $own LID]
            || ![dict get [dict merge {MasterSMLID 0} [fields $name PortInfo $own]] MasterSMLID]} {return 28}
        if {$peer ne "" && [value [lindex $peer 0] PortInfo [lindex $peer 1] PortState] < $state - 1} {
            return 28
        }
    }
    put $name PortInfo $number [dict filter $given key LID LMC MasterSMLID GIDPrefix NeighborMTU]
    put $name PortInfo $number [dict filter $given script {field value} {
        expr {$value != 0 && [regexp {^Link.*Enabled$|^Port.*State$|^OperationalVLs$} $field]}
    }]
    if {[dict get $given PortPhysicalState]} {
        Train $name $number
    } elseif {$state == 1 && [dict exists $cables [list $name $number]]} {
        # Only the logical link starts again, at the rate that it has.
        foreach {end n} [list $name $number {*}[dict get $cables [list $name $number]]] {
            put $end PortInfo $n {PortState 2}
        }
    }
    return
}

# The Sets that arrived.
proc rig::writes {} {
    lmap request $::rig::log {if {[dict get $request method] != 2} continue; set request}
}

# Plants ANSWER for the requests that have all of these values.
proc rig::plant {pattern answer} {
    set ::rig::fault [list apply {{pattern answer request} {
        if {[dict merge $request $pattern] eq $request} {return $answer}
    }} $pattern $answer]
}
