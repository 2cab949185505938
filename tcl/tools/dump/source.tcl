# Finds the MADs in what the user gave: bytes, hexadecimal text, or a file of either, or a capture.

package require ibis::tools::dump::pasted

namespace eval ::ibis::dump::source {
    variable maxBytes [expr {1 << 24}]
}

# Gives the dumper what SOURCE holds. FIRST must be there, and it may hold at MOST so many MADs.
proc ::ibis::dump::source::load {source dumper first most} {
    variable maxBytes
    if {[string length $source] > $maxBytes} {TooLong}
    if {$source eq "-"} {return [FromInput $dumper $first $most]}
    if {![isFile $source]} {
        return [Take $dumper $first \
            [Mads $source "[ibis::quote $source] is no file, and holds no hexadecimal bytes"]]
    }
    if {[file isdirectory $source]} {ibis::refuse "[ibis::quote $source] is a directory"}
    # Joined, so that a leading | is part of the name.
    set channel [open [file join . $source] rb]
    fconfigure $channel -buffersize 65536
    try {FromChannel $channel [ibis::format::text $source] $dumper $first $most} finally {close $channel}
}

# Through the program's own channel, where Ctrl-C ends the wait.
proc ::ibis::dump::source::FromInput {dumper first most} {
    set before [dict filter [fconfigure stdin] key -blocking -encoding -eofchar -translation]
    fconfigure stdin -translation binary -blocking 1
    try {FromChannel stdin "standard input" $dumper $first $most} finally {fconfigure stdin {*}$before}
}

proc ::ibis::dump::source::isFile {source} {
    expr {[string length $source] < 4096 && ![IsBinary $source] && [file exists $source]}
}

proc ::ibis::dump::source::FromChannel {channel name dumper first most} {
    variable maxBytes
    try {
        set magic [read $channel 4]
        if {[ibis::mad::isCapture $magic]} {
            {*}$dumper capture $channel $magic
            if {[{*}$dumper count] <= $most} return
            ibis::refuse "more than $most MADs for one list: use -each, or -first and -last"
        }
        set bytes $magic[read $channel $maxBytes]
        if {[string length $bytes] > $maxBytes} {TooLong}
        if {![IsBinary $bytes]} {
            return [Take $dumper $first [Mads [encoding convertfrom utf-8 $bytes] \
                "not a capture, and it holds no hexadecimal bytes"]]
        }
        if {[string match \x1f\x8b* $bytes]} {
            ibis::refuse "compressed with gzip: pipe it through zcat to `ibis dump -`"
        }
        if {[string index $bytes 0] ne "\x01" && ![ibis::mad::offsetInPacket $bytes]
                && [string length $bytes] != 256} {
            ibis::refuse "not a pcap or pcapng capture, a MAD, or hexadecimal text in UTF-8"
        }
        Take $dumper $first [Mads $bytes {}]
    } trap {IBIS ARGUMENT} message {
        ibis::refuse "$name: $message"
    }
}

proc ::ibis::dump::source::TooLong {} {
    variable maxBytes
    ibis::refuse "more than [expr {$maxBytes >> 20}] MiB, and not a capture"
}

# Pasted text may hold a terminal's escapes; a MAD starts with 1, and has zeros in its header.
# An absent device reads as all ones, and UTF-8 has no such byte.
proc ::ibis::dump::source::IsBinary {source} {
    regexp {[\x00-\x06]|^\xff\xff} $source
}

proc ::ibis::dump::source::Mads {source absence} {
    if {[IsBinary $source]} {
        if {[regexp {[^\x00-\xff]} $source]} {
            ibis::refuse "a MAD is bytes, but this has a character above \\xff"
        }
        return [dict create messages [ibis::dump::pasted::binaryMessages $source] warnings {}]
    }
    set sorted [ibis::dump::pasted::sort [ibis::dump::hex::runs $source]]
    dict with sorted {}
    if {![llength $messages]} {
        ibis::refuse [expr {[llength $rest] ? [dict get [lindex $rest 0] fault] : $absence}]
    }
    set warnings {}
    # A line or two of numbers are a tool's own output.
    set rest [lmap run $rest {
        if {[string length [dict get $run bytes]] < $::ibis::dump::pasted::headerSize} continue
        set run
    }]
    if {[llength $rest]} {
        set warning "left out the bytes at line [dict get [lindex $rest 0] line]"
        if {[llength $rest] > 1} {append warning " and in [expr {[llength $rest] - 1}] more places"}
        lappend warnings "$warning: [dict get [lindex $rest 0] fault]"
    }
    set number 0
    foreach message $messages {
        incr number
        if {[dict exists $message masked] || [ibis::dump::pasted::likelihood [dict get $message mad]]} continue
        lappend warnings "MAD $number has no valid header, so these bytes may be something else"
        break
    }
    dict create messages $messages warnings $warnings
}

# Outside a capture, -first and -last count MADs.
proc ::ibis::dump::source::Take {dumper first found} {
    ibis::dump::add $dumper [dict get $found messages]
    if {$first > [{*}$dumper count]} {ibis::refuse "-first is $first, but MAD [{*}$dumper count] is the last"}
    foreach warning [dict get $found warnings] {ibis::warn $warning}
}
