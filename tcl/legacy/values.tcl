# The old text of values. A type is a kind and its details; each kind has a pair of procedures:
#   View_KIND NAME DETAIL...        a template for the text of a field (see Reader)
#   Pack_KIND NAME TEXT DETAIL...   the field's bytes, or an error that names it

namespace eval ::ibis::legacy {
    # Size in bytes -> its letter in `binary`.
    variable letters {1 c 2 S 4 I 8 W}
    variable shorthand {u8 {integer 1} u16 {integer 2} u32 {integer 4} u64 wide}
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

# Returns a script that returns the text of TEMPLATE, for the bytes that the word SOURCE gives.
# A template is a quoted word of Tcl in which <CODE> is the next value as `binary scan` reads it.
proc ::ibis::legacy::Reader {source template} {
    set codes ""
    set variables {}
    foreach {literal code} [split $template <>] {
        append text $literal
        append codes $code
        if {$code eq "" || [string match {[@x]*} $code]} continue
        lappend variables v[llength $variables]
        append text "\${[lindex $variables end]}"
    }
    return "binary scan $source [list $codes] $variables; return \"$text\""
}

proc ::ibis::legacy::BadValue {name expected text} {
    # A mistyped key is still nearly the key.
    if {[string match *key $name]} {ibis::refuse "$name must be $expected"}
    ibis::refuse "$name must be $expected, not [ibis::quote $text]"
}

# An integer as C writes it, so 010 is eight.
proc ::ibis::legacy::Integer {name text max {min 0}} {
    if {[string is entier -strict $text] && $text >= $min && $text <= $max} {
        return [expr {$text + 0}]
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

# Returns the route as -dr takes it, which also checks it. Only the new spelling has commas, and
# may start with a 0 for the local node.
proc ::ibis::legacy::Route {name text} {
    if {[string first , $text] < 0} {return "0 $text"}
    return $text
}

# The hops of a route that -dr refused. Raises an error if they could not be put in a MAD.
proc ::ibis::legacy::Hops {route} {
    set hops [split [regsub -all {\s*,\s*|\s+} [string trim $route] ,] ,]
    if {[lindex $hops 0] eq "0"} {set hops [lrange $hops 1 end]}
    lmap hop [Elements dr $hops 63] {
        if {![regexp {^([0-9]+|0[xX][[:xdigit:]]+)$} $hop]} {BadValue dr "a list of ports" $hop}
        Integer "a port of dr" [regsub {^0+(?=[0-9])} $hop {}] 255
    }
}

proc ::ibis::legacy::View_integer {name size} {
    dict get {1 <cu> 2 <Su> 3 {[expr {<cu> * 0x10000 + <Su>}]} 4 <Iu>} $size
}

proc ::ibis::legacy::Pack_integer {name text size} {
    string range [binary format W [Integer $name $text [expr {(1 << 8 * $size) - 1}]]] 8-$size end
}

proc ::ibis::legacy::View_wide {name} {
    return 0x<H16>
}

proc ::ibis::legacy::Pack_wide {name text} {
    binary format W [Wide $name $text]
}

proc ::ibis::legacy::View_gid {name} {
    return 0x<H16>:0x<H16>
}

proc ::ibis::legacy::Pack_gid {name text} {
    set halves [split $text :]
    if {[llength $halves] != 2} {BadValue $name "two hexadecimal halves joined by a colon" $text}
    binary format W2 [lmap half $halves {Wide "a half of $name" $half}]
}

proc ::ibis::legacy::View_boolean {name} {
    return {[lindex {FALSE TRUE} <cu>]}
}

proc ::ibis::legacy::Pack_boolean {name text} {
    if {![string is boolean -strict $text]} {BadValue $name "TRUE or FALSE" $text}
    binary format c [string is true $text]
}

proc ::ibis::legacy::View_text {name size} {
    return "\[Text <a$size>\]"
}

proc ::ibis::legacy::Text {bytes {default ""}} {
    set end [string first \0 $bytes]
    if {$end == 0} {return $default}
    if {$end > 0} {set bytes [string range $bytes 0 $end-1]}
    # Without the NUL, Tcl would read past a character that the field's end cuts short.
    string trimright [encoding convertfrom utf-8 $bytes\0] \0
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
proc ::ibis::legacy::View_path {name size default} {
    return "\[Text <a$size> $default\]"
}

proc ::ibis::legacy::Pack_path {name text size default} {
    Pack_text $name $text $size
}

proc ::ibis::legacy::View_array {name size count} {
    string repeat "0x<H[expr {2 * $size}]> " $count
}

proc ::ibis::legacy::Pack_array {name text size count} {
    variable letters
    set values [Integers $name $text [expr {(1 << 8 * $size) - 1}] $count]
    binary format a[expr {$size * $count}] [binary format [dict get $letters $size]* $values]
}

# Pairs of a virtual lane and its weight. DIGITS is x or X.
proc ::ibis::legacy::View_arbitration {name digits} {
    return "\[format {[string repeat "{0x%$digits 0x%02$digits} " 32]} {*}<cu64>\]"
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
proc ::ibis::legacy::View_routes {name} {
    for {set index 0} {$index < 64} {incr index} {append template "{$index <cu>} "}
    return $template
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
proc ::ibis::legacy::View_rows {name class count label} {
    set fields [dict get [Compiled $class] fields]
    set columns [Columns $class]
    set single [expr {[dict size $columns] == 1}]
    set entry ""
    dict for {column field} $fields {
        set size [expr {[lindex $field 1] - [lindex $field 0] + 1}]
        if {![dict exists $columns $column]} {
            append entry <x$size>
            continue
        }
        if {!$single} {append entry " -$column"}
        append entry " 0x<H[expr {2 * $size}]>"
    }
    for {set index 0} {$index < $count} {incr index} {
        lappend rows [format "{%s%02d:%s}" $label $index $entry]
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
