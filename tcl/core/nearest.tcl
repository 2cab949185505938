# The names that a misspelt word may have meant.

namespace eval ::ibis {
    namespace export nearest suggestion unknown
}

# Up to four of NAMES, in any letter case: those that the fewest slips of typing lead to, then those
# that contain the word.
proc ::ibis::nearest {word names} {
    set word [string tolower $word]
    set length [string length $word]
    if {$length == 0 || $length > 80} return
    set limit [expr {$length < 5 ? 1 : $length < 12 ? 2 : 3}]
    set closest {}
    set containing {}
    foreach name [lsort -unique -dictionary $names] {
        set lower [string tolower $name]
        if {$length > 2 && [string first $word $lower] >= 0} {lappend containing $name}
        set slips [c::slips $word $lower $limit]
        if {$slips > $limit || $slips >= $length} continue
        if {$slips < $limit} {lassign [list $slips] limit closest}
        lappend closest $name
    }
    foreach name [lrange $containing 0 7] {
        if {$name ni $closest} {lappend closest $name}
    }
    lrange $closest 0 3
}

# "; try a or b", or nothing.
proc ::ibis::suggestion {word names} {
    set near [lmap name [nearest $word $names] {
        if {[regexp {^[-\w./]+$} $name]} {set name} else {quote $name}
    }]
    if {[llength $near]} {return "; try [choices $near]"}
}

# Refuses WORD as a WHAT. With no name near it, the message lists them all.
proc ::ibis::unknown {what word names} {
    set hint [suggestion $word $names]
    if {$hint eq ""} {set hint ": must be [choices $names]"}
    refuse "bad $what [quote $word]$hint"
}
