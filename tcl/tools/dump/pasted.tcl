# Tells which runs of bytes are MADs: as they are, in a packet, behind libibumad's address, or
# with the bytes of each word reversed.

package require ibis::tools::dump::hex
package require ibis::tools::dump::message

namespace eval ::ibis::dump::pasted {
    variable headerSize 24
    variable smpData 64
    # Get, Set, Send, Trap, Report, TrapRepress, GetTable, GetTraceTable, GetMulti, Delete.
    variable methods {1 2 3 5 6 7 18 19 20 21}
}

# Returns a dict: the `messages` in RUNS, and the `rest` of the runs, each with a `fault`.
proc ::ibis::dump::pasted::sort {runs} {
    lassign {} messages rest cut
    foreach run $runs {
        if {[dict exists $run fault]} {
            # What is long, or starts as a dump does, is spoilt; all else may be a tool's own output.
            if {[dict get $run rows] > 3 || [regexp {^\W*(?:0[xX])?(?:01|0{4})} [dict get $run start]]} {
                ibis::refuse [dict get $run fault]
            }
            lappend rest $run
            continue
        }
        set found [Messages $run]
        if {![llength $found] && $cut ne "" && [string length [dict get $run bytes]] != 64} {
            ibis::refuse "line [dict get $cut end] is not hexadecimal, and comes after only\
                [string length [dict get $cut bytes]] bytes of a MAD"
        }
        if {![llength $found]} {lappend rest [dict replace $run fault [Doubt [dict get $run bytes]]]}
        set cut [expr {[llength $found] && [IsCut [dict get [lindex $found end] mad]] ? $run : ""}]
        lappend messages {*}$found
    }
    dict create messages $messages rest $rest
}

# The messages in bytes that were given as such.
proc ::ibis::dump::pasted::binaryMessages {bytes} {
    set messages [Messages [dict create bytes $bytes word 1 order big binary 1]]
    if {![llength $messages]} {ibis::refuse [Doubt $bytes]}
    return $messages
}

proc ::ibis::dump::pasted::IsCut {mad} {
    binary scan $mad xcu class
    expr {[string length $mad] < 256 && ![dict get [ibis attribute class $class] rmpp]}
}

# Why BYTES are no MAD.
proc ::ibis::dump::pasted::Doubt {bytes} {
    variable headerSize
    set length [string length $bytes]
    if {$length < $headerSize} {return "$length bytes are too few for a MAD, whose header has $headerSize"}
    if {$length > 256} {return "$length bytes are too many: a MAD has 256, unless it is RMPP"}
    return "$length bytes are no MAD. For an attribute alone, as smpdump and -raw show it, use\
        `ibis attribute decode NAME BYTES`"
}

proc ::ibis::dump::pasted::Messages {run} {
    set bytes [dict get $run bytes]
    if {[dict exists $run masked]} {
        if {[string length $bytes] < $::ibis::dump::pasted::headerSize} return
        return [list [dict create mad $bytes masked [dict get $run masked]]]
    }
    set order [dict get $run order]
    set swapped [ibis::dump::hex::swapped $bytes [dict get $run word]]
    set message [Unframed [if {$order eq "little"} {set swapped} else {set bytes}]]
    if {$order ni {big little} && $swapped ne $bytes} {
        set other [Unframed $swapped]
        lassign [lmap each [list $message $other] {likelihood [dict get $each mad]}] plain reversed
        if {$order eq "unknown" && $plain == $reversed && $plain} {
            ibis::refuse "line [dict get $run line]: [swapAdvice]"
        } elseif {$reversed > $plain && ($order eq "unknown" || $reversed == 2)} {
            set message $other
        } elseif {$order eq "unknown" && !$plain && [string length $bytes] >= 256} {
            ibis::refuse "line [dict get $run line]: [swapAdvice]"
        }
    }
    if {[dict exists $message packet]} {return [list $message]}
    lmap mad [Split [dict get $message mad] [dict exists $run binary]] {dict create mad $mad}
}

proc ::ibis::dump::pasted::swapAdvice {} {
    return "od, hexdump and xxd -e swap bytes in a word, and the order of these is in doubt: use\
        `od -t x1`, `hexdump -C` or plain xxd"
}

# 0 if BYTES do not start as a MAD does, 1 if they do, and 2 if we also know its attribute.
proc ::ibis::dump::pasted::likelihood {bytes} {
    variable methods
    if {[binary scan $bytes cucucucux12SuSuI base class version method id reserved -] != 7
            || $base ni {1 128} || !$class || !$version || !$id || $reserved
            || $class in {1 129} && $version != 1
            || ($method & 0x7f) ni $methods && $class in {1 129 3 4}} {
        return 0
    }
    expr {[dict get [ibis attribute class $class] oui]
        || [ibis attribute find $class $id 0] eq "" ? 1 : 2}
}

# Wireshark shows a whole packet: the MAD, with at most 68 bytes of headers, 6 of checksums and 7
# of padding. libibmad shows a request behind the 64 or 56 bytes that address it.
proc ::ibis::dump::pasted::Unframed {bytes} {
    set extra [expr {[string length $bytes] - 256}]
    if {$extra > 0 && $extra <= 81 && ![likelihood $bytes]} {
        set at [ibis::mad::offsetInPacket $bytes]
        if {$at} {return [dict create packet $bytes mad [string range $bytes $at $at+255]]}
        if {$extra in {56 64} && [binary scan $bytes xcu@${extra}cu class base] == 2
                && $class == 0 && $base == 1} {
            set bytes [string range $bytes $extra end]
        }
    }
    dict create mad $bytes
}

# Only RMPP makes a MAD longer than 256 bytes. Others may follow each other.
proc ::ibis::dump::pasted::Split {bytes binary} {
    variable headerSize
    set length [string length $bytes]
    if {$length < $headerSize || $length < 256 && [IsAttribute $bytes $binary]} return
    if {$length <= 256 || [IsRmppData $bytes]} {return [list $bytes]}
    if {$length % 256} return
    for {set at 0} {$at < $length} {incr at 256} {
        lappend mads [string range $bytes $at $at+255]
    }
    return $mads
}

proc ::ibis::dump::pasted::IsRmppData {bytes} {
    set header [ibis header $bytes -numeric]
    expr {[dict exists $header RMPPType] && [dict get $header RMPPVersion] == 1
        && [dict get $header RMPPType] == 1 && [dict get $header RMPPFlags] & 1}
}

# Whether fewer bytes than a MAD has are rather an attribute than the start of a MAD. A NodeInfo
# starts exactly as an SMP does. A script may build any header, so its bytes get the benefit of doubt.
proc ::ibis::dump::pasted::IsAttribute {bytes binary} {
    variable smpData
    set length [string length $bytes]
    if {[string range $bytes 0 1] eq "\x01\x01" && $length in [list 40 $smpData]} {return 1}
    if {[likelihood $bytes]} {return 0}
    expr {!$binary || [string index $bytes 0] ne "\x01"
        || $length > 24 && $length in [AttributeSizes]}
}

proc ::ibis::dump::pasted::AttributeSizes {} {
    lsort -unique [lmap name [ibis attribute names] {dict get [ibis attribute info $name] size}]
}
