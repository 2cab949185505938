# ibis trap-listener.tcl: prints and represses the traps that reach this port.
#
# Nodes send traps to their subnet manager's LID, so this runs where one ran and has stopped.
# Beside a running one, use `ibis watch`. With --sim, it pulls a cable and ends at the first trap.

package require ibis

set simulated [expr {[ibis defaults -transport] eq "ibsim"}]

proc trapped {request} {
    set notice [dict get $request fields]
    set what [dict filter $notice key TrapNumber Type VendorID DeviceID LIDADDR PORTNO]
    puts "trap from LID [dict get $request from lid]: $what"
    if {$::simulated} {set ::done 1}
    return {status 0}
}

if {$simulated} {ibis sim stopsm}
ibis on SMP Notice trapped
if {$simulated} {ibis sim unlink leaf-0-0 2}
vwait done
