# ibis slurm-topology.tcl ?-fabric FILE? ?PLACE...?: prints a topology.conf for Slurm's topology/tree.
# The places choose the hosts, as in 'gpu*'.
package require ibis
package require ibis::fabric::places

set given [ibis::parseWith ?PLACE...? [list $ibis::fabric::option] $argv "slurm-topology.tcl ?-fabric FILE? ?PLACE...?"]

# Any node can set its description, so only a plain name goes into the file.
proc isPlain {name} {
    regexp {^[A-Za-z0-9][-A-Za-z0-9_.]{0,49}$} $name
}

ibis::fabric::using ::ibis $given fabric {
    # A host that did not answer would be left out of the file.
    if {[llength [$fabric gaps]]} {exit 1}
    set chosen [ibis::place::nodes $fabric [dict get $given place]]

    # Switches that have no name of their own go by their ids.
    lassign {} holders names neighbours
    foreach switch [$fabric nodes Switch] {
        dict lappend holders [ibis::place::hostname [dict get $switch name]] [dict get $switch id]
    }
    dict for {name ids} $holders {
        foreach id $ids {
            dict set names $id [if {[llength $ids] == 1 && [isPlain $name]} {set name} else {string map {# -} switch-$id}]
            dict set neighbours $id {}
        }
    }
    set trunks [$fabric select -type Switch -where {peer.type eq Switch}]
    foreach id [$fabric column node $trunks] peer [$fabric column peer $trunks] {dict lappend neighbours $id $peer}

    # Slurm wants a host on one leaf, so one with several rails gets the first by name.
    set cables [$fabric select -type Switch -where {peer.node.role eq host}]
    foreach id [$fabric column node $cables] peer [$fabric column peer $cables] name [$fabric column peer.name $cables] {
        incr adapters($id)
        set host [ibis::place::host $name]
        if {![dict exists $chosen $peer]} continue
        if {[isPlain $host]} {lappend leaves($host) [list [dict get $names $id] $id]} else {incr nameless}
    }
}
if {![info exists leaves]} {ibis::refuse "no adapter on a switch has the name of its host"}
if {[info exists nameless]} {ibis::warn "left out $nameless adapters whose description names no host"}
foreach {host choices} [array get leaves] {lappend hosts([lindex [lsort -dictionary $choices] 0 1]) $host}

# Prints a switch's line, unless an earlier one has the same members. Returns the name of that line.
proc line {name key members} {
    # Slurm 22.05 takes a range only at the end of a name.
    foreach member [lsort -dictionary $members] {dict lappend stems [string trimright $member 0123456789] $member}
    set text $key=[join [concat {*}[lmap like [dict values $stems] {ibis::place::fold $like}]] ,]
    if {![info exists ::lines($text)]} {
        set ::lines($text) $name
        puts "SwitchName=$name $text"
    }
    if {$key eq "Switches"} {foreach member $members {set ::hasParent($member) {}}}
    return $::lines($text)
}

# The tiers are found from the leaves upward. A spine may have a few hosts too.
set most [tcl::mathfunc::max {*}[dict values [array get adapters]]]
set tier [dict keys [dict filter [array get adapters] script {id count} {expr {4 * $count > $most}}]]
set below {}
while {[llength $tier]} {
    foreach id $tier {set seen($id) {}}
    set listed {}
    foreach {name id} [lsort -stride 2 -dictionary [concat {*}[lmap id $tier {list [dict get $names $id] $id}]]] {
        set children [lmap peer [dict get $neighbours $id] {
            if {[dict exists $below $peer]} {dict get $below $peer} else continue
        }]
        # No line may have both nodes and switches.
        if {[info exists hosts($id)] && [llength $children]} {lappend children [line $name-hosts Nodes $hosts($id)]}
        if {[llength $children]} {
            dict set listed $id [line $name Switches $children]
        } elseif {[info exists hosts($id)]} {
            dict set listed $id [line $name Nodes $hosts($id)]
        }
    }
    set below $listed
    set tier [lsort -unique [concat {*}[lmap id $tier {
        lmap peer [dict get $neighbours $id] {if {[info exists seen($peer)]} continue; set peer}
    }]]]
}

# A job spans only hosts under one switch, which a ring or a torus would lack.
set tops [lmap name [dict values [array get lines]] {if {[info exists hasParent($name)]} continue; set name}]
if {[llength $tops] > 1} {line whole-fabric Switches $tops}
