# The verb `dump`, and the trace of a port.

package require ibis::core
package require ibis::tools::dump::source

namespace eval ::ibis::dump {
    # The limits of a result. What is printed, or given to -each, has none.
    variable maxText [expr {256 << 20}]
    variable maxListed 100000
    # Tcl aborts when memory runs out, so a result grows only while this much is free.
    variable reserve [expr {64 << 20}]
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
        {-each PREFIX "give each of those dicts to this, and keep none"}
        {-first N "start at this packet of a capture, or at this MAD" 1}
        {-last N "end at this packet or MAD"}
        {-source SCRIPT "first run this Tcl file, which declares attributes"}
    }
    details "MAD is bytes, hexadecimal text, a file of either, or a pcap or pcapng file.\
        - is standard input. No adapter is needed."
    bytes none
    stream ::ibis::dump::Stream
    print ::ibis::dump::Print
    json ::ibis::dump::Json
}

proc ::ibis::dump::Verb {port args} {
    set given [Given $args]
    if {[dict exists $given each]} {return [Each $given]}
    if {[dict get $given list]} {return [Listed $given]}
    Text $given [Form $given]
}

# On the command line, the text is written as it is made.
proc ::ibis::dump::Stream {form writer args} {
    set given [Given $args]
    if {[dict exists $given each]} {return [Each $given]}
    Pieces $given [expr {$form eq "json" || [dict get $given list] ? "json" : [Form $given]}] piece {
        {*}$writer $piece
    }
}

proc ::ibis::dump::Given {words} {
    set given [ibis::parse dump $words]
    if {[dict get $given brief] && [dict get $given full]} {
        ibis::refuse "-brief cannot go with -full"
    }
    if {[dict exists $given each] && !([string is list [dict get $given each]] && [llength [dict get $given each]])} {
        ibis::refuse "-each must be a command prefix"
    }
    # --show-keys is a default of the ports, which a dump does not otherwise need.
    if {[namespace exists ::ibis::port] && [ibis defaults -showkeys]} {dict set given showkeys 1}
    set most [expr {1 << 62}]
    dict set given first [ibis::integer -first [dict get $given first] 1 $most]
    set last [dict get [dict merge [list last $most] $given] last]
    dict set given last [ibis::integer -last $last [dict get $given first] $most]
    declare $given
    return $given
}

# Runs the script of the option -source, if it was given.
proc ::ibis::dump::declare {given} {
    if {![dict exists $given source]} return
    package require ibis::fabric::harmless
    ibis::fabric::declareFrom [dict get $given source]
}

proc ::ibis::dump::Form {given} {
    expr {[dict get $given brief] ? "brief" : [dict get $given full] ? "full" : "fields"}
}

# Runs BODY with each piece of the dump in VARIABLE.
proc ::ibis::dump::Pieces {given form variable body} {
    variable maxListed
    upvar 1 $variable piece
    dict with given {}
    ibis::mad::dumping [list -form $form -showkeys $showkeys -first $first -last $last] dumper {
        ibis::dump::source::load $mad $dumper $first [expr {$form eq "list" && $last - $first >= $maxListed ? $maxListed : Inf}]
        while {[set piece [{*}$dumper next]] ne ""} {uplevel 1 $body}
    }
}

# Before it is printed, the text is copied a few times.
proc ::ibis::dump::Text {given form} {
    variable maxText
    variable reserve
    set length 0
    Pieces $given $form piece {
        if {[incr length [string bytelength $piece]] > $maxText} {
            ibis::refuse "the dump is longer than [expr {$maxText >> 20}] MiB: use -brief, or -first and -last"
        }
        if {$length >> 20} {ibis::files::need [expr {$reserve + 5 * $length}]}
        append text $piece
    }
    string trimright $text \n
}

proc ::ibis::dump::Listed {given} {
    variable reserve
    set messages {}
    Pieces $given list piece {
        if {[llength $messages]} {ibis::files::need $reserve}
        lappend messages {*}[dicts $piece]
    }
    return $messages
}

proc ::ibis::dump::Each {given} {
    Pieces $given details piece {
        foreach message [dicts $piece] {
            try {uplevel #0 [list {*}[dict get $given each] $message]} on break {} return on continue {} {}
        }
    }
}

proc ::ibis::dump::Print {result args} {
    if {[dict get [ibis::parse dump $args] list]} {return [Json $result {*}$args]}
    return $result
}

# For a result that a script holds. Text does not tell all that JSON does, so that is dumped again.
proc ::ibis::dump::Json {result args} {
    set given [ibis::parse dump $args]
    if {[dict exists $given each]} {return null}
    if {![dict get $given list]} {
        set name [dict get $given mad]
        if {$name eq "-" || [source::isFile $name] && ![file isfile $name]} {
            ibis::refuse "a pipe cannot be read again for JSON: use -list"
        }
        return [Text [Given $args] json]
    }
    ibis::json::encode {list json} [lmap message $result {
        set shape {class string  method string  attribute string  tid string  cause string  route string
            partial boolean  orphan boolean  mad bytes  * number}
        if {[dict exists $message fields] || [dict exists $message records]} {
            set fields [ibis::attribute::shape [dict get $message attribute]]
            lappend shape fields $fields records [list list $fields]
        }
        ibis::json::encode [list dict $shape] $message
    }]
}

# Writes a MAD that a port has sent or received. ADDRESS is the other end's.
proc ::ibis::dump::trace {channel showKeys direction mad address} {
    if {[string length $mad] < 24} return
    ibis::mad::dumping [list -showkeys [expr {!!$showKeys}]] dumper {
        {*}$dumper mad $mad {}
        set text [{*}$dumper next]
    }
    if {[dict exists $address lid] && [dict get $address lid] ni {0 65535}} {
        set at [string last , $text [string first \n $text]]
        set text [string replace $text $at $at \
            ", [expr {$direction eq "out" ? "to" : "from"}] LID [dict get $address lid],"]
    }
    puts $channel "[expr {$direction eq "out" ? "Sent" : "Received"}] $text"
    flush $channel
}
