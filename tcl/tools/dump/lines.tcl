# The lines of pasted text, without what a terminal, a mail or a log has added to them.

package require ibis::fabric::files

namespace eval ::ibis::dump::lines {
    variable maxLine [expr {1 << 21}]
    # How far into a line a log's prefix may reach.
    variable maxPrefix 300
    # The start of a row that no prose or table resembles: 16 bytes, a long offset of 0,
    # a C array, or the first row of our own dump.
    variable row [string map {X {[[:xdigit:]]}} {(?x) (?:^|[\s>:\]]) (
        (?: (?:0x)?X{4,16}:?\s+ )?
            (?: (?:XX\s+){15}XX | (?:X{4}\s+){7}X{4} | (?:X{8}\s+){3}X{8} | X{16}\s+X{16} | X{32,} )
            (?:\s|$)
        | 0{7,8}:?(?:\s+(?:XX)+){4}
        | (?:0xXX,\s*){8}
        | 0\s+X{8}\s+BaseVersion
    )}]
}

proc ::ibis::dump::lines::clean {text} {
    variable maxLine
    set text [ibis::files::unixLines [string map {\ufeff "" \u00a0 " "} $text]]
    regsub -all {\x1b\[[0-9;]*[mK]} $text {} text
    set lines [split $text \n]
    ibis::files::need [expr {4 * [string length $text] + 300 * [llength $lines]}]
    set lines [lmap line $lines {
        incr number
        if {[string length $line] > $maxLine} {
            ibis::refuse "line $number is longer than [expr {$maxLine >> 20}] MiB"
        }
        string trim [string trimleft $line "> \t"]
    }]
    set known ""
    for {set i 0} {$i < [llength $lines]} {incr i} {
        set line [lindex $lines $i]
        if {$known ne "" && [regsub $known $line {} line]} {
            lset lines $i $line
            continue
        }
        set pattern [Prefix $line [lindex $lines [expr {$i + 1 + ([lindex $lines $i+1] eq "")}]]]
        if {$pattern eq ""} continue
        set known $pattern
        # The titles above the row have it too.
        for {set j $i} {$j >= 0 && [regsub $known [lindex $lines $j] {} line]} {incr j -1} {
            lset lines $j $line
        }
    }
    return $lines
}

# Logs differ without end, so a prefix is learnt from the first row behind it. Returns a pattern
# that also matches it with other numbers, or nothing.
proc ::ibis::dump::lines::Prefix {line next} {
    variable maxPrefix
    variable row
    if {[string length $line] < 24 || [string length $line] > $maxPrefix + 600
            || [regexp {^(?:0x)?(?:[[:xdigit:]]{2}|[[:xdigit:]]{4,}):?\s+[[:xdigit:]]+\s} $line]} return
    # The seconds of a time would pass for a byte.
    set plain [regsub {(\d:\d\d:)\d\d(?=\s)} $line {\1ss}]
    if {![regexp -indices $row $plain -> place]} return
    set prefix [string range $line 0 [lindex $place 0]-1]
    set rest [string range $line [lindex $place 0] end]
    if {[string length $prefix] > $maxPrefix || [IsRowStart $prefix $rest]} return

    regsub -all {[^\w\s]} [string trimright $prefix] {\\&} pattern
    regsub -all {\s+} [regsub -all {\d+} $pattern {\\d+}] {\\s*} pattern
    set pattern ^$pattern\\s*
    # A row alone is the value of some field, unless it is a whole MAD.
    if {[string length $rest] >= 512 || [regexp $pattern\[\[:xdigit:\]*\] $next]} {
        return $pattern
    }
}

# Whether what comes before REST is only more of the row, perhaps with a slip in it.
proc ::ibis::dump::lines::IsRowStart {prefix rest} {
    if {[regexp {[\{=]\s*$|0x\w\w,\s*$|^[[:xdigit:]\s]*$|^(?:[[:xdigit:]]{2}:)+$} $prefix]} {return 1}
    regexp {^\w+} $rest first
    expr {[regexp {(?:^|\s)(\w+)\s+$} $prefix -> last] && [string length $last] == [string length $first]
        && [regexp -all {[^[:xdigit:]]} $last] <= 1}
}
