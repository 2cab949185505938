# The verb `conform`: chooses the nodes and the checks. The checks themselves are in conform/.

package require ibis::tools::conform::run
package require ibis::tools::conform::report
package require ibis::tools::conform::waivers
package require ibis::tools::conform::declared

# In the order in which they run. Traps come early, before other checks have left any pending.
package require ibis::tools::conform::reads
package require ibis::tools::conform::status
package require ibis::tools::conform::perf
package require ibis::tools::conform::keys
package require ibis::tools::conform::settings
package require ibis::tools::conform::tables
package require ibis::tools::conform::states

# Each script of -source, and the attributes that it has declared.
set ::ibis::tool::conform::sourced {}

proc ::ibis::tool::conform::Matching {option patterns names} {
    if {![string is list $patterns]} {ibis::refuse "$option must be a list of patterns"}
    concat {*}[lmap pattern $patterns {
        set matches [lsearch -all -inline -nocase $names $pattern]
        if {![llength $matches]} {ibis::refuse "$option: no check matches [ibis::quote $pattern]"}
        set matches
    }]
}

# Every check, with those of -source and of declared attributes. Those that only read come first.
proc ::ibis::tool::conform::Known {given} {
    variable sourced
    set attributes [dict map {name -} [set before [declaredAttributes]] {expr 0}]
    if {[dict exists $given source]} {
        package require ibis::fabric::harmless
        ibis::fabric::declareFrom [dict get $given source]
        # A second run of the same script declares nothing new.
        set path [file normalize [dict get $given source]]
        set attributes [dict map {name layout} [declaredAttributes] {
            if {$layout ne [dig $before $name]} {dict set sourced $path $name {}}
            dict exists $sourced $path $name
        }]
    }
    if {[dict exists $given attributes]} {
        if {![string is list [dict get $given attributes]]} {ibis::refuse "-attributes must be a list of names"}
        set attributes [concat {*}[lmap name [dict get $given attributes] {
            set layout [ibis attribute info $name]
            if {"Get" ni [dict get $layout methods] || [lindex [dict get $layout classes] 0] in {{} 3}} {
                ibis::refuse "-attributes: no agent of a node answers a Get of [dict get $layout name]"
            }
            list [dict get $layout name] 1
        }]]
    }
    set checks [dict merge $::ibis::conform::checks {*}[lmap {name required} $attributes {checksOf $name $required}]]
    set writing [dict filter $checks script {- check} {dict get $check writes}]
    dict merge [dict remove $checks {*}[dict keys $writing]] $writing
}

# For each node, its route and the ports that were named. One node that cannot be reached is an
# error, and one of several is a gap.
proc ::ibis::tool::conform::Targets {port given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set places [dict get $given place]
    if {![llength $places] || [dict size [dict filter $given key dr lid guid name]]} {
        return [list [route $port $given] {}]
    }
    set all [expr {[dict get $given all] || ![dict get $given write]}]
    if {![dict exists $given fabric]} {
        set found [ibis::place::locate $port $places -write $all]
    } else {
        ibis::fabric::using $port $given fabric {
            ibis::fabric::attach $port $fabric
            set nodes [ibis::place::nodes $fabric $places -write $all]
            set found [lmap end [ibis::place::ends $fabric $places] {
                list end $end ports [dict get $nodes [dict get $end node]] address [list -dr [dict get $end route]]
            }]
        }
    }
    set targets {}
    foreach target $found {
        try {
            if {[dict exists $target cause]} {throw [dict get $target errorcode] [dict get $target cause]}
            if {[dict exists $target end]} {mustBeThere $port [dict get $target end]}
            lassign [dict get $target address] option value
            dict lappend targets [route $port [list [string range $option 1 end] $value]] {*}[dict get $target ports]
        } trap IBIS {message options} {
            if {[llength $found] == 1} {return -options $options $message}
            gap gaps $message
        }
    }
    return $targets
}

# The unicast LIDs that no port has, as far as COUNT nodes may need them.
proc ::ibis::tool::conform::FreeLids {fabric count} {
    set taken {}
    foreach row [dict keys [$fabric group {lid lmc} [$fabric select endports]]] {
        lassign $row lid lmc
        if {[isLid $lid]} {foreach offset [range 0 [expr {(1 << $lmc) - 1}]] {dict set taken [expr {$lid + $offset}] {}}}
    }
    for {lassign 1 lid free} {[llength $free] < $count} {incr lid} {
        if {![dict exists $taken $lid]} {lappend free $lid}
    }
    return $free
}

# A route that passes its node before it ends there crosses more of its links than one.
proc ::ibis::tool::conform::Shortened {fabric hops} {
    if {![$fabric exists -dr [spell $hops]]} {return $hops}
    set id [dict get [$fabric node -dr [spell $hops]] id]
    for {set count 0} {$count < [llength $hops]} {incr count} {
        set node [$fabric node -dr [spell [lrange $hops 0 $count-1]]]
        if {[dict get $node id] eq $id && [dict get $node type] eq "Switch"} {return [lrange $hops 0 $count-1]}
    }
    return $hops
}

# Returns what `checkNode` does for each target.
proc ::ibis::tool::conform::CheckAll {port given targets checks skipped gapsVariable} {
    upvar 1 $gapsVariable gaps
    set settings [list port $port patience [dict get $given within]]
    if {![dict get $given write]} {
        return [lmap {hops named} $targets {checkNode [list {*}$settings hops $hops named $named] $checks $skipped}]
    }
    if {[dict get $given bringup]} {
        lappend gaps {*}[dict get [$port bringup {*}[if {[dict get $given partial]} {list -partial}]] gaps]
    }
    ibis::fabric::using $port {} fabric -live {
        writing::guard $fabric -partial [dict get $given partial]
        lappend gaps {*}[lmap gap [$fabric gaps] {dict get $gap message}]
        lmap {hops named} $targets lid [FreeLids $fabric [dict size $targets]] {
            checkNode [list {*}$settings hops [Shortened $fabric $hops] named $named fabric $fabric lid $lid] $checks $skipped
        }
    }
}

# The checks to run, those to skip, and the waivers.
proc ::ibis::tool::conform::Choice {given} {
    set known [Known $given]
    set chosen [Matching -match [dict get $given match] [dict keys $known]]
    if {![llength $chosen]} {ibis::refuse "-match needs a pattern"}
    set checks [dict filter $known script {name check} {
        expr {$name in $chosen && ([dict get $given write] || ![dict get $check writes])}
    }]
    if {![dict size $checks]} {ibis::refuse "the checks of -match write to the node, so they need -write"}
    list [dict merge [dict filter $known key mandatory.NodeInfo] $checks] \
        [Matching -skip [dict get $given skip] [dict keys $known]] \
        [if {[dict exists $given waivers]} {readWaivers [dict get $given waivers] [dict keys $known]}]
}

proc ::ibis::tool::conform::Verb {port args} {
    set given [ibis::parse conform $args]
    dict set given within [milliseconds -within [dict get $given within]]
    if {[dict get $given bringup] && ![dict get $given write]} {ibis::refuse "-bringup writes, so it needs -write"}
    if {[dict exists $given junit]} {mustBeWritable [dict get $given junit]}
    lassign [Choice $given] checks skipped waivers
    if {[dict get $given write]} {writing::mayWrite $port -write}
    lassign {} gaps seen
    set targets [Targets $port $given gaps]
    set counts {passed 0 failed 0 skipped 0 waived 0}
    set result [dict create route {} name {} guid {} checks {} {*}$counts places {} findings {}]
    foreach node [CheckAll $port $given $targets $checks $skipped gaps] {
        set place [dict merge [dict filter $node key route name guid] $counts]
        set where [list node [dict get $node guid] name [dict get $node name]]
        foreach row [waive [dict get $node rows] $waivers $place seen] {
            dict lappend result checks $row
            set key [dict get {pass passed fail failed skip skipped waived waived} [dict get $row status]]
            dict incr result $key
            dict incr place $key
            if {$key ne "failed"} continue
            dict lappend result findings [ibis::report::finding [dict get $row name] error [dict get $row message] \
                {*}$where advice "see [dict get $row source]"]
        }
        foreach item [dict get $node left] {dict lappend result findings [ibis::report::finding restore {*}$item {*}$where]}
        dict lappend result places $place
        lappend gaps {*}[lmap gap [dict get $node gaps] {expr {[dict size $targets] > 1 ? "[subject $place]: $gap" : $gap}}]
        if {[dict get $node cold]} {set cold 1}
    }
    if {[info exists cold] && [dict get $given write]} {
        ibis::warn "the checks that need a LID and Active ports were skipped: -bringup provides those"
    }
    if {[dict size $targets] == 1} {set result [dict merge $result [dict filter $place key route name guid]]}
    dict lappend result findings {*}[staleWaivers $waivers $seen]
    dict set result gaps $gaps
    if {[dict exists $given junit]} {ibis::files::save [dict get $given junit] [junit $result]}
    return $result
}

proc ::ibis::tool::conform::Listing {} {
    ibis::format::table {} [lmap {name check} $::ibis::conform::checks {
        list $name[if {[dict get $check writes]} {string cat " *"}] [dict get $check summary]
    }]
}

ibis::verb conform ::ibis::tool::conform::Verb [list \
    summary "Check the agents of a node against the specification and your declarations" \
    group lab \
    examples {
        {ibis conform leaf-1-0}
        {ibis conform 'leaf-*' -match 'fields.*'  # some of the checks, on many nodes}
        {ibis --model --no-sm conform leaf-0-0 -write -bringup  # also with Sets, on a bench}
    } \
    arguments ?PLACE...? \
    options [list {*}$ibis::tool::nodeOptions \
        {-match PATTERNS "run only these checks, such as status.*" *} \
        {-skip PATTERNS "skip these" {}} \
        {-waivers FILE "expect the failures that this file lists"} \
        {-source SCRIPT "first run this Tcl file, which declares attributes and checks"} \
        {-attributes NAMES "the attributes to check from their declarations"} \
        {-junit FILE "also write JUnit's XML there"} \
        {-brief {} "leave passed and skipped checks out of the table"} \
        {-write {} "also check with Sets, on a bench that has no subnet manager"} \
        {-all {} "with -write, take every node that a place matches"} \
        {-bringup {} "with -write, first run `bringup`, which is not undone"} \
        {-partial {} "with -write, go on although a part of the fabric does not answer"} \
        {-within SECONDS "how long a link may take to train, or a node to answer again" 60}] \
    details "Without -write it sends only Gets. The checks marked * need -write.\n\n[ibis::tool::conform::Listing]" \
    report $ibis::tool::conform::report]
