# Rows that start with an offset, and may end with their bytes as characters. hex.tcl says what
# ROWS and a run are.

namespace eval ::ibis::dump::offsets {}

# An offset ends in a colon, or is unlike the words behind it and like the one below it.
proc ::ibis::dump::offsets::present {rows} {
    lassign $rows - line - next
    if {[regexp {^(?:0[xX])?[[:xdigit:]]+:\s} $line]} {return 1}
    if {![regexp {^(?:0[xX])?([[:xdigit:]]{4,16})(\s+)(\S+)} $line -> offset gap word]} {return 0}
    set width [string length $offset]
    if {$width == [string length $word] || ![regexp {^\\?\w+$} $word]} {return 0}
    if {$next eq ""} {return [expr {[string length $gap] > 1 && [regexp {^0+$} $offset]}]}
    expr {$next eq "*" || [regexp "^(?:0\[xX\])?(\[\[:xdigit:\]\]{$width})(?:\\s|$)" $next -> below]
        && ([regexp {^0+$} $offset] || [string compare -nocase $below $offset] > 0 && $width >= 6)}
}

# od counts in octal, or with -A d in decimal; hexdump's offsets have 7 digits too.
proc ::ibis::dump::offsets::run {rows} {
    set first [lindex $rows 1]
    if {[regexp {^[0-7]{7}\s+(?:[0-7]{6}|\d{1,3}|\d{5}|\\\w)(?:\s|$)} $first]
            && ![regexp {^\w+(?: [[:xdigit:]]{2})+(?:\s\s|$)} $first]
            || [regexp {^\w+: (?:[01]{8} ){6} } $first]} {
        ibis::refuse "line [lindex $rows 0] is not in hexadecimal: use `od -t x1`, `hexdump -C` or plain xxd"
    }
    set notations [expr {[regexp {^\d{7}\s} $first] ? "%llo %llx %lld" : "%llx %lld"}]
    foreach notation $notations {
        try {
            return [Read $rows $notation]
        } trap {IBIS ARGUMENT} message {
            # The notation that gets furthest is the one that was meant.
            lappend faults [list [scan $message "line %d"] $message]
        }
    }
    ibis::refuse [lindex [lsort -integer -decreasing -index 0 $faults] 0 1]
}

proc ::ibis::dump::offsets::Read {rows notation} {
    lassign {} bytes row base word order
    set repeats 0
    foreach {number line} $rows {
        if {$line eq "*"} {
            set repeats $number
            continue
        }
        if {![regexp {^(?:0[xX])?([[:xdigit:]]{1,16})(:?)(?:\s+(.*))?$} $line -> digits colon rest]
                || [scan $digits $notation%s offset junk] != 1} {
            ibis::refuse "line $number does not start with an offset, as those above it do"
        }
        if {$base eq ""} {set base $offset}
        set missing [expr {$offset - $base - [string length $bytes]}]
        if {$repeats && $missing > 0 && $row ne "" && $offset - $base <= $::ibis::dump::hex::maxBytes} {
            append bytes [string repeat $row [expr {$missing / [string length $row]}]]
        }
        if {$offset - $base != [string length $bytes]} {misplaced $number $digits [string length $bytes]}
        set numbers [WithoutCharacters $rest]
        set row [ibis::dump::hex::bytes $number $numbers]
        if {$word eq ""} {
            set word [ibis::dump::hex::wordSize $numbers]
            # od and hexdump show words as this machine holds them, and so does xxd -e.
            set doubtful [expr {$word > 2 || $word == 2 && $colon eq ""}]
        }
        if {$order eq "" && $word > 1 && $colon ne ""} {set order [Order $row $word $rest]}
        append bytes $row
        set repeats 0
    }
    if {$repeats} {ibis::refuse "line $repeats stands for more rows, but no offset says how many"}
    if {$word eq ""} {lassign {1 0} word doubtful}
    dict create bytes $bytes word $word order [expr {$order eq "" && $doubtful ? "unknown" : $order}]
}

# xxd shows the characters in their true order.
proc ::ibis::dump::offsets::Order {row word text} {
    set orders {}
    foreach order {big little} bytes [list $row [ibis::dump::hex::swapped $row $word]] {
        set characters [string trimright [regsub -all {[^ -~]} $bytes .]]
        if {[string range $text end-[string length $characters] end] eq " $characters"} {
            lappend orders $order
        }
    }
    if {[llength $orders] == 1} {return $orders}
}

proc ::ibis::dump::offsets::misplaced {number offset length} {
    ibis::refuse "line $number is at offset $offset, but $length bytes come before it"
}

# Drops the column that shows a row's bytes as characters.
proc ::ibis::dump::offsets::WithoutCharacters {row} {
    regsub {\s+[|>].*$} $row {} row
    # hexdump -x spreads its words.
    if {[regexp {^[[:xdigit:]]{4}(?: {4}[[:xdigit:]]{4})+$} $row]} {return $row}
    # The only wide gap among single bytes comes after each eighth.
    regsub -all {((?:[[:xdigit:]]{2} ){8}) (?=[[:xdigit:]]{2}(?: |$))} $row {\1} row
    regsub {\s{2,}.*} $row {} row
    # A web page has closed the gap before the characters.
    regsub {^((?:[[:xdigit:]]{2} ){16}|(?:[[:xdigit:]]{4} ){8})(?=\S*[^[:xdigit:]\s]).*} $row {\1}
}
