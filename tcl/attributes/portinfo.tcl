# Subnet management: ports.

# Without the modifier's top bit, an agent ignores LinkSpeedExtEnabled in a Set.
# A strict agent refuses a Set that carries no LID, so one stands in; it is ibportstate's.
# The XDR fields lie in a byte that was reserved, and share its component bit.
ibis attribute define PortInfo -class SMP -id 0x0015 \
    -summary "A port's addresses, state, width and speed" \
    -modifiers {{port 0 8 -max 254} {extended 31 1 -setif LinkSpeedExtSupported}} \
    -fields [ibis::builtin::rows {
    {M_Key                          0 64 -type key -hiddenby M_KeyProtectBits}
    {GIDPrefix                     64 64 -type guid}
    {LID                          128 16 -valid {1 0xbfff 0x1234}}
    {MasterSMLID                  144 16 -valid {1 0xbfff 0x1234}}
    {CapabilityMask               160 32 -type hex}
    {DiagCode                     192 16 -type hex}
    {M_KeyLeasePeriod             208 16}
    {LocalPortNum                 224  8}
    {LinkWidthEnabled             232  8 -flags {$widths} -nochange}
    {LinkWidthSupported           240  8 -flags {$widths}}
    {LinkWidthActive              248  8 -enum {$widths}}
    {LinkSpeedSupported           256  4 -flags {$speeds}}
    {PortState                    260  4 -nochange
        -enum {NoChange 0 Down 1 Init 2 Armed 3 Active 4}}
    {PortPhysicalState            264  4 -nochange
        -enum {NoChange 0 Sleep 1 Polling 2 Disabled 3 PortConfigurationTraining 4 LinkUp 5
               LinkErrorRecovery 6 PhyTest 7}}
    {LinkDownDefaultState         268  4 -enum {NoChange 0 Sleep 1 Polling 2} -nochange}
    {M_KeyProtectBits             272  2}
    {reserved                     274  3}
    {LMC                          277  3}
    {LinkSpeedActive              280  4 -enum {$speeds}}
    {LinkSpeedEnabled             284  4 -flags {$speeds} -nochange}
    {NeighborMTU                  288  4 -enum {$mtus}}
    {MasterSMSL                   292  4}
    {VLCap                        296  4 -enum {$lanes}}
    {InitType                     300  4 -type hex}
    {VLHighLimit                  304  8}
    {VLArbitrationHighCap         312  8}
    {VLArbitrationLowCap          320  8}
    {InitTypeReply                328  4 -type hex}
    {MTUCap                       332  4 -enum {$mtus}}
    {VLStallCount                 336  3}
    {HOQLife                      339  5}
    {OperationalVLs               344  4 -enum {NoChange 0 $lanes} -nochange}
    {PartitionEnforcementInbound  348  1}
    {PartitionEnforcementOutbound 349  1}
    {FilterRawInbound             350  1}
    {FilterRawOutbound            351  1}
    {M_KeyViolations              352 16}
    {P_KeyViolations              368 16}
    {Q_KeyViolations              384 16}
    {GUIDCap                      400  8}
    {ClientReregister             408  1 -nochange}
    {MulticastPKeyTrapSuppressionEnabled 409 2}
    {SubnetTimeOut                411  5}
    {reserved                     416  3}
    {RespTimeValue                419  5}
    {LocalPhyErrors               424  4}
    {OverrunErrors                428  4}
    {MaxCreditHint                432 16}
    {LinkSpeedExtActive2          449  2 -enum {XDR 1}}
    {LinkSpeedExtSupported2       451  2 -flags {XDR 1} -component 48}
    {LinkSpeedExtEnabled2         453  3 -flags {XDR 1} -component 48 -nochange}
    {LinkRoundTripLatency         456 24}
    {CapabilityMask2              480 16 -type hex}
    {LinkSpeedExtActive           496  4 -enum {$extSpeeds}}
    {LinkSpeedExtSupported        500  4 -flags {$extSpeeds}}
    {reserved                     504  3}
    {LinkSpeedExtEnabled          507  5 -flags {$extSpeeds} -nochange}
}]

ibis attribute define PortInfoExtended -class SMP -id 0x0033 -size 64 \
    -summary "A port's forward error correction" -modifiers {{port 0 8 -max 254}} -fields {
    {CapabilityMask        0 32 -type hex}
    {FECModeActive        32 16}
    {FDRFECModeSupported  48 16 -type hex}
    {FDRFECModeEnabled    64 16 -type hex}
    {EDRFECModeSupported  80 16 -type hex}
    {EDRFECModeEnabled    96 16 -type hex}
    {HDRFECModeSupported 112 16 -type hex}
    {HDRFECModeEnabled   128 16 -type hex}
    {NDRFECModeSupported 144 16 -type hex}
    {NDRFECModeEnabled   160 16 -type hex}
}
