# Subnet management: nodes, switches and their tables.

ibis attribute define NodeDescription -class SMP -id 0x0010 \
    -summary "A node's name" -fields {
    {NodeString 0 512 -type string}
}

ibis attribute define NodeInfo -class SMP -id 0x0011 -methods Get \
    -summary "A node's type, GUIDs and number of ports" -fields [ibis::builtin::rows {
    {BaseVersion       0  8}
    {ClassVersion      8  8}
    {NodeType         16  8 -enum {$nodes}}
    {NumPorts         24  8}
    {SystemImageGUID  32 64 -type guid}
    {NodeGUID         96 64 -type guid}
    {PortGUID        160 64 -type guid}
    {PartitionCap    224 16}
    {DeviceID        240 16 -type hex}
    {Revision        256 32 -type hex}
    {LocalPortNum    288  8}
    {VendorID        296 24 -type hex}
}]

ibis attribute define SwitchInfo -class SMP -id 0x0012 \
    -summary "A switch's table sizes and defaults" -fields {
    {LinearFDBCap                        0 16}
    {RandomFDBCap                       16 16}
    {MulticastFDBCap                    32 16}
    {LinearFDBTop                       48 16}
    {DefaultPort                        64  8}
    {DefaultMulticastPrimaryPort        72  8}
    {DefaultMulticastNotPrimaryPort     80  8}
    {LifeTimeValue                      88  5}
    {PortStateChange                    93  1 -nochange}
    {OptimizedSLtoVLMappingProgramming  94  2}
    {LIDsPerPort                        96 16}
    {PartitionEnforcementCap           112 16}
    {InboundEnforcementCap             128  1}
    {OutboundEnforcementCap            129  1}
    {FilterRawInboundCap               130  1}
    {FilterRawOutboundCap              131  1}
    {EnhancedPort0                     132  1}
    {reserved                          133 11}
    {MulticastFDBTop                   144 16 -type hex}
}

ibis attribute define GUIDInfo -class SMP -id 0x0014 \
    -summary "8 of a port's GUIDs" -modifiers {{block 0 32 -max 31}} -fields {
    {GUID 0 64 -type guid -count 8 -componenteach}
}

ibis attribute define P_KeyTable -class SMP -id 0x0016 \
    -summary "32 of a port's partition keys" \
    -modifiers {{port 16 16 -max 254} {block 0 16 -max 2047}} -fields {
    {P_Key 0 16 -type hex -count 32}
}

ibis attribute define SLtoVLMappingTable -class SMP -id 0x0017 \
    -summary "The virtual lane of each service level, from -inport to -port" \
    -modifiers {{inport 8 8 -max 254} {port 0 8 -max 254}} -fields {
    {VL 0 4 -count 16}
}

ibis attribute define VLArbitrationTable -class SMP -id 0x0018 \
    -summary "32 arbitration entries; blocks 1 and 2 are low priority, 3 and 4 high" \
    -modifiers {{port 0 16 -max 254} {block 16 16 -min 1 -max 4 -default 1}} -fields {
    {VL     4 4 -count 32 -stride 16}
    {Weight 8 8 -count 32 -stride 16}
}

ibis attribute define LinearForwardingTable -class SMP -id 0x0019 \
    -summary "The exit ports of 64 LIDs; 255 is no route" \
    -modifiers {{block 0 32 -max 767}} -fields {
    {Port 0 8 -count 64}
}

ibis attribute define MulticastForwardingTable -class SMP -id 0x001b \
    -summary "For 32 multicast LIDs, a mask of the 16 ports at -position" \
    -modifiers {{block 0 9} {position 28 4}} -fields {
    {PortMask 0 16 -type hex -count 32}
}

# A Set carries the sender's own details, so nothing is read first.
ibis attribute define SMInfo -class SMP -id 0x0020 -noread \
    -summary "A subnet manager's state; -control 1 to 5 asks it to change" \
    -modifiers {{control 0 32 -max 5}} -fields {
    {GUID       0 64 -type guid}
    {SM_Key    64 64 -type key}
    {ActCount 128 32}
    {Priority 160  4}
    {SMState  164  4 -enum {NotActive 0 Discovering 1 Standby 2 Master 3}}
}

ibis attribute define LedInfo -class SMP -id 0x0031 \
    -summary "A node's identifying light" -fields {
    {LedMask 0 1}
}
