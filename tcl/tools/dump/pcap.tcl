# Reads the InfiniBand packets out of a pcap or pcapng file.

namespace eval ::ibis::dump::pcap {
    # Magic number -> the `binary scan` letter of a word, and ticks in a second.
    variable formats {
        d4c3b2a1 {iu 1000000}  4d3cb2a1 {iu 1000000000}
        a1b2c3d4 {Iu 1000000}  a1b23c4d {Iu 1000000000}
    }
    variable nextGeneration 0a0d0d0a
    variable linkTypes {197 ERF 247 InfiniBand}
    variable maxRecord [expr {1 << 20}]
}

proc ::ibis::dump::pcap::recognizes {magic} {
    variable formats
    variable nextGeneration
    set magic [binary encode hex $magic]
    expr {[dict exists $formats $magic] || $magic eq $nextGeneration}
}

# Reads on from MAGIC, the first 4 bytes. Calls PREFIX with each packet's number, its time in
# nanoseconds, its bytes from the LRH on, and the offsets of its MAD's masked bytes, until that
# returns false.
proc ::ibis::dump::pcap::each {channel magic prefix} {
    variable formats
    set key [binary encode hex $magic]
    if {[dict exists $formats $key]} {
        Records $channel {*}[dict get $formats $key] $prefix
    } else {
        Blocks $channel $magic $prefix
    }
}

proc ::ibis::dump::pcap::Records {channel word ticks prefix} {
    binary scan [Read $channel 20 0] x16$word link
    set link [expr {$link & 0xffff}]
    RequireInfiniBand [list $link]
    for {set whole 0} {[set start [read $channel 1]] ne ""} {} {
        binary scan $start[Read $channel 15 $whole] $word$word$word seconds fraction size
        set frame [Read $channel $size $whole]
        set time [expr {$seconds * 1000000000 + $fraction * (1000000000 / $ticks)}]
        if {![Deliver $link [incr whole] $time $frame $prefix]} return
    }
}

proc ::ibis::dump::pcap::Blocks {channel start prefix} {
    variable nextGeneration
    for {set whole 0} {$start ne ""} {set start [read $channel 4]} {
        set block $start[Read $channel [expr {12 - [string length $start]}] $whole]
        if {[binary encode hex $start] eq $nextGeneration} {
            set little [expr {[string index $block 8] eq "\x4d"}]
            lassign [expr {$little ? "iu su" : "Iu Su"}] word half
            set interfaces {}
        }
        binary scan $block $word$word type size
        append block [Read $channel [expr {$size - 12}] $whole]
        if {$type == 1} {
            if {[binary scan $block x8$half link] != 1} {Damaged $whole}
            lappend interfaces [list $link [Ticks $block $half]]
        } elseif {$type == 6} {
            if {[binary scan $block x8$word$word$word$word interface high low saved] != 4
                    || $interface >= [llength $interfaces] || $saved > $size - 32} {
                Damaged $whole
            }
            RequireInfiniBand [lmap each $interfaces {lindex $each 0}]
            lassign [lindex $interfaces $interface] link ticks
            set time [expr {($high << 32 | $low) * 1000000000 / $ticks}]
            set frame [string range $block 28 [expr {27 + $saved}]]
            if {![Deliver $link [incr whole] $time $frame $prefix]} return
        }
    }
}

# An interface's ticks in a second, from its option 9.
proc ::ibis::dump::pcap::Ticks {block half} {
    set at 16
    while {[binary scan $block @$at$half${half}cu code size power] == 3 && $code != 0} {
        if {$code == 9} {return [expr {($power & 0x80 ? 2 : 10) ** ($power & 0x7f)}]}
        incr at [expr {4 + ($size + 3) / 4 * 4}]
    }
    return 1000000
}

# A pcapng file may have other interfaces too.
proc ::ibis::dump::pcap::RequireInfiniBand {links} {
    variable linkTypes
    foreach link $links {
        if {[dict exists $linkTypes $link]} return
    }
    ibis::refuse "not a capture of InfiniBand: its link type is [lindex $links 0], not 197 or 247"
}

proc ::ibis::dump::pcap::Deliver {link number time frame prefix} {
    variable linkTypes
    if {![dict exists $linkTypes $link]} {return [{*}$prefix $number $time {} {}]}
    set masked {}
    if {[dict get $linkTypes $link] eq "ERF"} {
        if {[binary scan $frame iuiucux5Su fraction seconds type size] != 4} {
            Damaged [expr {$number - 1}]
        }
        if {($type & 0x7f) != 21} {return [{*}$prefix $number $time {} {}]}
        # The top bit announces an extension header, as does that of each extension header.
        for {set at 16} {$type & 0x80 && [binary scan $frame @${at}cu type]} {incr at 8} {}
        set time [expr {$seconds * 1000000000 + ($fraction * 1000000000 + (1 << 31) >> 32)}]
        # src/capture/frame.c describes this trailer.
        if {[binary scan $frame @[expr {$at + $size}]a8B256 mark bits] == 2 && $mark eq "ibismask"} {
            set masked [lsearch -all -exact [split $bits ""] 1]
        }
        set frame [string range $frame $at [expr {$at + $size - 1}]]
    }
    {*}$prefix $number $time $frame $masked
}

# WHOLE counts the packets read so far.
proc ::ibis::dump::pcap::Read {channel size whole} {
    variable maxRecord
    if {$size < 0 || $size > $maxRecord} {Damaged $whole}
    set bytes [read $channel $size]
    if {[string length $bytes] < $size} {Damaged $whole "cut short"}
    return $bytes
}

proc ::ibis::dump::pcap::Damaged {whole {how damaged}} {
    if {$whole == 0} {ibis::refuse "the capture is $how before the end of its first packet"}
    ibis::refuse "the capture is $how after packet $whole; -last $whole reads up to there"
}
