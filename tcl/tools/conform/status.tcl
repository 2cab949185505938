# What `conform` checks of the answers to bad requests, and of every reply's header.

package require ibis::tools::conform::evidence

namespace eval ::ibis::tool::conform {

variable badVersion 0x04
variable badAttribute 0x0c
variable badValue 0x1c

check status.attribute "an unknown attribute gets status 0x000c" "IBA 13.4.7; $qib, process_subn" {
    variable badAttribute
    refused $badAttribute "attribute 0x00f0" 0x00f0
}

check status.switchOnly "an adapter or router refuses a switch's attributes with 0x000c" \
        "IBA 13.4.7; $qib, process_subn" {
    variable badAttribute
    if {$isSwitch} {skip "a switch"}
    foreach attribute {SwitchInfo LinearForwardingTable MulticastForwardingTable} {
        refused $badAttribute $attribute $attribute
    }
}

check status.nextVersion "class version 2 gets status 0x0004" "IBA 13.4.7; $qib, process_subn" {
    variable badVersion
    if {[dict get $node ClassVersion] >= 2} {skip "it claims that version"}
    refused $badVersion "class version 2" NodeInfo 0 -version 2
}

check status.farVersion "class version 127 gets status 0x0004" "IBA 13.4.7; $qib, process_subn" {
    variable badVersion
    refused $badVersion "class version 127" NodeInfo 0 -version 127
}

# Each bad modifier is the first one that is out of range.
proc badModifier {attribute what number {shift 0} {rest 0}} {
    variable badValue
    refused $badValue "$what $number" $attribute [expr {$number << $shift | $rest}]
}

proc absentPort {node} {
    if {[dict get $node NumPorts] > 254} {skip "it claims every port number"}
    expr {[dict get $node NumPorts] + 1}
}

check status.PortInfoPort "PortInfo of an absent port gets status 0x001c" "IBA 14.2.5.6; $qib, subn_get_portinfo" {
    badModifier PortInfo port [absentPort $node]
}

check status.GUIDInfoBlock "a GUIDInfo block beyond GUIDCap gets status 0x001c" \
        "IBA 14.2.5.5; $qib, subn_get_guidinfo" {
    badModifier GUIDInfo block [expr {(max(1, [dict get [fields PortInfo $own] GUIDCap]) + 7) / 8}]
}

check status.P_KeyTableBlock "a P_KeyTable block beyond PartitionCap gets status 0x001c" \
        "IBA 14.2.5.7; $qib, subn_get_pkeytable" {
    badModifier P_KeyTable block [expr {(max(1, [dict get $node PartitionCap]) + 31) / 32}]
}

check status.VLArbitrationTableBlock "VLArbitrationTable blocks 0 and 5 get status 0x001c" \
        "IBA 14.2.5.9; $qib, subn_get_vl_arb" {
    set number [expr {$isSwitch * [lindex [withLanes $numbers] 0]}]
    foreach block {0 5} {badModifier VLArbitrationTable block $block 16 $number}
}

check status.LinearForwardingTableBlock "a block beyond LinearFDBCap gets status 0x001c" "IBA 14.2.5.10" {
    badModifier LinearForwardingTable block [expr {[lastBlock $isSwitch LinearFDBCap 64] + 1}]
}

check status.MulticastForwardingTableBlock "a block beyond MulticastFDBCap gets status 0x001c" "IBA 14.2.5.12" {
    set block [expr {[lastBlock $isSwitch MulticastFDBCap 32] + 1}]
    if {$block > 511} {skip "it has every block"}
    badModifier MulticastForwardingTable block $block
}

check status.MulticastForwardingTablePosition "a position beyond the ports gets status 0x001c" "IBA 14.2.5.12" {
    lastBlock $isSwitch MulticastFDBCap 32
    set position [expr {[dict get $node NumPorts] / 16 + 1}]
    if {$position > 15} {skip "it has every position"}
    badModifier MulticastForwardingTable position $position 28
}

check status.SLtoVLMappingTablePort "SLtoVLMappingTable of an absent port gets status 0x001c" "IBA 14.2.5.8" {
    switchInfo $isSwitch
    withLanes $numbers
    badModifier SLtoVLMappingTable port [absentPort $node] 0 0x100
}

check status.VLArbitrationTablePort "VLArbitrationTable of an absent port gets status 0x001c" "IBA 14.2.5.9" {
    switchInfo $isSwitch
    withLanes $numbers
    badModifier VLArbitrationTable port [absentPort $node] 0 0x10000
}

check status.P_KeyTablePort "P_KeyTable of an absent port gets status 0x001c" "IBA 14.2.5.7" {
    if {![dict get [switchInfo $isSwitch] PartitionEnforcementCap]} {skip "it enforces no partitions"}
    set number [absentPort $node]
    # So answers the last switch of an ibsim, which this Get would end.
    if {[dict get [ask SLtoVLMappingTable [expr {0x100 | $number}]] status] eq "ok"
            && [dict get [ask VLArbitrationTable [expr {0x10000 | $number}]] status] eq "refused"} {
        skip "it reads past its last port for another table, so this might crash it"
    }
    badModifier P_KeyTable port $number 16
}

check reply.header "each reply is a GetResp that repeats the attribute and modifier" \
        "IBA 13.4.3 and 14.2.2; $qib, reply" {
    variable run
    dict for {request result} $run(answers) {
        set run(last) [list $request $result]
        set sent [lrange $request 1 end]
        if {[dict exists $sent -dr] && [dict get $sent -dr] ne [spell [hops]]} continue
        if {[binary scan [reply $request $result] cucuxcuSux10Sux2Iu \
                base class method status attribute modifier] < 6} continue
        expect {$base == 1 && $method == 0x81} {base version $base, method [format 0x%02x $method]}
        expect {$class != 0x81 || $status >> 15} {the direction bit is clear}
        expect {$attribute == [dict get $sent -attribute] && $modifier == [dict get $sent -modifier]} \
            {it has attribute [format 0x%04x $attribute] and modifier [format 0x%x $modifier]}
        expect {![dict exists $result warning]} {[outcome $result]}
    }
}

}
