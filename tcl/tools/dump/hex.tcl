# Hexadecimal text as people paste it: plain, in a C array, or from xxd, od, hexdump -C,
# tcpdump, Wireshark, the debug output of infiniband-diags, or our own dumps and traces.

ibis::library fabric/files
ibis::library tools/dump/message

namespace eval ::ibis::dump::hex {
    variable maxBytes [expr {1 << 24}]
    variable maxLine [expr {1 << 21}]
}

# Returns the runs of bytes in TEXT. Titles, such as a shell's prompt, separate runs.
proc ::ibis::dump::hex::parse {text} {
    variable maxBytes
    variable maxLine
    set text [ibis::files::unixLines [string map {\ufeff "" \u00a0 " "} $text]]
    regsub -all {\x1b\[[0-9;]*[mK]} $text {} text
    if {[regexp {Header\s+0\s+[[:xdigit:]]{8}\s+BaseVersion} $text]} {return [OwnRuns $text]}
    if {[regexp -line {^SMP status:} $text]} {
        ibis::refuse "smpdump shows an attribute without its MAD: try `ibis attribute decode`"
    }
    set runs {}
    set lines {}
    set number 0
    foreach line [split $text \n] {
        incr number
        if {[string length $line] > $maxLine} {
            ibis::refuse "line $number is longer than [expr {$maxLine >> 20}] MiB"
        }
        regsub {(?:^|\s)(?:#|//|/\*).*} $line {} line
        set line [string trim $line]
        if {$line eq ""} continue
        if {[IsData $line]} {
            if {![llength $lines] && [llength $runs]} {CheckWhole [lindex $runs end] $title}
            lappend lines $number $line
        } elseif {[llength $lines]} {
            lappend runs [Run $lines]
            set lines {}
            set title $number
            # A row that is a star stands for many.
            if {[incr total [string length [lindex $runs end]]] > $maxBytes} {
                ibis::refuse "line $number: more than [expr {$maxBytes >> 20}] MiB of MADs"
            }
        }
    }
    if {[llength $lines]} {lappend runs [Run $lines]}
    return $runs
}

# Text in the middle of a MAD is a spoilt row, and no title.
proc ::ibis::dump::hex::CheckWhole {bytes number} {
    if {[string length $bytes] % 256 && [ibis::dump::rmppType $bytes] ne "DATA"} {
        ibis::refuse "line $number is not hexadecimal, and comes after only\
            [string length $bytes] bytes of a MAD"
    }
}

# A masked key becomes zeros, as in a capture.
proc ::ibis::dump::hex::OwnRuns {text} {
    set runs {}
    set bytes {}
    set budget [set [namespace current]::maxBytes]
    foreach line [split $text \n] {
        incr number
        if {![regexp {^\s*(\d+)\s+(?:zeros to byte (\d+)|((?:[[:xdigit:]*]{2})+)(?:\s|$))} $line \
                -> offset last digits]} continue
        if {$offset == 0 && $bytes ne ""} {
            lappend runs $bytes
            set bytes {}
        }
        set zeros [expr {$last eq "" ? 0 : [scan $last %lld] + 1 - [string length $bytes]}]
        if {$offset != [string length $bytes] || $zeros < 0 || [incr budget -$zeros] < 0} {
            Misplaced $number $offset $bytes
        }
        append bytes [binary decode hex [string map {* 0} $digits]] [binary format x$zeros]
    }
    lappend runs $bytes
}

proc ::ibis::dump::hex::Misplaced {number offset bytes} {
    ibis::refuse "line $number is at offset $offset, but [string length $bytes] bytes come before it"
}

# A line with a slip in it is still data, so that the slip is reported.
proc ::ibis::dump::hex::IsData {line} {
    if {$line eq "*"} {return 1}
    if {[regexp {^(0[xX])?[[:xdigit:]]{4,}:?\s+[[:xdigit:]]{2}([[:xdigit:]]{2})*(\s|$)} $line]} {
        return 1
    }
    set characters [regsub -all {0[xX]|[\s,:;{}"'-]} $line {}]
    set others [regsub -all {[[:xdigit:]]} $characters {}]
    expr {4 * [string length $others] < [string length $characters]}
}

# No MAD starts with two bytes of zeros, so a first word of zeros is an offset, unless the next
# line starts so too: libibmad shows a request behind the 64 bytes that address it.
proc ::ibis::dump::hex::Run {lines} {
    set zeros {^(0[xX])?(0+:\s|0{4,}\s)}
    if {[regexp $zeros [lindex $lines 1]] && ![regexp $zeros [lindex $lines 3]]} {
        return [RunWithOffsets $lines]
    }
    foreach {number line} $lines {append bytes [Bytes $number $line]}
    if {[string length $bytes] == 320 && [binary scan $bytes xc@64c class version] == 2
            && $class == 0 && $version == 1} {
        return [string range $bytes 64 end]
    }
    return $bytes
}

proc ::ibis::dump::hex::RunWithOffsets {lines} {
    variable maxBytes
    if {[regexp {^0{7}\s+[[:xdigit:]]{4}} [lindex $lines 1]]} {
        ibis::refuse "line [lindex $lines 0]: plain hexdump and od swap bytes:\
            use hexdump -C or xxd"
    }
    # Without -A x, od counts in octal, with 7 digits.
    set notation [expr {[regexp {^0{7}\s} [lindex $lines 1]] ? "%llo" : "%llx"}]
    set bytes {}
    set row {}
    set repeats 0
    foreach {number line} $lines {
        if {$line eq "*"} {
            set repeats 1
            continue
        }
        if {![regexp {^(?:0[xX])?([[:xdigit:]]{1,16}):?(?:\s+(.*))?$} $line -> digits rest]
                || [scan $digits $notation offset] != 1 || $offset > $maxBytes} {
            ibis::refuse "line $number does not start with an offset, as those above it do"
        }
        set missing [expr {$offset - [string length $bytes]}]
        if {$repeats && $missing > 0 && $row ne ""} {
            append bytes [string repeat $row [expr {$missing / [string length $row]}]]
        }
        if {$offset != [string length $bytes]} {Misplaced $number $digits $bytes}
        set row [Bytes $number [WithoutCharacters $rest]]
        append bytes $row
        set repeats 0
    }
    return $bytes
}

# Drops the column that shows a row's bytes as characters.
proc ::ibis::dump::hex::WithoutCharacters {row} {
    regsub {\s+[|>].*[|<]$} $row {} row
    # The only wide gap among the bytes comes after the eighth.
    regsub {^((?:[[:xdigit:]]{2} ){8}) (?=[[:xdigit:]]{2}(?: |$))} $row {\1} row
    regsub {\s{2,}.*} $row {}
}

proc ::ibis::dump::hex::Bytes {number line} {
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
