# The verb `links`: every link's state and rate, held against what its ends could do.

package require ibis::tools::linkrules

namespace eval ::ibis::tool::links {
    variable checks {link-state link-rate link-planes link-training}
    variable advice {
        link-state "a subnet manager makes it Active: see whether one runs"
        link-rate "reseat or replace the cable, then `ibis link reset`"
        link-planes "reseat or replace the cable"
        link-training "reseat or replace the cable"
        limited "`ibis link width all` and `ibis link speed all` lift the limit"
    }
}

proc ::ibis::tool::links::Verb {port args} {
    set given [ibis::parse links $args]
    set expected [if {[dict exists $given expect]} {parseRate [dict get $given expect]}]
    ibis::report::build links $args report {
        ibis::fabric::using $port $given fabric -report $report {
            Fill $report $fabric $given $expected
        }
    }
}

proc ::ibis::tool::links::Fill {report fabric given expected} {
    set judgement [judge $fabric $expected [dict get $given strict]]
    set ports [chosenPorts $fabric [dict get $given place]]
    if {[llength [dict get $given place]]} {set judgement [At $fabric $judgement $ports]}
    set total [llength [lindex $judgement 0]]
    unjudged $fabric $judgement
    if {[dict get [$fabric summary] source] ne "walk" && $expected eq ""} {
        ibis::warn "a text file holds no states or capabilities: give -expect, or save as JSON"
    }
    if {![dict get [$fabric summary] links] && ![llength [gaps $fabric]]} {$fabric miss "the fabric has no link"}

    set faulty [those $judgement {[dict get $verdict faulty]}]
    set unlinked [$fabric filter $ports {peer eq {} port > 0}]
    AddLinks $report $fabric [expr {[dict get $given faulty] ? $faulty : $judgement}]
    if {![dict get $given down] && ![llength [dict get $given place]]} {
        set unlinked [$fabric filter $unlinked {physical ni {Polling Sleep {}}}]
    }
    AddUnlinked $report $fabric $unlinked
    set findings 0
    EachFindings $fabric $faulty $unlinked columns {
        $report add faults -columns $columns
        incr findings [llength [dict get $columns check]]
    }
    set excused [those $judgement {[dict get $verdict limited] && ![dict get $verdict faulty]}]
    $report set total $total findings $findings excused [llength [lindex $excused 0]]
}

# The findings of all links, for other tools. An unknown rate is added to the fabric's gaps.
proc ::ibis::tool::links::findings {fabric {expected {}} {strict 0}} {
    set judgement [judge $fabric $expected $strict]
    unjudged $fabric $judgement
    set findings {}
    EachFindings $fabric [those $judgement {[dict get $verdict faulty]}] \
        [$fabric select -where {peer eq {} port > 0}] columns {
        lappend findings {*}[rowsOf $columns]
    }
    return $findings
}

# The judgement of the links that have an end among the ports. That end comes first, in the order of the names.
proc ::ibis::tool::links::At {fabric judgement ports} {
    lassign $judgement refs verdicts indexes
    set cabled [byName $fabric [$fabric filter $ports {peer ne {}}]]
    foreach ref $refs index $indexes {set verdictOf($ref) $index}
    lassign {} refs indexes
    foreach ref $cabled peer [$fabric column peer.ref $cabled] {
        set first [expr {[info exists verdictOf($ref)] ? $ref : $peer}]
        if {![info exists verdictOf($first)]} continue
        lappend refs $ref
        lappend indexes $verdictOf($first)
        unset verdictOf($first)
    }
    list $refs $verdicts $indexes
}

# For each index, the value of its verdict.
proc ::ibis::tool::links::Spread {values indexes} {
    lmap index $indexes {lindex $values $index}
}

proc ::ibis::tool::links::AddLinks {report fabric judgement} {
    lassign $judgement refs verdicts indexes
    set verdicts [lmap verdict $verdicts {
        dict replace $verdict text.rate [rate $verdict] text.mark [expr {
            [dict get $verdict faulty] ? "!" : "unknown" in [dict get $verdict flags] ? "?" : ""}]
    }]
    set ends {
        a.node node  a.name name  a.port port  a.lid lid  text.a label
        b.node peer  b.name peer.name  b.port peerport  b.lid peer.lid  text.b peer.label
    }
    foreach some [ibis::fabric::chunks $refs] theirs [ibis::fabric::chunks $indexes] {
        set columns [wantedColumns $report links $fabric $some $ends]
        foreach key [dict keys [lindex $verdicts 0]] {
            if {![$report wants links $key]} continue
            dict set columns $key [Spread [lmap verdict $verdicts {dict get $verdict $key}] $theirs]
        }
        $report add links -columns $columns
    }
}

# A port with no link that trains without end has a cable, and a bad one.
proc ::ibis::tool::links::IsTroubled {physical} {
    expr {$physical ni {Polling Sleep Disabled {}}}
}

proc ::ibis::tool::links::AddUnlinked {report fabric refs} {
    foreach some [ibis::fabric::chunks $refs] {
        set physicals [$fabric column physical $some]
        set faulty [lmap physical $physicals {IsTroubled $physical}]
        $report add unlinked -columns [dict replace [wantedColumns $report unlinked $fabric $some {
            node node  name name  port port  lid lid  state state  physical physical  text.a label
        }] faulty $faulty text.mark [lmap flag $faulty {expr {$flag ? "!" : ""}}] \
            text.b [lrepeat [llength $some] -] remark [lmap physical $physicals {
                expr {$physical eq "LinkUp" ? "LinkUp, but its peer was not read" : $physical}
            }]]
    }
}

# Runs BODY with the columns of some findings at a time in VARIABLE.
proc ::ibis::tool::links::EachFindings {fabric faulty unlinked variable body} {
    variable advice
    upvar 1 $variable columns
    lassign $faulty refs verdicts indexes
    lassign {} checks messages remedies
    foreach verdict $verdicts {
        set flags [dict get $verdict flags]
        set check [expr {"inactive" in $flags ? "link-state" : "planes" in $flags ? "link-planes" : "link-rate"}]
        lappend checks $check
        lappend messages [string trimleft "[rate $verdict], [dict get $verdict remark]" ", "]
        lappend remedies [dict get $advice [expr {
            $check eq "link-rate" && [dict get $verdict limited] ? "limited" : $check}]]
    }
    foreach some [ibis::fabric::chunks $refs] theirs [ibis::fabric::chunks $indexes] {
        set columns [ibis::fabric::findings $fabric $some link-rate error [Spread $messages $theirs]]
        dict set columns check [Spread $checks $theirs]
        dict set columns advice [Spread $remedies $theirs]
        uplevel 1 $body
    }
    foreach some [ibis::fabric::chunks [$fabric filter $unlinked {physical ni {Polling Sleep Disabled {}}}]] {
        set columns [ibis::fabric::findings $fabric $some link-training error \
            [lmap physical [$fabric column physical $some] {
                expr {$physical eq "LinkUp" ? "LinkUp, but its peer was not read" : "it stays in $physical"}
            }]]
        dict set columns advice [lrepeat [llength $some] [dict get $advice link-training]]
        uplevel 1 $body
    }
}

proc ::ibis::tool::links::Summary {result args} {
    set excused [dict get $result excused]
    list [count [dict get $result total] link] "[dict get $result findings] faulty" \
        {*}[lrepeat [expr {$excused > 0}] "$excused set alike below what they support, which only -strict counts"]
}

ibis::verb links ::ibis::tool::links::Verb [list \
    summary "List every link, and flag those that are slow or not Active" \
    group look \
    arguments ?PLACE...? \
    examples {
        {ibis links -faulty  # slow links, and those that are not Active}
        {ibis links leaf-1-0/1..4  # some ports of a switch}
        {ibis links 'host-1-*' --csv}
    } \
    options [list \
        {-faulty {} "only the faulty ones"} \
        {-down {} "also the ports with no cable"} \
        {-expect RATE "judge by this rate, such as 4xHDR, not by what the ends support"} \
        {-strict {} "count a limit that is set on all like links as a fault, too"} \
        $ibis::fabric::option] \
    report [list \
        tables {
            links {
                {a.node - string} {a.name - string} {a.port - number} {text.mark "" string table}
                {text.a Port string table} {a.lid LID number} {b.node - string} {b.name - string}
                {b.port - number} {text.b Peer string table} {b.lid LID number} {state State name}
                {width - name} {speed - name} {text.rate Rate string table} {gbps Gb/s number}
                {remark Remark string table} {bestwidth - name} {bestspeed - name} {flags - {list string}}
                {planes - number} {split - boolean} {limited - boolean} {faulty - boolean}
            }
            unlinked {
                {node - string} {name - string} {port - number} {text.mark "" string table}
                {text.a Port string table} {lid LID number} {text.b Peer string table}
                {text.lid LID string table} {state State name} {text.rate Rate string table}
                {text.gbps Gb/s string table} {remark Remark string table} {physical - name} {faulty - boolean}
            }
        } \
        findings {faults json} \
        gaps gaps \
        values {total number findings number excused number} \
        checks $ibis::tool::links::checks \
        summary ::ibis::tool::links::Summary]]
