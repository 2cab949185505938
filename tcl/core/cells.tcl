# A column of values as the cells of each form. One look at a whole column spares most of them a
# look at each cell.

namespace eval ::ibis::cells {}

# Applies the prefix once to each distinct value.
proc ::ibis::cells::Each {column args} {
    lmap value $column {
        if {[info exists known($value)]} {set known($value)} else {set known($value) [{*}$args $value]}
    }
}

proc ::ibis::cells::AreCounts {column} {
    set digits [join $column ""]
    expr {[string trim $digits 0123456789] eq "" && "" ni $column && [lsearch -glob $column 0?*] < 0}
}

# Whether the text is printable ASCII without a quote or a backslash.
proc ::ibis::cells::IsPlain {text} {
    expr {[string is ascii $text] && [string is print $text]
        && [string first \" $text] < 0 && [string first \\ $text] < 0}
}

proc ::ibis::cells::Quoted {column} {
    lmap value $column {string cat \" $value \"}
}

# A value in words. TRUTHS has those for false and true.
proc ::ibis::cells::Spell {truths type value} {
    ibis::format::text [switch -- [lindex $type 0] {
        boolean {if {$value ne ""} {lindex $truths [expr {!!$value}]}}
        bytes {binary encode hex $value}
        list {join [lmap item $value {Spell $truths [lindex $type 1] $item}] ", "}
        flags {join $value ", "}
        default {set value}
    }]
}

proc ::ibis::cells::table {type column} {
    if {$type in {string number name} && [string is print [join $column ""]]} {return $column}
    Each $column Spell {no yes} $type
}

proc ::ibis::cells::json {type column} {
    if {$type eq "number" && [AreCounts $column]} {return $column}
    if {$type eq "string" && [IsPlain [join $column ""]]} {return [Quoted $column]}
    Each $column ibis::json::encode $type
}

proc ::ibis::cells::csv {type column} {
    if {$type eq "number" && [AreCounts $column]} {return $column}
    if {$type eq "string" && "" ni $column && [IsPlain [set text [join $column ";"]]]
            && ![regexp {; *[-=+@]} ";$text"]} {
        return [Quoted $column]
    }
    Each $column Csv $type
}

# A spreadsheet takes a cell that starts with one of =+-@ for a formula, quoted or not. Where the
# comma is the decimal mark, it also starts a cell after each semicolon.
proc ::ibis::cells::Csv {type value} {
    set text [Spell {false true} $type $value]
    if {$text eq "" || $type eq "boolean"} {return $text}
    if {$type in {number name flags} && [ibis::json::IsNumber $text]} {return $text}
    regsub -all {(^|;)([\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])} $text {\1'\2} text
    string cat \" [string map {\" \"\"} $text] \"
}

proc ::ibis::cells::xml {text} {
    string map {& &amp; < &lt; > &gt; \" &quot;} [ibis::format::text $text]
}
