# The words of the verb `link`, and the ports that they name.

package require ibis::tools
package require ibis::fabric::places

namespace eval ::ibis::tool::link {}

# The parsed words, with `action`, its `value` and the list `place`.
proc ::ibis::tool::link::Parse {words} {
    variable actions
    set given [ibis::parse link $words]
    set words [lassign [dict get $given place] value]
    set action [string tolower [dict get $given action]]
    if {![dict exists $actions $action]} {
        if {$value ne "" || [dict size [dict filter $given key lid dr guid name]]} {
            ibis::unknown action $action [dict keys $actions]
        }
        dict set given place [list [dict get $given action]]
        set action show
    }
    set word [lindex [dict get $actions $action] 1]
    if {$word ne ""} {
        if {$value eq ""} {ibis::refuse "usage: ibis link $action $word PLACE"}
        dict set given value [if {$action eq "wait"} {State $value} else {set value}]
        dict set given place $words
    }
    if {[dict exists $given port]} {dict set given port [ibis::integer -port [dict get $given port] 0 254]}
    dict replace $given action $action within [milliseconds -within [dict get $given within]]
}

# The hops and the port of each link that is meant. The port is empty if the route is to tell it.
proc ::ibis::tool::link::Targets {port given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set places [dict get $given place]
    set named [dict size [dict filter $given key lid dr guid name]]
    if {!$named && ![llength $places]} {ibis::refuse "a place is missing, such as leaf-1-0/3"}
    if {$named && [llength $places]} {
        ibis::refuse "unexpected [ibis::quote [lindex $places 0]]: an option names the node already"
    }
    if {$named} {return [list [list [route $port $given] [if {[dict exists $given port]} {dict get $given port}]]]}
    set all [expr {[dict get $given all] || [dict get $given action] in {show wait}}]
    set places [ibis::place::given $given]
    set targets [if {[dict exists $given fabric]} {Mapped $port $given $places $all} else {Live $port $places $all gaps}]
    if {!$all && [llength $targets] > 1} {
        ibis::refuse "[ibis::quote [join $places]] has [llength $targets] ports: name one, or give -all to write to them all"
    }
    lmap target $targets {list [lrange [split [lindex $target 0] ,] 1 end] [lindex $target 1]}
}

proc ::ibis::tool::link::Live {port places all gapsVariable} {
    upvar 1 $gapsVariable gaps
    package require ibis::fabric::discover
    set targets [ibis::place::locate $port $places -write $all]
    concat {*}[lmap target $targets {
        if {[dict exists $target cause]} {
            if {!$all || [llength $targets] == 1} {throw [dict get $target errorcode] [dict get $target cause]}
            gap gaps [dict get $target cause]
            continue
        }
        lassign [dict get $target address] option route
        if {$option eq "-lid"} {set route [ibis::fabric::routeToLid $port $route]}
        set numbers [dict get $target ports]
        if {![llength $numbers]} {
            set node [$port get NodeInfo -dr $route]
            while {[dict get $node NodeType] eq "Switch" && [llength $numbers] < [dict get $node NumPorts]} {
                lappend numbers [expr {[llength $numbers] + 1}]
            }
        }
        lmap number [expr {[llength $numbers] ? $numbers : {{}}}] {list $route $number}
    }]
}

# The same by the routes of an earlier fabric, at which each node must still answer.
proc ::ibis::tool::link::Mapped {port given places all} {
    set targets {}
    ibis::fabric::using $port $given fabric {
        ibis::fabric::attach $port $fabric
        dict for {id numbers} [ibis::place::ports $fabric $places -write $all] {
            foreach number $numbers {
                set target [$fabric port -id $id -port $number]
                mustBeThere $port $target
                lappend targets [list [dict get $target route] $number]
            }
        }
        foreach place $places {
            if {[regexp {^([1-9]\d{0,4})(?:/|$)} $place - lid] && [$fabric exists -lid $lid]} {
                mustHaveLid $port [$fabric port -lid $lid] $lid
            }
        }
    }
    return $targets
}

# Where ibis chose the route, and it crosses the link that is to go down, another way to that switch.
proc ::ibis::tool::link::Detour {port given hops number} {
    if {$number eq "" || ![llength [dict get $given place]] || [regexp {^\d+,} [lindex [dict get $given place] 0]]
            || ![llength [Crossing $port [Subject $port $hops [list port $number]]]]} {return $hops}
    set fabric [ibis::fabric::discover $port]
    try {
        if {![$fabric exists -dr [spell $hops]]} {return $hops}
        set target [$fabric port -dr [spell $hops]]
        if {[dict get $target type] ne "Switch"} {return $hops}
        set id [dict get $target node]
        set local [$fabric port -dr 0]
        set ways [dict create [dict get $local node] {}]
        set queue [dict keys $ways]
        for {set at 0} {$at < [llength $queue] && ![dict exists $ways $id]} {incr at} {
            set node [lindex $queue $at]
            set exits [if {$at == 0 && [dict get $local type] ne "Switch"} {list $local} else {$fabric ports -id $node}]
            foreach exit $exits {
                set peer [dict get $exit peer]
                if {$peer eq "" || [dict exists $ways $peer] || $peer eq $id && [dict get $exit peerport] == $number
                        || [dict get [$fabric node -id $peer] type] ne "Switch"} continue
                dict set ways $peer [list {*}[dict get $ways $node] [dict get $exit port]]
                lappend queue $peer
            }
        }
        if {![dict exists $ways $id]} {return $hops}
        mustBeThere $port [dict replace $target route [spell [dict get $ways $id]]]
        dict get $ways $id
    } finally {
        $fabric destroy
    }
}
