# The pm* commands.

package require ibis::legacy::commands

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

# Attribute -> the `format` of a record, which takes the words of the attribute's dict.
apply {{} {
    variable counters
    variable records
    dict for {attribute row} $counters {
        lassign $row pair end names
        set fields [dict keys [LayoutFields $attribute]]
        set pairs [lmap {name field} $names {
            format $pair $name %[expr {2 * [lsearch -exact $fields $field] + 2}]\$s
        }]
        set records($attribute) "{[join $pairs]$end} "
    }
} ::ibis::legacy}

proc ::ibis::legacy::AskPorts {verb attribute lids ports} {
    SendToLids $lids [list $verb $attribute {CounterSelect 0xffff}] -port $ports
}

proc ::ibis::legacy::ReadCounters {attribute lids ports} {
    variable records
    # As a list, a result needs no hash table: status ok value FIELDS.
    foreach result [AskPorts get $attribute $lids $ports] {
        if {[lindex $result 1] eq "ok"} {
            append text [format $records($attribute) {*}[lindex $result 3]]
        } else {
            append text "{TARGET_ERROR : [Complaint $result {Fail to obtain port counters}]} "
        }
    }
    return $text
}

proc ::ibis::legacy::ClearCounters {what lids ports} {
    AllDone [AskPorts set PortCounters $lids $ports] "ERROR : Fail to clear $what counters"
}
