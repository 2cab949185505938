# With -write: traps are sent, repeated at their pace, and repressed. The local port plays the subnet manager.

package require ibis::tools::conform::writes

namespace eval ::ibis::tool::conform {

# SubnetTimeOut for the checks, and what it stands for. A trap that was pending keeps its earlier pace.
variable trapCode 14
variable trapMs 67
variable trapWaitMs 5000

# In `run`, while it listens:
#   traps     the fields and MAD of each trap from the node
#   holding   whether they are left unrepressed
#   handler   the script's own handler of traps
proc listen {} {
    variable run
    variable trapCode
    if {[info exists run(traps)]} return
    if {![claims IsTrapSupported]} {skip "IsTrapSupported is not set"}
    set lid [routedLid]
    set run(handler) [$run(port) on SMP Notice]
    try {$run(port) on SMP Notice [list [namespace current]::Trapped $lid]} trap IBIS message - trap POSIX message {
        skip [missed "this port cannot receive traps: $message"]
    }
    array set run {traps {} holding 1}
    change [portSite [ownPort]] [list MasterSMLID [dict get [$run(port) info] lid] MasterSMSL 0 SubnetTimeOut $trapCode]
}

# A TrapRepress is the trap with another method, and needs the node's M_Key.
proc Trapped {lid request} {
    variable run
    if {[dict get $request from lid] != $lid} return
    set mad [dict get $request mad]
    lappend run(traps) [list [dict get $request fields] $mad]
    if {$run(holding)} return
    set key [expr {$run(key) ne "" ? $run(key) : [dict get [saved [portSite [ownPort]]] M_Key]}]
    $run(port) send -mad [binary format a256@3c@24W@256 $mad 7 $key] -lid $lid -noreply
    return
}

# Represses the traps that come, until there has been none for so many of their periods.
proc fallsQuiet {periods} {
    variable run
    variable trapMs
    set run(holding) 0
    for {set waited 0} {$waited < 2000} {incr waited [expr {$periods * $trapMs}]} {
        set count [llength $run(traps)]
        pause [expr {$periods * $trapMs}]
        if {[llength $run(traps)] == $count} {return 1}
    }
    return 0
}

proc stopListening {{drain 1}} {
    variable run
    if {![info exists run(traps)]} return
    if {$drain} {fallsQuiet 2}
    $run(port) on SMP Notice $run(handler)
    unset run(traps)
}

proc trapsOf {number} {
    lmap trap $::ibis::tool::conform::run(traps) {
        if {[dig [lindex $trap 0] TrapNumber] ne $number} continue
        set trap
    }
}

# The trap must come, and have these fields.
proc expectTrap {number cause fields} {
    variable run
    variable trapWaitMs
    expect {[within $trapWaitMs {[llength [trapsOf $number]]}]} {no trap $number came after $cause}
    lassign [lindex [trapsOf $number] end] notice mad
    lset run(last) 1 [list reply $mad]
    dict for {name value} [dict replace $fields IssuerLID [activeLid]] {
        expectEqual "$name of trap $number" $value [dict get $notice $name]
    }
    expect {[string range $mad 24 31] eq [binary format x8]} {trap $number carries an M_Key}
}

proc provoke {} {
    variable run
    if {[llength [hops]]} listen
    lock 0
    violate
    set violation $run(last)
    unlock
    set run(last) $violation
    expectTrap 256 "a Set with a wrong M_Key" {Type Security METHOD 2 ATTRIBUTEID 21}
}

# The checks that need a trap to come twice.
proc provokeTwice {judge} {
    variable trapMs
    provoke
    if {![within [expr {30 * $trapMs}] {[llength [trapsOf 256]] > 1}]} {{*}$judge "trap 256 came only once"}
}

check trap.key "a wrong M_Key sends trap 256" "IBA 14.3.9; $qib, qib_bad_mkey" -write provoke

check trap.link "a switch sends trap 128 when a link changes" "IBA 14.2.5.1; OpenSM's ib_types.h" -write {
    lassign [spareLink] number
    listen
    retrain $number
    expectTrap 128 "the link at port $number went down" [list Type Urgent LIDADDR [activeLid]]
}

check trap.repeat "a trap is repeated until it is repressed" "Linux's hfi1 driver; $qib sends each trap once" -write {
    provokeTwice {throw {CONFORM FAIL}}
}

# Traps that wait in a queue here arrive together, so only their number since the violation tells.
check trap.pace "a trap is not repeated faster than SubnetTimeOut allows" "IBA o14-2; $qib, qib_send_trap" -write {
    variable trapMs
    set start [clock milliseconds]
    provokeTwice skip
    pause [expr {max(5 * $trapMs, [clock milliseconds] - $start)}]
    set count [llength [trapsOf 256]]
    set elapsed [expr {[clock milliseconds] - $start}]
    expect {$count <= 2 + $elapsed / $trapMs} {trap 256 came $count times in $elapsed ms, with a SubnetTimeOut of $trapMs ms}
}

check trap.repress "a TrapRepress ends the repeats" "IBA o13-6 and o13-7; Linux's hfi1 driver" -write {
    provokeTwice skip
    expect {[fallsQuiet 6]} {trap 256 still comes 2 s after it was repressed}
}

}
