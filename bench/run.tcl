# ibis bench/run.tcl ?-runs N? ?-topology FILE? ?ROW...?; `make bench` runs it.
# The exit status is 1 if results disagree. A missed target is only marked.

foreach part {harness rows check cost snapshots} {source [file join [file dirname [info script]] $part.tcl]}
package require ibis::core

set given [ibis::parseWith ?ROWS...? {{-runs N {} 5} {-topology FILE {} {}}} $argv \
    "run.tcl ?-runs N? ?-topology FILE? ?ROW...?"]
set runs [ibis::integer -runs [dict get $given runs] 1 1000]
set topology [dict get $given topology]
set topology [expr {$topology eq "" ? "fattree:26:25" : [file normalize $topology]}]
set names [dict get $given rows]
if {![llength $names]} {set names [dict keys $bench::rows]}
foreach name $names {
    if {![dict exists $bench::rows $name]} {
        ibis::refuse "no row [ibis::quote $name]: must be [ibis::choices [dict keys $bench::rows]]"
    }
}

append env(PATH) :/usr/sbin
set scratch [exec mktemp -d]
cd $scratch
try {
    puts "Medians of $runs runs, taken in turn. \"Wire\" is the model in bench/wire.c, not hardware."
    foreach name $names {apply [list {} [dict get $bench::rows $name] ::bench]}
} finally {
    cd /
    file delete -force $scratch
}
exit [expr {$bench::disagreements > 0}]
