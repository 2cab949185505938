# What several classes share: their capabilities, notices, and subscriptions to notices.

ibis attribute define ClassPortInfo -class {Perf SA BM DevMgt CM CC 0x09 0x0a} -id 0x0001 \
    -summary "An agent's capabilities, and where it redirects requests and traps" -fields {
    {BaseVersion       0   8}
    {ClassVersion      8   8}
    {CapabilityMask   16  16 -type hex}
    {CapabilityMask2  32  27 -type hex}
    {RespTimeValue    59   5}
    {RedirectGID      64 128 -type gid}
    {RedirectTC      192   8}
    {RedirectSL      200   4}
    {RedirectFL      204  20}
    {RedirectLID     224  16}
    {RedirectP_Key   240  16 -type hex}
    {RedirectQP      264  24}
    {RedirectQ_Key   288  32 -type hex}
    {TrapGID         320 128 -type gid}
    {TrapTC          448   8}
    {TrapSL          456   4}
    {TrapFL          460  20}
    {TrapLID         480  16}
    {TrapP_Key       496  16 -type hex}
    {TrapHL          512   8}
    {TrapQP          520  24}
    {TrapQ_Key       544  32 -type hex}
}

ibis attribute define NoticeHeader -summary "How every notice starts" \
    -fields [ibis::builtin::rows {
    {IsGeneric     0   1}
    {Type          1   7 -enum {$notices Empty 0x7f}}
    {ProducerType  8  24 -when {IsGeneric 1} -enum {$producers}}
    {VendorID      8  24 -when {IsGeneric 0} -type hex}
    {TrapNumber   32  16 -when {IsGeneric 1}}
    {DeviceID     32  16 -when {IsGeneric 0} -type hex}
    {IssuerLID    48  16}
    {NoticeToggle 64   1}
    {NoticeCount  65  15}
    {DataDetails  80 432 -type bytes -overlay}
}]

# DETAILS holds trap numbers and their rows, whose offsets count from the start of DataDetails.
proc ::ibis::builtin::notice {details} {
    set rows {{NoticeHeader 0 512 -include}}
    foreach {traps fields} $details {
        foreach row $fields {
            lset row 1 [expr {[lindex $row 1] + 80}]
            lappend rows [list {*}$row -when [list IsGeneric 1 TrapNumber $traps]]
        }
    }
    return $rows
}

ibis attribute define Notice -class SMP -id 0x0002 -methods {Get Set Trap TrapRepress} \
    -summary "An event, as a trap brings it to the subnet manager" \
    -fields [ibis::builtin::notice {
    {64 65 66 67} {
        {GIDADDR 48 128 -type gid}
    }
    128 {
        {LIDADDR 0 16}
    }
    {129 130 131} {
        {LIDADDR 16 16}
        {PORTNO  32  8}
    }
    144 {
        {LIDADDR           16 16}
        {OtherLocalChanges 47  1}
        {CAPABILITYMASK    48 32 -type hex}
        {ChangeFlags       80 16 -flags {NodeDescription 1 LinkWidthEnabled 2 LinkSpeedEnabled 4
                                         SMPriority 8 HierarchyInfo 16 CapabilityMask2 32}}
        {CAPABILITYMASK2   96 16 -type hex}
    }
    145 {
        {LIDADDR         16 16}
        {SYSTEMIMAGEGUID 48 64 -type guid}
    }
    256 {
        {LIDADDR             16 16}
        {DRSLID              32 16}
        {METHOD              48  8 -type hex}
        {ATTRIBUTEID         64 16 -type hex}
        {ATTRIBUTEMODIFIER   80 32 -type hex}
        {MKEY               112 64 -type key}
        {DRNotice           184  1}
        {DRPathTruncated    185  1}
        {DRHopCount         186  6}
        {DRNoticeReturnPath 192  8 -count 30}
    }
    {257 258} {
        {LIDADDR1  16  16}
        {LIDADDR2  32  16}
        {KEY       48  32 -type hex}
        {SL        80   4}
        {QP1       88  24}
        {QP2      120  24}
        {GIDADDR1 144 128 -type gid}
        {GIDADDR2 272 128 -type gid}
    }
    259 {
        {DataValid   0  16 -type hex}
        {LIDADDR1   16  16}
        {LIDADDR2   32  16}
        {PKEY       48  16 -type hex}
        {SL         64   4}
        {QP1        72  24}
        {QP2       104  24}
        {GIDADDR1  128 128 -type gid}
        {GIDADDR2  256 128 -type gid}
        {SWLIDADDR 384  16}
        {PORTNO    400   8}
    }
}]

ibis attribute define SANotice -class SA -id 0x0002 -methods Report \
    -summary "An event, as the SA reports it to a subscriber" -fields {
    {Notice      0 512 -include}
    {IssuerGID 512 128 -type gid}
}

ibis attribute define InformInfo -class SA -id 0x0003 -methods Set \
    -summary "Starts or ends a subscription to notices; all ones matches any" \
    -fields [ibis::builtin::rows {
    {GID             0 128 -type gid}
    {LIDRangeBegin 128  16}
    {LIDRangeEnd   144  16}
    {reserved      160  16}
    {IsGeneric     176   8}
    {Subscribe     184   8}
    {Type          192  16 -enum {$notices All 0xffff}}
    {TrapNumber    208  16 -when {IsGeneric 1}}
    {DeviceID      208  16 -when {IsGeneric 0} -type hex -component 7}
    {QPN           224  24}
    {reserved      248   3}
    {RespTimeValue 251   5}
    {reserved      256   8}
    {ProducerType  264  24 -when {IsGeneric 1} -enum {$producers All 0xffffff}}
    {VendorID      264  24 -when {IsGeneric 0} -type hex -component 12}
}]
