# Congestion control.

ibis attribute define CCNotice -class CC -id 0x0002 -methods {Get Set Trap TrapRepress} \
    -summary "A congestion control event; trap 0 is a wrong CC_Key" -fields [concat \
    [ibis::builtin::notice {
        0 {
            {LIDADDR             0  16}
            {METHOD             16   8 -type hex}
            {ATTRIBUTEID        32  16 -type hex}
            {ATTRIBUTEMODIFIER  64  32 -type hex}
            {QP                104  24}
            {CC_KEY            128  64 -type key}
            {GIDADDR           192 128 -type gid}
        }
    }] {{IssuerGID 512 128 -type gid}}]

ibis attribute define CongestionInfo -class CC -id 0x0011 -methods Get \
    -summary "A node's congestion control capabilities" -fields {
    {CongestionInfo   0 16 -type hex}
    {ControlTableCap 16  8}
}

ibis attribute define CongestionKeyInfo -class CC -id 0x0012 \
    -summary "The key that guards congestion control" -fields {
    {CC_Key             0 64 -type key -hiddenby CC_KeyProtectBit}
    {CC_KeyProtectBit  64  1}
    {CC_KeyLeasePeriod 80 16}
    {CC_KeyViolations  96 16}
}

ibis attribute define CongestionLogEventSwitch -summary "An entry of a switch's log" -fields {
    {SLID       0 16}
    {DLID      16 16}
    {SL        32  4}
    {Timestamp 64 32}
}

ibis attribute define CongestionLogEventCA -summary "An entry of an adapter's log" -fields {
    {Local_QP_CN_Entry          0 24}
    {SL_CN_Entry               24  4}
    {Service_Type_CN_Entry     28  4}
    {Remote_QP_Number_CN_Entry 32 24}
    {Local_LID_CN              64 16}
    {Remote_LID_CN_Entry       80 16}
    {Timestamp_CN_Entry        96 32}
}

# The log alone starts straight after the key.
# Its counters of events start again with each Get.
ibis attribute define CongestionLog -class CC -id 0x0013 -methods Get -acts -offset 32 \
    -summary "A switch's or an adapter's latest congestion events" -fields {
    {LogType                      0   8 -enum {Switch 1 CA 2}}
    {CongestionFlags              8   8 -type hex}
    {LogEventsCounter            16  16 -when {LogType 1}}
    {CurrentTimeStamp            32  32 -when {LogType 1}}
    {PortMap                     64 256 -when {LogType 1} -type bytes}
    {CongestionEntryList        320  96 -when {LogType 1}
        -count 15 -layout CongestionLogEventSwitch}
    {ThresholdEventCounter       16  16 -when {LogType 2}}
    {ThresholdCongestionEventMap 32  16 -when {LogType 2} -type hex}
    {CurrentTimeStamp            64  32 -when {LogType 2}}
    {CongestionLogEvent          96 128 -when {LogType 2} -count 13 -layout CongestionLogEventCA}
}

ibis attribute define SwitchCongestionSetting -class CC -id 0x0014 \
    -summary "When a switch marks packets; Control_Map says which fields count" -fields {
    {Control_Map      0  32 -type hex}
    {Victim_Mask     32 256 -type bytes}
    {Credit_Mask    288 256 -type bytes}
    {Threshold      544   4}
    {Packet_Size    552   8}
    {CS_Threshold   560   4}
    {CS_ReturnDelay 576  16 -type hex}
    {Marking_Rate   592  16}
}

ibis attribute define SwitchPortCongestionSetting -class CC -id 0x0015 \
    -summary "When 32 of a switch's ports mark packets" -modifiers {{block 0 32 -max 7}} -fields {
    {Valid         0  1 -count 32 -stride 32}
    {Control_Type  1  1 -count 32 -stride 32}
    {Threshold     4  4 -count 32 -stride 32}
    {Packet_Size   8  8 -count 32 -stride 32}
    {Cong_Parm    16 16 -count 32 -stride 32}
}

ibis attribute define CACongestionSetting -class CC -id 0x0016 -size 132 \
    -summary "How an adapter slows each service level" -fields {
    {Port_Control       0 16 -type hex}
    {Control_Map       16 16 -type hex}
    {CCTI_Timer        32 16 -count 16 -stride 64}
    {CCTI_Increase     48  8 -count 16 -stride 64}
    {Trigger_Threshold 56  8 -count 16 -stride 64}
    {CCTI_Min          64  8 -count 16 -stride 64}
}

ibis attribute define CongestionControlTable -class CC -id 0x0017 \
    -summary "64 of an adapter's injection delays" -modifiers {{block 0 32 -max 1023}} -fields {
    {CCTI_Limit      0 16}
    {CCT_Shift      32  2 -count 64 -stride 16}
    {CCT_Multiplier 34 14 -count 64 -stride 16}
}

ibis attribute define TimeStamp -class CC -id 0x0018 -methods Get \
    -summary "The clock of the congestion log" -fields {
    {TimeStamp 0 32}
}
