# Text for people. Nothing here prints.

namespace eval ::ibis::format {
    namespace export lines table text units whole

    # The width of the terminal that a result is being shown on, or 0, and whether it takes colour.
    variable columns 0
    variable colour 0

    # Controls, line separators, the marks that reorder text, and the two characters that XML bars.
    variable unsafe {[\u0000-\u001f\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]}

    variable anonymous [join {
        {^\s*$} {Mellanox Technologies} {^\s*(QLogic|Voltaire|Intel|NVIDIA) .*HCA\d*\s*$}
        {^\s*(localhost(\.\S*)?|\(none\))(\s|$)} {^\s*(mlx\d_\d+|HCA-\d+)\s*$}
    } |]
}

# Whether a description is one that any number of nodes have: none, the maker's, or localhost.
proc ::ibis::format::isAnonymous {description} {
    variable anonymous
    regexp -nocase $anonymous $description
}

# Tcl 8.6 keeps a character above U+FFFF as two halves, which `string range` may part. No encoding
# can hold one half, so this spells it \uNNNN.
proc ::ibis::format::whole {string} {
    if {![regexp {[\ud800-\udfff]} $string]} {return $string}
    set pieces [regexp -all -inline {([^\ud800-\udfff]+|[\ud800-\udbff][\udc00-\udfff])|.} $string]
    join [lmap {piece sound} $pieces {
        if {$sound ne ""} {set sound} else {format {\u%04x} [scan $piece %c]}
    }] ""
}

# Makes a string harmless on a terminal.
proc ::ibis::format::text {string} {
    variable unsafe
    if {![regexp {[^ -~]} $string]} {return $string}
    set string [whole $string]
    set map {}
    foreach char [lsort -unique [regexp -all -inline $unsafe $string]] {
        scan $char %c code
        lappend map $char [format [expr {$code < 256 ? {\x%02x} : {\u%04x}}] $code]
    }
    string map $map $string
}

# The same for text whose lines and tabs are to stay.
proc ::ibis::format::lines {text} {
    join [lmap line [split $text \n] {
        join [lmap part [split $line \t] {text $part}] \t
    }] \n
}

# Aligns ROWS, lists of cells, under HEADINGS, which may be empty. Cells are made harmless.
proc ::ibis::format::table {headings rows} {
    variable columns
    if {$columns} {
        package require ibis::core::terminal
        set rows [lassign [lmap row [list $headings {*}$rows] {lmap cell $row {text $cell}}] headings]
        return [join [ibis::terminal::table $headings $rows] \n]
    }
    if {[llength $headings]} {set rows [linsert $rows 0 $headings]}
    set widths {}
    set rows [lmap row $rows {
        # One look at the whole row spares a look at each cell.
        if {![string is print [join $row ""]]} {set row [lmap cell $row {text $cell}]}
        set widths [lmap cell $row width $widths {
            set length [string length $cell]
            expr {$width eq "" || $length > $width ? $length : $width}
        }]
        set row
    }]
    set pattern [join [lmap width $widths {string cat %- $width s}] "  "]
    set blanks [lrepeat [llength $widths] {}]
    join [lmap row $rows {string trimright [format $pattern {*}$row {*}$blanks] " "}] \n
}

# A number in three digits and a prefix, as 12.3M or 1.50 GB/s. A count below 100,000 stays exact.
proc ::ibis::format::units {number {unit {}}} {
    if {![string is double -strict $number]} {return $number}
    set space [if {$unit ne ""} {string cat " "}]
    if {[string is entier $number] && abs($number) < ($unit eq "" ? 100000 : 1000)} {return $number$space$unit}
    foreach prefix {{} k M G T P E} {
        if {abs($number) < 999.5 || $prefix eq "E"} break
        set number [expr {$number / 1000.0}]
    }
    set decimals [expr {$number == 0 || abs($number) >= 99.95 ? 0 : abs($number) >= 9.995 ? 1 : 2}]
    return [format %.*f $decimals $number]$space$prefix$unit
}
