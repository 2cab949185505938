# A MAD as 32-bit rows in labelled sections.

package require ibis::tools::dump::message

namespace eval ::ibis::dump::rows {
    # Sections as rows of a label, a first byte, and fields: name, first byte, bytes, format.
    variable header {
        BaseVersion 0 1 %d  MgmtClass 1 1 0x%02x  ClassVersion 2 1 %d  Method 3 1 0x%02x
        Status 4 2 0x%04x  TransactionID 8 8 0x%016llx  AttributeID 16 2 0x%04x
        AttributeModifier 20 4 0x%08x
    }
    variable hops {HopPointer 6 1 %d  HopCount 7 1 %d}
    variable rmpp {"RMPP header" 24 {
        RMPPVersion 24 1 %d  RMPPType 25 1 %d  RMPPFlags 26 1 0x%02x  RMPPStatus 27 1 %d
        SegmentNumber 28 4 %d  PayloadLength 32 4 %d
    }}
    variable keyNames {1 M_Key 0x81 M_Key 3 SM_Key 5 B_Key 9 Vendor_Key 10 Vendor_Key 0x21 CC_Key}
}

# The sections of a class, in order. Each lasts until the next.
proc ::ibis::dump::rows::Sections {number dataOffset} {
    variable header
    variable hops
    variable rmpp
    variable keyNames
    set class [ibis::dump::class $number]
    set sections [list [list Header 0 [concat $header [expr {$number == 0x81 ? $hops : ""}]]]]
    set end 24
    if {[dict get $class rmpp]} {
        lappend sections $rmpp
        set end 36
    }
    foreach {owner name} $keyNames {
        if {$owner != $number || $end + 8 > $dataOffset} continue
        lappend sections [list $name $end [list $name $end 8 0x%016llx]]
        incr end 8
    }
    if {$number == 0x81} {
        lappend sections {"DR fields" 32 {DrSLID 32 2 0x%04x  DrDLID 34 2 0x%04x}}
        set end 36
    } elseif {$number == 0x03} {
        lappend sections {"SA header" 44 {AttributeOffset 44 2 %d  ComponentMask 48 8 0x%llx}}
        set end 56
    } elseif {[dict get $class oui]} {
        lappend sections {"Vendor header" 36 {OUI 37 3 0x%06x}}
        set end 40
    }
    if {$end < $dataOffset / 4 * 4} {lappend sections [list Reserved $end {}]}
    lappend sections [list Data [expr {max($end, $dataOffset / 4 * 4)}] {}]
    if {$number == 0x81} {lappend sections {"Initial path" 128 {}} {"Return path" 192 {}}}
    if {$number == 0x01} {lappend sections {Reserved 128 {}}}
    return $sections
}

# Returns the lines for a dict from ibis::dump::examine.
proc ::ibis::dump::rows::lines {message} {
    set mad [dict get $message mad]
    set length [string length $mad]
    binary scan $mad xcu number
    set digits [Digits $mad [dict get $message hidden]]
    set sections [ibis::dump::recall rows::Sections $number [dict get $message offset]]
    set notes [FieldNames $message]
    set lines {}
    foreach section $sections next [lrange $sections 1 end] {
        lassign $section label first fields
        set end [expr {$next eq "" ? $length : min($length, [lindex $next 1])}]
        if {$first >= $end} break
        foreach {name at size format} $fields {
            if {$at + $size > $length} continue
            set value [join [lrange $digits $at [expr {$at + $size - 1}]] ""]
            set value [if {[string first * $value] < 0} {format $format 0x$value} {list masked}]
            dict lappend notes [expr {$at / 4 * 4}] "$name $value"
        }
        lappend lines $label {*}[Rows $digits $notes $first $end [expr {$fields eq ""}]]
    }
    return $lines
}

# Two digits a byte, and stars for a byte of a key.
proc ::ibis::dump::rows::Digits {mad hidden} {
    set digits [regexp -all -inline .. [binary encode hex $mad]]
    if {$mad eq $hidden} {return $digits}
    lmap byte $digits other [regexp -all -inline .. [binary encode hex $hidden]] {
        if {$byte eq $other} {set byte} else {string cat **}
    }
}

# Row -> the attribute's fields that start in it.
proc ::ibis::dump::rows::FieldNames {message} {
    if {![dict exists $message fields]} return
    set notes {}
    foreach field [dict get [ibis::dump::recall ibis attribute info [dict get $message layout]] fields] {
        set name [dict get $field name]
        if {![dict exists $message fields $name] || ![Present $field $message]} continue
        set at [expr {[dict get $message offset] + [dict get $field offset] / 8}]
        dict lappend notes [expr {$at / 4 * 4}] $name
    }
    return $notes
}

# Variants may share a name, so the name alone does not tell which of them is there.
proc ::ibis::dump::rows::Present {field message} {
    if {[dict get $field when] eq ""} {return 1}
    set info [ibis::dump::recall ibis attribute info [dict get $message layout]]
    set data [string range [dict get $message mad] [dict get $message offset] end]
    set numbers [ibis attribute decode [dict get $info name] \
        [binary format a[dict get $info size] $data] -numeric]
    foreach {name values} [dict get $field when] {
        if {![dict exists $numbers $name] || [dict get $numbers $name] ni $values} {return 0}
    }
    return 1
}

proc ::ibis::dump::rows::Rows {digits notes first end fold} {
    set used $end
    while {$fold && $used > $first && [lindex $digits $used-1] eq "00"} {incr used -1}
    # A single row of zeros is as short as the words for it.
    if {$end - ($used + 3) / 4 * 4 <= 4} {set used $end}
    set lines {}
    for {set at $first} {$at < $used} {incr at 4} {
        set note [expr {[dict exists $notes $at] ? [join [dict get $notes $at] ", "] : ""}]
        set row [join [lrange $digits $at [expr {min($at + 4, $end) - 1}]] ""]
        lappend lines [string trimright [format "%6d  %-8s  %s" $at $row $note]]
    }
    if {$at < $end} {lappend lines [format "%6d  zeros to byte %d" $at [expr {$end - 1}]]}
    return $lines
}
