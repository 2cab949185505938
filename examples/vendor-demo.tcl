# ibis --sim vendor-demo.tcl: runs vendor/agent.tcl at one simulated node, and vendor/client.tcl,
# as a second program, at another.

set directory [file join [file dirname [info script]] vendor]
ibis defaults {*}[ibis sim options -node host-0-0-1]

proc relay {client} {
    if {[gets $client line] >= 0} {return [puts $line]}
    exit [catch {close $client}]
}

# By the time this runs, the agent waits for requests.
after idle {
    set client [open |[list [info nameofexecutable] [file join $directory client.tcl] \
        [dict get [ibis info] lid] {*}[ibis sim options -node host-3-1-1] 2>@stderr]]
    fileevent $client readable [list relay $client]
}
source [file join $directory agent.tcl]
