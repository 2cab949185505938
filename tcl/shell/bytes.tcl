# Bytes on the command line. A Unix shell cannot pass them as they are, so they come as text.

package require ibis::tools::dump::pasted

namespace eval ::ibis::shell::bytes {}

# WORDS with bytes in the places that ibis::byteWords found.
proc ::ibis::shell::bytes::convert {words places} {
    foreach {path what kind} $places {
        set text [lindex $words $path]
        if {$text eq "-"} {set text [read stdin [expr {$::ibis::dump::hex::maxBytes + 1}]]}
        lset words $path [ibis::files::blaming "$what: " {Bytes $text {*}$kind}]
    }
    return $words
}

proc ::ibis::shell::bytes::Bytes {text kind {attribute {}}} {
    if {[string length $text] > $::ibis::dump::hex::maxBytes} {
        ibis::refuse "more than [expr {$::ibis::dump::hex::maxBytes >> 20}] MiB"
    }
    if {[string trim $text] in {{} {""}}} return
    set runs [ibis::dump::hex::runs $text]
    if {![llength $runs]} {ibis::refuse "must be hexadecimal, such as 01020304, not [ibis::quote $text]"}
    switch -- $kind {
        mad {Mad $runs}
        data {Data $runs}
        attribute {Attribute $runs [ibis attribute info $attribute]}
    }
}

# A wrong MAD may be meant, so whatever is not known for one is taken as it is.
proc ::ibis::shell::bytes::Mad {runs} {
    set messages [ibis::dump::examine [dict get [ibis::dump::pasted::sort $runs] messages]]
    if {![llength $messages]} {return [AsWritten $runs]}
    set message [Only $messages MADs]
    WarnOfKeys $message 0 Inf
    dict get $message mad
}

# Any bytes may be a payload. Only our own dump is certain to be the MAD around one.
proc ::ibis::shell::bytes::Data {runs} {
    set run [lindex $runs 0]
    if {![dict exists $run masked]} {return [AsWritten $runs]}
    set mad [dict get [Only $runs MADs] bytes]
    binary scan $mad\0\0 xcu number
    set first [dict get [ibis attribute class $number] offset]
    set last [expr {[string length $mad] > 256 ? [string length $mad] - 1
        : $first + [dict get [ibis attribute class $number] size] - 1}]
    WarnOfKeys $run $first $last
    string range $mad $first $last
}

# The attribute alone, or else out of the MAD that carries it. A log's requests are passed over.
proc ::ibis::shell::bytes::Attribute {runs info} {
    set name [dict get $info name]
    set size [dict get $info size]
    lassign {} bare mads
    foreach run $runs {
        set messages {}
        if {[string length [dict get $run bytes]] > $size || [dict exists $run masked]} {
            set messages [lmap message [dict get [ibis::dump::pasted::sort [list $run]] messages] {
                if {![dict exists $run masked] && ![ibis::dump::pasted::likelihood [dict get $message mad]]} continue
                set message
            }]
        }
        if {[llength $messages]} {lappend mads {*}[ibis::dump::examine $messages]} else {lappend bare $run}
    }
    # smpdump's log has the request as a MAD, and of the reply only the attribute.
    set carried [Carried $mads $info [expr {[llength $mads] + [llength $bare] == 1}]]
    if {[llength $carried]} {return [Only $carried "MADs with $name"]}
    if {![llength $bare]} {
        set seen [lindex $mads end]
        ibis::refuse "this holds no $name, but a [dict get $seen method] of [dict get $seen attribute]"
    }
    set bytes [AsWritten $bare]
    # smpdump shows all 64 bytes of an SMP's data.
    if {[string length $bytes] > max($size, 64) && [string trim [string range $bytes $size end] \0] ne ""} {
        ibis::refuse "$name has $size bytes, not [string length $bytes]"
    }
    return $bytes
}

# The bytes of the attribute in each of the replies, or also in a request.
proc ::ibis::shell::bytes::Carried {messages info requestsToo} {
    set carried {}
    foreach message $messages {
        set mad [dict get $message mad]
        binary scan $mad xcuxcux12Su class method id
        if {$id != [dict get $info id] || !($method & 0x80) && !$requestsToo
                || ($class == 0x81 ? 1 : $class) ni [dict get $info classes]} continue
        if {[dict get $message status]} {ibis::refuse "the MAD is a refusal: [dict get $message cause]"}
        if {[dict exists $message records] && [llength [dict get $message records]] != 1} {
            ibis::refuse "the MAD has [llength [dict get $message records]] records: `ibis dump` shows them"
        }
        set first [dict get $message offset]
        set last [expr {$first + [dict get $info size] - 1}]
        WarnOfKeys $message $first $last
        lappend carried [string range $mad $first $last]
    }
    lsort -unique $carried
}

proc ::ibis::shell::bytes::AsWritten {runs} {
    foreach run $runs {
        if {[dict exists $run fault]} {ibis::refuse [dict get $run fault]}
    }
    set run [Only $runs "runs of bytes, with other text between them"]
    set swapped [ibis::dump::hex::swapped [dict get $run bytes] [dict get $run word]]
    if {[dict get $run order] eq "unknown" && $swapped ne [dict get $run bytes]} {
        ibis::refuse [ibis::dump::pasted::swapAdvice]
    }
    if {[dict get $run order] eq "little"} {return $swapped}
    dict get $run bytes
}

proc ::ibis::shell::bytes::Only {items what} {
    if {[llength $items] > 1} {ibis::refuse "this holds [llength $items] $what; give one"}
    lindex $items 0
}

proc ::ibis::shell::bytes::WarnOfKeys {message first last} {
    if {![dict exists $message masked]} return
    foreach at [dict get $message masked] {
        if {$at < $first || $at > $last} continue
        ibis::warn "a key is masked in this dump, and is taken as 0; --show-keys prints it"
        return
    }
}
