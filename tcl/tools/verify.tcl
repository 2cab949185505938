# The verb `verify`: whether a fabric is cabled as planned or, without a plan, evenly.

package require ibis::tools

namespace eval ::ibis::tool::verify {
    namespace path ::ibis::tool

    variable statuses {right missing miswired unnamed unread unplanned}
}

proc ::ibis::tool::verify::Verb {port args} {
    set given [ibis::parse verify $args]
    if {[dict exists $given plan] && [dict exists $given save]} {
        ibis::refuse "give a plan to compare with, or -save to write one, but not both"
    }
    if {[dict get $given whole] && [dict get $given partial]} {ibis::refuse "-whole and -partial exclude each other"}
    if {[dict exists $given plan]} {
        package require ibis::tools::verify::plan
        set plan [readPlan [dict get $given plan]]
    }
    ibis::report::build verify $args report {
        ibis::fabric::using $port $given fabric -report $report {
            if {[dict exists $given plan]} {
                compare $report $fabric $plan [dict keys [dict filter [dict filter $given key whole partial] value 1]]
            } elseif {[dict exists $given save]} {
                package require ibis::tools::verify::write
                WithDirectory $fabric directory {$report set saved [writePlan $directory [dict get $given save]]}
            } else {
                package require ibis::tools::shape
                $report add findings -dicts [shape::findings $fabric]
            }
        }
    }
}

proc ::ibis::tool::verify::compare {report fabric plan scope} {
    variable statuses
    package require ibis::tools::verify::faults
    WithDirectory $fabric directory {
        set notes {}
        set cables [match $directory $plan notes]
        lassign [strays $directory $cables $scope] unplanned outside
        set counts [concat {*}[lmap status $statuses {list $status 0}]]
        foreach cable $cables {dict incr counts [dict get $cable status]}
        $report set planned [llength $cables] {*}$counts unplanned [llength $unplanned] outside $outside
        if {[$report wants cables status]} {AddRows $report $directory $cables $unplanned}
        $report add findings -dicts [concat [faults $directory $cables] [strayFindings $directory $cables $unplanned] \
            [rateFindings $directory $fabric $cables] $notes]
    }
}

proc ::ibis::tool::verify::AddRows {report directory cables unplanned} {
    set peers [$directory peers]
    set rows {}
    foreach cable $cables {
        set row [list [dict get $cable status] [dict get $cable line]]
        foreach side {a b} {
            set end [dict get $cable $side]
            set port [dict get $end ports]
            lappend row {*}[if {$port eq ""} {list {} [dict get $end device] {}} else {
                dict values [$directory place $port]
            }] [dict get $end label] [if {[dict get $cable status] ne "right" && [dict exists $peers $port]} {
                $directory label [dict get $peers $port]
            }]
        }
        lappend rows $row
    }
    foreach port $unplanned {
        lappend rows [list unplanned {} {*}[dict values [$directory place $port]] {} {} \
            {*}[dict values [$directory place [dict get $peers $port]]] {} {}]
    }
    $report add cables -lists $rows
}

proc ::ibis::tool::verify::Adapt {args} {
    set given [ibis::parse verify $args]
    if {![dict exists $given plan]} {return {tables {} checks {uplinks rail}}}
    set shown [expr {[dict get $given all] ? "table json csv" : "json csv"}]
    set columns [list [list status Status string $shown] [list line Line number $shown]]
    foreach side {a b} heading {From To} {
        lappend columns [list $side.node - string] [list $side.name $heading string $shown] \
            [list $side.port Port number $shown] [list $side.label - string] [list $side.found - string]
    }
    list tables [list cables $columns] checks {missing miswired unnamed unplanned rate}
}

proc ::ibis::tool::verify::Summary {result args} {
    variable statuses
    if {[dict exists $result saved]} {return [list "[count [dict get $result saved] cable] saved"]}
    if {![dict exists $result planned]} {return {"no plan was given, so only uplinks and rails were checked"}}
    set parts [list "[count [dict get $result planned] cable] planned"]
    foreach key [list {*}$statuses outside] {
        if {$key eq "right" || [dict get $result $key]} {
            lappend parts "[dict get $result $key] [string map {outside "outside the plan"} $key]"
        }
    }
    return $parts
}

ibis::verb verify ::ibis::tool::verify::Verb [list \
    summary "Compare the cables with a plan, or look for uneven cabling" \
    group faults \
    examples {
        {ibis verify -save plan.csv  # write the present cabling as a plan}
        {ibis verify plan.csv  # which cables are missing, unplanned or miswired}
        {ibis verify  # leaves that lack uplinks, and hosts on the wrong rail}
    } \
    arguments ?PLAN? \
    options [list \
        {-all {} "list every cable, and not only the findings"} \
        {-whole {} "the plan is of the whole fabric, so every other cable is unplanned"} \
        {-partial {} "the plan is of a part, so no other cable is unplanned"} \
        {-save FILE "write the fabric's cables as a plan: CSV, or ibdm's form for a .topo"} \
        $ibis::fabric::option] \
    details "PLAN is a CSV file with the two ends of each cable, an NDT file of UFM, a .topo file of ibdm, or a saved fabric." \
    report {
        findings findings
        gaps gaps
        values {
            planned number right number missing number miswired number unnamed number unread number
            unplanned number outside number saved number
        }
        adapt ::ibis::tool::verify::Adapt
        summary ::ibis::tool::verify::Summary
    }]
