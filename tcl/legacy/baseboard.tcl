# The bbm* commands, which read and write vital product data.

namespace eval ::ibis::legacy {
    variable sequence 0

    # Record -> its name in an error, its device, size and offset, and its values. Each of those
    # is a name, a place as `binary scan` takes it, and for an array its first number.
    variable vpdRecords {
        serial {BSN {0xa0 32 0x3e} {{bsn cu32 0}}}
        firmware {"FW Version." {0xa0 3 0x20} {
            {maj_fw_ver cu} {min_fw_ver @1cu} {sub_min_fw_ver @2cu}
        }}
        module {"Module VPD" {0xa0 68 0x177} {
            {temp_sensor_count cu} {temp @2Su5 1} {power_sup_count @12cu} {power @16Iu12 1}
        }}
        chassis {"Chassis VPD" {0xa8 96 0x9e} {
            {temp_sensor_count cu} {temp @2Su11 1} {power_sup_count @24cu} {power @28Iu12 1}
            {fan_count @76cu} {fan @78Su7 1}
        }}
    }
}

# Returns the reply's header as old text, and its data.
proc ::ibis::legacy::AccessVpd {attribute method what lid device count offset {data {}}} {
    variable sequence
    set sequence [expr {($sequence + 1) & 0xffff}]
    set payload [ibis attribute encode $attribute [list BMSequence $sequence BMSourceDevice 0xfe \
        BMParmCount [expr {$count + 5}] DeviceSelector $device NumBytes $count Offset $offset \
        Data [binary encode hex [binary format a183 $data]]]]
    set results [SendToLids $lid [list {*}[Words $attribute $method] -data $payload]]
    AllDone $results "-E- Failed to $what"

    set reply [dict get [lindex $results 0] value]
    set fields [Decode $attribute $reply]
    binary scan $reply @24H16 key
    set header "{b_key 0x$key}"
    foreach {name field} {
        bm_sequence BMSequence  device_sel DeviceSelector  bytes_num NumBytes  offset Offset
    } {
        append header [format " {%s 0x%x}" $name [dict get $fields $field]]
    }
    list $header [binary decode hex [dict get $fields Data]]
}

proc ::ibis::legacy::ReadVpd {lid device count offset} {
    lassign [AccessVpd ReadVPD Get "read VPD" $lid $device $count $offset] header data
    binary scan $data cu$count bytes
    return $header[Numbered data 0 $bytes]
}

proc ::ibis::legacy::WriteVpd {lid device count offset bytes} {
    set data [binary format c* [First $count p_data $bytes]]
    lindex [AccessVpd WriteVPD Set "write VPD" $lid $device $count $offset $data] 0
}

proc ::ibis::legacy::ReadVpdRecord {record lid} {
    variable vpdRecords
    lassign [dict get $vpdRecords $record] title range values
    lassign [AccessVpd ReadVPD Get "read $title" $lid {*}$range] text data
    foreach row $values {
        lassign $row name place first
        binary scan $data $place value
        if {$first eq ""} {
            append text [format " {%s 0x%x}" $name $value]
        } else {
            append text [Numbered $name $first $value]
        }
    }
    return $text
}
