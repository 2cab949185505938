# What a MAD says: its header, its attribute's fields and its status.

package require ibis::core::mad
package require ibis::fabric::files

namespace eval ::ibis::dump {
    variable methods {
        1 Get  2 Set  3 Send  5 Trap  6 Report  7 TrapRepress  18 GetTable  19 GetTraceTable
        20 GetMulti  21 Delete
    }
    variable rmppTypes {1 DATA 2 ACK 3 STOP 4 ABORT}
    variable known {}
    # Tcl aborts when memory runs out, so work goes on only while this much is free.
    variable reserve [expr {64 << 20}]
}

# A command's result, kept until `forget`: a capture asks the same of the registry at every MAD.
proc ::ibis::dump::recall {args} {
    variable known
    if {![dict exists $known $args]} {dict set known $args [{*}$args]}
    dict get $known $args
}

# Attributes may have been declared since the last dump.
proc ::ibis::dump::forget {} {
    variable known {}
}

proc ::ibis::dump::class {number} {
    recall ibis attribute class $number
}

proc ::ibis::dump::methodName {number} {
    variable methods
    if {![dict exists $methods [expr {$number & 0x7f}]]} {return [format 0x%02x $number]}
    return [dict get $methods [expr {$number & 0x7f}]][expr {$number & 0x80 ? "Resp" : ""}]
}

# The kind of RMPP packet, or empty for a MAD that is none.
proc ::ibis::dump::rmppType {mad} {
    variable rmppTypes
    if {[binary scan $mad xcu@24cucucu class version type flags] != 4 || $version != 1
            || !($flags & 1) || ![dict exists $rmppTypes $type]
            || ![dict get [class $class] rmpp]} return
    dict get $rmppTypes $type
}

# Returns a dict:
#   class method attribute modifier tid status   the header; the first three by name where known
#   cause      what the status means
#   route      of a directed SMP
#   layout     the attribute's name if it is declared, and `offset`, where its data starts
#   fields     a dict; `records`, a list of them, in an SA table
#   partial    1 for a table that was cut short
#   mad        the bytes, with keys as 0; `hidden`, the same with keys as all ones
# MASKED has the offsets of the bytes of keys that were zeroed earlier.
proc ::ibis::dump::examine {mad showKeys {masked {}}} {
    set hidden $mad
    if {!$showKeys} {lassign [ibis::mad::maskKeys $mad] mad hidden}
    if {[llength $masked]} {set hidden [WithOnes $hidden $masked]}
    binary scan $mad xcuxcuSuxcuWuSux2Iu number method status hops tid id modifier
    set class [class $number]
    set oui 0
    if {[dict get $class oui] && [binary scan $mad @36Iu oui]} {set oui [expr {$oui & 0xffffff}]}
    if {$number == 0x81} {set status [expr {$status & 0x7fff}]}
    set layout [recall ibis attribute find $number $id $oui]

    set attribute [if {$layout eq ""} {format 0x%04x $id} {set layout}]
    set message [dict create class [ClassName $number] method [methodName $method] \
        attribute $attribute modifier $modifier \
        tid [format 0x%016llx $tid] status $status cause [ibis::mad::statusText $number $status] \
        layout $layout offset [dict get $class offset] mad $mad hidden $hidden]
    if {$number == 0x81 && [binary scan $mad @129cu[expr {min($hops, 63)}] ports]} {
        dict set message route [join [list 0 {*}$ports] ,]
    }
    if {$layout eq "" || [rmppType $mad] ni {{} DATA}} {return $message}

    set info [recall ibis attribute info $layout]
    set at [dict get $info offset]
    if {$at eq "" || $at == 0 || [llength [dict get $info classes]] > 1} {
        set at [dict get $class offset]
    }
    dict set message offset $at
    if {$number == 0x03 && $method == 0x92 && [binary scan $mad @44Su words]} {
        set records {}
        set step [expr {8 * $words}]
        for {} {$step && $at + $step <= [string length $mad]} {incr at $step} {
            if {[llength $records] % 1024 == 1023} {ibis::files::need $::ibis::dump::reserve}
            lappend records [Fields $info $mad $hidden $at [expr {$at + $step - 1}]]
        }
        dict set message records $records
        if {$step && [IsCut $mad]} {dict set message partial 1}
        return $message
    }
    dict set message fields [Fields $info $mad $hidden $at end]
}

proc ::ibis::dump::WithOnes {bytes offsets} {
    set ones {}
    set from 0
    foreach at $offsets {
        if {$at >= [string length $bytes]} break
        append ones [string range $bytes $from $at-1] [binary format c -1]
        set from [expr {$at + 1}]
    }
    append ones [string range $bytes $from end]
}

# Whether one full MAD is only the start of a table, as ibsim delivers it.
proc ::ibis::dump::IsCut {mad} {
    binary scan $mad @26cu flags
    expr {[string length $mad] == 256 && !($flags & 4) && ($flags & 3) != 3}
}

proc ::ibis::dump::ClassName {number} {
    if {$number == 0x81} {return SMP}
    set name [dict get [class $number] name]
    if {[string is integer $name]} {return [format 0x%02x $number]}
    return $name
}

# Fields beyond the end of a short MAD are left out, so that they do not read as 0.
proc ::ibis::dump::Fields {info mad hidden first last} {
    set size [dict get $info size]
    set data [string range [string range $mad $first $last] 0 $size-1]
    set ones [string range [string range $hidden $first $last] 0 $size-1]
    set fields [ibis::attribute::decode [dict get $info name] [binary format a$size $data]]
    if {[string length $data] == $size && $data eq $ones} {return $fields}

    set masked [ibis attribute decode [dict get $info name] [binary format a$size $ones]]
    foreach field [dict get $info fields] {
        set name [dict get $field name]
        if {![dict exists $fields $name]} continue
        if {[fieldEnd $field] > 8 * [string length $data]} {
            dict unset fields $name
        } elseif {[dict get $field type] eq "key" && [dict exists $masked $name]
                && [dict get $masked $name] ne [dict get $fields $name]} {
            dict set fields $name masked
        }
    }
    return $fields
}

# The bit after a field's last.
proc ::ibis::dump::fieldEnd {field} {
    dict with field {}
    expr {$offset + $width + ($count eq "" || $count == 0 ? 0 : ($count - 1) * $stride)}
}
