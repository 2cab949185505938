# `ibis sim exec PROGRAM` on the command line, where the words, the streams and the exit status
# are the program's own.

namespace eval ::ibis::shell::program {}

# The place of PROGRAM among the words of the verb `sim`, or nothing if a result is to be printed.
proc ::ibis::shell::program::position {given words} {
    set forms $::ibis::shell::options::forms
    # Scripts for --sim may ask for the JSON at the end of the line.
    if {[lindex $words 0] ne "exec" || [dict size [dict filter $given key {*}$forms]]
            || [dict exists $given --sim] && "--json" in $words} return
    set at 1
    while {[lindex $words $at] in {-node -ignorestderr -keepnewline --}} {
        incr at [expr {[lindex $words $at] eq "-node" ? 2 : 1}]
    }
    if {$at < [llength $words] && ![string match -* [lindex $words $at]]} {return $at}
}

proc ::ibis::shell::program::job {given words position} {
    ibis::shell::c::catchSignals verb
    ibis::shell::options::apply $given
    list script [list ibis sim {*}[linsert $words $position+1 >@stdout 2>@stderr]] ::ibis::shell::program::Done
}

proc ::ibis::shell::program::Done {outcome} {
    if {[dict get $outcome -signal]} {ibis::shell::abandon $outcome}
    if {![dict get $outcome -code]} {exit 0}
    lassign [dict get $outcome -errorcode] cause - status
    if {$cause eq "CHILDSTATUS"} {exit $status}
    ibis::shell::abandon $outcome
}
