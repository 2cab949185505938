# The words of the checks that write, for built-in attributes and declared ones alike.

package require ibis::tools::conform::journal

namespace eval ::ibis::tool::conform {

# Whether requests reach the node by this port. A node that is itself the local switch has none.
proc isOnRoute {number} {
    expr {$number && $number == [dict get [fields NodeInfo] LocalPortNum]}
}

proc portSite {number} {
    site PortInfo -port $number
}

proc portInfo {number} {
    get {*}[portSite $number] -numeric
}

proc kindOf {number} {
    if {[dict get [fields NodeInfo] NodeType] != 2} {return adapter}
    expr {$number ? "external" : [dict get [fields SwitchInfo] EnhancedPort0] ? "enhanced0" : "base0"}
}

# Of NUMBERS, the port that has the LID and those that the place named, if it named any.
proc chosen {numbers} {
    variable run
    lmap number $numbers {
        if {[llength $run(named)] && $number ni $run(named) && $number != [ownPort]} continue
        set number
    }
}

# A strict agent refuses each Set of a port that has no LID or MTU, so the first one gives it those.
proc prepare {site} {
    variable run
    remember $site
    if {[lindex $site 0] ne "PortInfo" || [option $site -dr] ne [spell [hops]]} return
    set names [expr {[option $site -port] == [ownPort] ? "LID MasterSMLID NeighborMTU" : "NeighborMTU"}]
    set needed [dict map {name value} [dict filter [saved $site] key {*}$names] {
        if {![isUnset $site $name $value] || [dict exists $run(changes) $site written $name]} continue
        expr {$name eq "NeighborMTU" ? 1 : $run(lid)}
    }]
    if {[dict size $needed]} {put {*}$site $needed}
}

proc change {site fields} {
    prepare $site
    put {*}$site [Passive $site $fields]
}

proc describe {site fields} {
    string cat [describeSite $site] " with " [join [lmap {name value} [Passive $site $fields] {string cat $name " " [shortly $value]}] ", "]
}

# A failure shows this Set, with the reply that gave it away.
proc blame {request} {
    variable run
    set run(last) [list $request [lindex $run(last) 1]]
}

# The value under a path of keys and indexes, or nothing.
proc dig {value path} {
    foreach step $path {
        set value [if {[string is digit $step]} {lindex $value $step} elseif {[dict exists $value $step]} {dict get $value $step}]
    }
    return $value
}

proc expectEqual {what expected actual} {
    if {[llength $expected] > 1 && [string is list $actual] && [llength $actual] == [llength $expected]} {
        set entry -1
        foreach one $expected other $actual {
            incr entry
            expect {$one eq $other} {$what has [shortly $other] at entry $entry, not [shortly $one]}
        }
    }
    expect {$actual eq $expected} {$what is [shortly $actual], not [shortly $expected]}
}

# The Set must be taken, and a Get must then show its fields, or the values under PATHS.
# A lost reply makes the second try of a change of state illegal.
proc keeps {site fields {paths {}}} {
    variable run
    set result [change $site $fields]
    set request [lindex $run(last) 0]
    if {[dict get $result status] ne "ok" && (![dict exists $fields PortState] || [dict get $result tries] < 2)} {
        expectStatus 0 $result [describe $site $fields]
    }
    set expected [normal $site $fields]
    set after [get {*}$site -numeric]
    blame $request
    foreach path [expr {[llength $paths] ? $paths : [dict keys $expected]}] {
        if {[dig $after $path] eq [dig $expected $path]} continue
        set what "after a Set, [join $path .] of [describeSite $site]"
        if {[string is list [dig $expected $path]]} {expectEqual $what [dig $expected $path] [dig $after $path]}
        expect 0 {$what is [shortly [dig $after $path]], not [shortly [dig $expected $path]]}
    }
    return $after
}

# The Set must get status 0x001c, and change neither its own fields nor any setting.
proc rejects {site fields} {
    variable run
    prepare $site
    set fields [Passive $site $fields]
    set before [get {*}$site -numeric]
    expectStatus 0x1c [put {*}$site $fields] [describe $site $fields]
    set request [lindex $run(last) 0]
    set after [get {*}$site -numeric]
    blame $request
    if {$after eq $before} return
    foreach field [dict get [layout [lindex $site 0]] fields] {
        set name [dict get $field name]
        if {[dig $after $name] eq [dig $before $name] || [Settled $field [dig $after $name]] eq [Settled $field [dig $before $name]]
            || ![dict exists $fields $name] && $name ni [writing::fields [lindex $site 0]]} continue
        expect 0 {[describe $site $fields] was refused, yet $name went from [shortly [dig $before $name]] to\
            [shortly [dig $after $name]]}
    }
}

# Whether it is taken or refused, the Set must not reach the value under PATH. A sensor may come to that value
# by itself, so it must also follow a Set back, and another one forth. Nor must a Set wipe it.
proc ignores {site fields path} {
    variable run
    set before [dict filter [get {*}$site -numeric] key {*}[dict keys $fields]]
    foreach written [list $fields $before $fields] {
        set result [change $site $written]
        expect {[wasJudged $result]} {[describe $site $written]: [outcome $result]}
        set request [lindex $run(last) 0]
        set value [dig [normal $site $written] $path]
        set now [dig [get {*}$site -numeric] $path]
        if {$now eq "0" && $value ne "0" && [dig $before $path] ne "0" && [dig [get {*}$site -numeric] $path] eq "0"} {
            blame $request
            expect 0 {a Set changed [join $path .] of [describeSite $site] from [shortly [dig $before $path]] to 0}
        }
        if {$now ne $value || [dig [normal $site $fields] $path] eq [dig $before $path]} return
    }
    blame $request
    expect 0 {a Set changed [join $path .] of [describeSite $site] from [shortly [dig $before $path]] to [shortly $value]}
}

proc range {first last} {
    set numbers {}
    for {} {$first <= $last} {incr first} {lappend numbers $first}
    return $numbers
}

# Every value of a short range. Of a long one, its ends and two values that differ in every bit.
proc samples {least most} {
    if {$most - $least < 32} {return [range $least $most]}
    set mask [expr {(1 << [string length [format %llb $most]]) - 1}]
    lmap value [list $least [expr {0x5555555555555555 & $mask}] [expr {0xaaaaaaaaaaaaaaaa & $mask}] $most] {
        if {$value < $least || $value > $most} continue
        set value
    }
}

}
