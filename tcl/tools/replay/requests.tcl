# The requests of a capture: whom they went to, whether they write, and how to send them again.

namespace eval ::ibis::replay {
    variable reads {1 18 19 20}
    variable setMethod 2
    # Send, Trap, Report and TrapRepress ask for nothing.
    variable notices {3 5 6 7}
    variable permissiveLid 65535
    variable natures {}
    variable keyOptions {1 -mkey  129 -mkey  3 -smkey  5 -bkey  33 -cckey  9 -vskey  10 -vskey}
    # What ibis reads at any node while it looks a place up.
    variable lookUps {NodeInfo NodeDescription PortInfo SwitchInfo MlnxExtPortInfo LinearForwardingTable}
    # The fields of a header that belong to the request, and not to its way or its segments.
    variable ownHeader {BaseVersion ClassVersion Status ClassSpecific Reserved1 Reserved2 AttributeOffset ComponentMask}
}

# Calls a procedure of this namespace with each message of the capture.
proc ::ibis::replay::Read {given args} {
    ibis dump -first [dict get $given first] {*}[if {[dict exists $given last]} {list -last [dict get $given last]}] \
        -each [namespace code $args] -- [dict get $given capture]
}

proc ::ibis::replay::IsRequest {message} {
    variable notices
    binary scan [dict get $message mad] x3cu method
    expr {[dict exists $message reply] && $method ni $notices}
}

proc ::ibis::replay::Address {request} {
    variable permissiveLid
    set lid [dict get $request dlid]
    list {*}[if {$lid != $permissiveLid} {list -lid $lid}] \
        {*}[if {[dict exists $request route]} {list -dr [dict get $request route]}]
}

# What every declaration of a MAD's attribute says: whether its Get acts, and whether it holds a key.
proc ::ibis::replay::Nature {header} {
    variable natures
    dict with header {}
    set key [list [expr {$MgmtClass == 129 ? 1 : $MgmtClass}] $AttributeID [expr {[info exists OUI] ? $OUI : 0}]]
    if {![dict exists $natures $key]} {
        lassign {0 0} acts keyed
        foreach name [ibis attribute names [lindex $key 0]] {
            set info [ibis attribute info $name]
            if {[list [dict get $info id] [dict get $info oui]] ne [lrange $key 1 end]} continue
            if {[dict get $info acts]} {set acts 1}
            if {"key" in [lmap field [dict get $info fields] {dict get $field type}]} {set keyed 1}
        }
        dict set natures $key [list acts $acts keyed $keyed]
    }
    dict get $natures $key
}

# The fields of a MAD's header, with the method as a number.
proc ::ibis::replay::Header {mad} {
    binary scan $mad xcuxcu class method
    set header [ibis::attribute::decode [ibis::mad::headerLayout [list MgmtClass $class]] [binary format a64 $mad]]
    dict replace $header Method $method
}

# What `ibis attribute class` returns, which is asked for each MAD.
proc ::ibis::replay::Class {number} {
    variable classes
    if {![info exists classes($number)]} {set classes($number) [ibis attribute class $number]}
    return $classes($number)
}

proc ::ibis::replay::Writes {header} {
    variable reads
    expr {[dict get $header Method] ni $reads || [dict get $header Method] != 1 && [dict get $header MgmtClass] != 3
        || [dict get [Nature $header] acts]}
}

# Notes, in the arrays of the namespace SCAN, what the capture tells about each address, and which
# requests were only earlier tries of a later one.
proc ::ibis::replay::Scan {scan message} {
    variable lookUps
    namespace upvar $scan open open untried untried repeated repeated at at
    if {[IsRequest $message]} {
        set address [Address $message]
        set same [list $address [binary encode hex [string replace [dict get $message mad] 8 15]]]
        if {[info exists untried($same)]} {
            set repeated($untried($same)) {}
            unset untried($same)
        }
        if {[dict get $message reply] eq ""} {set untried($same) [dict get $message packet]} else {
            set open([dict get $message packet]) $same
        }
        set writes [Writes [Header [dict get $message mad]]]
        dict incr at($address) requests
        if {$writes} {dict set at($address) written 1}
        if {$writes || [dict get $message attribute] ni $lookUps} {dict set at($address) studied 1}
    } elseif {[dict exists $message request] && [info exists open([set packet [dict get $message request]])]} {
        set same $open($packet)
        unset open($packet)
        # The port follows BUSY and a redirection by itself.
        if {[dict get $message status] & 1} {set untried($same) $packet}
        if {[dict get $message status] & 2} {set repeated($packet) {}}
        if {![dict get $message status] && [dict exists $message fields]} {Learn at([lindex $same 0]) $message}
    }
}

proc ::ibis::replay::Learn {variable reply} {
    upvar 1 $variable known
    set fields [dict get $reply fields]
    switch -- [dict get $reply attribute] {
        NodeInfo {set known [dict merge $known [dict filter $fields key NodeGUID PortGUID]]}
        NodeDescription {set known [dict merge $known $fields]}
        PortInfo {
            set number [expr {[dict get $reply modifier] & 0xff}]
            if {[dict exists $fields LocalPortNum] && $number in [list 0 [dict get $fields LocalPortNum]]
                && [ibis::tool::isLid [dict get $fields LID]]} {dict set known LID [dict get $fields LID]}
        }
    }
}

# A dict for each device that was asked: what is known of it, with its `addresses`.
proc ::ibis::replay::Devices {scan} {
    namespace upvar $scan at at
    foreach {address known} [array get at] {
        if {[dict exists $known LID] && [dict exists $known PortGUID]} {
            set owner([list -lid [dict get $known LID]]) [dict get $known PortGUID]
        }
    }
    set devices {}
    foreach address [lsort -dictionary [array names at]] {
        set id [if {[dict exists $at($address) PortGUID]} {
            dict get $at($address) PortGUID
        } elseif {[info exists owner($address)]} {set owner($address)} else {set address}]
        set device [if {[dict exists $devices $id]} {dict get $devices $id} {list requests 0 addresses {}}]
        dict lappend device addresses $address
        dict incr device requests [dict get $at($address) requests]
        dict set devices $id [dict merge $device [dict remove $at($address) requests]]
    }
    dict values $devices
}

# The words for a device of the capture. The first is how it is printed.
proc ::ibis::replay::Names {device} {
    set names [dict values [dict filter $device key NodeString]]
    if {[llength $names]} {set names [list [ibis::place::hostname [lindex $names 0]] {*}$names]}
    lsearch -all -inline -not -exact [concat $names [lmap address [dict get $device addresses] {lindex $address end}] \
        [dict values [dict filter $device key LID NodeGUID PortGUID]]] ""
}

# The devices whose requests are to be sent.
proc ::ibis::replay::Chosen {devices given} {
    set found $devices
    if {[dict exists $given of]} {
        set word [dict get $given of]
        if {[regexp {^0[xX][[:xdigit:]]{5,16}$} $word]} {set word [ibis::guid -of $word]}
        set found [lmap device $devices {if {[lsearch -exact -nocase [Names $device] $word] < 0} continue; set device}]
        if {![llength $found]} {ibis::refuse "no request of the capture went to [ibis::quote $word]: [Listed $devices]"}
    }
    if {![dict exists $given place] || [llength $found] < 2} {return $found}
    set studied [lmap device $found {if {![dict exists $device studied]} continue; set device}]
    if {[llength $studied] == 1} {return $studied}
    ibis::refuse "the capture's requests went to [llength $found] devices, so choose one with -of: [Listed $found]"
}

proc ::ibis::replay::Listed {devices} {
    set pairs [lmap device $devices {
        list [dict get $device requests] "[ibis::quote [lindex [Names $device] 0]] at [lindex [dict get $device addresses] 0 end]"
    }]
    set lines [lmap pair [lrange [lsort -decreasing -integer -index 0 $pairs] 0 7] {
        string cat "\n  " [lindex $pair 1] ", " [ibis::tool::count [lindex $pair 0] request]
    }]
    string cat "it has" [if {![llength $devices]} {string cat " none"}] {*}$lines \
        [if {[llength $devices] > 8} {string cat "\n  and [expr {[llength $devices] - 8}] more"}]
}

# The options of the keys that the port has.
proc ::ibis::replay::HeldKeys {port} {
    variable keyOptions
    lmap option [lsort -unique [dict values $keyOptions]] {
        if {[$port configure $option] == 0 && ($option eq "-smkey" || [$port configure -keyfile] eq "")} continue
        set option
    }
}

# Why the request must not be sent, or nothing.
proc ::ibis::replay::Obstacle {held request header} {
    variable keyOptions
    dict with request {}
    if {[info exists cut] || [info exists orphan] || [info exists partial] && $partial} {return "it was captured only in part"}
    set class [dict get $header MgmtClass]
    set inHeader 0
    set hasKey 0
    if {[dict exists $keyOptions $class]} {
        set option [dict get $keyOptions $class]
        set at [dict get [Class $class] keyoffset]
        set inHeader [expr {$at in $masked || $offset > $at && [string trim [string range $mad $at $at+7] \0] ne ""}]
        set masked [lmap byte $masked {if {$byte >= $at && $byte < $at + 8} continue; set byte}]
        set hasKey [expr {$option in $held}]
    }
    if {[llength $masked]} {return "its data holds a masked key"}
    if {$inHeader && !$hasKey} {return "it carried a key, and the port has none: give -$option or --key-file"}
    if {$hasKey && [dict get $header Method] == $::ibis::replay::setMethod && [dict get [Nature $header] keyed]
        && [string range [lindex [ibis::mad::maskKeys $mad] 1] $offset end] eq [string range $mad $offset end]} {
        return "it would write 0 over the device's key"
    }
}

# The fields of a directed request that its sender chose. In a capture of the wire, whose transaction
# ids the kernel has completed, the hop pointer has moved on. A combined route starts at the sender's LID.
proc ::ibis::replay::DirectedFields {request header} {
    variable permissiveLid
    set names {Direction DrDLID}
    if {[dict get $header TransactionID] >> 32 == 0} {
        lappend names HopPointer {*}[if {[dict get $request dlid] == $permissiveLid} {list DrSLID}]
    }
    dict filter $header key {*}$names
}

# The words of `send` for the request. The port supplies the key, the route and the transaction id.
proc ::ibis::replay::Words {request header address} {
    variable ownHeader
    set class [dict get $header MgmtClass]
    set facts [Class $class]
    set own [dict filter $header key {*}$ownHeader]
    if {$class in {1 129} && ($class == 129) != ("-dr" in $address)} {set own [dict remove $own ClassSpecific Reserved2]}
    if {$class == 129 && "-dr" in $address} {set own [dict merge $own [DirectedFields $request $header]]}
    set mad [dict get $request mad]
    set offset [dict get $request offset]
    set end [expr {[string length $mad] > 256 ? "end" : [dict get $facts offset] + [dict get $facts size] - 1}]
    list send -class [expr {$class == 129 ? 1 : $class}] -method [dict get $header Method] \
        -attribute [dict get $header AttributeID] -modifier [dict get $header AttributeModifier] \
        {*}[if {[dict exists $header OUI]} {list -oui [dict get $header OUI]}] \
        -offset $offset -data [string range $mad $offset $end] -header $own {*}$address
}
