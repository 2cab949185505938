# Mellanox's vendor attributes. In classes 0x09 and 0x0a, data follows the vendor key.

ibis attribute define MlnxExtPortInfo -class SMP -id 0xff90 -size 64 \
    -summary "FDR10, which PortInfo shows as QDR" -modifiers {{port 0 8 -max 254}} -fields {
    {StateChangeEnable   24 8 -type hex -nochange}
    {LinkSpeedSupported  56 8 -flags {FDR10 1}}
    {LinkSpeedEnabled    88 8 -flags {FDR10 1} -select {StateChangeEnable 0}}
    {LinkSpeedActive    120 8 -enum {FDR10 1}}
}

# Reading a semaphore's word takes it.
ibis attribute define MlnxConfigSpace -class 0x09 -id 0x0050 -offset 32 -noread -acts \
    -summary "A word of configuration space, at address -page * 65536 + -address" \
    -modifiers {{address 0 16 -required} {page 24 8} {words 16 8 -default 1 -min 1 -max 1}} \
    -fields {
    {Data 0 32 -type hex}
}

# The same attribute in its mode 2, where the address travels in the payload.
ibis attribute define MlnxConfigSpaceExtended -class {0x0a 0x09} -id 0x0050 -offset 32 -noread -acts \
    -summary "A word of configuration space, at any address of 32 bits" -modifiers {
    {address -field Address -required}
    {mask -field Mask -default 0xffffffff}
    {records 16 6 -default 1 -min 1 -max 1}
    {mode 22 2 -default 2 -min 2 -max 2}
} -fields {
    {Address 0 32 -type hex}
    {Data   32 32 -type hex}
    {Mask   64 32 -type hex}
}

ibis attribute define MlnxGeneralInfo -class 0x0a -id 0x0017 -offset 32 -methods Get \
    -summary "Hardware, firmware and software versions" -fields {
    {HWRevision      0  16 -type hex}
    {DeviceID       16  16 -type hex}
    {UpTime        224  32}
    {FWMajor       264   8}
    {FWMinor       272   8}
    {FWSubMinor    280   8}
    {FWBuildID     288  32 -type hex}
    {FWMonth       320   8 -type hex}
    {FWDay         328   8 -type hex}
    {FWYear        336  16 -type hex}
    {FWHour        368  16 -type hex}
    {PSID          384 128 -type string}
    {INIVersion    512  32}
    {FWExtMajor    544  32}
    {FWExtMinor    576  32}
    {FWExtSubMinor 608  32}
    {SWMajor       776   8}
    {SWMinor       784   8}
    {SWSubMinor    792   8}
}

ibis attribute define MlnxSoftwareReset -class 0x0a -id 0x0012 -offset 32 -methods Set -noread \
    -summary "Resets the device" -size 4 -fields {{reserved 0 32}}

ibis attribute define MlnxPortAccess -class 0x0a -id 0x0013 -offset 32 -noread -acts \
    -summary "The CPU bus (-bus 1), an I2C bus (2, 3) or the GPIO pins (4)" -modifiers {
    {bus 0 32 -required -min 1 -max 4}
    {size -field Size}
    {width -field Width}
    {target -field Target}
    {address -field Word2}
} -fields {
    {Width   0  4}
    {Size    4 28}
    {Target 32 32 -type hex}
    {Word2  64 32 -type hex}
    {Data   96 32 -type hex -count 53}
}

ibis attribute define MlnxMirror -class 0x0a -id 0x0018 -offset 32 -noread \
    -summary "Port mirroring" -fields {
    {Receive   0 32 -type hex}
    {Transmit 32 32 -type hex}
}

ibis attribute define MlnxFlashAccess -summary "A range of flash memory" -fields {
    {Size     0 32}
    {Address 32 32 -type hex}
    {Data    64 32 -type hex -count 54}
}

apply {{} {
    foreach {name id method summary modifiers} {
        MlnxFlashOpen  0x000a Get "Starts a flash session" {{last 0 32}}
        MlnxFlashClose 0x000b Get "Ends a flash session" {{force 0 32}}
        MlnxFlashBank  0x000c Set "Chooses the flash bank" {}
        MlnxFlashRead  0x000d Get "Reads flash memory" {}
        MlnxFlashWrite 0x000e Set "Writes flash memory" {}
        MlnxFlashErase 0x000f Set "Erases a flash sector" {}
    } {
        lappend modifiers {address -field Address} {size -field Size -max 216}
        ibis attribute define $name -class 0x0a -id $id -offset 32 -methods $method -noread \
            {*}[if {$name in {MlnxFlashOpen MlnxFlashClose}} {list -acts}] -summary $summary -modifiers $modifiers -fields {{MlnxFlashAccess 0 1792 -include}}
    }
}}
