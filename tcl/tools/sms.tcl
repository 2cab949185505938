# The verb `sms`: the subnet managers, and which of them the ports follow.

package require ibis::tools
package require ibis::fabric::places

namespace eval ::ibis::tool::sms {
    namespace path ::ibis::tool
    variable states {Master Standby Discovering NotActive}
}

proc ::ibis::tool::sms::Verb {port args} {
    set given [ibis::parse sms $args]
    ibis::report::build sms $args report {
        ibis::fabric::using $port $given fabric -report $report -needs SMInfo {
            $fabric confirm
            foreach ref [ends $fabric [dict get $given place]] {set chosen($ref) {}}
            set all [managers $fabric]
            set rows [lmap row $all {if {[info exists chosen([dict get $row ref])]} {set row} else continue}]
            $report add sms -dicts $rows
            $report add findings -dicts [Findings $fabric $all]
            $report set total [llength $all] shown [llength $rows] masters [llength [Masters $all]]
        }
    }
}

# A dict for each port that claims to run a subnet manager, the master first. `state` is empty if it
# did not answer.
proc ::ibis::tool::sms::managers {fabric} {
    variable states
    set ends [$fabric select endports]
    $fabric collect SMInfo $ends
    set followed [$fabric group PortInfo.MasterSMLID $ends]
    set rows {}
    # The bit is IsSM.
    foreach ref [$fabric filter $ends {PortInfo.CapabilityMask & 2} -numeric] {
        set row [lindex [rowsOf [$fabric columns {ref node name port guid lid label} [list $ref]]] 0]
        if {[info exists seen([dict get $row node],[dict get $row guid])]} continue
        set seen([dict get $row node],[dict get $row guid]) {}
        foreach {key field} {state SMState priority Priority activity ActCount} {
            dict set row $key [lindex [$fabric column SMInfo.$field [list $ref]] 0]
        }
        set lid [dict get $row lid]
        dict set row followers [llength [if {[isLid $lid] && [dict exists $followed $lid]} {dict get $followed $lid}]]
        lappend rows [list [lsearch -exact [list {*}$states [dict get $row state]] [dict get $row state]] \
            [dict get $row priority] $row]
    }
    lmap ranked [lsort -integer -index 0 [lsort -dictionary -decreasing -index 1 $rows]] {lindex $ranked 2}
}

# The findings of the check `sm`, for other tools.
proc ::ibis::tool::sms::findings {fabric} {
    Findings $fabric [managers $fabric]
}

proc ::ibis::tool::sms::Masters {rows} {
    lmap row $rows {if {[dict get $row state] eq "Master"} {set row} else continue}
}

proc ::ibis::tool::sms::At {row severity message advice} {
    ibis::report::finding sm $severity $message {*}[dict filter $row key node name port] advice $advice
}

proc ::ibis::tool::sms::Findings {fabric rows} {
    set others [lassign [Masters $rows] master]
    if {$master eq ""} {return [Masterless $fabric $rows]}
    if {[llength $others]} {
        return [list [At $master error "it is a master, and so is [join [lmap row $others {dict get $row label}] { and }]" \
            "managers that do not yield to each other differ in their sm_key: correct it, or stop all but one"]]
    }
    set findings {}
    foreach row $rows {
        if {[dict get $row state] eq "Standby" && [dict get $row priority] > [dict get $master priority]} {
            lappend findings [At $row warning "it stands by at priority [dict get $row priority], above the master's\
                [dict get $master priority]" "if the master does not hand over soon, compare their sm_key"]
        }
    }
    # A port that is not yet Active is a fault of its link.
    set strays [$fabric select endports -where [list state eq Active PortInfo.MasterSMLID >= 0 \
        PortInfo.MasterSMLID ne [dict get $master lid]]]
    dict for {lid refs} [$fabric group PortInfo.MasterSMLID $strays] {
        set more [expr {[llength $refs] - 1}]
        set what "LID $lid for the master, which is at LID [dict get $master lid]"
        set finding [At [lindex [rowsOf [$fabric columns {node name port} [lrange $refs 0 0]]] 0] warning \
            "[expr {$more ? "it and [count $more {other port}] take" : "it takes"}] $what" "have the master sweep; OpenSM does so on SIGHUP"]
        lappend findings [dict replace $finding refs $refs each "it takes $what"]
    }
    return $findings
}

# The master may be among what was not read.
proc ::ibis::tool::sms::Masterless {fabric rows} {
    if {[llength [$fabric select endports -where {SMInfo@cause ni {{} unsupported}}]]} return
    if {[dict get [$fabric summary] gaps]} {
        $fabric miss "no master subnet manager is among the ports that were read"
        return
    }
    if {![llength $rows]} {
        return [list [ibis::report::finding sm error "no subnet manager runs" advice "start one, such as opensm"]]
    }
    list [At [lindex $rows 0] error "no subnet manager is the master: this one is [dict get [lindex $rows 0] state]" \
        "if that lasts, read its log"]
}

proc ::ibis::tool::sms::Summary {result args} {
    dict with result {}
    list [count $total "subnet manager"] [count $masters master] \
        {*}[lrepeat [expr {$shown < $total}] "[expr {$total - $shown}] elsewhere"]
}

ibis::verb sms ::ibis::tool::sms::Verb [list \
    summary "List the subnet managers, and see that there is one master" \
    group look \
    arguments ?PLACE...? \
    examples {{ibis sms} {ibis sms --json}} \
    details "Followers are the ports that take a manager for their master. Activity rises while it works." \
    options [list $ibis::fabric::option] \
    report {
        tables {sms {
            {node - string} {name - string} {port - number} {label Manager string table} {lid LID number}
            {state State name} {priority Priority number} {activity Activity number}
            {followers Followers number} {guid GUID string}
        }}
        findings findings
        gaps gaps
        values {total number shown number masters number}
        checks sm
        summary ::ibis::tool::sms::Summary
    }]
