# The verb `ping`: whether ports answer, and how fast. Their own agents answer, so nothing has to run there.

package require ibis::tools
package require ibis::fabric::places

namespace eval ::ibis::tool::ping {
    namespace path ::ibis::tool
}

proc ::ibis::tool::ping::Verb {port args} {
    set given [ibis::parse ping $args]
    set places [dict get $given place]
    if {![llength $places]} {ibis::refuse "ping needs a place, such as a hostname or a LID"}
    set rounds [ibis::integer -count [dict get $given count] 1 1000000]
    set pause [milliseconds -interval [dict get $given interval]]
    set saved [expr {[$port configure -transport] eq "snapshot"}]
    ibis::report::build ping $args report {
        set targets [if {[dict exists $given fabric]} {Mapped $port $given $report} else {Located $port $places $report}]
        set targets [Addressed $port $targets [dict get $given smp] $report]
        try {
            Rounds $port $targets [expr {$saved ? 1 : $rounds}] $pause sent times
        } trap {TCL CANCEL} {message options} {
            set gaps [list {*}[dict get [$report result] gaps] "the run was interrupted"]
            set ::ibis::interrupted [ibis::report::build ping $args partial {
                Fill $partial [if {$sent} {Rows $targets $sent $times}] $saved
                foreach gap $gaps {$partial gap $gap}
            }]
            return -options $options $message
        }
        set rows [Rows $targets $sent $times]
        set silent [lsearch -all -exact [lmap row $rows {dict get $row answered}] 0]
        foreach at $silent why [Causes $port [lmap at $silent {lindex $rows $at}]] {
            lset rows $at [dict replace [lindex $rows $at] problem $why]
        }
        Fill $report $rows $saved
    }
}

proc ::ibis::tool::ping::Fill {report rows saved} {
    foreach row $rows {
        if {$saved} {set row [dict remove $row min avg max]}
        $report add ports -dicts [list $row]
        if {![dict exists $row problem]} continue
        $report finding ping [expr {[dict get $row answered] ? "warning" : "error"}] \
            "[dict get $row place]: [dict get $row problem]" {*}[dict filter $row key node name port]
    }
    $report set total [llength $rows] saved $saved \
        silent [llength [lsearch -all -exact [lmap row $rows {dict get $row answered}] 0]]
}

# Dicts of `place node name port`, and of `route` or `lid`. A route that was typed is `direct`.
proc ::ibis::tool::ping::Located {port places report} {
    lmap target [ibis::place::locate $port $places] {
        dict with target {}
        if {![dict exists $target address]} {
            ibis::warn "$label: $cause"
            $report gap "$label: $cause"
            continue
        }
        set number [if {$type eq "Switch"} {list 0} elseif {$type ne ""} {set ports}]
        dict create place $label[if {$number ni {{} 0}} {string cat \[$number\]}] node $node name $name port $number \
            [dict get {-dr route -lid lid} [lindex $address 0]] [lindex $address 1] direct [expr {$node eq ""}]
    }
}

# A saved fabric still knows the name of a node that has gone.
proc ::ibis::tool::ping::Mapped {port given report} {
    ibis::fabric::using $port $given fabric -live -needs NodeInfo -report $report {
        set refs [byName $fabric [ends $fabric [dict get $given place]]]
        $fabric collect NodeInfo $refs
        lmap row [rowsOf [$fabric columns {label node name port route} [$fabric filter $refs {NodeInfo@cause eq {}}]]] {
            dict replace $row place [regsub {\[0\]$} [dict get $row label] ""] route [ibis::route [dict get $row route]] direct 0
        }
    }
}

# Adds the `request`, and what it goes `by`. A port without a LID can still be reached by its route.
proc ::ibis::tool::ping::Addressed {port targets smp report} {
    set infos [batch $port "Reading LIDs" [lmap target $targets {
        if {![dict exists $target route]} continue
        list get PortInfo -dr [dict get $target route] -fields LID
    }]]
    set at -1
    lmap target $targets {
        if {[dict exists $target route]} {
            set info [lindex $infos [incr at]]
            if {[dict exists $info value] && [isLid [dict get $info value LID]]} {
                dict set target lid [dict get $info value LID]
            } elseif {!$smp && ![dict get $target direct] && [dict exists $info value]} {
                dict set target problem "it has no LID: has a subnet manager run?"
            } elseif {!$smp && ![dict get $target direct] && ![dict exists $target lid]} {
                set gap "[dict get $target place] is asked only by its route, since its LID was not read: [dict get $info cause]"
                ibis::warn $gap
                $report gap $gap
            }
        }
        if {[dict exists $target route] && ($smp || [dict get $target direct] || ![dict exists $target lid])} {
            dict replace $target by route request [list get NodeInfo -dr [dict get $target route]]
        } else {
            dict replace $target by LID request [list get {*}[expr {$smp ? "NodeInfo" : "ClassPortInfo -class Perf"}] \
                -lid [dict get $target lid]]
        }
    }
}

# Each request is sent once, so that a loss shows. A refusal is an answer. The two variables
# have the number of whole rounds and each target's times in them, also after Ctrl-C.
proc ::ibis::tool::ping::Rounds {port targets rounds pause sentName timesName} {
    upvar 1 $sentName sent $timesName times
    set sent 0
    set requests [lmap target $targets {list {*}[dict get $target request] -retries 0}]
    set times [lrepeat [llength $targets] {}]
    try {
        for {set round 1} {$round <= $rounds && [llength $requests]} {incr round} {
            if {$round > 1} {after $pause}
            if {$rounds > 5 || [llength $requests] > 100} {ibis::progress "Round $round of $rounds"}
            set at -1
            foreach result [$port batch $requests] {
                incr at
                if {[dict get $result latency] ne ""} {lset times $at end+1 [expr {1000 * [dict get $result latency]}]}
            }
            incr sent
        }
    } finally {
        ibis::progress ""
    }
}

proc ::ibis::tool::ping::Rows {targets rounds times} {
    lmap target $targets these $times {
        set these [lrange $these 0 $rounds-1]
        set answered [llength $these]
        if {$answered < $rounds} {dict set target problem "[expr {$rounds - $answered}] lost"}
        foreach key {min avg max} value [if {$answered} {
            list [tcl::mathfunc::min {*}$these] [expr {[tcl::mathop::+ {*}$these] / $answered}] [tcl::mathfunc::max {*}$these]
        }] {if {$answered} {dict set target $key [format %.3f $value]}}
        dict replace $target sent $rounds answered $answered
    }
}

# SMPs need no Active link, and by directed route no forwarding table, so they tell where a silence comes from.
proc ::ibis::tool::ping::Causes {port rows} {
    set answers [lmap {option key} {-lid lid -dr route} {
        set asked [lsearch -all -exact [lmap row $rows {dict exists $row $key}] 1]
        lmap at $asked result [$port batch [lmap at $asked {list get NodeInfo $option [dict get [lindex $rows $at] $key]}]] {
            if {[dict get $result status] eq "ok"} {set at} else continue
        }
    }]
    set at -1
    lmap row $rows {
        if {[incr at] in [lindex $answers 0] && [lindex [dict get $row request] 1] ne "NodeInfo"} {
            string cat "it answers only SMPs: is its link Active, and does it share a partition with this port?"
        } elseif {$at in [lindex $answers 1] && [dict get $row by] eq "LID"} {
            string cat "it answers only by directed route: `ibis trace` shows where the path ends"
        } else {
            string cat "no answer"
        }
    }
}

proc ::ibis::tool::ping::Summary {result args} {
    dict with result {}
    list "[expr {$total - $silent}] of [count $total port] answered" {*}[lrepeat $saved "a snapshot has no times"]
}

ibis::verb ping ::ibis::tool::ping::Verb [list \
    summary "See whether ports answer, and how fast" \
    group faults \
    arguments ?PLACE...? \
    examples {{ibis ping host-1-0-0} {ibis ping 'leaf-*' -count 10 -interval 0} {ibis ping 0,1,3  # by directed route}} \
    details "The port's own performance agent answers, over the lanes and routes that data takes. No server is needed." \
    options [list \
        {-count N "requests to each port" 3} \
        {-interval SECONDS "the pause between them" 0.1} \
        {-smp {} "send SMPs, which need no Active link"} \
        $::ibis::fabric::option] \
    report {
        tables {ports {
            {node - string} {name - string} {port - number} {place Place string} {lid LID number} {by By string}
            {sent Sent number} {answered Answered number} {min "Min ms" number} {avg Avg number} {max Max number}
            {problem "" string}
        }}
        findings {findings json}
        gaps gaps
        values {total number silent number saved boolean}
        checks ping
        summary ::ibis::tool::ping::Summary
    }]
