# Tables for a terminal: as wide as it is, with faults in colour. Nothing is ever cut off.

package require ibis::core::format

namespace eval ::ibis::terminal {
    # The least width in which the last column may wrap.
    variable leastWrap 30
    variable indent "    "
    # The headings of columns that hold sentences.
    variable sentences {{} Message Advice Remark Note For}

    variable codes {red 31 yellow 33 green 32}
    # The colours of words under the keys of `states`. Any text under a key of `faults` is red,
    # and so is a row that starts with an exclamation mark.
    variable states {severity state physical status result}
    variable faults {fault faults problem problems errors}
    variable words {
        error red  fail red  failed red  faulty red  timeout red  refused red  down red  disabled red
        warning yellow  init yellow  armed yellow  polling yellow  skipped yellow  incomplete yellow
        gap yellow  unread yellow  pass green  passed green  ok green
    }
}

proc ::ibis::terminal::paint {colour text} {
    variable codes
    if {$colour eq "" || !$::ibis::format::colour} {return $text}
    regsub {^( *)(.*[^ ])} $text "\\1\x1b\[[dict get $codes $colour]m\\2\x1b\[0m"
}

proc ::ibis::terminal::ColourOf {key cell} {
    variable states
    variable faults
    variable words
    set key [lindex [split $key .] end]
    if {$key in $faults && $cell ni {{} 0 -}} {return red}
    set word [string tolower $cell]
    if {$key in $states && [dict exists $words $word]} {dict get $words $word}
}

# A column of amounts, with 12.3M for 12345678. A number that names something stays as it is.
proc ::ibis::terminal::withUnits {key type cells} {
    if {$type ni {number name} || [regexp -nocase {time|serial|key|id$|vendor|device|value} $key]} {return $cells}
    lmap cell $cells {if {[regexp {^[1-9]\d{5,}$} $cell]} {ibis::format::units $cell} else {set cell}}
}

# The lines of TEXT, broken at spaces. A longer word, or a name in quotes, stays whole.
proc ::ibis::terminal::wrap {text width} {
    if {[string length $text] <= $width} {return [list $text]}
    set lines {}
    set line ""
    foreach piece [regexp -all -inline { *(?:"[^"]*"|[^ ])+} $text] {
        if {$line ne "" && [string length $line$piece] > $width} {
            lappend lines $line
            set line [string trimleft $piece " "]
        } else {
            append line $piece
        }
    }
    lappend lines $line
}

# TEXT with each place in its short form: leaf-1/3 for "MF0;leaf-1:MQM9700/U1"[3], and gpu7/mlx5_0/1 for
# "gpu7 mlx5_0"[1]. Both forms name the same port.
proc ::ibis::terminal::shortened {text} {
    regsub -all {(\m0x[[:xdigit:]]{16})\[(\d+)\]} $text {\1/\2} text
    if {[string first \" $text] < 0} {return $text}
    # No cell holds a NUL, so that marks the ends of a short name.
    regsub -all {"MF0;([[:alpha:]][-\w]*):[-\w]+/U1"} $text \0\\1\0 text
    regsub -all {"([[:alpha:]][-\w]*) ((?:mlx|HCA-|hfi|qib)\w*) ?"} $text \0\\1/\\2\0 text
    string map {\0 ""} [regsub -all {\0\[(\d+)\]} $text {/\1}]
}

# Whether the table needs no more than a line for each row.
proc ::ibis::terminal::fits {headings rows} {
    expr {[Total [Widths [lmap row [list $headings {*}$rows] {lmap cell $row {shortened $cell}}]]] <= $::ibis::format::columns}
}

# Returns the lines of a table. Places take their short form. If it is too wide, its empty columns are
# left out. Then the last column wraps, or else the columns that do not fit follow below their row.
# KEYS choose the colours.
proc ::ibis::terminal::table {headings rows {keys {}}} {
    variable leastWrap
    set room $::ibis::format::columns
    lassign [WithPlaces $headings $rows $keys] headings rows keys
    set named [lsearch -all -regexp $keys {(^|\.)name$}]
    set headings [lmap cell $headings {shortened $cell}]
    set rows [lmap row $rows {
        foreach at $named {lset row $at [regsub {^MF0;([[:alpha:]][-\w]*):[-\w]+/U1$} [lindex $row $at] {\1}]}
        lmap cell $row {shortened $cell}
    }]
    set widths [Widths $rows]
    set full [Widths [list $headings {*}$rows]]
    set kept [lsearch -all -not -exact [expr {[Total $full] > $room ? $widths : $full}] 0]
    if {[llength $headings] && [llength $rows] && [llength $kept] < [llength $full]} {
        lassign [lmap row [list $headings $keys] {lmap at $kept {lindex $row $at}}] headings keys
        set rows [lmap row $rows {lmap at $kept {lindex $row $at}}]
    }
    set widths [Widths [list $headings {*}$rows]]
    set count [llength $widths]
    while {$count > 1 && [Total [lrange $widths 0 $count-1]] > $room} {incr count -1}
    set space "  "
    # One space between the columns is better than a second line for every row.
    if {$count < [llength $widths] && [lindex $headings $count] ni $::ibis::terminal::sentences
            && [Total [lrange $widths 0 $count]] - $count <= $room} {
        set space " "
        incr count
    }
    set start [expr {$count == [llength $widths] ? 0 : [Total [lrange $widths 0 end-1]] + 2}]
    set wraps [expr {$start && $space ne " " && $room - $start >= $leastWrap}]
    if {$wraps} {set count [llength $widths]}

    set lines {}
    if {[join $headings ""] ne ""} {lappend lines [Line [lrange $headings 0 $count-1] $widths {} $space]}
    foreach row $rows {
        set colours [lmap key $keys cell $row {ColourOf $key $cell}]
        if {[lindex $row 0] eq "!"} {set colours [lrepeat [llength $row] red]}
        if {$wraps && [llength $row] == $count} {
            set more [lassign [wrap [lindex $row end] [expr {$room - $start}]] first]
            lappend lines [Line [lreplace $row end end $first] $widths $colours $space] \
                {*}[lmap text $more {string cat [string repeat " " $start] [paint [lindex $colours end] $text]}]
        } else {
            lappend lines [Line [lrange $row 0 $count-1] $widths $colours $space] \
                {*}[Below {*}[lmap all [list $headings $row $colours] {lrange $all $count end}]]
        }
    }
    return $lines
}

# A name and the port after it become one place, which can be pasted into the next command.
proc ::ibis::terminal::WithPlaces {headings rows keys} {
    set at [lsearch -exact $keys name]
    if {$at < 0 || [lindex $keys $at+1] ne "port"} {return [list $headings $rows $keys]}
    list [lreplace $headings $at $at+1 [regsub {^Name$} [lindex $headings $at] Place]] [lmap row $rows {
        lassign [lrange $row $at $at+1] name number
        set place [shortened \"$name\"[if {$number ne ""} {string cat \[$number\]}]]
        if {[regexp {^"([[:alpha:]][-\w]*)?"$} $place]} {set place $name}
        if {[regexp {^0x[[:xdigit:]]{16}} $name]} {set place $name[if {$number ne ""} {string cat / $number}]}
        lreplace $row $at $at+1 $place
    }] [lreplace $keys $at $at+1 place]
}

proc ::ibis::terminal::Widths {rows} {
    set widths {}
    foreach row $rows {
        set widths [lmap cell $row width $widths {expr {max([string length $cell], $width eq "" ? 0 : $width)}}]
    }
    return $widths
}

proc ::ibis::terminal::Total {widths} {
    tcl::mathop::+ {*}$widths [expr {2 * [llength $widths] - 2}]
}

proc ::ibis::terminal::Line {cells widths colours space} {
    set at -1
    string trimright [join [lmap cell $cells {
        paint [lindex $colours [incr at]] [format %-*s [lindex $widths $at] $cell]
    }] $space] " "
}

# The cells that did not fit in their row. A sentence has lines of its own, and needs no heading.
proc ::ibis::terminal::Below {headings cells colours} {
    variable indent
    set room [expr {$::ibis::format::columns - [string length $indent]}]
    set lines {}
    set used $room
    foreach heading $headings cell $cells colour $colours {
        if {$cell eq ""} continue
        set isSentence [expr {$heading in $::ibis::terminal::sentences}]
        if {!$isSentence} {set cell "$heading: $cell"}
        if {$heading eq "Advice"} {set cell "-> $cell"}
        if {!$isSentence && [incr used [expr {[string length $cell] + 2}]] <= $room} {
            lset lines end "[lindex $lines end]  [paint $colour $cell]"
            continue
        }
        foreach text [wrap $cell $room] {lappend lines $indent[paint $colour $text]}
        set used [expr {$isSentence ? $room : [string length $text]}]
    }
    return $lines
}
