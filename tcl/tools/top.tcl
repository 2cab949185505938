# The verb `top`: the busiest, most congested and most faulty ports, frame after frame.

package require ibis::core::report
package require ibis::tools::top::rank

namespace eval ::ibis::tool::top {
    variable usualWait 2000
    variable usualRows 10
    # How long a LID is trusted to belong to the same port, while its counters give no cause for doubt.
    variable trustMs 60000
    variable gapsOnScreen 2
}

proc ::ibis::tool::top::Verb {port args} {
    set given [Parse $port $args]
    ibis::report::build top $args report {
        ibis::place::using $port $given [dict get $given places] fabric -needs $::ibis::tool::rounds::needs \
            {*}[lrepeat [dict get $given repeats] -live] {
            set ports [chosenPorts $fabric [dict get $given places]]
            if {[$fabric live] eq "" || [ibis::fabric::snapshotOf $port] ne ""} {
                set refs [counters::sweep $fabric [counters::countable $fabric $ports]]
                set frame [frame $fabric $refs [dict merge [list rows $::ibis::tool::top::usualRows] $given] 0 gained]
            } else {
                set frame [Watch $report $fabric $ports $given]
            }
        }
        AddRows $report $frame
        $report set {*}[dict remove $frame {*}$::ibis::tool::top::tables]
    }
}

proc ::ibis::tool::top::Parse {port words} {
    variable tables
    set given [rounds::parse $port top $words]
    if {[dict exists $given rows]} {dict set given rows [ibis::integer -rows [dict get $given rows] 1 1000000]}
    if {![dict exists $given only]} {return [dict set given only $tables]}
    set only [string tolower [dict get $given only]]
    if {$only ni $tables} {ibis::refuse "-only must be [ibis::choices $tables], not [ibis::quote [dict get $given only]]"}
    dict set given only $only
}

# Shows each frame but the last, which it returns.
proc ::ibis::tool::top::Watch {report fabric ports given} {
    namespace upvar [namespace current] usualWait usualWait usualRows usualRows trustMs trustMs
    set height [ibis::screenHeight]
    set given [dict merge [list wait $usualWait count [expr {$height ? Inf : 1}] fits [expr {![dict exists $given rows]}]] $given]
    lassign [list [gaps $fabric] {}] undiscovered gained
    set checked [clock milliseconds]
    for {set round 0} {1} {incr round} {
        set began [clock milliseconds]
        set trusting [expr {abs($began - $checked) < $trustMs}]
        if {!$trusting} {set checked $began}
        set missed [$fabric missing {
            set refs [counters::sweep $fabric [counters::countable $fabric $ports] -keep {*}[lrepeat $trusting -trust]]
            set height [ibis::screenHeight]
            set rows [expr {$height ? $height : $usualRows}]
            if {$round} {set frame [CheckedFrame $fabric $refs $earlier [dict merge [list rows $rows] $given] gained]}
            set earlier $refs
        }]
        if {$round} {
            dict set frame gaps [concat $undiscovered $missed]
            if {$height && [dict get $given fits]} {set frame [Fitted $frame $height]}
            if {$round >= [dict get $given count]} break
            Show $report $frame $height
        } else {
            ibis::progress "Measuring"
        }
        rounds::rest $began [dict get $given wait]
    }
    ibis::progress ""
    if {$height && $round > 1} {ibis::redraw ""}
    return $frame
}

# A LID that has passed to another port gives wild gains. So a port whose errors grow is asked who it is. All are
# if one is another, if one has fallen silent since the reading EARLIER, or if a count has gone down.
proc ::ibis::tool::top::CheckedFrame {fabric refs earlier given gainedVariable} {
    upvar 1 $gainedVariable gained
    set before $gained
    if {[llength $refs] >= [llength $earlier] && ![HasGoneDown $fabric $refs]} {
        set frame [frame $fabric $refs $given 1 gained]
        set growing [lmap {ref sums} $gained {if {[dict exists $before $ref] && [dict get $before $ref] eq $sums} continue; set ref}]
        if {[llength [counters::countable $fabric $growing -again]] == [llength $growing]} {return $frame}
    }
    set gained $before
    frame $fabric [counters::countable $fabric $refs -again] $given 1 gained
}

proc ::ibis::tool::top::HasGoneDown {fabric refs} {
    foreach name {PortXmitBytes PortRcvBytes} {
        lassign [lmap prefix {{} Earlier:} {lindex [counters::values $fabric $refs $name $prefix] 1 0}] news olds
        foreach new $news old $olds {if {$new ne "" && $old ne "" && $new < $old} {return 1}}
    }
    return 0
}

proc ::ibis::tool::top::Show {report frame height} {
    if {$height} {
        ibis::redraw [Screen $frame]
    } elseif {[$report form] in {csv junit}} {
        AddRows $report $frame
    } else {
        ibis::announce [ibis::report::text table top $frame]\n\n [ibis::report::text json top $frame]
    }
}

proc ::ibis::tool::top::AddRows {report frame} {
    foreach table $::ibis::tool::top::tables {$report add $table -dicts [dict get $frame $table]}
}

proc ::ibis::tool::top::Screen {frame} {
    variable gapsOnScreen
    join [list [ibis::report::text table top $frame] \
        {*}[lmap gap [lrange [dict get $frame gaps] 0 $gapsOnScreen-1] {
            string range [ibis::format::text $gap] 0 $::ibis::format::columns-1
        }] "Ctrl-C ends it."] \n
}

# The frame with as many rows as the screen holds. The longest table loses a row first.
proc ::ibis::tool::top::Fitted {frame height} {
    variable tables
    while {[set excess [expr {[llength [split [Screen $frame] \n]] + 1 - $height}]] > 0} {
        # A row may take several lines.
        for {set cuts [expr {max(1, $excess / 3)}]} {$cuts} {incr cuts -1} {
            lassign [lindex [lsort -integer -index 1 [lmap table [lreverse $tables] {
                list $table [llength [dict get $frame $table]]
            }]] end] table length
            if {$length <= 1} {return $frame}
            dict set frame $table [lrange [dict get $frame $table] 0 end-1]
        }
    }
    return $frame
}

proc ::ibis::tool::top::Summary {result args} {
    set phrases [list [count [dict get $result total] port] \
        [expr {[dict get $result waiting] eq "" ? "congestion unknown" : "[dict get $result waiting] congested"}] \
        "[dict get $result erring] with errors"]
    if {[dict get $result seconds] eq ""} {return [lappend phrases "totals, not rates"]}
    lset phrases end "[lindex $phrases end], [dict get $result growing] growing"
    lappend phrases [format "%.1f s to %s UTC" [dict get $result seconds] [string range [dict get $result time] 11 18]]
}

proc ::ibis::tool::top::Columns {title shown counters more} {
    concat [list {time - string csv} [list text.port $title string table] {text.peer Peer string table}] {
        {node - string} {name - string} {port - number} {lid - number}
        {peer.node - string} {peer.name - string} {peer.port - number}
    } [lmap {key heading} $shown {list $key $heading string table}] \
        {*}[lmap group {counters rates} {lmap name $counters {list $group.$name - number}}] $more
}

ibis::verb top ::ibis::tool::top::Verb [list \
    summary "Show the busiest, most congested and most faulty ports, and keep them up to date" \
    group look \
    arguments ?PLACE...? \
    examples {
        {ibis top  # on a terminal, until Ctrl-C}
        {ibis top 'leaf-*' -only congested -interval 0.5}
        {ibis top -interval 0.1 -count 3 --json  # a line for each frame}
    } \
    options [list \
        {-interval SECONDS "the time from one frame to the next (default 2)"} \
        {-count N "end after this many frames; 0 for no end (default: no end on a terminal, else 1)"} \
        {-rows N "the most rows in each table (default: what the terminal holds, else 10)"} \
        {-only TABLE "busiest, congested or faulty"} \
        $ibis::fabric::option] \
    details "It discovers once, and clears nothing. On a snapshot it shows totals in place of rates." \
    complete {apply {args {if {[lindex $args end] eq "-only"} {set ::ibis::tool::top::tables}}}} \
    report [list \
        tables [list \
            busiest [::ibis::tool::top::Columns Busiest {text.sent Sent text.received Received text.load Load} \
                {PortXmitBytes PortRcvBytes} {{load - number}}] \
            congested [::ibis::tool::top::Columns "Most congested" {text.wait XmitWait text.sent Sent} \
                {PortXmitWait PortXmitBytes} {}] \
            faulty [::ibis::tool::top::Columns "Most faulty" {text.rate Growth problems Errors} \
                $::ibis::tool::counters::errors \
                {{errors - {list string}} {saturated - {list string}} {rate - number} {gained - number}}]] \
        gaps gaps \
        values {total number waiting number erring number growing number seconds number} \
        summary ::ibis::tool::top::Summary]]
