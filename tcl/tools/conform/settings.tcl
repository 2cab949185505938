# With -write: the settings of ports and switches take their legal values, and refuse illegal ones.

package require ibis::tools::conform::writes

namespace eval ::ibis::tool::conform {

# The masks of one supported bit and of all. On the route's own port each holds the active rate, so
# that the link could train again at any moment.
proc masks {number supported active} {
    lsort -unique -integer [lmap mask [list 1 2 4 8 16 $supported] {
        if {$mask & ~$supported || !$mask} continue
        expr {[isOnRoute $number] ? $mask | $active & $supported : $mask}
    }]
}

# The active rate, and one that is not supported. The two highest values of a field have other meanings.
proc unsupported {supported active top} {
    foreach bit {1 2 4 8 16} {
        set value [expr {$supported & $active | $bit}]
        if {!($bit & $supported) && $value < $top - 1} {return $value}
    }
}

# A lower threshold could make the route's own link train again, and so could other lanes than its peer's.
proc thresholds {number present} {
    range [expr {[isOnRoute $number] ? min($present, 14) : 0}] 15
}

proc lanesMayChange {number state} {
    expr {$state <= 2 || ![isOnRoute $number]}
}

proc claims {capability} {
    hasCapability [ownPort] $capability
}

proc switchHas {field} {
    dict get [fields SwitchInfo] $field
}

proc highestLid {} {
    expr {[ownPort] || ![switchHas LinearFDBCap] ? 0xbfff : min(0xc000, [switchHas LinearFDBCap]) - 1}
}

# A field, its legal values, and illegal ones. Each script sees the port's `number` and its fields,
# and returns nothing where the field does not apply.
variable portValues {
    GIDPrefix {list 0xfe80000000000000 0xfec0000000005555 0xfec000000000aaaa} {}
    LID {samples 1 [highestLid]} {list 0 0xc000}
    MasterSMLID {samples 1 0xbfff} {list 0 0xc000}
    M_KeyLeasePeriod {samples 0 0xffff} {}
    LMC {range 0 7} {}
    MasterSMSL {range 0 15} {}
    InitTypeReply {if {[claims IsReinitSupported]} {range 0 7}} {}
    MulticastPKeyTrapSuppressionEnabled {if {[claims IsMulticastPKeyTrapSuppressionSupported]} {list 0 1}} {}
    SubnetTimeOut {range 0 31} {}
    LinkWidthEnabled {masks $number $LinkWidthSupported $LinkWidthActive}
        {unsupported $LinkWidthSupported $LinkWidthActive 255}
    LinkSpeedEnabled {
        lmap mask {1 3 7} {
            if {$mask & ~$LinkSpeedSupported || [isOnRoute $number] && !($mask & $LinkSpeedActive)} continue
            set mask
        }
    } {unsupported $LinkSpeedSupported $LinkSpeedActive 15}
    LinkSpeedExtEnabled {
        if {[claims IsExtendedSpeedsSupported] && $LinkSpeedExtEnabled} {
            masks $number $LinkSpeedExtSupported $LinkSpeedExtActive
        }
    } {
        if {[claims IsExtendedSpeedsSupported] && $LinkSpeedExtEnabled && $LinkSpeedExtSupported} {
            unsupported $LinkSpeedExtSupported $LinkSpeedExtActive 31
        }
    }
    LinkDownDefaultState {if {$LinkDownDefaultState} {list 1 2}} {list 3 15}
    NeighborMTU {range 1 [expr {min(5, $MTUCap)}]} {list 6 15}
    OperationalVLs {if {$OperationalVLs && [lanesMayChange $number $PortState]} {range 1 [expr {min(5, $VLCap)}]}}
        {if {[lanesMayChange $number $PortState]} {list [expr {min(5, $VLCap) + 1}] 15}}
    VLHighLimit {if {$VLCap > 1} {samples 0 255}} {}
    LocalPhyErrors {thresholds $number $LocalPhyErrors} {}
    OverrunErrors {thresholds $number $OverrunErrors} {}
    VLStallCount {range 1 7} {}
    HOQLife {range 0 19} {}
    PartitionEnforcementInbound {if {[switchHas InboundEnforcementCap]} {list 0 1}} {}
    PartitionEnforcementOutbound {if {[switchHas OutboundEnforcementCap]} {list 0 1}} {}
    FilterRawInbound {if {[switchHas FilterRawInboundCap]} {list 0 1}} {}
    FilterRawOutbound {if {[switchHas FilterRawOutboundCap]} {list 0 1}} {}
}

# Runs a script of those tables with a dict's fields as its variables.
proc valuesOf {script variables} {
    apply [list {variables} "dict with variables {}\n$script" [namespace current]] $variables
}

# The ports that have the setting. A switch's port 0 has no link of its own.
proc portsWith {name numbers} {
    lmap number [chosen $numbers] {
        if {$name ni [writing::fields PortInfo [kindOf $number]]
            || !$number && $name in [writing::fields PortInfo external]} continue
        set number
    }
}

# Calls KEEPS or REJECTS for each value at each port. A LID must be a multiple of what the LMC spans.
proc tryPorts {name script judge} {
    set tried 0
    set numbers [portsWith $name [uplevel 1 {set numbers}]]
    if {![llength $numbers]} {skip "no port of this node has that setting"}
    foreach number $numbers {
        set values [valuesOf $script [dict replace [portInfo $number] number $number]]
        if {$judge eq "keeps" && [llength $values] < 2} continue
        foreach value $values {
            set fields [list $name $value]
            if {$judge eq "keeps" && $name eq "LMC"} {lappend fields LID [expr {[highestLid] & ~127}]}
            if {$judge eq "keeps" && $name eq "LID"} {lappend fields LMC 0}
            $judge [portSite $number] $fields
            incr tried
        }
    }
    if {!$tried && $name eq "OperationalVLs" && [isOnRoute $number]} {skip "the link that leads to it is past Init"}
    if {!$tried} {skip "its capabilities leave no value to try"}
}

generate {
    variable portValues
    foreach {name legal illegal} $portValues {
        set source "IBA 14.2.5.6[if {![regexp {^(Init|Multi|LinkSpeedExt|VLSt|HOQ|Part|Filter)} $name]} {
            string cat "; $qib, subn_set_portinfo"
        }]"
        check set.PortInfo.$name "$name keeps its legal values" $source -write [list tryPorts $name $legal keeps]
        if {$illegal eq ""} continue
        check illegal.PortInfo.$name "an illegal $name gets status 0x001c and changes nothing" $source -write \
            [list tryPorts $name $illegal rejects]
    }
}

check set.PortInfo.allRates "all ones in an enabled width or speed enables all that are supported" \
        "IBA 14.2.5.6; $qib, subn_set_portinfo" -write {
    foreach number [portsWith LinkWidthEnabled $numbers] {
        set site [portSite $number]
        foreach {field all} {LinkWidth 255 LinkSpeed 15} {
            set info [portInfo $number]
            if {![isOnRoute $number]} {change $site [list ${field}Enabled [lindex [masks $number [dict get $info ${field}Supported] 0] 0]]}
            expectStatus 0 [change $site [list ${field}Enabled $all]] [describe $site [list ${field}Enabled $all]]
            expectEqual "after a Set of $all, ${field}Enabled of port $number" [dict get $info ${field}Supported] \
                [dict get [portInfo $number] ${field}Enabled]
        }
    }
}

check set.PortInfo.noChange "a Set of one field changes no other setting" "IBA 14.2.5.6; $qib, subn_set_portinfo" -write {
    foreach number [chosen $numbers] {
        set name [expr {$number == $own ? "M_KeyLeasePeriod" : "HOQLife"}]
        set site [portSite $number]
        prepare $site
        set before [portInfo $number]
        change $site [list $name [expr {[dict get $before $name] == 18 ? 19 : 18}]]
        set after [portInfo $number]
        foreach other [list {*}[writing::fields PortInfo [kindOf $number]] PortState] {
            if {$other eq $name} continue
            expectEqual "after a Set of $name, $other of port $number" [dict get $before $other] [dict get $after $other]
        }
    }
}

check illegal.PortInfo.partly "a refused Set does not change its legal fields either" \
        "ibis: $qib takes the legal fields" -write {
    rejects [portSite $own] [list MasterSMLID 0xc000 M_KeyLeasePeriod [expr {[dict get [portInfo $own] M_KeyLeasePeriod] ^ 64}]]
}

variable switchValues {
    LinearFDBTop {if {$LinearFDBCap} {samples 0 [highestLid]}} {if {$LinearFDBCap} {list $LinearFDBCap}}
    DefaultPort {if {$RandomFDBCap} {samples 0 $ports}} {}
    DefaultMulticastPrimaryPort {if {$MulticastFDBCap} {samples 1 $ports}} {}
    DefaultMulticastNotPrimaryPort {if {$MulticastFDBCap} {samples 1 $ports}} {}
    LifeTimeValue {range 8 20} {}
    MulticastFDBTop {
        if {[claims IsMulticastFDBTopSupported]} {samples 0xbfff [expr {min(0xfffe, 0xbfff + $MulticastFDBCap)}]}
    } {
        if {[claims IsMulticastFDBTopSupported] && $MulticastFDBCap < 0x3fff} {expr {0xc000 + $MulticastFDBCap}}
    }
}

proc trySwitch {name script judge} {
    set values [valuesOf $script [dict replace [switchInfo [expr {![ownPort]}]] ports [dict get [fields NodeInfo] NumPorts]]]
    if {![llength $values]} {skip "its capabilities leave no value to try"}
    foreach value $values {$judge [site SwitchInfo] [list $name $value]}
}

generate {
    variable switchValues
    foreach {name legal illegal} $switchValues {
        check set.SwitchInfo.$name "$name keeps its legal values" "IBA 14.2.5.4" -write [list trySwitch $name $legal keeps]
        if {$illegal eq ""} continue
        check illegal.SwitchInfo.$name "a $name beyond the table gets status 0x001c and changes nothing" "IBA 14.2.5.4" \
            -write [list trySwitch $name $illegal rejects]
    }
}

check set.LedInfo.LedMask "LedMask keeps its legal values" "IBA 14.2.5.15" -write {
    if {![claims IsLEDInfoSupported]} {skip "IsLEDInfoSupported is not set"}
    foreach value {1 0} {keeps [site LedInfo] [list LedMask $value]}
}

check set.NodeDescription.NodeString "the description keeps a new text, if the node claims that" "IBA 14.2.5.2" -write {
    if {![claims IsSetNodeDescriptionSupported]} {skip "IsSetNodeDescriptionSupported is not set"}
    foreach text [list [string repeat "conform " 7]conform short] {keeps [site NodeDescription] [list NodeString $text]}
}

# The ports at which to try an optional attribute. A switch's port 0 has no link for it to describe.
proc portsHaving {attribute numbers} {
    set node [fields NodeInfo]
    if {$attribute eq "PortInfoExtended" && ![claims IsPortInfoExtendedSupported]} {skip "IsPortInfoExtendedSupported is not set"}
    if {![llength [set numbers [cabled [chosen $numbers]]]]} {skip "its place names only port 0"}
    if {$attribute eq "MlnxExtPortInfo" && (![mayHaveFdr10 [dict get $node VendorID] [dict get $node DeviceID]]
        || [dict get [set result [ask $attribute [lindex $numbers 0]]] status] eq "refused" && [wasJudged $result])} {
        skip "it has no $attribute"
    }
    return $numbers
}

check set.MlnxExtPortInfo.LinkSpeedEnabled "FDR10 can be turned off and on" "OpenSM's osm_link_mgr.c" -write {
    set ports [lmap number [portsHaving MlnxExtPortInfo $numbers] {
        if {[isOnRoute $number] || ![dict get [fields MlnxExtPortInfo $number] LinkSpeedSupported]} continue
        set number
    }]
    if {![llength $ports]} {skip "no port supports FDR10, or only the one that leads to it"}
    foreach number $ports {
        foreach value {0 1} {keeps [site MlnxExtPortInfo -port $number] [list LinkSpeedEnabled $value]}
    }
}

# Tries the field's complement and its lowest bit, since an agent may take only what looks possible.
proc tryReadOnly {attribute name width} {
    set numbers [uplevel 1 {set numbers}]
    if {$attribute eq "SwitchInfo"} {
        switchInfo [expr {![ownPort]}]
        set sites [list [site SwitchInfo]]
    } else {
        set numbers [if {$attribute eq "PortInfo"} {chosen $numbers} {portsHaving $attribute $numbers}]
        set sites [lmap number [lsort -unique [list [lindex $numbers 0] [lindex $numbers end]]] {site $attribute -port $number}]
    }
    foreach site $sites {
        set value [dict get [get {*}$site -numeric] $name]
        foreach bits [lsort -unique [list [expr {(1 << $width) - 1}] 1]] {ignores $site [list $name [expr {$value ^ $bits}]] $name}
    }
}

generate {
    foreach {attribute source} [list PortInfo "IBA 14.2.5.6; $qib, subn_set_portinfo" SwitchInfo "IBA 14.2.5.4" \
            PortInfoExtended "IBA, PortInfoExtended" MlnxExtPortInfo "OpenSM's osm_link_mgr.c"] {
        foreach field [dict get [ibis attribute info $attribute] fields] {
            if {![dict get $field readonly]} continue
            set name [dict get $field name]
            check readonly.$attribute.$name "a Set does not change $name" $source -write \
                [list tryReadOnly $attribute $name [dict get $field width]]
        }
    }
}

check readonly.GUIDInfo.GUID "a Set does not change the first GUID" "IBA 14.2.5.5; $qib, subn_set_guidinfo" -write {
    set guids [dict get [get GUIDInfo -block 0] GUID]
    ignores [site GUIDInfo -block 0] [list GUID [lreplace $guids 0 0 [expr {[lindex $guids 0] ^ 0x5500}]]] {GUID 0}
}

check readonly.NodeInfo "a Set of NodeInfo is refused" "IBA 14.2.5.3; $qib, process_subn" -write {
    expectStatus {0x0c 0x08} [request send -class SMP -method Set -attribute NodeInfo \
        -data [string range [dict get [ask NodeInfo] value] 64 127]] "a Set of NodeInfo"
}

# A kernel that finds no taker for a method drops the MAD.
check illegal.method "an unknown method gets status 0x0008, or no answer" "IBA 13.4.7; $qib, process_subn" -write {
    set result [request send -class SMP -method 0x0f -attribute NodeInfo -retries 1]
    if {[dict get $result status] ne "timeout"} {expectStatus {0x08 0x0c} $result "method 0x0f"}
    get NodeInfo
}

}
