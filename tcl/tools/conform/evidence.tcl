# What a failure shows: its request as it is typed, and a MAD. Reports get passed on, so no key is in them.

package require ibis::tools::conform::words

namespace eval ::ibis::tool::conform {

# The keys `request` and `mad` of a row.
proc evidence {request result} {
    set mad [reply $request $result]
    if {$mad eq "" && [lindex $request 0] eq "send" && [option $request -class] eq "SMP"} {set mad [Asked $request]}
    # The transaction id would make every report differ from the last.
    if {$mad ne ""} {set mad [binary format a*@8x8@[string length $mad] [lindex [ibis::mad::maskKeys $mad] 0]]}
    if {[set at [lsearch -exact $request -data]] >= 0} {
        lset request $at+1 [binary encode hex [lindex $request $at+1]]
    }
    list request [lsearch -all -inline -not -exact $request -numeric] mad $mad
}

# The whole reply, or nothing. `get` and `set` return its header and its attribute apart.
proc reply {request result} {
    if {![dict exists $result bytes]} {return [lindex [dict values [dict filter $result key value reply]] 0]}
    set header [dict get $result header]
    set offset [dict get [layout [lindex $request 1]] offset]
    if {!$offset} {set offset [dict get [classOf $request] offset]}
    binary format a${offset}a[expr {256 - $offset}] [ibis attribute encode [ibis::mad::headerLayout $header] $header] \
        [dict get $result bytes]
}

# An SMP that got no reply, as it left.
proc Asked {request} {
    variable run
    set given [dict merge {-version 1 -modifier 0 -data {}} [lrange $request 1 end]]
    set directed [dict exists $given -dr]
    set path [if {$directed} {split [dict get $given -dr] ,}]
    set source [expr {!$directed ? 0 : [dict exists $given -lid] ? [dict get [$run(port) info] lid] : 0xffff}]
    set id [dict get $given -attribute]
    binary format ccccx3cx8Sx2Ix8SS@64a64c*@256 1 [expr {$directed ? 0x81 : 1}] [dict get $given -version] \
        [expr {[string equal -nocase [dict get $given -method] Set] ? 2 : 1}] [expr {max(0, [llength $path] - 1)}] \
        [expr {[string is integer $id] ? $id : [dict get [layout $id] id]}] [dict get $given -modifier] $source \
        [expr {$directed ? 0xffff : 0}] [dict get $given -data] $path
}

}
