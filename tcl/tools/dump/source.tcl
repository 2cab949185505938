# Finds the MADs in what the user gave: bytes, hexadecimal text, or a file of either, or a capture.

package require ibis::tools::dump::pasted

namespace eval ::ibis::dump::source {
    variable maxBytes [expr {1 << 24}]
}

# Returns a dict: `messages`, each with at least `mad`; `warnings`; and `others` and `start` if it
# is a capture.
proc ::ibis::dump::source::load {source first last} {
    variable maxBytes
    if {[string length $source] > $maxBytes} {TooLong}
    if {$source eq "-"} {return [FromInput $first $last]}
    if {![isFile $source]} {
        return [Chosen $first $last \
            [Mads $source "[ibis::quote $source] is no file, and holds no hexadecimal bytes"]]
    }
    if {[file isdirectory $source]} {ibis::refuse "[ibis::quote $source] is a directory"}
    # Joined, so that a leading | is part of the name.
    set channel [open [file join . $source] rb]
    try {FromChannel $channel [ibis::format::text $source] $first $last} finally {close $channel}
}

# Through the program's own channel, where Ctrl-C ends the wait.
proc ::ibis::dump::source::FromInput {first last} {
    set before [dict filter [fconfigure stdin] key -blocking -encoding -eofchar -translation]
    fconfigure stdin -translation binary -blocking 1
    try {FromChannel stdin "standard input" $first $last} finally {fconfigure stdin {*}$before}
}

proc ::ibis::dump::source::isFile {source} {
    expr {[string length $source] < 4096 && ![IsBinary $source] && [file exists $source]}
}

proc ::ibis::dump::source::FromChannel {channel name first last} {
    variable maxBytes
    try {
        set magic [read $channel 4]
        if {[ibis::dump::pcap::recognizes $magic]} {
            return [dict replace [ibis::dump::traffic::load $channel $magic $first $last] warnings {}]
        }
        set bytes $magic[read $channel $maxBytes]
        if {[string length $bytes] > $maxBytes} {TooLong}
        if {![IsBinary $bytes]} {
            return [Chosen $first $last [Mads [encoding convertfrom utf-8 $bytes] \
                "not a capture, and it holds no hexadecimal bytes"]]
        }
        if {[string match \x1f\x8b* $bytes]} {
            ibis::refuse "compressed with gzip: pipe it through zcat to `ibis dump -`"
        }
        if {[string index $bytes 0] ne "\x01" && [ibis::dump::traffic::unwrap $bytes] eq ""
                && [string length $bytes] != 256} {
            ibis::refuse "not a pcap or pcapng capture, a MAD, or hexadecimal text in UTF-8"
        }
        Chosen $first $last [Mads $bytes {}]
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
        set messages [ibis::dump::traffic::joined [ibis::dump::pasted::binaryMessages $source]]
        return [dict create messages $messages warnings {}]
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
proc ::ibis::dump::source::Chosen {first last loaded} {
    set messages [dict get $loaded messages]
    if {$first > [llength $messages]} {
        ibis::refuse "-first is $first, but MAD [llength $messages] is the last"
    }
    dict replace $loaded messages \
        [lrange $messages $first-1 [expr {min($last, [llength $messages]) - 1}]]
}
