# Under smpquery's names for them, `get` reads a port's tables whole, as smpquery does.

package require ibis::core::shorthand

namespace eval ::ibis::blocks {
    # Attribute -> the modifier that chooses a part of it.
    variable modifiers {P_KeyTable -block  GUIDInfo -block  VLArbitrationTable -block  SLtoVLMappingTable -inport}
}

# Replaces each row that has a request by one for each part of its table, unless a part was chosen.
proc ::ibis::blocks::spread {port parts rows} {
    variable modifiers
    set name [dict get $parts layout name]
    if {![dict exists $modifiers $name]} {return $rows}
    set modifier [dict get $modifiers $name]
    if {[ibis::shorthand::Option $parts $modifier] ne "" || [ibis::shorthand::Option $parts -modifier] ne ""} {
        return $rows
    }
    concat {*}[lmap row $rows {
        if {![dict exists $row request]} {list $row} else {Parts $port $name $modifier $row}
    }]
}

proc ::ibis::blocks::Parts {port name modifier row} {
    set request [dict get $row request]
    set options {}
    foreach at [lsearch -all -regexp $request {(?i)^-(lid|dr|port|m?key|timeout|retries)$}] {
        dict set options [string tolower [lindex $request $at]] [lindex $request $at+1]
    }
    try {
        set numbers [Numbers $port $name [dict remove $options -port] [dict get [dict merge {-port 0} $options] -port]]
    } trap IBIS {cause failure} {
        set code [dict get $failure -errorcode]
        return [list [dict replace [dict remove $row request] status [ibis::shorthand::Status $code] cause $cause errorcode $code]]
    }
    if {[llength $numbers] < 2} {return [list $row]}
    lmap number $numbers {
        dict replace $row place "[dict get $row place] $modifier $number" request [list {*}$request $modifier $number]
    }
}

proc ::ibis::blocks::Numbers {port name address number} {
    if {$name eq "VLArbitrationTable"} {
        set info [$port get PortInfo {*}$address -port $number]
        return [concat [Range 1 [dict get $info VLArbitrationLowCap] 32] [Range 3 [dict get $info VLArbitrationHighCap] 32]]
    }
    if {$name eq "GUIDInfo"} {return [Range 0 [dict get [$port get PortInfo {*}$address] GUIDCap] 8]}
    set node [$port get NodeInfo {*}$address]
    set isSwitch [expr {[dict get $node NodeType] eq "Switch"}]
    if {$name eq "SLtoVLMappingTable"} {return [Range 0 [expr {$isSwitch ? [dict get $node NumPorts] + 1 : 0}] 1]}
    if {!$isSwitch || $number == 0} {return [Range 0 [dict get $node PartitionCap] 32]}
    Range 0 [dict get [$port get SwitchInfo {*}$address] PartitionEnforcementCap] 32
}

# The numbers, from FIRST, of the blocks that hold that many entries.
proc ::ibis::blocks::Range {first entries perBlock} {
    set numbers {}
    while {[llength $numbers] * $perBlock < $entries} {lappend numbers [expr {$first + [llength $numbers]}]}
    return $numbers
}
