# How two replies differ. A difference is a list of a field's name, its old value and its new one.

namespace eval ::ibis::replay {
    # The fields of a reply's header that do not depend on its way.
    variable replyHeader {BaseVersion ClassVersion Method AttributeID Reserved1 AttributeModifier Reserved2 AttributeOffset OUI}
    # The words of -ignore that stand for several patterns, as in `diff -fields`.
    variable groups {
        moving {
            *Counters* *Details Port*DataSL PortVLOp* PortVLXmit* PortSamples* TimeStamp SMInfo*.ActCount
            MlnxGeneralInfo.UpTime *.LocalPortNum SwitchInfo*.PortStateChange PortInfo*.*Violations
        }
        identity {
            *.*GUID NodeDescription PortInfo.LID *.LocalPortNum LinearForwardingTable
            MulticastForwardingTable SwitchInfo.*FDBTop
        }
    }
}

proc ::ibis::replay::Patterns {text} {
    variable groups
    concat {*}[lmap word [regexp -all -inline {[^\s,]+} $text] {
        if {[dict exists $groups [string tolower $word]]} {dict get $groups [string tolower $word]} {list $word}
    }]
}

# A pattern names an attribute, a field with all of its entries, or ATTRIBUTE.FIELD.
proc ::ibis::replay::IsIgnored {patterns attribute field} {
    set array [lindex [split $field .] 0]
    set names [list $attribute $field $array $attribute.$field $attribute.$array]
    # A device that now refuses its counters has changed, although they always move.
    if {$array eq "header"} {set patterns [lsearch -all -inline -nocase $patterns *header*]}
    foreach pattern $patterns {
        foreach name $names {
            if {[string match -nocase $pattern $name]} {return 1}
        }
    }
    return 0
}

proc ::ibis::replay::StatusText {header} {
    set status [dict get $header Status]
    format "0x%04x (%s)" $status [ibis::mad::statusText [dict get $header MgmtClass] $status]
}

# OLD is a message of the capture, and NEW the bytes of a reply.
proc ::ibis::replay::Compare {old new} {
    variable replyHeader
    set mad [dict get $old mad]
    if {![llength [dict get $old masked]] && [string replace $mad 8 15] eq [string replace $new 8 15]} return
    # Keys are compared only as being there or not, and so are never printed.
    foreach at [dict get $old masked] {set mad [string replace $mad $at $at \xff]}
    lassign [lmap bytes [list $mad $new] {lindex [ibis::mad::maskKeys $bytes] 1}] mad new
    lassign [list [Header $mad] [Header $new]] before after
    if {[dict get $before Status] != [dict get $after Status]} {
        return [list [list header.Status [StatusText $before] [StatusText $after]]]
    }
    set differences [lmap name $replyHeader {
        if {![dict exists $before $name] || ![dict exists $after $name] || [dict get $before $name] eq [dict get $after $name]
            || $name eq "Reserved2" && [dict get $before MgmtClass] != [dict get $after MgmtClass]} continue
        list header.$name {*}[lmap header [list $before $after] {
            if {$name eq "Reserved2"} {dict get $header $name} {format 0x%x [dict get $header $name]}
        }]
    }]
    # The data of a refusal means nothing.
    if {[dict get $before Status]} {return $differences}
    set facts [Class [dict get $before MgmtClass]]
    set last [expr {[dict get $facts rmpp] ? "end" : [dict get $facts offset] + [dict get $facts size] - 1}]
    lassign [lmap bytes [list $mad $new] {string range $bytes [dict get $old offset] $last}] mad new
    if {$mad eq $new} {return $differences}
    set layout [if {[dict exists $old fields] || [dict exists $old records]} {dict get $old attribute}]
    if {[dict exists $old records]} {
        return [concat $differences [Tables $layout [Records $layout $mad $before] [Records $layout $new $after]]]
    }
    concat $differences [Data $layout $mad $new]
}

proc ::ibis::replay::Records {layout data header} {
    set stride [expr {8 * [dict get $header AttributeOffset]}]
    set size [dict get [ibis attribute info $layout] size]
    set records {}
    for {set at 0} {$stride && $at + $size <= [string length $data]} {incr at $stride} {
        lappend records [string range $data $at [expr {$at + $size - 1}]]
    }
    return $records
}

# The SA may list its records in any order, so those that both tables have are set aside first.
proc ::ibis::replay::Tables {layout old new} {
    set surplus {}
    foreach record $old {dict incr surplus $record}
    foreach record $new {dict incr surplus $record -1}
    lassign [lmap records [list $old $new] sign {1 -1} {
        set number 0
        lmap record $records {
            incr number
            if {$sign * [dict get $surplus $record] <= 0} continue
            dict incr surplus $record [expr {-$sign}]
            list $number $record
        }
    }] lost added
    if {[llength $old] != [llength $new]} {return [list [list records [llength $old] [llength $new]]]}
    concat {*}[lmap before $lost after $added {
        lmap difference [Data $layout [lindex $before 1] [lindex $after 1]] {
            lset difference 0 "[lindex $difference 0].(record [lindex $before 0])"
        }
    }]
}

# Each value of decoded FIELDS by its whole name, such as Port.5. The bits that they take are set
# in the array in COVERED.
proc ::ibis::replay::Flat {layout fields base coveredName} {
    upvar 1 $coveredName covered
    set flat {}
    foreach field [dict get [ibis attribute info $layout] fields] {
        dict with field {}
        if {![dict exists $fields $name]} continue
        set index -1
        foreach value [if {$count} {dict get $fields $name} {list [dict get $fields $name]}] {
            set at [expr {$base + $offset + [incr index] * $stride}]
            set whole $name[if {$count} {string cat . $index}]
            if {$type eq "layout"} {
                dict for {inner found} [Flat $layout $value $at covered] {dict set flat $whole.$inner $found}
                continue
            }
            for {set bit $at} {$bit < $at + $width} {incr bit} {set covered($bit) {}}
            if {$type eq "key" && $value != 0} {set value masked}
            if {$type eq "hex" && [string is entier -strict $value]} {set value [format 0x%0*llx [expr {($width + 3) / 4}] $value]}
            dict set flat $whole $value
        }
    }
    return $flat
}

# The fields that differ, and then the bytes in which other bits do.
proc ::ibis::replay::Data {layout old new} {
    set differences {}
    if {[string length $old] != [string length $new]} {lappend differences [list length [string length $old] [string length $new]]}
    if {$layout ne ""} {
        set padding [string repeat \0 256]
        lassign [lmap data [list $old $new] {Flat $layout [ibis::attribute::decode $layout $data$padding] 0 covered}] before after
        foreach name [dict keys [dict merge $before $after]] {
            set values [lmap fields [list $before $after] {if {[dict exists $fields $name]} {dict get $fields $name} {list absent}}]
            if {[lindex $values 0] ne [lindex $values 1]} {lappend differences [list $name {*}$values]}
        }
    }
    binary scan $old cu* oldBytes
    binary scan $new cu* newBytes
    set at -1
    foreach before $oldBytes after $newBytes {
        incr at
        if {$before eq "" || $after eq "" || $before == $after} continue
        set mask 0
        for {set bit 0} {$bit < 8} {incr bit} {set mask [expr {$mask << 1 | ![info exists covered([expr {8 * $at + $bit}])]}]}
        if {($before ^ $after) & $mask} {
            lappend differences [list [expr {$layout eq "" ? "byte" : "reserved"}].$at \
                [format 0x%02x [expr {$before & $mask}]] [format 0x%02x [expr {$after & $mask}]]]
        }
    }
    return $differences
}
