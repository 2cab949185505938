# Runs a suite that was written for ibsim on the model.

package require ibis::sim

rename ::ibis::sim::Start ::ibis::sim::StartAsAsked
proc ::ibis::sim::Start {sim given} {
    StartAsAsked $sim [dict merge {fabric fattree:4} $given {engine model}]
}

# A test that has no simulator would only repeat itself.
rename ::test ::testAsAsked
proc test {name args} {
    if {![dict size $::ibis::sim::running] && ![regexp {freshSim|sim start} $args]} return
    foreach pattern $::ibsimOnly {
        if {[string match $pattern $name]} return
    }
    tailcall testAsAsked $name {*}$args
}

# IBSIMONLY are patterns for the tests that assert a limit or a figure of ibsim itself.
proc again {suite {ibsimOnly {}}} {
    set ::ibsimOnly $ibsimOnly
    uplevel #0 [list source -encoding utf-8 [file join $::sourceDir tests $suite.test]]
}
