# The pm* commands.

namespace eval ::ibis::legacy {
    # Attribute -> the pattern of a pair, the end of a record, and the old names of our fields.
    variable counters {
        PortCounters {"{%s %s }" "" {
            port_select PortSelect  counter_select CounterSelect
            symbol_error_counter SymbolErrorCounter
            link_error_recovery_counter LinkErrorRecoveryCounter
            link_down_counter LinkDownedCounter  port_rcv_errors PortRcvErrors
            port_rcv_remote_physical_errors PortRcvRemotePhysicalErrors
            port_rcv_switch_relay_errors PortRcvSwitchRelayErrors
            port_xmit_discard PortXmitDiscards  port_xmit_constraint_errors PortXmitConstraintErrors
            port_rcv_constraint_errors PortRcvConstraintErrors
            local_link_integrity_errors LocalLinkIntegrityErrors
            excesive_buffer_errors ExcessiveBufferOverrunErrors  vl15_dropped VL15Dropped
            port_xmit_data PortXmitData  port_rcv_data PortRcvData
            port_xmit_pkts PortXmitPkts  port_rcv_pkts PortRcvPkts
        }}
        PortCountersExtended {"{%s %s}" " " {
            port_select PortSelect  counter_select CounterSelect
            port_xmit_data PortXmitData  port_rcv_data PortRcvData
            port_xmit_pkts PortXmitPkts  port_rcv_pkts PortRcvPkts
            port_ucast_xmit_pkts PortUnicastXmitPkts  port_ucast_rcv_pkts PortUnicastRcvPkts
            port_mcast_xmit_pkts PortMulticastXmitPkts  port_mcast_rcv_pkts PortMulticastRcvPkts
        }}
    }
}

proc ::ibis::legacy::AskPorts {attribute method lids ports} {
    SendToLids $lids [Words $attribute $method] [lmap port $ports {
        ibis attribute encode $attribute [list PortSelect $port CounterSelect 0xffff]
    }]
}

proc ::ibis::legacy::ReadCounters {attribute lids ports} {
    variable counters
    lassign [dict get $counters $attribute] pattern end names
    set text ""
    foreach result [AskPorts $attribute Get $lids $ports] {
        if {[dict get $result status] ne "ok"} {
            append text "{TARGET_ERROR : [Complaint $result {Fail to obtain port counters}]} "
            continue
        }
        set fields [Decode $attribute [dict get $result value]]
        set pairs [lmap {name field} $names {format $pattern $name [dict get $fields $field]}]
        append text "{[join $pairs]$end} "
    }
    return $text
}

proc ::ibis::legacy::ClearCounters {what lids ports} {
    AllDone [AskPorts PortCounters Set $lids $ports] "ERROR : Fail to clear $what counters"
}
