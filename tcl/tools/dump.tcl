# The verb `dump`, and the trace of a port.

package require ibis::core
package require ibis::tools::dump::rows
package require ibis::tools::dump::source

namespace eval ::ibis::dump {
    # What the last dump read from a pipe, which --json cannot read a second time.
    variable piped {}
    variable maxText [expr {256 << 20}]
    # The most memory that one byte of a long message takes while it is shown.
    variable costOfByte 200
}

proc ::ibis::dump::Verb {port args} {
    variable piped
    set given [Given $args]
    declare $given
    forget
    set loaded [Load $given]
    set piped [expr {[IsPipe [dict get $given mad]] ? $loaded : ""}]
    foreach warning [dict get $loaded warnings] {ibis::warn $warning}
    if {[dict get $given list]} {return [Listed $loaded $given]}
    if {[dict exists $loaded others]} {return [Capture $loaded $given]}
    set text ""
    foreach passage [dict get $loaded messages] {
        set message [Passage $passage $given]
        set title [Title $message][Shortfall $message]
        if {[dict get $given brief] || [dict exists $message orphan]} {
            Append text $title
        } else {
            Append text [Whole $title $message] ""
        }
    }
    string trimright $text \n
}

# Runs the script of the option -source, if it was given.
proc ::ibis::dump::declare {given} {
    if {![dict exists $given source]} return
    set script [dict get $given source]
    if {![file readable $script] || [file isdirectory $script]} {
        ibis::refuse "-source: cannot read the script [ibis::quote $script]"
    }
    uplevel #0 [list ::source -encoding utf-8 $script]
}

# Adds lines to a dump. Before it is printed, the text is copied a few times.
proc ::ibis::dump::Append {textName args} {
    variable maxText
    variable reserve
    upvar 1 $textName text
    set before [string bytelength $text]
    foreach line $args {append text $line \n}
    set length [string bytelength $text]
    if {$length >> 20 == $before >> 20} return
    if {$length > $maxText} {
        ibis::refuse "the dump is longer than [expr {$maxText >> 20}] MiB: use -brief, or -first and -last"
    }
    ibis::files::need [expr {$reserve + 5 * $length}]
}

proc ::ibis::dump::Given {words} {
    set given [ibis::parse dump $words]
    if {[dict get $given brief] && [dict get $given full]} {
        ibis::refuse "-brief cannot go with -full"
    }
    # --show-keys is a default of the ports, which a dump does not otherwise need.
    if {[namespace exists ::ibis::port] && [ibis defaults -showkeys]} {dict set given showkeys 1}
    set most [expr {1 << 62}]
    dict set given first [ibis::integer -first [dict get $given first] 1 $most]
    set last [dict get [dict merge [list last $most] $given] last]
    dict set given last [ibis::integer -last $last [dict get $given first] $most]
    return $given
}

proc ::ibis::dump::Load {given} {
    source::load [dict get $given mad] [dict get $given first] [dict get $given last]
}

proc ::ibis::dump::IsPipe {name} {
    expr {$name eq "-" || [source::isFile $name] && ![file isfile $name]}
}

proc ::ibis::dump::Title {message} {
    dict with message {}
    set title "$class $method $attribute"
    if {$modifier} {append title [format ", modifier 0x%x" $modifier]}
    if {[info exists route]} {append title ", route $route"}
    set type [rmppType $mad]
    if {$type ni {{} DATA}} {append title ", RMPP $type"}
    if {[info exists records]} {append title ", [Count [llength $records] record]"}
    if {[info exists partial] && $partial} {append title ", its end is missing"}
    if {$status} {append title [format ", status 0x%04x" $status]}
    return $title
}

proc ::ibis::dump::Count {count noun} {
    return "$count $noun[expr {$count == 1 ? "" : "s"}]"
}

proc ::ibis::dump::Whole {title message} {
    variable costOfByte
    set length [string length [dict get $message mad]]
    if {$length > 4096} {ibis::files::need [expr {$costOfByte * $length}]}
    set lines [list "$title, $length bytes" {*}[rows::lines $message]]
    if {[dict exists $message fields] && [dict size [dict get $message fields]]} {
        lappend lines "Fields of [dict get $message layout]"
    }
    join [list {*}$lines {*}[Decoded $message] [Status $message]] \n
}

proc ::ibis::dump::Status {message} {
    format "Status 0x%04x: %s" [dict get $message status] [dict get $message cause]
}

# Indented lines of the fields, or of each record's.
proc ::ibis::dump::Decoded {message} {
    variable reserve
    set layout [dict get $message layout]
    if {[dict exists $message fields]} {return [Described $layout [dict get $message fields]]}
    set lines {}
    if {[dict exists $message records]} {
        foreach record [dict get $message records] {
            lappend lines "  Record [incr number]" {*}[Described $layout $record]
            if {$number % 1024 == 0} {ibis::files::need [expr {$reserve + 200 * [llength $lines]}]}
        }
    }
    return $lines
}

proc ::ibis::dump::Described {layout fields} {
    if {![dict size $fields]} return
    lmap line [split [ibis::attribute::describe $layout $fields] \n] {string cat "    " $line}
}

proc ::ibis::dump::Capture {loaded given} {
    set messages [dict get $loaded messages]
    set text ""
    set latencies {}
    set unanswered 0
    foreach passage $messages {
        set message [Passage $passage $given]
        set title [Line $message [dict get $loaded start]]
        if {[dict exists $message latency]} {lappend latencies [dict get $message latency]}
        if {[dict exists $message reply] && [dict get $message reply] eq ""} {incr unanswered}
        if {[dict get $given full] && ![dict exists $message orphan]} {
            Append text [Whole $title $message] ""
            continue
        }
        Append text $title
        if {[dict get $given brief]} continue
        if {[dict get $message status]} {
            Append text "    [Status $message]"
        } else {
            Append text {*}[Decoded [Telling $message]]
        }
    }
    set summary "[Count [llength $messages] MAD]: [Count [llength $latencies] request] answered,\
        $unanswered unanswered"
    if {[llength $latencies]} {
        set sorted [lsort -integer $latencies]
        append summary "; latency least [Duration [lindex $sorted 0]],\
            median [Duration [lindex $sorted [expr {[llength $sorted] / 2}]]],\
            most [Duration [lindex $sorted end]]"
    }
    if {[dict get $loaded others]} {
        append summary "; [Count [dict get $loaded others] "other packet"]"
    }
    append text $summary
}

# Without the segments before it, nothing tells which bytes of a segment are keys.
proc ::ibis::dump::Passage {passage given} {
    variable reserve
    set mad [dict get $passage mad]
    set masked [expr {[dict exists $passage masked] ? [dict get $passage masked] : ""}]
    if {![dict exists $passage orphan]} {
        if {[string length $mad] > 4096} {ibis::files::need [expr {$reserve + 8 * [string length $mad]}]}
        return [dict merge $passage [examine $mad [dict get $given showkeys] $masked]]
    }
    set message [examine [string range $mad 0 39] [dict get $given showkeys] $masked]
    dict merge $passage [dict remove $message fields records]
}

# A request that only asks is mostly zeros, which say nothing.
proc ::ibis::dump::Telling {message} {
    if {[dict get $message method] ni {Get GetTable} || ![dict exists $message fields]} {
        return $message
    }
    set zeros [recall Zeros [dict get $message layout]]
    dict set message fields [dict filter [dict get $message fields] script {name value} {
        expr {![dict exists $zeros $name] || $value ne [dict get $zeros $name]}
    }]
}

proc ::ibis::dump::Zeros {layout} {
    ibis attribute decode $layout [ibis attribute encode $layout {}]
}

proc ::ibis::dump::Line {message start} {
    dict with message {}
    set line [format "#%d %.6f " $packet [expr {($time - $start) / 1e9}]]
    if {$slid != 0xffff || $dlid != 0xffff} {append line "LID $slid > $dlid "}
    append line [Title $message] [Shortfall $message]
    if {[info exists reply]} {
        append line [expr {$reply eq "" ? ", no reply" : ", reply in #$reply"}]
    }
    if {[info exists request]} {append line ", answers #$request, latency [Duration $latency]"}
    return $line
}

# What the packets of a message lack, and how many they were.
proc ::ibis::dump::Shortfall {message} {
    dict with message {}
    set line ""
    if {[info exists segments] && $segments > 1} {append line ", $segments segments"}
    if {[info exists cut]} {append line ", only $cut bytes captured"}
    if {[info exists orphan]} {append line ", a segment whose start is missing"}
    return $line
}

proc ::ibis::dump::Duration {nanoseconds} {
    format "%.3f ms" [expr {$nanoseconds / 1e6}]
}

proc ::ibis::dump::Listed {loaded given} {
    variable reserve
    lmap passage [dict get $loaded messages] {
        if {[incr count] % 256 == 0} {ibis::files::need $reserve}
        set message [Passage $passage $given]
        set message [dict merge [dict remove $message layout offset hidden masked mad] \
            [dict filter $message key mad]]
        foreach key {time latency} {
            if {![dict exists $message $key]} continue
            dict set message $key [format %.6f [expr {[dict get $message $key] / 1e9}]]
        }
        set message
    }
}

proc ::ibis::dump::Print {result args} {
    if {[dict get [ibis::parse dump $args] list]} {return [Json $result {*}$args]}
    return $result
}

proc ::ibis::dump::Json {result args} {
    variable costOfByte
    variable piped
    set given [Given $args]
    if {![dict get $given list]} {
        set result [Listed [expr {$piped ne "" ? $piped : [Load $given]}] $given]
    }
    set shape {
        packet number  time number  slid number  dlid number  sl number  segments number
        partial boolean  orphan boolean  cut number  request number  reply number  latency number
        modifier number  status number  mad bytes
    }
    set text ""
    set separator ""
    foreach message $result {
        set own $shape
        if {[dict exists $message fields] || [dict exists $message records]} {
            set fields [recall ibis::attribute::shape [dict get $message attribute]]
            lappend own fields $fields records [list list $fields]
        }
        set length [string length [dict get $message mad]]
        if {$length > 4096} {
            ibis::files::need [expr {([dict exists $message records] ? $costOfByte : 16) * $length}]
        }
        Append text $separator[ibis::json::encode [list dict $own] $message]
        set separator ", "
    }
    return "\[[string map {\n {}} $text]\]"
}

# Writes a MAD that a port has sent or received. ADDRESS is the other end's.
proc ::ibis::dump::trace {channel showKeys direction mad address} {
    if {[string length $mad] < 24} return
    forget
    set message [examine $mad $showKeys]
    set title "[expr {$direction eq "out" ? "Sent" : "Received"}] [Title $message]"
    if {[dict exists $address lid] && [dict get $address lid] ni {0 65535}} {
        append title ", [expr {$direction eq "out" ? "to" : "from"}] LID [dict get $address lid]"
    }
    puts $channel [Whole $title $message]\n
    flush $channel
}

ibis::verb dump ::ibis::dump::Verb {
    summary "Show a MAD row by row, or the traffic in a capture"
    group traffic
    examples {
        {ibis --capture run.pcap get nd 2}
        {ibis dump run.pcap  # a line for each MAD}
        {ibis dump run.pcap -full}
    }
    arguments MAD
    trace ::ibis::dump::trace
    options {
        {-showkeys {} "leave keys readable"}
        {-brief {} "one line for each MAD"}
        {-full {} "a capture's MADs row by row too"}
        {-list {} "a dict for each MAD, in place of text"}
        {-first N "start at this packet of a capture, or at this MAD" 1}
        {-last N "end at this packet or MAD"}
        {-source SCRIPT "first run this Tcl file, which declares attributes"}
    }
    details "MAD is bytes, hexadecimal text, a file of either, or a pcap or pcapng file.\
        - is standard input. No adapter is needed."
    bytes none
    print ::ibis::dump::Print
    json ::ibis::dump::Json
}
