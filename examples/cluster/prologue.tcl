# ibis prologue.tcl ?-ports N? ?-gbps N?: checks this host's links before a job. It prints a line
# for each fault, and then exits with 1. It asks only its own adapters and their switches.
package require ibis
package require ibis::fabric

set given [ibis::parseWith {} {{-ports N {} 1} {-gbps N {} 0}} $argv "prologue.tcl ?-ports N? ?-gbps N?"]
set wanted [ibis::integer -ports [dict get $given ports] 1 255]
set least [ibis::integer -gbps [dict get $given gbps] 0 100000]

# The most of a width or speed that both ends support.
proc best {link key} {
    foreach value [lreverse [dict get $link $key]] {
        if {$value in [dict get $link peer $key]} {return $value}
    }
}

# What is wrong with a link that is up, if anything. Without -gbps, it must be as fast as it can be.
proc fault {link} {
    dict with link {}
    if {[llength $gaps]} {return [lindex $gaps 0]}
    if {$peer eq ""} {return "it has lost its link"}
    set far [ibis::fabric::label $peer]
    set best [best $link widths][best $link speeds]
    if {$state ne "Active"} {return "the link to $far is $state, not Active"}
    if {$::least == 0 && "$width$speed" ne $best} {return "the link to $far runs at $width$speed, and could run at $best"}
    if {$gbps eq "" || $gbps < $::least} {return "the link to $far runs at $width$speed, which is less than $::least Gb/s"}
}

set faults {}
set up 0
foreach local [ibis ports] {
    if {[dict get $local linklayer] ne "InfiniBand" || [dict get $local state] eq "Down"} continue
    incr up
    set name [dict get $local ca]:[dict get $local port]
    try {
        set port [ibis open -ca $name -readonly 1]
        set fault [fault [$port link show 0]]
        $port close
    } trap IBIS fault {}
    if {$fault ne ""} {lappend faults "$name: $fault"}
}
if {$up < $wanted} {lappend faults "only $up of $wanted InfiniBand ports have a link"}
foreach fault $faults {puts $fault}
exit [expr {[llength $faults] > 0}]
