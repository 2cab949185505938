# Messages that were found in bytes or text. Each is a dict of `mad`, and perhaps of the `packet` that
# carried it or the offsets that are `masked`.

package require ibis::core::dumper
package require ibis::fabric::files

namespace eval ::ibis::dump {}

proc ::ibis::dump::add {dumper messages} {
    foreach message $messages {
        if {[dict exists $message packet]} {
            {*}$dumper packet [dict get $message packet]
        } else {
            {*}$dumper mad [dict get $message mad] [dict get [dict merge {masked {}} $message] masked]
        }
    }
}

# The dicts in a piece of a dump's list.
proc ::ibis::dump::dicts {piece} {
    if {[string bytelength $piece] >> 20} {ibis::files::need [expr {8 * [string bytelength $piece]}]}
    lmap message $piece {lset message end [binary decode hex [lindex $message end]]}
}

# The dicts that `dump -each` gives, with RMPP segments joined and keys as they are.
proc ::ibis::dump::examine {messages} {
    set examined {}
    if {![llength $messages]} return
    ibis::mad::dumping {-form details -showkeys 1} dumper {
        add $dumper $messages
        while {[set piece [{*}$dumper next]] ne ""} {lappend examined {*}[dicts $piece]}
    }
    return $examined
}
