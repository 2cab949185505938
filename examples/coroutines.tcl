# ibis coroutines.tcl LID...: asks each node two questions, the second depending on the first.
# Each conversation reads as straight-line code, and a dead node holds up no other.
package require ibis

proc describe {lid} {
    try {
        set node [ibis await get NodeInfo -lid $lid]
        if {[dict get $node NodeType] eq "Switch"} {
            set top [dict get [ibis await get SwitchInfo -lid $lid] LinearFDBTop]
            return "a switch that routes LIDs up to $top"
        }
        set port [ibis await get PortInfo -lid $lid -port [dict get $node LocalPortNum]]
        return "an adapter at [dict get $port LinkWidthActive]"
    } trap {IBIS TIMEOUT} {} {
        return silent
    } on error message {
        return "unknown: $message"
    }
}

set answers {}
set lids [lsort -unique -dictionary $argv]
foreach lid $lids {
    coroutine ask$lid apply {lid {dict set ::answers $lid [describe $lid]}} $lid
}
while {[dict size $answers] < [llength $lids]} {vwait answers}
foreach lid $lids {puts "LID $lid is [dict get $answers $lid]"}
