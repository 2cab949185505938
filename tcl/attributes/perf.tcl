# Performance management. A Set changes only the counters whose select bits are on.

namespace eval ::ibis::builtin {
    # Port 255 means all ports, where the agent allows it.
    variable portSelect {{port -field PortSelect -required}}
}

# Declares an attribute whose counters follow each other, in the order of their select bits.
proc ::ibis::builtin::counters {name id summary width counters} {
    variable portSelect
    set rows {{PortSelect 8 8} {CounterSelect 16 16 -type hex}}
    set bit 0
    foreach counter $counters {
        set offset [expr {32 + $bit * $width}]
        lappend rows [list $counter $offset $width -select [list CounterSelect $bit]]
        incr bit
    }
    ibis attribute define $name -class Perf -id $id -summary $summary -noread \
        -modifiers $portSelect -fields $rows
}

# The names of one counter for each virtual lane or service level.
proc ::ibis::builtin::numbered {name {count 16}} {
    for {set i 0} {$i < $count} {incr i} {lappend names $name$i}
    return $names
}

ibis attribute define PortSamplesControl -class Perf -id 0x0010 \
    -summary "What to sample and when; a Set starts the sampling" \
    -modifiers {{port -field PortSelect}} -fields {
    {OpCode                  0  8 -type hex}
    {PortSelect              8  8}
    {Tick                   16  8}
    {CounterWidth           29  3}
    {CounterMask0           34  3}
    {CounterMasks1to9       37 27 -type hex}
    {CounterMasks10to14     65 15 -type hex}
    {SampleMechanisms       80  8}
    {SampleStatus           94  2 -enum {Done 0 Started 1 Running 2}}
    {OptionMask             96 64 -type hex}
    {VendorMask            160 64 -type hex}
    {SampleStart           224 32}
    {SampleInterval        256 32}
    {Tag                   288 16 -type hex}
    {CounterSelect         304 16 -type hex -count 15}
    {SamplesOnlyOptionMask 576 64 -type hex}
}

ibis attribute define PortSamplesResult -class Perf -id 0x0011 -methods Get \
    -summary "The counts of the last sampling" -fields {
    {Tag           0 16 -type hex}
    {SampleStatus 30  2 -enum {Done 0 Started 1 Running 2}}
    {Counter      32 32 -count 15}
}

ibis attribute define PortCounters -class Perf -id 0x0012 -noread \
    -summary "A port's errors and traffic; data counts words of 4 bytes" \
    -modifiers $ibis::builtin::portSelect -fields {
    {PortSelect                     8  8}
    {CounterSelect                 16 16 -type hex}
    {SymbolErrorCounter            32 16 -select {CounterSelect 0}}
    {LinkErrorRecoveryCounter      48  8 -select {CounterSelect 1}}
    {LinkDownedCounter             56  8 -select {CounterSelect 2}}
    {PortRcvErrors                 64 16 -select {CounterSelect 3}}
    {PortRcvRemotePhysicalErrors   80 16 -select {CounterSelect 4}}
    {PortRcvSwitchRelayErrors      96 16 -select {CounterSelect 5}}
    {PortXmitDiscards             112 16 -select {CounterSelect 6}}
    {PortXmitConstraintErrors     128  8 -select {CounterSelect 7}}
    {PortRcvConstraintErrors      136  8 -select {CounterSelect 8}}
    {CounterSelect2               144  8 -type hex}
    {LocalLinkIntegrityErrors     152  4 -select {CounterSelect 9}}
    {ExcessiveBufferOverrunErrors 156  4 -select {CounterSelect 10}}
    {QP1Dropped                   160 16 -select {CounterSelect2 1}}
    {VL15Dropped                  176 16 -select {CounterSelect 11}}
    {PortXmitData                 192 32 -select {CounterSelect 12}}
    {PortRcvData                  224 32 -select {CounterSelect 13}}
    {PortXmitPkts                 256 32 -select {CounterSelect 14}}
    {PortRcvPkts                  288 32 -select {CounterSelect 15}}
    {PortXmitWait                 320 32 -select {CounterSelect2 0}}
}

ibis attribute define PortCountersExtended -class Perf -id 0x001d -noread \
    -summary "64-bit counters; ClassPortInfo says which of them an agent has" \
    -modifiers $ibis::builtin::portSelect -fields {
    {PortSelect                      8  8}
    {CounterSelect                  16 16 -type hex}
    {CounterSelect2                 32 32 -type hex}
    {PortXmitData                   64 64 -select {CounterSelect 0}}
    {PortRcvData                   128 64 -select {CounterSelect 1}}
    {PortXmitPkts                  192 64 -select {CounterSelect 2}}
    {PortRcvPkts                   256 64 -select {CounterSelect 3}}
    {PortUnicastXmitPkts           320 64 -select {CounterSelect 4}}
    {PortUnicastRcvPkts            384 64 -select {CounterSelect 5}}
    {PortMulticastXmitPkts         448 64 -select {CounterSelect 6}}
    {PortMulticastRcvPkts          512 64 -select {CounterSelect 7}}
    {SymbolErrorCounter            576 64 -select {CounterSelect2 0}}
    {LinkErrorRecoveryCounter      640 64 -select {CounterSelect2 1}}
    {LinkDownedCounter             704 64 -select {CounterSelect2 2}}
    {PortRcvErrors                 768 64 -select {CounterSelect2 3}}
    {PortRcvRemotePhysicalErrors   832 64 -select {CounterSelect2 4}}
    {PortRcvSwitchRelayErrors      896 64 -select {CounterSelect2 5}}
    {PortXmitDiscards              960 64 -select {CounterSelect2 6}}
    {PortXmitConstraintErrors     1024 64 -select {CounterSelect2 7}}
    {PortRcvConstraintErrors      1088 64 -select {CounterSelect2 8}}
    {LocalLinkIntegrityErrors     1152 64 -select {CounterSelect2 9}}
    {ExcessiveBufferOverrunErrors 1216 64 -select {CounterSelect2 10}}
    {VL15Dropped                  1280 64 -select {CounterSelect2 11}}
    {PortXmitWait                 1344 64 -select {CounterSelect2 12}}
    {QP1Dropped                   1408 64 -select {CounterSelect2 13}}
}

namespace eval ::ibis::builtin {
    counters PortRcvErrorDetails 0x0015 "Why received packets were bad" 16 {
        PortLocalPhysicalErrors PortMalformedPacketErrors PortBufferOverrunErrors
        PortDLIDMappingErrors PortVLMappingErrors PortLoopingErrors
    }
    counters PortXmitDiscardDetails 0x0016 "Why packets were not sent" 16 {
        PortInactiveDiscards PortNeighborMTUDiscards PortSwLifetimeLimitDiscards
        PortSwHOQLifetimeLimitDiscards
    }
    counters PortOpRcvCounters 0x0017 "What arrived with the sampled opcode" 32 {
        PortOpRcvPkts PortOpRcvData
    }
    counters PortFlowCtlCounters 0x0018 "Flow control packets" 32 {
        PortXmitFlowPkts PortRcvFlowPkts
    }
    counters PortVLOpPackets 0x0019 "Packets with the sampled opcode, by virtual lane" 16 \
        [numbered PortVLOpPackets]
    counters PortVLOpData 0x001a "Data with the sampled opcode, by virtual lane" 32 \
        [numbered PortVLOpData]
    counters PortVLXmitFlowCtlUpdateErrors 0x001b "Late flow control updates, by virtual lane" 2 \
        [numbered PortVLXmitFlowCtlUpdateErrors]
    counters PortVLXmitWaitCounters 0x001c "Ticks spent waiting to send, by virtual lane" 16 \
        [numbered PortVLXmitWait]
    counters PortXmitDataSL 0x0036 "Data sent, by service level" 32 [numbered PortXmitDataSL]
    counters PortRcvDataSL 0x0037 "Data received, by service level" 32 [numbered PortRcvDataSL]
}

# Declares a form of attribute 0x001f. Each group is a name, its first bit, the width and the first
# select bit; a name that ends in "Lane" stands for 12 counters.
proc ::ibis::builtin::extendedSpeeds {name summary groups} {
    variable portSelect
    set rows {{PortSelect 8 8} {CounterSelect 64 64 -type hex}}
    foreach {group offset width bit} $groups {
        foreach counter [expr {[string match *Lane $group] ? [numbered $group 12] : $group}] {
            lappend rows [list $counter $offset $width -select [list CounterSelect $bit]]
            incr offset $width
            incr bit
        }
    }
    ibis attribute define $name -class Perf -id 0x001f -summary $summary -noread \
        -modifiers $portSelect -fields $rows
}

namespace eval ::ibis::builtin {
    extendedSpeeds PortExtendedSpeedsCounters "Errors by lane at FDR and above, without RS-FEC" {
        SyncHeaderErrorCounter            128 16  0
        UnknownBlockCounter               144 16  1
        ErrorDetectionCounterLane         160 16  2
        FECCorrectableBlockCounterLane    352 32 14
        FECUncorrectableBlockCounterLane  736 32 26
    }
    extendedSpeeds PortExtendedSpeedsCountersRSFEC "The same attribute while RS-FEC is active" {
        SyncHeaderErrorCounter            128 16  0
        UnknownBlockCounter               144 16  1
        FECCorrectableSymbolCounterLane   352 32 14
        PortFECCorrectableBlockCounter   1120 32 38
        PortFECUncorrectableBlockCounter 1152 32 39
        PortFECCorrectedSymbolCounter    1184 32 40
    }
}
