# Subnet administration. Each row, reserved ones too, takes the next bit of the component mask.

ibis attribute define NodeRecord -class SA -id 0x0011 -methods {Get GetTable} \
    -summary "The NodeInfo and description behind a LID" -fields {
    {LID               0  16}
    {reserved         16  16}
    {NodeInfo         32 320 -include}
    {NodeDescription 352 512 -include}
}

ibis attribute define PortInfoRecord -class SA -id 0x0012 -methods {Get GetTable} \
    -summary "A port's PortInfo" -fields {
    {EndportLID  0  16}
    {PortNum    16   8}
    {Options    24   8 -type hex}
    {PortInfo   32 512 -include}
}

ibis attribute define SLtoVLMappingTableRecord -class SA -id 0x0013 -methods {Get GetTable} \
    -summary "The SL to VL mapping of a pair of ports" -fields {
    {LID                 0 16}
    {InputPortNum       16  8}
    {OutputPortNum      24  8}
    {reserved           32 32}
    {SLtoVLMappingTable 64 64 -include}
}

ibis attribute define SwitchInfoRecord -class SA -id 0x0014 -methods {Get GetTable} \
    -summary "A switch's SwitchInfo" -fields {
    {LID         0  16}
    {reserved   16  16}
    {SwitchInfo 32 160 -include}
}

ibis attribute define LinearForwardingTableRecord -class SA -id 0x0015 -methods {Get GetTable} \
    -summary "A block of a switch's unicast routes" -fields {
    {LID                    0  16}
    {BlockNum              16  16}
    {reserved              32  32}
    {LinearForwardingTable 64 512 -include}
}

ibis attribute define MulticastForwardingTableRecord -class SA -id 0x0017 -methods {Get GetTable} \
    -summary "A block of a switch's multicast routes" -fields {
    {LID                       0  16}
    {Position                 16   4}
    {reserved                 20   3}
    {BlockNum                 23   9}
    {reserved                 32  32}
    {MulticastForwardingTable 64 512 -include}
}

ibis attribute define SMInfoRecord -class SA -id 0x0018 -methods {Get GetTable} \
    -summary "A subnet manager" -fields {
    {LID       0  16}
    {reserved 16  16}
    {SMInfo   32 168 -include}
}

ibis attribute define LinkRecord -class SA -id 0x0020 -methods {Get GetTable} \
    -summary "One direction of a link" -size 8 -fields {
    {FromLID   0 16}
    {FromPort 16  8}
    {ToPort   24  8}
    {ToLID    32 16}
}

ibis attribute define GUIDInfoRecord -class SA -id 0x0030 -methods {Get GetTable Set Delete} \
    -summary "A block of a port's GUIDs" -fields {
    {LID       0  16}
    {BlockNum 16   8}
    {reserved 24   8}
    {reserved 32  32}
    {GUIDInfo 64 512 -include}
}

ibis attribute define ServiceRecord -class SA -id 0x0031 -methods {Get GetTable Set Delete} \
    -summary "A service that a port has registered" -fields {
    {ServiceID        0  64 -type guid}
    {ServiceGID      64 128 -type gid}
    {ServiceP_Key   192  16 -type hex}
    {reserved       208  16}
    {ServiceLease   224  32}
    {ServiceKey     256  64 -type key -count 2}
    {ServiceName    384 512 -type string}
    {ServiceData8   896   8 -count 16 -componenteach}
    {ServiceData16 1024  16 -count  8 -componenteach}
    {ServiceData32 1152  32 -count  4 -componenteach}
    {ServiceData64 1280  64 -count  2 -componenteach}
}

ibis attribute define P_KeyTableRecord -class SA -id 0x0033 -methods {Get GetTable} \
    -summary "A block of a port's partition keys; needs the SM_Key" -fields {
    {LID         0  16}
    {BlockNum   16  16}
    {PortNum    32   8}
    {reserved   40  24}
    {P_KeyTable 64 512 -include}
}

ibis attribute define PathRecord -class SA -id 0x0035 -methods {Get GetTable} -size 64 \
    -summary "How one port reaches another" -fields [ibis::builtin::rows {
    {ServiceID                0  64 -type guid -componentspan 2}
    {DGID                    64 128 -type gid}
    {SGID                   192 128 -type gid}
    {DLID                   320  16}
    {SLID                   336  16}
    {RawTraffic             352   1}
    {reserved               353   3}
    {FlowLabel              356  20}
    {HopLimit               376   8}
    {TClass                 384   8}
    {Reversible             392   1}
    {NumbPath               393   7}
    {P_Key                  400  16 -type hex}
    {QoSClass               416  12}
    {SL                     428   4}
    {MTUSelector            432   2 -enum {$selectors}}
    {MTU                    434   6 -enum {$mtus}}
    {RateSelector           440   2 -enum {$selectors}}
    {Rate                   442   6 -enum {$rates}}
    {PacketLifeTimeSelector 448   2 -enum {$selectors}}
    {PacketLifeTime         450   6}
    {Preference             456   8}
}]

ibis attribute define VLArbitrationTableRecord -class SA -id 0x0036 -methods {Get GetTable} \
    -summary "A block of a port's arbitration table" -fields {
    {LID                 0  16}
    {OutputPortNum      16   8}
    {BlockNum           24   8}
    {reserved           32  32}
    {VLArbitrationTable 64 512 -include}
}

ibis attribute define MCMemberRecord -class SA -id 0x0038 -methods {Get GetTable Set Delete} \
    -summary "A multicast group, or a port's membership of it" -size 52 \
    -fields [ibis::builtin::rows {
    {MGID                     0 128 -type gid}
    {PortGID                128 128 -type gid}
    {Q_Key                  256  32 -type hex}
    {MLID                   288  16 -type hex}
    {MTUSelector            304   2 -enum {$selectors}}
    {MTU                    306   6 -enum {$mtus}}
    {TClass                 312   8}
    {P_Key                  320  16 -type hex}
    {RateSelector           336   2 -enum {$selectors}}
    {Rate                   338   6 -enum {$rates}}
    {PacketLifeTimeSelector 344   2 -enum {$selectors}}
    {PacketLifeTime         346   6}
    {SL                     352   4}
    {FlowLabel              356  20}
    {HopLimit               376   8}
    {Scope                  384   4}
    {JoinState              388   4 -type hex}
    {ProxyJoin              392   1}
}]

ibis attribute define InformInfoRecord -class SA -id 0x00f3 -methods {Get GetTable} \
    -summary "A subscription to notices" -fields {
    {SubscriberGID   0 128 -type gid}
    {Enum          128  16}
    {reserved      144  48}
    {InformInfo    192 288 -include}
}
