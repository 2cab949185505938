# Runs the checks on one node, and leaves it as it was.

package require ibis::tools::conform::evidence
package require ibis::tools::conform::journal

namespace eval ::ibis::tool::conform {

# SETTINGS has the keys of `run` that the verb decides. Returns the node's `route`, `name`, `guid`,
# `rows`, `gaps`, what was `left` changed, and whether a check found it `cold`, with no way by LID.
proc checkNode {settings checks skipped} {
    variable run
    if {[array exists run]} {ibis::refuse "conform is running already"}
    array set run {answers {} gaps {} changes {} left {} key {} writes 0 gone {} locked {} cold 0 guid {} last {}}
    array set run $settings
    try {
        set place [dict merge [list route [spell [hops]] rows {}] [Identity]]
        dict for {name check} $checks {
            ibis::progress "Checking $name of [subject $place]"
            set row [expr {$name in $skipped ? [list name $name status skip message "by -skip"] : [Run $name $check]}]
            dict lappend place rows [dict replace $row {*}[dict filter $check key summary source] \
                place [subject $place] guid [dict get $place guid]]
        }
        set finished 1
    } finally {
        try Tidy finally {
            # Nobody gets to see the result of a run that was cut short.
            foreach item [if {![info exists finished]} {set run(left)}] {ibis::warn "not restored: [lindex $item 1]"}
            set ending [array get run]
            array unset run
            ibis::progress ""
        }
    }
    dict merge $place [dict filter $ending key gaps left cold]
}

# A first request that cannot leave this port is the verb's own error.
proc Identity {} {
    variable run
    set identity {name {} guid {}}
    try {
        set node [fields NodeInfo]
        set run(own) [expr {[dict get $node NodeType] == 2 ? 0 : [dict get $node LocalPortNum]}]
        dict set identity guid [set run(guid) [dict get $node NodeGUID]]
        dict set identity name [ibis::names::of $run(guid) [dict get [fields NodeDescription] NodeString]]
    } trap CONFORM {} {}
    return $identity
}

# The last try to restore. Ctrl-C may come in the middle of it.
proc Tidy {} {
    try {
        try restore trap {TCL CANCEL} {message options} {
            restore
            return -options $options $message
        }
    } finally {
        abandon
        if {[namespace which $::ibis::tool::conform::run(port)] ne ""} {stopListening 0}
    }
}

# Why no check can run, or none that writes; or nothing.
proc Obstacle {name check} {
    variable run
    if {$run(gone) ne ""} {return $run(gone)}
    if {$name ne "mandatory.NodeInfo" && $run(guid) eq ""} {
        missed "no NodeInfo at route [spell [hops]]: [outcome [ask NodeInfo]]"
        return "there is no NodeInfo"
    }
    if {![dict get $check writes]} return
    if {$run(locked) eq ""} {set run(locked) [list [Locked]]}
    lindex $run(locked) 0
}

# Without its M_Key every Set would be a violation. One Set that changes nothing tells.
proc Locked {} {
    set info [portInfo [ownPort]]
    if {![dict get $info M_Key] && ![dict get $info M_KeyProtectBits]} return
    try {
        set result [request set {*}[portSite [ownPort]] [dict filter $info key M_KeyLeasePeriod]]
        if {[dict get $result status] ne "timeout"} return
    } trap {IBIS ARGUMENT} {} {}
    missed "it takes no Set without its M_Key: give that with --key-file"
}

proc Run {name check} {
    variable run
    array set run [list missed {} silence 0 writes [dict get $check writes]]
    set row [dict create name $name status pass message {}]
    try {
        if {[set obstacle [Obstacle $name $check]] ne ""} {skip $obstacle}
        set node [fields NodeInfo]
        set own [ownPort]
        set numbers [expr {$own || [dict get $node NodeType] != 2 ? $own : [range 0 [expr {min(254, [dict get $node NumPorts])}]]}]
        set body [list apply [dict get $check lambda] $node [expr {[dict get $node NodeType] == 2}] $own $numbers]
        if {$run(writes) || [dict exists $check ours] && [dict get $check ours]} $body else {ibis::port::readOnly $run(port) $body}
        if {[llength $run(missed)]} {skip "not all was read: [lindex $run(missed) 0]"}
    } trap {CONFORM SKIP} message {
        set row [dict replace $row status skip message $message]
    } trap {CONFORM FAIL} message {
        set row [dict replace $row status fail message $message {*}[evidence {*}$run(last)]]
    } trap {TCL CANCEL} {message options} - trap {IBIS CLOSED} {message options} {
        return -options $options $message
    } on error message {
        set row [dict replace $row status skip message [missed "$name did not end: $message"]]
    }
    if {$run(gone) eq "" && $run(guid) ne "" && (![restore] || $run(silence) && ![isThere])} {
        set run(gone) [missed "[dict get [fields NodeInfo] NodeGUID] no longer answers at route [spell [hops]], since $name"]
    }
    return $row
}

}
