# The far end of the kernel's tests. It prints a line when ready, and ends with its input.

source [file join [file dirname [info script]] common.tcl]
ibis defaults -ca rxe0:1

set register {Value 1 Other 2}
ibis on 0x30 Register {apply {request {
    if {[dict get $request method] eq "Set"} {set ::register [dict get $request fields]}
    list fields $::register
}}}

ibis on 0x30 Reluctant {apply {request {
    dict with request modifiers {}
    set count [llength [lappend ::ids($tag) [string range [dict get $request mad] 8 15]]]
    if {$count == $try} {
        after $delay
        return [list fields [list Try $count]]
    }
    if {$busy} {return {status 1}}
}}}

ibis on 0x30 Tally {apply {request {
    set ids [lappend ::ids([dict get $request modifiers tag])]
    list fields [list Requests [llength $ids] Ids [llength [lsort -unique $ids]]]
}}}

proc mirror {request} {
    list data [string reverse [string range [dict get $request mad] 40 end]]
}
ibis on 0x30 0x20 -oui 0x123456 mirror
ibis on 0x32 0x20 -oui 0x123456 -methods Set mirror
ibis on 0x30 Notice -oui 0x123456 {apply {request {return {status 0}}}}

# FromLID is the number of records wanted.
ibis on SA LinkRecord {apply {request {
    set records {}
    for {set i 1} {$i <= [dict get $request fields FromLID]} {incr i} {
        lappend records [list FromLID $i ToLID [expr {$i + 1}]]
    }
    list records $records
}}}
ibis on SA NodeRecord {apply {request {
    list records [lmap i [lsearch -all [lrepeat 5000 x] x] {list LID $i NodeString "node $i"}]
}}}
ibis on SA PathRecord {apply {request {return {status 0x0600}}}}

ibis on CC CongestionKeyInfo {apply {request {
    binary scan [dict get $request mad] @24Wu key
    list fields [list CC_Key $key]
}}}

fileevent stdin readable exit
puts ready
flush stdout
vwait forever
