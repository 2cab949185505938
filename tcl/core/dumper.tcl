# The library's dumper, for the verb `dump`.

package require ibis::core::attributes

namespace eval ::ibis::mad {
    namespace export dumping isCapture offsetInPacket
}

# Runs BODY with a dumper in VARIABLE. OPTIONS are those of <ibis/dump.h>.
proc ::ibis::mad::dumping {options variable body} {
    upvar 1 $variable dumper
    set handle [ibis::c::dump_create $options]
    set dumper [list ::ibis::mad::Dumper $handle]
    try {uplevel 1 $body} finally {ibis::c::dump_free $handle}
}

proc ::ibis::mad::Dumper {handle action args} {
    switch -- $action {
        capture {ReadCapture $handle {*}$args}
        mad - packet {ibis::c::dump_add_$action $handle {*}$args}
        count - next {ibis::c::dump_$action $handle}
        default {ibis::refuse "bad action [ibis::quote $action]: must be capture, mad, packet, count or next"}
    }
}

# Takes no more from the channel than it needs, so that -last does not wait on a pipe.
proc ::ibis::mad::ReadCapture {handle channel magic} {
    ibis::c::dump_add_capture $handle $magic
    while {[set size [ibis::c::dump_wanted $handle]]} {
        ibis::c::dump_add_capture $handle [read $channel $size]
    }
}

proc ::ibis::mad::isCapture {magic} {
    ibis::c::is_capture $magic
}

proc ::ibis::mad::offsetInPacket {packet} {
    ibis::c::packet_mad_offset $packet
}
