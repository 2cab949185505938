# The old text of values. A type is a kind and its details; each kind has a pair of procedures:
#   Show_KIND NAME BYTES DETAIL...   the text of a field's bytes
#   Pack_KIND NAME TEXT DETAIL...    the reverse, or an error that names the field

namespace eval ::ibis::legacy {
    # Size in bytes -> its letter in `binary`.
    variable letters {1 c 2 S 4 I 8 W}
    variable shorthand {u8 {integer 1} u16 {integer 2} u24 {integer 3} u32 {integer 4} u64 wide}
}

proc ::ibis::legacy::SizeOf {type} {
    lassign $type kind first second
    switch -- $kind {
        integer - text - path {return $first}
        boolean {return 1}
        wide {return 8}
        gid {return 16}
        arbitration - routes {return 64}
        array {expr {$first * $second}}
        nested {dict get [Compiled $first] size}
        rows {expr {[dict get [Compiled $first] size] * $second}}
        union {return 0}
    }
}

proc ::ibis::legacy::BadValue {name expected text} {
    # A mistyped key is still nearly the key.
    if {[string match *key $name]} {ibis::refuse "$name must be $expected"}
    ibis::refuse "$name must be $expected, not [ibis::quote $text]"
}

# An integer as C writes it, so 010 is eight.
proc ::ibis::legacy::Integer {name text max {min 0}} {
    if {[regexp {^\s*\+?(0[xX]0*[[:xdigit:]]{1,16}|0+[0-7]{0,22}|[1-9][0-9]{0,19})\s*$} $text]} {
        set value [expr {$text + 0}]
        if {$value >= $min && $value <= $max} {return $value}
    }
    BadValue $name "an integer from $min to $max" $text
}

# A 64-bit value, which is hexadecimal with or without 0x.
proc ::ibis::legacy::Wide {name text} {
    if {![regexp {^\s*(?:0[xX])?0*([[:xdigit:]]{1,16})\s*$} $text -> digits]} {
        BadValue $name "up to 16 hexadecimal digits" $text
    }
    expr {"0x$digits" + 0}
}

# Constants and `expr` give decimal; what cannot have come from them is still hexadecimal.
proc ::ibis::legacy::ComponentMask {name text} {
    if {[regexp {^\s*[1-9][0-9]*\s*$} $text]} {return [Integer $name $text 0xffffffffffffffff]}
    Wide $name $text
}

proc ::ibis::legacy::Elements {name text {limit Inf}} {
    if {![string is list $text]} {BadValue $name "a list" $text}
    if {[llength $text] > $limit} {
        ibis::refuse "$name takes at most $limit entries, not [llength $text]"
    }
    return $text
}

proc ::ibis::legacy::Integers {name text max {limit Inf}} {
    lmap element [Elements $name $text $limit] {Integer $name $element $max}
}

# Exit ports, in decimal unless they start with 0x. The result is in the form that -dr takes.
proc ::ibis::legacy::Route {name text} {
    if {[string first , $text] >= 0} {
        # Only the new spelling has commas, and it may start with a 0 for the local node.
        if {[regexp {(^|,)\s*(,|$)} $text]} {BadValue $name "a list of ports" $text}
        set text [string map {, " "} [regsub {^\s*0\s*,} $text {}]]
    }
    set route 0
    foreach hop [Elements $name $text 63] {
        append route , [Integer "a port of $name" [regsub {^0+(?=[0-9])} $hop {}] 255]
    }
    return $route
}

proc ::ibis::legacy::Show_integer {name bytes size} {
    scan [binary encode hex $bytes] %llx
}

proc ::ibis::legacy::Pack_integer {name text size} {
    string range [binary format W [Integer $name $text [expr {(1 << 8 * $size) - 1}]]] 8-$size end
}

proc ::ibis::legacy::Show_wide {name bytes} {
    return 0x[binary encode hex $bytes]
}

proc ::ibis::legacy::Pack_wide {name text} {
    binary format W [Wide $name $text]
}

proc ::ibis::legacy::Show_gid {name bytes} {
    binary scan $bytes H16H16 prefix guid
    return 0x$prefix:0x$guid
}

proc ::ibis::legacy::Pack_gid {name text} {
    set halves [split $text :]
    if {[llength $halves] != 2} {BadValue $name "two hexadecimal halves joined by a colon" $text}
    binary format W2 [lmap half $halves {Wide "a half of $name" $half}]
}

proc ::ibis::legacy::Show_boolean {name bytes} {
    expr {$bytes eq "\0" ? "FALSE" : "TRUE"}
}

proc ::ibis::legacy::Pack_boolean {name text} {
    if {![string is boolean -strict $text]} {BadValue $name "TRUE or FALSE" $text}
    binary format c [string is true $text]
}

proc ::ibis::legacy::Show_text {name bytes size} {
    encoding convertfrom utf-8 [string range $bytes 0 [string first \0 $bytes\0]-1]
}

proc ::ibis::legacy::Pack_text {name text size} {
    set bytes [encoding convertto utf-8 $text]
    if {[string length $bytes] > $size && [string length $text] <= $size} {
        # Bytes that are not UTF-8 read as Latin-1, and ibdiagnet sets what it has read.
        set bytes [join [lmap char [split $text ""] {
            expr {[scan $char %c] < 256 ? $char : [encoding convertto utf-8 $char]}
        }] ""]
    }
    if {[string length $bytes] > $size} {BadValue $name "at most $size bytes" $text}
    binary format a$size $bytes
}

# A file name that reads as DEFAULT until a script sets one.
proc ::ibis::legacy::Show_path {name bytes size default} {
    if {[string index $bytes 0] eq "\0"} {return $default}
    Show_text $name $bytes $size
}

proc ::ibis::legacy::Pack_path {name text size default} {
    Pack_text $name $text $size
}

proc ::ibis::legacy::Show_array {name bytes size count} {
    variable letters
    binary scan $bytes [dict get $letters $size]u* values
    format [string repeat "0x%0[expr {2 * $size}]llx " $count] {*}$values
}

proc ::ibis::legacy::Pack_array {name text size count} {
    variable letters
    set values [Integers $name $text [expr {(1 << 8 * $size) - 1}] $count]
    binary format a[expr {$size * $count}] [binary format [dict get $letters $size]* $values]
}

# Pairs of a virtual lane and its weight. DIGITS is x or X.
proc ::ibis::legacy::Show_arbitration {name bytes digits} {
    binary scan $bytes cu* values
    format [string repeat "{0x%$digits 0x%02$digits} " 32] {*}$values
}

proc ::ibis::legacy::Pack_arbitration {name text digits} {
    set values {}
    foreach pair [Elements $name $text 32] {
        if {[llength [Elements $name $pair]] != 2} {BadValue $name "pairs of VL and weight" $pair}
        lassign $pair lane weight
        lappend values [Integer "a VL of $name" $lane 15] [Integer "a weight of $name" $weight 255]
    }
    binary format a64 [binary format c* $values]
}

# Pairs of an index and an exit port.
proc ::ibis::legacy::Show_routes {name bytes} {
    binary scan $bytes cu* ports
    set index -1
    join [lmap port $ports {string cat "{[incr index] $port} "}] ""
}

proc ::ibis::legacy::Pack_routes {name text} {
    ibis::refuse "$name cannot be set: it is no part of a query"
}

# The fields of a row that a script sees and sets.
proc ::ibis::legacy::Columns {class} {
    dict filter [dict get [Compiled $class] fields] script {name -} {
        expr {![string match resv* $name]}
    }
}

# COUNT structures of CLASS, after the field's own name. A table of one column is one line.
proc ::ibis::legacy::Show_rows {name bytes class count label} {
    set size [dict get [Compiled $class] size]
    set columns [Columns $class]
    set single [expr {[dict size $columns] == 1}]
    for {set index 0} {$index < $count} {incr index} {
        set entry [string range $bytes [expr {$index * $size}] end]
        set row [format %s%02d: $label $index]
        dict for {column field} $columns {
            if {!$single} {append row " -$column"}
            append row " 0x" [binary encode hex [string range $entry {*}[lrange $field 0 1]]]
        }
        lappend rows "{$row}"
    }
    if {$single} {return "-$name { [join $rows] } "}
    return "-$name\n  [join $rows "\n  "]\n "
}

# The rows are all plain, or all led by their index.
proc ::ibis::legacy::Pack_rows {name text class count label} {
    set size [dict get [Compiled $class] size]
    set columns [Columns $class]
    set width [dict size $columns]
    set table [binary format x[expr {$size * $count}]]
    set rows [Elements $name $text $count]
    set indexed [expr {[llength [Elements $name [lindex $rows 0]]] == $width + 1}]
    set index -1
    foreach row $rows {
        if {[llength [Elements $name $row]] != $width + $indexed} {
            BadValue $name "rows of [dict keys $columns], all or none led by an index" $row
        }
        incr index
        if {$indexed} {
            set row [lassign $row index]
            set index [Integer "an index of $name" $index [expr {$count - 1}]]
        }
        foreach {column field} $columns value $row {
            lassign $field first last - details
            set bytes [Pack_integer $column $value {*}$details]
            set table [binary format a*@[expr {$index * $size + $first}]a* $table $bytes]
        }
    }
    return $table
}

# A pair in hexadecimal for each value, its name numbered from FIRST.
proc ::ibis::legacy::Numbered {name first values} {
    incr first -1
    join [lmap value $values {format " {%s%d 0x%x} " $name [incr first] $value}] ""
}
