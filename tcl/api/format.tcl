# Text for people. Nothing here prints.

namespace eval ::ibis::format {
    # Controls, line separators and the marks that reorder text.
    variable unsafe {[\u0000-\u001f\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]}
}

# Makes a string harmless on a terminal.
proc ::ibis::format::text {string} {
    variable unsafe
    if {![regexp $unsafe $string]} {return $string}
    set map {}
    foreach char [lsort -unique [regexp -all -inline $unsafe $string]] {
        scan $char %c code
        lappend map $char [format [expr {$code < 256 ? {\x%02x} : {\u%04x}}] $code]
    }
    string map $map $string
}

# Aligns ROWS, lists of cells, under HEADINGS, which may be empty. Cells are made harmless.
proc ::ibis::format::table {headings rows} {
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
