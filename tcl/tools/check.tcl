# The verb `check`: runs the checks of tcl/checks/, and reports each cause once.

package require ibis::tools::check::causes

proc ::ibis::tool::check::Verb {port args} {
    set given [ibis::parse check $args]
    # What a site loads is its own, and does not outlast this run.
    set builtIn $::ibis::checks::definitions
    try {
        set site [site $given]
        set places [lmap word [dict get $given place] {
            if {![dict exists $::ibis::checks::definitions $word]} {set word} else {
                lappend named $word
                continue
            }
        }]
        if {[info exists named]} {
            set site [dict replace $site only [concat $named [if {[dict exists $given only]} {dict get $site only}]] skip {}]
        }
        if {[dict exists $given interval] && ([dict exists $given fabric] || [ibis::fabric::snapshotOf $port] ne "")} {
            ibis::refuse "-interval needs a live fabric; `ibis diff` compares two snapshots"
        }
        ibis::report::build check $args report {
            if {[dict get $given list]} {List $report $site} else {
                ibis::fabric::using $port $given fabric -quiet {Fill $report $fabric $site $places $given}
            }
        }
    } finally {
        set ::ibis::checks::definitions $builtIn
    }
}

proc ::ibis::tool::check::List {report site} {
    dict for {name definition} [ibis::checks::all] {
        $report add checks -lists [list [list $name [dict get $definition summary]]]
        $report add settings -lists [lmap row [dict get $definition settings] {
            list $name.[lindex $row 0] [dict get $site settings $name [lindex $row 0]] [lindex $row 3]
        }]
    }
}

# Runs one part of a check, and adds to its outcome the `gaps` that it met. One that fails is a gap too.
proc ::ibis::tool::check::Attempt {name part fabric site {earlier {}}} {
    set gaps [$fabric missing {
        try {
            ibis::progress "Checking $name"
            set outcome [ibis::checks::run $name $part $fabric [dict get $site settings $name] $earlier]
        } trap {IBIS CLOSED} {message options} - trap {IBIS CANCELLED} {message options} - trap {TCL CANCEL} {message options} {
            return -options $options $message
        } on error {message} {
            set outcome [dict create value {} findings {} skipped "it failed: [ibis::format::text $message]"]
            $fabric miss "the check $name failed: [ibis::format::text $message]"
        } finally {
            ibis::progress ""
        }
    }]
    dict set outcome gaps $gaps
}

# Name -> outcome. A check that has a `first` part ends after all others.
proc ::ibis::tool::check::Outcomes {fabric site definitions} {
    lassign {} outcomes begun
    dict for {name definition} $definitions {
        if {$name in [dict get $site skip]} {
            dict set outcomes $name {value {} findings {} skipped "it is switched off" gaps {}}
        } elseif {[dict get $definition first] ne ""} {
            dict set begun $name [Attempt $name first $fabric $site]
        }
    }
    foreach name [dict keys [dict remove $definitions {*}[dict keys $outcomes] {*}[dict keys $begun]]] {
        dict set outcomes $name [Attempt $name body $fabric $site]
    }
    dict for {name first} $begun {
        dict set outcomes $name [if {[dict get $first skipped] ne ""} {set first} else {
            set outcome [Attempt $name body $fabric $site [dict get $first value]]
            dict lappend outcome gaps {*}[dict get $first gaps]
        }]
    }
    dict map {name -} $definitions {dict get $outcomes $name}
}

# A word that is no place may be a check's name with a slip in it.
proc ::ibis::tool::check::Nodes {fabric places} {
    try {ibis::place::nodes $fabric $places} trap IBIS {message options} {
        foreach place $places {
            set near [lindex [ibis::nearest $place [dict keys [ibis::checks::all]]] 0]
            if {$near ne "" && [string first [ibis::quote $place] $message] >= 0} {
                ibis::refuse "[ibis::quote $place] is no place and no check; try $near"
            }
        }
        return -options $options $message
    }
}

proc ::ibis::tool::check::Fill {report fabric site places given} {
    set nodes [if {[llength $places]} {Nodes $fabric $places}]
    set definitions [ibis::checks::all]
    if {[llength [dict get $site only]]} {set definitions [dict filter $definitions key {*}[dict get $site only]]}
    $report adapt [list checks [dict keys $definitions]]
    # A fabric that was found earlier is judged as it stands, so that old and new readings never mix.
    set sender [$fabric live]
    if {[dict exists $given fabric]} {$fabric attach ""}
    try {
        set outcomes [Outcomes $fabric $site $definitions]
    } finally {
        if {[dict exists $given fabric]} {$fabric attach $sender}
    }
    set all [concat {*}[lmap outcome [dict values $outcomes] {dict get $outcome findings}]]
    set isRaw [dict get $given all]
    set explained {}
    set findings [if {$isRaw} {set all} else {causes $fabric $all explained}]
    lassign [accepted $fabric $findings [if {!$isRaw} {dict get $site accepts}]] findings taken idle
    if {[llength $places]} {
        set findings [lmap finding $findings {
            if {[dict get $finding node] ne "" && ![isAt $fabric $finding $nodes]
                && ![dict size [dict filter $nodes key "" {*}[$fabric column node [dict get $finding affects]]]]} continue
            set finding
        }]
    }
    if {[dict get $given baseline]} {
        $report text [baseline $fabric $findings]
        return
    }
    if {!$isRaw} {
        set findings [gathered [joined $findings $definitions explained] $definitions]
        set findings [lmap finding $findings {worded $fabric $finding}]
    }
    set gaps [Gaps $fabric $all $taken]
    if {"" ni [lmap outcome [dict values $outcomes] {dict get $outcome skipped}]} {
        ibis::warn [lindex [lappend gaps "no check could run"] end]
    }
    if {[llength $places]} {
        set present [lmap finding [concat $findings $taken] {dict get $finding check}]
        set explained [dict map {name others} $explained {dict filter $others script {other -} {expr {$other in $present}}}]
    }
    AddChecks $report $outcomes $findings $taken $explained [Unfinished $fabric $outcomes $definitions $gaps $nodes]
    $report add findings -dicts [concat [sorted $findings] [Idle $idle $outcomes]]
    foreach gap $gaps {$report gap $gap}
    $report set accepted [llength $taken] {*}[dict filter [$fabric summary] key nodes links]
}

# The gaps, but for those of accepted findings. Of those that no finding tells of, each kind gets one warning.
proc ::ibis::tool::check::Gaps {fabric findings taken} {
    foreach finding $findings {foreach gap [dict get $finding gaps] {set told($gap) 1}}
    foreach finding $taken {foreach gap [dict get $finding gaps] {set told($gap) 0}}
    set kinds {}
    set gaps [lmap message [gaps $fabric] {
        if {![info exists told($message)]} {
            dict lappend kinds [regsub -all {^(?:route [\d,]+|".*): |"[^"]*"|\d} $message ""] $message
        } elseif {!$told($message)} continue
        set message
    }]
    foreach messages [lrange [dict values $kinds] 0 [ibis::fabric::maxWarnings]-1] {
        set more [expr {[llength $messages] - 1}]
        ibis::warn [lindex $messages 0][if {$more} {string cat " ($more more like it; --json lists all)"}]
    }
    return $gaps
}

# The checks that lack a reading which they need. For some NODES, a `local` check needs only them and their neighbours.
proc ::ibis::tool::check::Unfinished {fabric outcomes definitions gaps nodes} {
    set walked [lmap gap [$fabric gaps] {if {[dict get $gap message] in $gaps} {set gap} else continue}]
    set refs [$fabric select -of [lmap id [dict keys $nodes] {$fabric ref -id $id}]]
    lappend refs {*}[lsearch -all -inline -not [$fabric column peer.ref $refs] ""]
    set near [lsort -unique [lmap node [rowsOf [$fabric columns {node name} $refs]] {nodeLabel $node}]]
    set isCutNear [expr {1 in [lmap gap $walked {expr {[dict get $gap node] eq "" || [nodeLabel $gap] in $near}}]}]
    dict keys [dict filter $outcomes script {name outcome} {
        set own [dict get $outcome gaps]
        if {[dict size $nodes] && ([dict get $definitions $name local] || [dict get $definitions $name cable])} {
            expr {$isCutNear || 0 in [lmap message $own {IsElsewhere $message $near}]}
        } else {
            expr {[llength $walked] || [llength $own]}
        }
    }]
}

# Whether a gap names all the nodes that it concerns, and none of them has one of these labels.
proc ::ibis::tool::check::IsElsewhere {message labels} {
    if {![regexp {^("|0x)} $message] || [regexp {\d more|behind} $message]} {return 0}
    foreach label $labels {
        if {[string first $label $message] >= 0} {return 0}
    }
    return 1
}

# A note for each accept that is no longer needed.
proc ::ibis::tool::check::Idle {accepts outcomes} {
    lmap accept $accepts {
        set check [lindex [dict get $accept check] 0]
        if {![dict exists $outcomes $check] || [dict get $outcomes $check skipped] ne ""} continue
        ibis::report::finding $check note "[dict get $accept where]it accepts no present finding" advice "remove the line"
    }
}

proc ::ibis::tool::check::AddChecks {report outcomes findings taken explained unfinished} {
    lassign {} worst skipped told counts totals
    foreach finding [lreverse [sorted $findings]] {
        if {[dict get $finding severity] eq "note"} continue
        dict set worst [dict get $finding check] [dict get $finding severity]
        dict incr counts [dict get $finding check]
        dict incr totals [dict get $finding severity]s
    }
    foreach finding $taken {incr accepts([dict get $finding check])}
    dict for {name outcome} $outcomes {
        set remarks [lsearch -all -inline [list [dict get $outcome value]] ?*]
        set others [if {[dict exists $explained $name]} {dict keys [dict remove [dict get $explained $name] $name]}]
        if {[llength $others]} {lappend remarks "see [few $others]"}
        if {[info exists accepts($name)]} {lappend remarks "$accepts($name) accepted"}
        set reason [dict get $outcome skipped]
        if {$reason ne ""} {set remarks [linsert $remarks 0 $reason]}
        if {[dict exists $worst $name]} {
            set result [dict get $worst $name]
        } elseif {$reason ne ""} {
            set result skipped
            dict set skipped $name $reason
        } elseif {[llength $others]} {
            set result explained
            dict set told $name "what it found is told under [few $others]"
        } else {
            set result [expr {$name in $unfinished ? "incomplete" : "ok"}]
        }
        $report add checks -lists [list [list $name $result [dict get [dict merge [list $name 0] $counts] $name] [join $remarks "; "]]]
    }
    $report set skipped $skipped explained $told {*}[dict merge {errors 0 warnings 0} $totals]
}

proc ::ibis::tool::check::Summary {result args} {
    set phrases [list [count [dict get $result errors] error] [count [dict get $result warnings] warning]]
    if {[dict get $result accepted]} {lappend phrases "[dict get $result accepted] accepted"}
    if {[set count [dict size [dict get $result skipped]]]} {lappend phrases "[count $count check] skipped"}
    return $phrases
}

proc ::ibis::tool::check::Layout {args} {
    set given [ibis::parse check $args]
    if {[dict get $given list]} {
        return {
            tables {
                checks {{check Check string} {summary "Holds that" string}}
                settings {{setting Setting string} {value Value string} {meaning Remark string}}
            }
            findings {} summary {} gaps {}
        }
    }
    list text [lrepeat [dict get $given baseline] baseline]
}

proc ::ibis::tool::check::Complete {args} {
    if {[lindex $args end] in {-only -skip} || ![string match -* [lindex $args end]]} {dict keys [ibis::checks::all]}
}

ibis::verb check ::ibis::tool::check::Verb [list \
    summary "Run every check of the fabric's health, and say what to do" \
    group faults \
    arguments ?PLACE...? \
    examples {
        {ibis check}
        {ibis check leaf-1-0  # only the findings at one switch}
        {ibis check -only link-rate,routes --json}
        {ibis check -list  # the checks and their settings}
    } \
    options [list \
        {-only CHECKS "run only these checks"} \
        {-skip CHECKS "leave these checks out"} \
        {-site FILE "choices, settings and accepted findings; by default $IBIS_SITE"} \
        {-set SETTINGS "settings, such as ber.limit=1e-12,growth.VL15Dropped=off"} \
        {-interval SECONDS "the least time between the two readings of the counters (default 1)"} \
        {-expect RATE "judge links by this rate, such as 4xHDR"} \
        {-strict {} "also count links and IPoIB groups that are set below their best"} \
        {-load FILE "a file or a directory of your own checks"} \
        {-all {} "show every finding by itself, also those that follow from others or are accepted"} \
        {-baseline {} "print the lines of a site file that accept the present findings"} \
        {-list {} "list the checks and their settings, and send nothing"} \
        {-fabric FABRIC "judge a saved fabric, and send nothing"}] \
    complete ::ibis::tool::check::Complete \
    details "It only reads. The exit status is 1 for an error, a warning or a gap." \
    report {
        tables {checks {{check Check string} {result Result string} {count Findings number} {remark Remark string}}}
        findings {findings table json csv}
        gaps gaps
        skipped {skipped explained}
        values {
            skipped {dict {}} explained {dict {}} errors number warnings number accepted number nodes number links number
        }
        adapt ::ibis::tool::check::Layout
        summary ::ibis::tool::check::Summary
    }]
