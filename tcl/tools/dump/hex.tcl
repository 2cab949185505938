# Hexadecimal text as people paste it: plain, in a C array, or from xxd, od, hexdump, tcpdump,
# Wireshark, the debug output of infiniband-diags, or whatever ibis prints.
#
# Lines of other text separate runs of bytes. A run is a dict:
#   line end   its first line, and the one after it
#   rows       how many lines it has
#   bytes      as they are written
#   fault      what is wrong with it, if anything. It then has no bytes, and `start`, its first row.
#   word       how many bytes are written together, if that is the same throughout
#   order      big; little if the bytes of each word are reversed; unknown; or empty if nothing hints
#   masked     the offsets of the bytes that our own dump shows as stars; only such a run has it

package require ibis::tools::dump::lines
package require ibis::tools::dump::offsets

namespace eval ::ibis::dump::hex {
    variable maxBytes [expr {1 << 24}]
    variable maxRuns 100000
}

proc ::ibis::dump::hex::runs {text} {
    if {[regexp {"_index": ?"packets-|"layers": ?\{|<pdml } [string range $text 0 4095]]} {
        ibis::refuse "this is tshark's JSON or XML, which ibis does not read: give the capture itself, or\
            what `tshark -x` prints without -T"
    }
    set lines [ibis::dump::lines::clean $text]
    if {[lsearch -regexp $lines {^0\s+[[:xdigit:]]{2,8}\s+BaseVersion}] >= 0} {return [OwnRuns $lines]}
    array set found {runs {} total 0}
    set rows {}
    set style {}
    foreach line $lines {
        incr number
        if {[llength [set values [Values $line]]]} {
            Finish found rows $number
            foreach value $values {
                set rows [list $number $value]
                Finish found rows $number
            }
            continue
        }
        regsub {(?:^|\s)(?:#|//|/\*).*} $line {} line
        set line [string trimright $line]
        if {$line eq ""} continue
        if {[llength $rows] && ![Continues $style [lindex $rows 1] $line]} {Finish found rows $number}
        if {![llength $rows]} {
            if {![IsData $line]} continue
            set style [Style $line]
        }
        lappend rows $number $line
    }
    Finish found rows [incr number]
    return $found(runs)
}

# The words of a line that are each a run: in our JSON, in the table of a batch, or a whole packet.
proc ::ibis::dump::hex::Values {line} {
    if {[string length $line] < 24} return
    if {[regexp {^\d+ +(?:send|get|set|query) .* ok +([[:xdigit:]]+)$} $line -> value]
            || [string length $line] >= 512 && [string length $line] < 700
            && [regexp {^[[:xdigit:]]+$} $line value]} {
        return [list $value]
    }
    set member {"(?:mad|reply|value)": *"([[:xdigit:]]{8,})"}
    if {[regexp {^\["[[:xdigit:]]{8}} $line]} {set member {"([[:xdigit:]]+)"}}
    if {[string first \" $line] >= 0} {lmap {- value} [regexp -all -inline $member $line] {set value}}
}

# Makes a run of ROWS, which are pairs of a line's number and its text.
proc ::ibis::dump::hex::Finish {foundName rowsName end} {
    variable maxBytes
    variable maxRuns
    upvar 1 $foundName found $rowsName rows
    if {![llength $rows]} return
    set run [dict create line [lindex $rows 0] end $end bytes {} word 1 order {}]
    try {
        set run [dict merge $run [if {[ibis::dump::offsets::present $rows]} {
            ibis::dump::offsets::run $rows
        } else {
            Plain $rows
        }]]
    } trap {IBIS ARGUMENT} message {
        dict set run fault $message
        dict set run start [lindex $rows 1]
    }
    dict set run rows [expr {[llength $rows] / 2}]
    set rows {}
    # A row that is a star stands for many.
    if {[incr found(total) [string length [dict get $run bytes]]] > $maxBytes} {
        ibis::refuse "line $end: more than [expr {$maxBytes >> 20}] MiB of MADs"
    }
    if {[llength [lappend found(runs) $run]] > $maxRuns} {
        ibis::refuse "line $end: more than $maxRuns MADs"
    }
}

# A line with a slip in it is still data, so that the slip is reported.
proc ::ibis::dump::hex::IsData {line} {
    if {$line eq "*" || [regexp {^0{6,8}:?\s} $line]
            || [regexp {^(0[xX])?[[:xdigit:]]{4,}:?\s+([[:xdigit:]]{2})+(\s|$)} $line]} {
        return 1
    }
    # As infiniband-diags print values, and the rows of a table.
    if {[regexp {[=(|\[]|\.\.|^[[:alpha:] _]*[g-wG-W][\w ]*(?::|\s0x)|^\d{1,3}: 0x\w{4}} $line]} {return 0}
    set characters [regsub -all {0[xX]|[\s,:;{}"'-]} $line {}]
    set others [regsub -all {[[:xdigit:]]} $characters {}]
    expr {4 * [string length $others] < [string length $characters]}
}

# What the first line of a run says of the lines that may follow.
proc ::ibis::dump::hex::Style {line} {
    if {[regexp {^(?:[[:xdigit:]]{4} ){7}[[:xdigit:]]{4}$} $line]} {return libibmad}
    if {[regexp {^(?:0[xX])?0+:\s} $line]
            || [regexp {^(0{4,})\s+([[:xdigit:]]+)\s} $line -> offset word]
            && [string length $offset] != [string length $word]} {
        return offsets
    }
}

# A tool's own output may follow its dump at once, and so may the next dump.
proc ::ibis::dump::hex::Continues {style first line} {
    switch -- $style {
        libibmad {expr {[regexp {^\w{2,4}(?:\s+\w+)*$} $line] && [IsData $line]}}
        offsets {
            expr {[regexp {^(?:\*$|(?:0[xX])?[[:xdigit:]]{4,}:?(?:\s|$)|[[:xdigit:]]+:\s)} $line]
                && ![regexp {^(?:0[xX])?0+:?\s} $line]}
        }
        default {IsData $line}
    }
}

proc ::ibis::dump::hex::Plain {rows} {
    foreach {number line} $rows {
        if {$line eq "*"} {ibis::refuse "line $number stands for more rows, but no offset says how many"}
        append bytes [bytes $number $line]
    }
    dict create bytes $bytes word [wordSize [lindex $rows 1]]
}

proc ::ibis::dump::hex::wordSize {row} {
    foreach size {2 4 8} {
        if {[regexp "^(?:\[\[:xdigit:\]\]{[expr {2 * $size}]}(?:\\s+|$))+$" $row]} {return $size}
    }
    return 1
}

# BYTES with those of each word reversed.
proc ::ibis::dump::hex::swapped {bytes size} {
    if {$size == 1 || [string length $bytes] % $size} {return $bytes}
    set letter [dict get {2 s 4 i 8 w} $size]
    for {set at 0; set swapped {}} {$at < [string length $bytes]} {incr at 4096} {
        binary scan [string range $bytes $at $at+4095] $letter* words
        append swapped [binary format [string toupper $letter]* $words]
    }
    return $swapped
}

proc ::ibis::dump::hex::bytes {number line} {
    set digits {}
    foreach word [regexp -all -inline {[^\s,:;{}"'-]+} $line] {
        if {![regexp {^(0[xX])?([[:xdigit:]]+)$} $word -> prefix value]} {
            ibis::refuse "line $number: [ibis::quote $word] is not hexadecimal"
        }
        if {$prefix ne "" && [string length $value] == 1} {set value 0$value}
        if {[string length $value] % 2} {
            ibis::refuse "line $number: [ibis::quote $word] has an odd number of digits"
        }
        append digits $value
    }
    binary decode hex $digits
}

# Our own dumps and traces. The lines of decoded fields never start with a number.
proc ::ibis::dump::hex::OwnRuns {lines} {
    variable maxBytes
    variable maxRuns
    set runs {}
    set bytes {}
    set masked {}
    set budget $maxBytes
    foreach line [lappend lines "0 00"] {
        incr number
        if {![regexp {^(\d{1,9})\s+(?:zeros to byte (\d+)|((?:[[:xdigit:]*]{2})+)(?:\s|$))} $line \
                -> offset last digits]} continue
        if {$offset == 0 && $bytes ne ""} {
            lappend runs [dict create line $first end $number bytes $bytes word 1 order big masked $masked]
            if {[llength $runs] > $maxRuns} {ibis::refuse "line $number: more than $maxRuns MADs"}
            lassign {} bytes masked
        }
        if {$bytes eq ""} {set first $number}
        set zeros [expr {$last eq "" ? 0 : [scan $last %lld] + 1 - [string length $bytes]}]
        if {$offset ne [string length $bytes] || $zeros < 0 || [incr budget -$zeros] < 0
                || [string length $digits] > 8} {
            ibis::dump::offsets::misplaced $number $offset [string length $bytes]
        }
        foreach star [regexp -all -inline -indices {\*\*} $digits] {
            lappend masked [expr {$offset + [lindex $star 0] / 2}]
        }
        append bytes [binary decode hex [string map {* 0} $digits]] [binary format x$zeros]
    }
    return $runs
}
