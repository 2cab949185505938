# Finds the MADs in what the user gave: bytes, hexadecimal text, or a file of either, or a capture.

ibis::library tools/dump/hex
ibis::library tools/dump/traffic

namespace eval ::ibis::dump::source {
    variable maxBytes [expr {1 << 24}]
    variable headerSize 24
}

# Returns a dict: `messages`, each with at least `mad`, and `others` if it is a capture.
proc ::ibis::dump::source::load {source first last} {
    variable maxBytes
    if {[string length $source] > $maxBytes} {TooLong}
    if {[IsBinary $source] || [catch {file exists $source} exists] || !$exists} {
        return [Mads $source "[ibis::quote $source] is no file, and holds no hexadecimal bytes"]
    }
    if {[file isdirectory $source]} {ibis::refuse "[ibis::quote $source] is a directory"}
    # Joined, so that a leading | is part of the name.
    set channel [open [file join . $source] rb]
    try {
        set magic [read $channel 4]
        if {[ibis::dump::pcap::recognizes $magic]} {
            return [ibis::dump::traffic::load $channel $magic $first $last]
        }
        set bytes $magic[read $channel $maxBytes]
        if {[string length $bytes] > $maxBytes} {TooLong}
        if {![IsBinary $bytes]} {
            return [Mads [encoding convertfrom utf-8 $bytes] \
                "not a capture, and it holds no hexadecimal bytes"]
        }
        if {[string match \x1f\x8b* $bytes]} {
            ibis::refuse "compressed with gzip: pipe it through zcat to `ibis dump -`"
        }
        if {[string index $bytes 0] ne "\x01" && [string length [Unframed $bytes]] != 256} {
            ibis::refuse "not a pcap or pcapng capture, a MAD, or hexadecimal text in UTF-8"
        }
        Mads $bytes {}
    } trap {IBIS ARGUMENT} message {
        ibis::refuse "[ibis::format::text $source]: $message"
    } finally {
        close $channel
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
    if {![IsBinary $source]} {
        set runs [ibis::dump::hex::parse $source]
    } elseif {[regexp {[^\x00-\xff]} $source]} {
        ibis::refuse "a MAD is bytes, but this has a character above \\xff"
    } else {
        set runs [list $source]
    }
    if {![llength $runs]} {ibis::refuse $absence}
    set messages {}
    foreach run $runs {
        foreach mad [Split [Unframed $run]] {lappend messages [dict create mad $mad]}
    }
    dict create messages $messages
}

# Wireshark copies and exports a whole packet: the MAD, with at most 68 bytes of headers, 6 of
# checksums and 7 of padding. Unlike a MAD, it never starts with 1.
proc ::ibis::dump::source::Unframed {bytes} {
    set length [string length $bytes]
    if {$length <= 256 || $length > 256 + 81 || [string index $bytes 0] eq "\x01"} {return $bytes}
    dict get [dict merge [list mad $bytes] [ibis::dump::traffic::unwrap $bytes]] mad
}

# Only RMPP makes a MAD longer than 256 bytes. Others may follow each other.
proc ::ibis::dump::source::Split {bytes} {
    variable headerSize
    set length [string length $bytes]
    if {$length < $headerSize} {
        ibis::refuse "$length bytes are too few for a MAD, whose header has $headerSize"
    }
    if {$length <= 256 || [ibis::dump::rmppType $bytes] eq "DATA"} {return [list $bytes]}
    if {$length % 256} {ibis::refuse "$length bytes are too many: a MAD has 256, unless it is RMPP"}
    for {set at 0} {$at < $length} {incr at 256} {
        lappend mads [string range $bytes $at $at+255]
    }
    return $mads
}
