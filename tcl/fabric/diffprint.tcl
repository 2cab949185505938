# The changes of `diff` as text, with like changes in one line.

package require ibis::fabric

namespace eval ::ibis::fabric::diff {
    # So many like changes make a group; a kind has at most so many lines; a group names so many.
    variable leastGroup 3
    variable mostLines 12
    variable examples 3

    # What a group of each kind counts.
    variable nouns {
        node-lost nodes  node-added nodes  name nodes  firmware nodes  restarted nodes  master nodes
        link-lost links  link-added links  recabled links  rate links  state links
        routes switches  multicast switches
    }
}

proc ::ibis::fabric::diff::NodeLabel {name node} {
    if {$name eq ""} {set node} else {string cat \" [ibis::format::text $name] \"}
}

proc ::ibis::fabric::diff::Cable {ends} {
    join [lmap end $ends {
        lassign $end - node - name - port
        string cat "\"" $name "\"\[$port\] " $node
    }] " <-> "
}

proc ::ibis::fabric::diff::Count {number noun {plural {}}} {
    string cat $number " " [expr {$number == 1 ? $noun : $plural ne "" ? $plural : "${noun}s"}]
}

proc ::ibis::fabric::diff::Some {items {total {}}} {
    variable examples
    if {$total eq ""} {set total [llength $items]}
    set shown [lrange $items 0 $examples-1]
    string cat [join $shown ", "] [if {$total > [llength $shown]} {string cat " and [expr {$total - [llength $shown]}] more"}]
}

proc ::ibis::fabric::diff::Without {items others} {
    lmap item $items {if {$item in $others} continue; set item}
}

proc ::ibis::fabric::diff::Entries {moved lost gained} {
    join [lmap count [list $moved $lost $gained] word {moved lost gained} {
        if {!$count} continue
        string cat $count " " $word
    }] ", "
}

# What like changes have in common. ROW's keys become variables, which leaves it a small list.
proc ::ibis::fabric::diff::Likeness {row} {
    foreach {key value} $row {set $key $value}
    switch -- $change {
        node-lost - node-added {set type}
        rate - state - firmware {string cat $old " -> " $new}
        errors {set counter}
        lanes {set attribute}
        partitions {
            join [lmap word {joined left} keys [list [Without $new $old] [Without $old $new]] {
                if {![llength $keys]} continue
                string cat $word " " [join $keys]
            }] ", "
        }
        field {
            string cat $attribute [if {$modifier} {format {[0x%x]} $modifier}] [if {$field ne ""} {string cat . $field}] \
                " " [Value $old] " -> " [Value $new]
        }
    }
}

proc ::ibis::fabric::diff::Value {value} {
    if {[regexp {^\S+$} $value]} {set value} else {string cat \" $value \"}
}

# Where a change is, as a place.
proc ::ibis::fabric::diff::Place {row} {
    foreach {key value} $row {set $key $value}
    string cat [NodeLabel $name $node] [if {[info exists port] && $port ne ""} {string cat \[$port\]}]
}

proc ::ibis::fabric::diff::Detail {row} {
    foreach {key value} $row {set $key $value}
    switch -- $change {
        node-lost - node-added {string cat $type " \"" $name "\" " $node}
        link-lost - link-added {Cable $ends}
        recabled {string cat [Cable $ends] ", now " [Cable $newends]}
        rate - state {string cat [Cable $ends] ": $old -> $new"}
        name {string cat "$node: \"" $old "\" -> \"" $new "\""}
        lid {string cat "\"" $name "\"\[$port\] $node: $old -> $new"}
        master {join [lmap names [list $old $new] {
            expr {[llength $names] ? [join [lmap name $names {NodeLabel $name {""}}] " and "] : "none"}
        }] " -> "}
        restarted {string cat [Place $row] ": up for $new s"}
        cleared {string cat [Place $row] ": its error counters have been cleared"}
        errors {string cat [Place $row] ": $counter +$amount, now $new"}
        routes {
            string cat [Place $row] ": [Entries $moved $lost $gained]: LID [Some $lids [expr {$moved + $lost + $gained}]]"
        }
        multicast {string cat [Place $row] ": LID " [Some [lmap lid $lids {format 0x%x $lid}]]}
        gap {set message}
        default {string cat [Place $row] ": " [Likeness $row]}
    }
}

# The nodes around which a change may be grouped, as {ID NAME} pairs.
proc ::ibis::fabric::diff::Hubs {row} {
    foreach {key value} $row {set $key $value}
    if {[info exists ends]} {return [lmap end $ends {list [lindex $end 1] [lindex $end 3]}]}
    set hubs [if {[info exists port]} {list [list $node $name]}]
    if {[info exists peer] && $peer ne "" && $change ne "field"} {lappend hubs [list $peer $peername]}
    return $hubs
}

# One line for several ROWS of one likeness, around HUB if that is not empty.
proc ::ibis::fabric::diff::Summary {kind likeness hub rows} {
    variable nouns
    set noun [expr {[dict exists $nouns $kind] ? [dict get $nouns $kind] : "ports"}]
    set places [Some [lmap row [lrange $rows 0 9] {Place $row}] [llength $rows]]
    set where [expr {$hub eq "" ? "" : "[expr {$noun eq "links" ? " of" : " at"}] [NodeLabel [lindex $hub 1] [lindex $hub 0]]"}]
    if {$kind eq "errors"} {
        set rows [lsort -integer -decreasing -index end $rows]
        set amounts [lsort -integer -unique [list [lindex $rows 0 end] [lindex $rows end end]]]
        append likeness " +" [join $amounts " to +"] [if {[llength $amounts] == 1} {string cat " each"}]
        set places [Some [lmap row [lrange $rows 0 9] {
            string cat [Place $row] [if {[llength $amounts] > 1} {string cat " +" [lindex $row end]}]
        }] [llength $rows]]
    } elseif {$kind eq "routes"} {
        set likeness [Entries {*}[lmap key {moved lost gained} {
            tcl::mathop::+ {*}[lmap row $rows {dict get $row $key}]
        }]]
    } elseif {[string match node-* $kind]} {
        set noun [dict get {CA adapters Switch switches Router routers} $likeness]
        set likeness ""
    }
    if {$noun eq "links" && $hub ne ""} {
        set places "ports [ibis::fabric::ranges [lmap row $rows {
            lindex [lsearch -inline -exact -index 1 [dict get $row ends] [lindex $hub 0]] 5
        }]]"
    }
    string cat [llength $rows] " " $noun $where ": " [if {$likeness ne ""} {string cat $likeness ": "}] $places
}

# Groups of {HUB ROWS}: each row goes to the busier of its nodes, and the rest stay together.
proc ::ibis::fabric::diff::AroundHubs {rows} {
    variable leastGroup
    set counts {}
    foreach row $rows {
        foreach hub [Hubs $row] {dict incr counts $hub}
    }
    set groups {}
    foreach row $rows {
        set best ""
        set most [expr {$leastGroup - 1}]
        foreach hub [Hubs $row] {
            if {[dict get $counts $hub] > $most} {lassign [list $hub [dict get $counts $hub]] best most}
        }
        dict lappend groups $best $row
    }
    return $groups
}

# The lines of one kind: around nodes if those are few, and otherwise by likeness alone.
proc ::ibis::fabric::diff::Lines {kind rows} {
    variable leastGroup
    variable mostLines
    set alike {}
    foreach row $rows {dict lappend alike [Likeness $row] $row}
    set lines {}
    dict for {likeness rows} $alike {
        set groups [AroundHubs $rows]
        if {[dict size $groups] > $leastGroup} {set groups [list {} $rows]}
        dict for {hub rows} $groups {
            if {[llength $rows] < $leastGroup || $hub eq "" && $likeness eq "" && $kind ni {routes multicast cleared}
                    && [llength $rows] <= $mostLines} {
                foreach row $rows {lappend lines [Detail $row] 1}
            } else {
                lappend lines [Summary $kind $likeness $hub $rows] [llength $rows]
            }
        }
    }
    set shown [lmap {line -} $lines {set line}]
    # Each field may be the one that matters to a gate.
    if {[llength $shown] <= $mostLines || $kind eq "field"} {return $shown}
    set rest [tcl::mathop::+ {*}[lmap {- count} [lrange $lines [expr {2 * $mostLines}] end] {set count}]]
    list {*}[lrange $shown 0 $mostLines-1] "and $rest more"
}

proc ::ibis::fabric::diff::Print {changes args} {
    variable gaps
    set all [expr {[llength $args] && [dict get [ibis::parse diff $args] all]}]
    set kinds {}
    foreach row $changes {dict lappend kinds [lindex $row 1] $row}
    set table {}
    dict for {kind rows} $kinds {
        foreach line [if {$all || $kind eq "gap"} {lmap row $rows {Detail $row}} {Lines $kind $rows}] {
            lappend table [list [string map {- " "} $kind] $line]
        }
    }
    set parts [if {[llength $table]} {list [ibis::format::table {} $table]}]
    if {[llength $table] < [llength $changes]} {
        lappend parts "[llength $changes] changes; -all lists each"
    }
    if {[llength $args] && [llength $gaps]} {
        lappend parts "incomplete: [Count [llength $gaps] gap][if {![dict exists $kinds gap]} {string cat "; -gaps lists them"}]"
    }
    join $parts \n\n
}

proc ::ibis::fabric::diff::Json {changes args} {
    set ends {list {dict {port number}}}
    set shape [list port number ends $ends newends $ends modifier number amount number moved number \
        lost number gained number lids {list number}]
    set types {errors number  restarted number  partitions {list string}  master {list string}}
    string cat \[ [join [lmap row $changes {
        set type [expr {[dict exists $types [lindex $row 1]] ? [dict get $types [lindex $row 1]] : "string"}]
        ibis::json::encode [list dict [list {*}$shape old $type new $type]] [dict create {*}$row]
    }] ", "] \]
}

proc ::ibis::fabric::diff::Report {report changes args} {
    variable gaps
    variable chunk
    set blank {node {} name {} port {} old {} new {}}
    for {set first 0} {$first < [llength $changes]} {incr first $chunk} {
        set rows [lmap row [lrange $changes $first [expr {$first + $chunk - 1}]] {
            if {[lindex $row 1] eq "gap"} continue
            dict create {*}$blank {*}$row detail [Detail $row]
        }]
        $report add changes -dicts $rows
        $report add findings -dicts [lmap row $rows {
            ibis::report::finding unchanged error "[dict get $row change]: [dict get $row detail]" \
                {*}[dict filter $row key node name port]
        }]
    }
    foreach message $gaps {$report gap $message}
}
