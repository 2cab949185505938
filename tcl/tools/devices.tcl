# What the chips of Mellanox and NVIDIA are called, and the versions of their firmware.

package require ibis::tools

namespace eval ::ibis::tool::devices {
    # Voltaire and Bull sold these chips under their own vendor IDs. Some files have no vendor.
    variable vendors {0 0x2c9 0x8f1 0x119f}
    variable models {
        0x5a44 InfiniHost       0x5e8c {InfiniHost III}  0x6274 {InfiniHost III}  0x6278 {InfiniHost III}
        0x6282 {InfiniHost III} 0x6340 ConnectX          0x634a ConnectX          0x6732 ConnectX
        0x673c ConnectX         0x1003 ConnectX-3        0x1007 {ConnectX-3 Pro}  0x1011 Connect-IB
        0x1013 ConnectX-4       0x1017 ConnectX-5        0x1019 {ConnectX-5 Ex}   0x101b ConnectX-6
        0x1021 ConnectX-7       0x1023 ConnectX-8        0xa2d2 BlueField         0xa2d6 BlueField-2
        0xa2dc BlueField-3      0xb924 {InfiniScale III} 0xbd36 {InfiniScale IV}  0xc738 SwitchX
        0xcb20 Switch-IB        0xcf08 {Switch-IB 2}     0xd2f0 Quantum           0xd2f2 Quantum-2
        0xd2f4 Quantum-3        0xcf09 SHARP
    }
}

# For each ref, the name of its chip, or else its vendor and device IDs.
proc ::ibis::tool::devices::models {fabric refs} {
    variable vendors
    variable models
    lassign [$fabric kinds {node.vendor node.device} $refs] kinds indexes
    set names [lmap kind $kinds {
        lassign $kind vendor device
        if {$device eq "" || $device == 0} {
            list
        } elseif {[lsearch -exact -integer $vendors $vendor] >= 0 && [dict exists $models [format 0x%04x $device]]} {
            dict get $models [format 0x%04x $device]
        } else {
            format %06x:%04x $vendor $device
        }
    }]
    lmap index $indexes {lindex $names $index}
}

# For each ref, the version in its MlnxGeneralInfo. Old firmware fills only the fields of 8 bits.
proc ::ibis::tool::devices::versions {fabric refs} {
    lassign [$fabric kinds [lmap field {ExtMajor ExtMinor ExtSubMinor Major Minor SubMinor} {
        string cat MlnxGeneralInfo.FW $field
    }] $refs] kinds indexes
    set versions [lmap kind $kinds {
        set parts [expr {[lrange $kind 0 2] eq {0 0 0} ? [lrange $kind 3 5] : [lrange $kind 0 2]}]
        if {[lindex $parts 0] ne ""} {format %d.%d.%04d {*}$parts}
    }]
    lmap index $indexes {lindex $versions $index}
}
