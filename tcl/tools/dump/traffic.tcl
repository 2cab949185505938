# Turns a capture's packets into messages: joins RMPP segments, and pairs requests with replies.
#
# A message is a dict: `packet time slid dlid sl mad`, and some of
#   segments   how many packets carried it
#   partial    1 if RMPP segments are missing at its end
#   cut        how many bytes are left of a MAD that the capture did not keep whole
#   masked     the offsets of the bytes that were zeroed because they are of a key
#   orphan     1 for a segment without those before it
#   request, latency   of a reply: its request's packet, and nanoseconds since that
#   reply      of a request that expects one: that packet, or empty

package require ibis::tools::dump::message
package require ibis::tools::dump::pcap

namespace eval ::ibis::dump::traffic {
    variable maxMessages 100000
    variable maxMessage [expr {64 << 20}]
    # Get, Set, Trap, Report, GetTable, GetTraceTable, GetMulti, Delete.
    variable answered {1 2 5 6 18 19 20 21}
}

# Returns a dict: the `messages` in packets FIRST to LAST, how many `others` held no MAD, and
# the time of the capture's `start`.
proc ::ibis::dump::traffic::load {channel magic first last} {
    array set state [list first $first last $last messages {} others 0 joining {} packets 0 start 0]
    ibis::dump::pcap::each $channel $magic [list [namespace current]::Packet [info level]]
    if {$first > max(1, $state(packets))} {
        ibis::refuse "-first is $first, but the capture ends with packet $state(packets)"
    }
    dict create messages [Pair $state(messages)] others $state(others) start $state(start)
}

# MESSAGES from outside a capture. Those that came in packets may be the segments of one.
proc ::ibis::dump::traffic::joined {messages} {
    array set state {messages {} joining {}}
    foreach message $messages {
        if {[dict exists $message slid]} {
            Add state [dict replace $message time 0]
        } else {
            lappend state(messages) $message
        }
    }
    lmap message $state(messages) {dict remove $message time slid dlid sl}
}

proc ::ibis::dump::traffic::Packet {level number time packet masked} {
    variable maxMessages
    upvar #$level state state
    set state(packets) $number
    if {$number == 1} {set state(start) $time}
    if {$number < $state(first)} {return 1}
    set message [unwrap $packet]
    if {$message eq ""} {
        incr state(others)
    } else {
        if {[llength $masked]} {dict set message masked $masked}
        if {$number % 1024 == 0} {ibis::files::need $::ibis::dump::reserve}
        Add state [dict merge [list packet $number time $time] $message]
    }
    if {[llength $state(messages)] > $maxMessages} {
        ibis::refuse "more than $maxMessages MADs: choose packets with -first and -last"
    }
    expr {$number < $state(last)}
}

# The message in a packet, or empty. A MAD is a datagram to or from QP 0 or 1.
proc ::ibis::dump::traffic::unwrap {packet} {
    if {[binary scan $packet xcuSux2Su link dlid slid] != 3 || ($link & 3) < 2} return
    set at [expr {($link & 3) == 3 ? 48 : 8}]
    if {[string length $packet] < $at + 20 + 24} return
    binary scan $packet @${at}cux3Iux8Iu opcode to from
    if {$opcode != 0x64 || min($to & 0xffffff, $from & 0xffffff) > 1} return
    set mad [string range $packet [expr {$at + 20}] [expr {$at + 20 + 255}]]
    dict create slid $slid dlid $dlid sl [expr {$link >> 4}] mad $mad
}

proc ::ibis::dump::traffic::Add {stateName message} {
    variable maxMessage
    upvar 1 $stateName state
    set mad [dict get $message mad]
    if {[string length $mad] < 256} {dict set message cut [string length $mad]}
    if {[ibis::dump::rmppType $mad] ne "DATA"} {
        lappend state(messages) $message
        return
    }
    if {[dict exists $message cut]} {
        # Joined, the rest of such segments would read as other records.
        binary scan $mad @26cu flags
        if {!($flags & 2)} {dict set message orphan 1}
        lappend state(messages) $message
        return
    }
    binary scan $mad xcux24cuxIuIu class flags segment payload
    set header [dict get [ibis::dump::class $class] offset]
    set end [expr {$flags & 4 ? max($header, 36 + $payload) - 1 : 255}]
    set key [list [dict get $message slid] [dict get $message dlid] [string range $mad 0 17]]

    if {$flags & 2} {
        set index [llength $state(messages)]
        dict set message mad [string range $mad 0 $end]
        dict set message segments 1
        lappend state(messages) {}
    } elseif {[dict exists $state(joining) $key]} {
        set index [dict get $state(joining) $key]
        set time [dict get $message time]
        set masked [dict get [dict merge {masked {}} $message] masked]
        set message [lindex $state(messages) $index]
        # A segment out of turn is sent again.
        if {$segment != [dict get $message segments] + 1} return
        # Unshared, so that the table grows in place.
        lset state(messages) $index {}
        foreach at $masked {
            if {$at < $header} continue
            dict lappend message masked [expr {$at - $header + [string length [dict get $message mad]]}]
        }
        if {[string length [dict get $message mad]] > $maxMessage} {
            ibis::refuse "the message that starts in packet [dict get $message packet] is longer\
                than [expr {$maxMessage >> 20}] MiB"
        }
        dict append message mad [string range $mad $header $end]
        dict incr message segments
        dict set message time $time
    } else {
        lappend state(messages) [dict replace $message orphan 1]
        return
    }
    dict set state(joining) $key $index
    dict set message partial [expr {!($flags & 4)}]
    lset state(messages) $index $message
}

# The kernel replaces the high half of a transaction id, so only the low half can match.
proc ::ibis::dump::traffic::Pair {messages} {
    variable answered
    set waiting {}
    for {set index 0} {$index < [llength $messages]} {incr index} {
        set message [lindex $messages $index]
        set mad [dict get $message mad]
        if {[dict exists $message orphan] || [ibis::dump::rmppType $mad] ni {{} DATA}} continue
        binary scan $mad xcuxcux8Iu class method tid
        if {$method in $answered} {
            dict lappend waiting [list $class $tid] $index
            lset messages $index [dict replace $message reply {}]
        } elseif {($method & 0x80 || $method == 7) && [dict exists $waiting [list $class $tid]]} {
            set candidates [dict get $waiting [list $class $tid]]
            set choice [Choose $messages $candidates $message]
            if {$choice eq ""} continue
            dict set waiting [list $class $tid] [lreplace $candidates $choice $choice]
            set request [lindex $messages [lindex $candidates $choice]]
            lset messages [lindex $candidates $choice] \
                [dict replace $request reply [dict get $message packet]]
            lset messages $index [dict replace $message request [dict get $request packet] \
                latency [expr {[dict get $message time] - [dict get $request time]}]]
        }
    }
    return $messages
}

# Requesters count their ids independently. Of the latest candidates, takes the one that agrees
# best in attribute, addresses and the whole id.
proc ::ibis::dump::traffic::Choose {messages candidates reply} {
    set choice {}
    set best -1
    set count [llength $candidates]
    for {set i [expr {max(0, $count - 16)}]} {$i < $count} {incr i} {
        set request [lindex $messages [lindex $candidates $i]]
        set score [expr {[dict get $request slid] == [dict get $reply dlid]}]
        incr score [expr {[dict get $request dlid] == [dict get $reply slid]}]
        foreach {from to} {8 11 16 17 20 23} {
            incr score [string equal [string range [dict get $request mad] $from $to] \
                [string range [dict get $reply mad] $from $to]]
        }
        if {$score >= $best} {lassign [list $i $score] choice best}
    }
    return $choice
}
