# The cr* and vs* commands, for Mellanox's classes 0x09 and 0x0a. Their data is a row of words.
# FORM is single, or multi for a result with each target in braces.

namespace eval ::ibis::legacy {
    variable vendorWords 56

    # The modifiers of MlnxPortAccess. The I2C buses follow the CPU's.
    variable cpuBus 1
    variable gpioBus 4

    variable generalInfo {
        hw_rev HWRevision  hw_devid DeviceID  hw_uptime UpTime  fw_major FWMajor  fw_minor FWMinor
        fw_sub_minor FWSubMinor  fw_build_id FWBuildID  fw_month FWMonth  fw_day FWDay
        fw_year FWYear  fw_hour FWHour  fw_psid PSID  fw_ini_ver INIVersion  sw_major SWMajor
        sw_minor SWMinor  sw_sub_minor SWSubMinor
    }
}

proc ::ibis::legacy::AskVendor {lids attribute method modifier {words {}}} {
    variable keys
    SendToLids $lids [list {*}[Words $attribute $method] -modifier $modifier \
        -data [binary format I* $words] {*}$keys(v_key)]
}

# The number of words in SIZE bytes, which must fit after FIRST other words.
proc ::ibis::legacy::WordCount {size first} {
    variable vendorWords
    expr {[Integer size $size [expr {4 * ($vendorWords - $first)}]] / 4}
}

# The words of HEAD, then SIZE bytes' worth of DATA.
proc ::ibis::legacy::Payload {head size data} {
    concat $head [First [WordCount $size [llength $head]] data $data]
}

# The text of each result: what SHOW makes of its reply, or a complaint.
proc ::ibis::legacy::VendorText {form results show} {
    set texts [lmap result $results {
        if {[dict get $result status] eq "ok"} {
            {*}$show [dict get $result value]
        } else {
            string cat "TARGET_ERROR : " [Complaint $result "Failed to obtain VS mad response"]
        }
    }]
    if {$form eq "single"} {return [lindex $texts 0]}
    join [lmap text $texts {string cat "{$text} "}] ""
}

proc ::ibis::legacy::ShowWords {first count reply} {
    binary scan $reply @24H16x[expr {4 * $first}]Iu$count key words
    return "{vendor_key 0x$key} [Numbered data 0 $words]"
}

proc ::ibis::legacy::ConfigSpaceModifier {address} {
    expr {($address >> 16 & 0xff) << 24 | 1 << 16 | $address & 0xffff}
}

proc ::ibis::legacy::ReadConfigSpace {form lids address} {
    set error [expr {$form eq "single" ? "ERROR" : "TARGET_ERROR"}]
    set text ""
    foreach result [AskVendor $lids MlnxConfigSpace Get [ConfigSpaceModifier $address]] {
        if {[dict get $result status] eq "ok"} {
            binary scan [dict get $result value] @24H16Iu key word
            set target [format "{vendor_key 0x%s} {data 0x%x}" $key $word]
        } else {
            set target "$error : [Complaint $result {Fail to obtain CR mad response}]"
        }
        if {$form eq "single"} {return $target}
        append text "{$target} "
    }
    return $text
}

proc ::ibis::legacy::WriteConfigSpace {what lids word address} {
    AllDone [AskVendor $lids MlnxConfigSpace Set [ConfigSpaceModifier $address] $word] \
        "ERROR : Fail to write $what"
}

proc ::ibis::legacy::ReadCpu {lid size width address} {
    variable cpuBus
    set head [list [expr {$width << 28 | $size}] $address]
    VendorText single [AskVendor $lid MlnxPortAccess Get $cpuBus $head] {ShowWords 0 *}
}

proc ::ibis::legacy::WriteCpu {lid size width data address} {
    variable cpuBus
    set words [Payload [list [expr {$width << 28 | $size}] $address] $size $data]
    AllDone [AskVendor $lid MlnxPortAccess Set $cpuBus $words] "ERROR : Fail to write cpu"
}

proc ::ibis::legacy::ReadI2c {form lids bus device size address} {
    variable cpuBus
    set show [list ShowWords 3 [WordCount $size 3]]
    set head [list $size $device $address]
    VendorText $form [AskVendor $lids MlnxPortAccess Get [expr {$cpuBus + $bus}] $head] $show
}

proc ::ibis::legacy::WriteI2c {form lids bus device size address data} {
    variable cpuBus
    set words [Payload [list $size $device $address] $size $data]
    set results [AskVendor $lids MlnxPortAccess Set [expr {$cpuBus + $bus}] $words]
    if {$form eq "single"} {return [AllDone $results "ERROR : Fail to write i2c"]}
    join [lmap result $results {
        expr {[dict get $result status] eq "ok" ? "ACK " : [VendorText multi [list $result] {}]}
    }] ""
}

proc ::ibis::legacy::ReadGpio {lid} {
    variable gpioBus
    VendorText multi [AskVendor $lid MlnxPortAccess Get $gpioBus] {ShowWords 0 *}
}

# The old program sent the mask's low half first, and nothing else.
proc ::ibis::legacy::WriteGpio {lid mask data} {
    variable gpioBus
    set words [list $mask [expr {$mask >> 32}] $data [expr {$data >> 32}]]
    AllDone [AskVendor $lid MlnxPortAccess Set $gpioBus $words] "ERROR : Fail to write gpio"
}

proc ::ibis::legacy::Reset {lids} {
    AllDone [AskVendor $lids MlnxSoftwareReset Set 0] "ERROR : Fail to reset"
}

proc ::ibis::legacy::ReadMirror {lid} {
    VendorText single [AskVendor $lid MlnxMirror Get 0] {ShowWords 0 *}
}

proc ::ibis::legacy::WriteMirror {lid receive transmit} {
    AllDone [AskVendor $lid MlnxMirror Set 0 [list $receive $transmit]] \
        "ERROR : Fail to write mirror"
}

# These change the device with a Get, which a read-only port would let through.
proc ::ibis::legacy::FlashSession {lids attribute modifier words} {
    if {[ibis configure -readonly]} {
        throw {IBIS READONLY} "$attribute changes the device, and the port is read-only"
    }
    VendorText multi [AskVendor $lids $attribute Get $modifier $words] {ShowWords 2 4}
}

proc ::ibis::legacy::OpenFlash {lids last size address data} {
    FlashSession $lids MlnxFlashOpen $last [Payload [list $size $address] $size $data]
}

proc ::ibis::legacy::CloseFlash {lids force} {
    FlashSession $lids MlnxFlashClose $force {}
}

proc ::ibis::legacy::AddressFlash {attribute lids address} {
    VendorText multi [AskVendor $lids $attribute Set 0 [list 0 $address]] {ShowWords 2 4}
}

proc ::ibis::legacy::ReadFlash {lids size address} {
    set show [list ShowWords 2 [WordCount $size 2]]
    VendorText multi [AskVendor $lids MlnxFlashRead Get 0 [list $size $address]] $show
}

proc ::ibis::legacy::WriteFlash {lids size address data} {
    AllDone [AskVendor $lids MlnxFlashWrite Set 0 [Payload [list $size $address] $size $data]] \
        "ERROR : Fail to write flash"
}

proc ::ibis::legacy::ReadGeneralInfo {lid} {
    VendorText single [AskVendor $lid MlnxGeneralInfo Get 0] ShowGeneralInfo
}

proc ::ibis::legacy::ShowGeneralInfo {reply} {
    variable generalInfo
    set fields [Decode MlnxGeneralInfo $reply]
    join [lmap {name field} $generalInfo {
        set value [dict get $fields $field]
        if {$field ne "PSID"} {
            format "{%s 0x%x}" $name $value
        } else {
            # These would end the quoted text early, or its pair.
            string cat "{$name \"" [regsub -all {["{}]|\\(?=["{}\\]|$)} $value {\\&}] "\"}"
        }
    }]
}

proc ::ibis::legacy::ReadPrivateLftMap {lid upper} {
    variable keys
    set words [list send -class SMP -method Get -attribute 0xff10 \
        -modifier [expr {$upper ? 0x10000 : 0}] {*}$keys(m_key)]
    VendorText single [SendToLids $lid $words] ShowPrivateLftMap
}

proc ::ibis::legacy::ShowPrivateLftMap {reply} {
    binary scan $reply @64cu52 bytes
    set entry -1
    foreach {port shared reserved size} $bytes {
        lappend pairs ib_port[incr entry] $port shared_plft_port$entry $shared
        if {$entry in {7 9}} {lappend pairs reserved$entry $reserved}
        lappend pairs size$entry $size
    }
    join [lmap {name value} $pairs {format "{%s 0x%x}" $name $value}]
}
