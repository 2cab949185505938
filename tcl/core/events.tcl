# What a notice means, and which links changed when a switch says that some did.

namespace eval ::ibis::events {
    # Trap number -> its type, its usual producer, and text in which $Name is a field.
    variable traps {
        64  {SubnetManagement ClassManager {port $GIDADDR is in service}}
        65  {SubnetManagement ClassManager {port $GIDADDR is out of service}}
        66  {SubnetManagement ClassManager {multicast group $GIDADDR was created}}
        67  {SubnetManagement ClassManager {multicast group $GIDADDR was deleted}}
        128 {Urgent Switch {link state changed at switch $LIDADDR}}
        129 {Urgent Switch {too many link integrity errors at $LIDADDR port $PORTNO}}
        130 {Urgent Switch {too many buffer overruns at $LIDADDR port $PORTNO}}
        131 {Urgent Switch {flow control updates stopped at $LIDADDR port $PORTNO}}
        144 {Informational CA {capabilities or settings changed at $LIDADDR}}
        145 {Informational CA {the system image GUID of $LIDADDR is now $SYSTEMIMAGEGUID}}
        256 {Security CA {wrong M_Key from $LIDADDR}}
        257 {Security CA {wrong P_Key from $LIDADDR1 to $LIDADDR2}}
        258 {Security CA {wrong Q_Key from $LIDADDR1 to $LIDADDR2}}
        259 {Security Switch {wrong P_Key from $LIDADDR1 at $SWLIDADDR port $PORTNO}}
    }
}

# The layout of a class's notices. One without its own has the common one.
proc ::ibis::events::notice {class oui} {
    set name [ibis attribute find $class 0x0002 $oui]
    expr {$name eq "" ? "Notice" : $name}
}

# The Type and ProducerType that a trap usually has.
proc ::ibis::events::kind {number} {
    variable traps
    if {![dict exists $traps $number]} {return {Type Informational ProducerType CA}}
    lassign [dict get $traps $number] type producer
    dict create Type $type ProducerType $producer
}

# FABRIC gives names, and may be empty.
proc ::ibis::events::text {fabric notice} {
    variable traps
    set issuer [Place $fabric IssuerLID [dict get $notice IssuerLID]]
    if {![dict get $notice IsGeneric]} {
        return [format "notice of vendor 0x%06x, device 0x%04x, from %s" \
            [dict get $notice VendorID] [dict get $notice DeviceID] $issuer]
    }
    set number [dict get $notice TrapNumber]
    if {![dict exists $traps $number]} {return "trap $number from $issuer"}
    set text [lindex [dict get $traps $number] 2]
    set map {}
    foreach {variable name} [regexp -all -inline {\$(\w+)} $text] {
        lappend map $variable [Place $fabric $name [dict get $notice $name]]
    }
    return "trap $number: [string map $map $text]"
}

# A field's value, with the name of the node if it is an address that the fabric knows.
proc ::ibis::events::Place {fabric name value} {
    if {[string match *LID* $name]} {
        set where [list -lid $value]
        set value "LID $value"
    } elseif {$name eq "GIDADDR"} {
        binary scan [ibis attribute encode InformInfo [list GID $value]] x8Wu guid
        set where [list -portguid $guid]
    } else {
        return $value
    }
    set node [Ask $fabric node {*}$where]
    if {$node eq ""} {return $value}
    return "$value (\"[ibis::format::text [dict get $node name]]\")"
}

# Empty if the fabric does not know.
proc ::ibis::events::Ask {fabric args} {
    if {$fabric eq ""} return
    try {$fabric {*}$args} trap {IBIS ARGUMENT} {} {return}
}

# Reads the ports of the switch at LID, and returns a dict for each that has gone down or come up
# since the last look. The variable STATES holds what differs from the fabric.
proc ::ibis::events::changedLinks {port fabric statesName lid} {
    upvar 1 $statesName states
    set ends [lmap end [Ask $fabric ports -lid $lid] {
        if {[dict get $end port]} {set end} else continue
    }]
    if {![llength $ends]} return
    set changes {}
    foreach end $ends state [States $port $ends $lid] {
        set key [list [dict get $end node] [dict get $end port]]
        set before [dict get $end state]
        if {[dict exists $states $key]} {set before [dict get $states $key]}
        if {$state eq "" || ($state eq "Down") == ($before eq "Down")} continue
        dict set states $key $state
        set text "link [expr {$state eq "Down" ? "down" : "up"}]: [ibis::fabric::label $end]"
        if {[dict get $end peer] ne ""} {
            set peer [$fabric port -id [dict get $end peer] -port [dict get $end peerport]]
            # So that the trap of the other end does not tell it again.
            dict set states [list [dict get $peer node] [dict get $peer port]] $state
            append text " to [ibis::fabric::label $peer]"
        }
        lappend changes [dict create {*}[dict filter $end key node name port peer peerport] \
            state $state text $text]
    }
    return $changes
}

# Each port's state, or empty. The change may have cut the way by LID, or else the old route.
proc ::ibis::events::States {port ends lid} {
    set addresses [list [list -lid $lid]]
    set route [dict get [lindex $ends 0] route]
    if {$route ne "none"} {lappend addresses [list -dr $route]}
    set states [lrepeat [llength $ends] {}]
    foreach address $addresses {
        set results [$port batch [lmap end $ends {
            list get PortInfo {*}$address -port [dict get $end port] -fields PortState
        }]]
        set states [lmap state $states result $results {
            expr {[dict exists $result value] ? [dict get $result value PortState] : $state}
        }]
        if {"" ni $states} break
    }
    return $states
}
