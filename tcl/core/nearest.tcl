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
        set slips [Slips $word $lower $limit]
        if {$slips > $limit || $slips >= $length} continue
        if {$slips < $limit} {lassign [list $slips] limit closest}
        lappend closest $name
    }
    foreach name [lrange $containing 0 7] {
        if {$name ni $closest} {lappend closest $name}
    }
    lrange $closest 0 3
}

# How many letters must be added, dropped, changed or swapped, if that is at most LIMIT; else more.
proc ::ibis::Slips {a b limit} {
    if {$a eq $b} {return 0}
    if {$limit == 0 || abs([string length $a] - [string length $b]) > $limit} {return [incr limit]}
    set same [string length [tcl::prefix longest [list $a $b] ""]]
    set a [string range $a $same end]
    set b [string range $b $same end]
    set rests [list [string range $a 1 end] [string range $b 1 end] \
        [string range $a 1 end] $b $a [string range $b 1 end]]
    if {[string range $a 0 1] eq [string reverse [string range $b 0 1]]} {
        lappend rests [string range $a 2 end] [string range $b 2 end]
    }
    set least $limit
    foreach {x y} $rests {
        if {$least > 0} {set least [expr {min($least, [Slips $x $y [expr {$least - 1}]])}]}
    }
    incr least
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
