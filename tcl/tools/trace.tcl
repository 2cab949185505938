# The verb `trace`: the way that a packet takes, by the switches' forwarding tables.

package require ibis::fabric::places
package require ibis::tools

namespace eval ::ibis::tool::trace {
    namespace path ::ibis::tool
    variable mostWays 256
}

proc ::ibis::tool::trace::Verb {port args} {
    set given [ibis::parse trace $args]
    ibis::report::build trace $args report {
        ibis::fabric::using $port $given fabric -needs LinearForwardingTable {
            set ways [lmap {from to} [Pairs $fabric [dict get $given from] [dict get $given to]] {
                Way $report $fabric $from $to [Lid $to [dict get $given to]]
            }]
            # The keys of a single way are those of the first that fails.
            set failing [lsearch [lmap way $ways {dict get $way reached}] 0]
            $report set {*}[lindex $ways [expr {max($failing, 0)}]]
            if {[llength $ways] > 1} {$report set ways $ways}
            if {[tcl::mathfunc::max {*}[lmap way $ways {dict get $way length}]] > 2} {
                package require ibis::tools::routes
                $report add findings -dicts [routes::adaptive $fabric]
            }
        }
    }
}

# Adds the hops of one way to the report, and returns how it ended.
proc ::ibis::tool::trace::Way {report fabric from to lid} {
    set hops {}
    set problem ""
    try {
        Need [$fabric confirm [list [Ref $fabric $from] [Ref $fabric $to]] -optional]
        Follow $fabric $from $to $lid hops
    } trap {TRACE UNREAD} problem {
        $report gap $problem
    } trap TRACE {problem options} {
        lassign [dict get $options -errorcode] - check at
        $report finding $check error $problem {*}[dict filter $at key node name port]
    }
    $report add hops -dicts $hops
    foreach hop $hops {
        foreach side {from to} {set passed([dict get $hop $side node],[dict get $hop $side port]) {}}
    }
    foreach gap [$fabric gaps] {
        if {[dict get $gap attribute] in {PortInfo MlnxExtPortInfo} && [info exists passed([dict get $gap node],[dict get $gap port])]} {
            $report gap [dict get $gap message]
        }
    }
    dict create from [Stop $from] to [Stop $to] lid $lid reached [expr {$problem eq ""}] problem $problem \
        length [llength $hops]
}

# Two hosts with like adapters talk rail by rail. Otherwise every source goes with every destination.
proc ::ibis::tool::trace::Pairs {fabric fromPlace toPlace} {
    variable mostWays
    lassign [lmap place [list $fromPlace $toPlace] {EndPorts $fabric $place}] sources targets
    set rails [Rails $sources]
    if {[llength $rails] > 1 && $rails eq [Rails $targets] && $sources ne $targets} {
        return [concat {*}[lmap from $sources to $targets {list $from $to}]]
    }
    if {[set count [expr {[llength $sources] * [llength $targets]}]] > $mostWays} {
        ibis::refuse "that is $count ways, and trace shows at most $mostWays: `ibis routes -check` follows them all"
    }
    concat {*}[lmap from $sources {concat {*}[lmap to $targets {list $from $to}]}]
}

# The names of the adapters, if all are in one host.
proc ::ibis::tool::trace::Rails {ports} {
    set names [lmap port $ports {string trim [dict get $port name]}]
    set hosts [lsort -unique [lmap name $names {ibis::place::host $name}]]
    if {[llength $hosts] != 1 || [lindex $hosts 0] eq ""} return
    lmap name $names {string range $name [string length [lindex $hosts 0]] end}
}

# A switch is its port 0, and a whole adapter its first port. Planes are one port.
proc ::ibis::tool::trace::EndPorts {fabric place} {
    concat {*}[lmap {id numbers} [ibis::place::nodes $fabric [list $place]] {
        set main [$fabric port -id $id]
        if {[dict get $main type] eq "Switch" || ![llength $numbers] || $numbers eq [dict get $main planes]} {
            list $main
        } else {
            lmap number $numbers {$fabric port -id $id -port $number}
        }
    }]
}

proc ::ibis::tool::trace::Ref {fabric port} {
    $fabric ref -id [dict get $port node] -port [dict get $port port]
}

# Ends the trace if there is a gap.
proc ::ibis::tool::trace::Need {gaps} {
    if {[llength $gaps]} {throw {TRACE UNREAD} [dict get [lindex $gaps 0] message]}
}

proc ::ibis::tool::trace::DeadEnd {at message} {
    throw [list TRACE dead-end $at] "dead end: $message"
}

# With an LMC, each of a port's LIDs has its own way.
proc ::ibis::tool::trace::Lid {to word} {
    set base [dict get $to lid]
    if {![isLid $base]} {
        ibis::refuse "[label $to] has no LID: run a subnet manager, or `ibis bringup`"
    }
    set last [expr {$base + (1 << [lindex "[dict get $to lmc] 0" 0]) - 1}]
    try {ibis::integer LID $word $base $last} trap {IBIS ARGUMENT} {} {set base}
}

proc ::ibis::tool::trace::Stop {port} {
    dict replace [end $port] guid [dict get $port guid]
}

# Adds to the list in VARIABLE until TO is reached, or throws TRACE.
proc ::ibis::tool::trace::Follow {fabric at to lid variable} {
    upvar 1 $variable hops
    set visited {}
    while 1 {
        set id [dict get $at node]
        if {[dict get $at type] eq "Switch"} {
            if {$id in $visited} {throw [list TRACE loop $at] "loop: LID $lid comes back to [nodeLabel $at]"}
            lappend visited $id
            # A switch takes its own LID whatever its table says.
            if {$id eq [dict get $to node]} return
            set ref [expr {[$fabric ref -id $id] + [Exit $fabric $id $lid]}]
        } elseif {$id eq [dict get $to node] && [dict get $at port] in [planes $to]} {
            return
        } elseif {[llength $hops]} {
            Need [$fabric confirm [Ref $fabric $at] -optional]
            DeadEnd $at "LID $lid is sent to [label $at], which has another LID"
        } else {
            set ref [Ref $fabric $at]
        }
        Need [$fabric confirm $ref -optional]
        set at [$fabric port -ref $ref]
        if {[dict get $at peer] eq ""} {
            set isDark [llength [lmap gap [$fabric gaps] {
                if {[dict get $gap node] ne $id || [dict get $gap port] ne [dict get $at port]} continue
            }]]
            if {!$isDark && [dict get $at state] in {Down {}}} {DeadEnd $at "LID $lid is sent to [label $at], which has no link"}
            throw {TRACE UNREAD} "the node behind [label $at] was not read"
        }
        set next [$fabric port -id [dict get $at peer] -port [dict get $at peerport]]
        foreach side [list $at $next] {
            if {[dict get $side state] ni {Active {}}} {
                DeadEnd $at "the link from [label $at] to [label $next] is [dict get $side state]"
            }
        }
        lappend hops [dict create hop [expr {[llength $hops] + 1}] from [Stop $at] to [Stop $next] \
            {*}[dict filter $at key width speed gbps] exit [label $at] entry [label $next] rate [rate $at]]
        set at $next
    }
}

# The port by which a switch sends LID on. Only the one block of its table is read.
proc ::ibis::tool::trace::Exit {fabric id lid} {
    set ref [$fabric ref -id $id]
    set switch [$fabric port -id $id]
    if {[$fabric live] ne ""} {Need [$fabric collect SwitchInfo $ref -optional]}
    set top [lindex [$fabric column SwitchInfo.LinearFDBTop $ref] 0]
    # Other programs' files have the whole table, but no SwitchInfo.
    set table [if {$top eq ""} {$fabric table LinearForwardingTable $ref}]
    set exit $ibis::tool::noRoute
    if {$table ne ""} {
        binary scan [string index $table $lid] cu exit
    } elseif {$top eq "" || $lid <= $top} {
        Need [$fabric collect LinearForwardingTable $ref -modifiers [expr {$lid / 64}] -optional]
        binary scan [string index [$fabric bytes LinearForwardingTable $ref -modifier [expr {$lid / 64}]] [expr {$lid % 64}]] cu exit
    }
    if {$exit == $ibis::tool::noRoute} {
        DeadEnd $switch "[nodeLabel $switch] has no route to LID $lid"
    } elseif {$exit == 0} {
        DeadEnd $switch "[nodeLabel $switch] keeps LID $lid, which is not its own"
    } elseif {$exit > [dict get [$fabric node -id $id] ports]} {
        DeadEnd $switch "[nodeLabel $switch] sends LID $lid to port $exit, which it lacks"
    }
    return $exit
}

proc ::ibis::tool::trace::Summary {result args} {
    dict with result {}
    if {[dict exists $result ways]} {
        return [list [count [llength $ways] way] \
            "[llength [lsearch -all [lmap way $ways {dict get $way reached}] 1]] reach their end"]
    }
    set way "from [nodeLabel $from] (LID [dict get $from lid]) to [nodeLabel $to] (LID $lid)"
    if {$reached} {return [list "[count $length hop] $way"]}
    list [expr {[llength $gaps] ? "the way $way is not known: $problem" : "no way $way"}]
}

ibis::verb trace ::ibis::tool::trace::Verb [list \
    summary "Follow the forwarding tables from one port to another" \
    group look \
    examples {{ibis trace host-0-0-0 host-3-1-1} {ibis trace 1 36  # by LID}} \
    arguments {FROM TO} \
    options [list $ibis::fabric::option] \
    details "FROM and TO are places, and two hosts are traced rail by rail.\nWith an LMC, name TO by the LID whose way you want." \
    report [list findings findings gaps gaps checks {dead-end loop} \
        tables {hops {
            {hop Hop number} {exit From string table} {entry To string table}
            {from.node - string} {from.name - string} {from.port - number} {from.lid - number} {from.guid - string}
            {to.node - string} {to.name - string} {to.port - number} {to.lid LID number} {to.guid GUID string}
            {width - name} {speed - name} {gbps - number} {rate Rate string table}
        }} \
        values [list from $ibis::tool::endShape to $ibis::tool::endShape lid number reached boolean length number \
            ways [list list [list dict [list from $ibis::tool::endShape to $ibis::tool::endShape lid number \
                reached boolean length number]]]] \
        summary ::ibis::tool::trace::Summary]]
