# The verb `conform`: runs the checks of conformchecks.tcl and conformstatus.tcl on one agent.

package require ibis::tools

namespace eval ::ibis::tool::conform {
    namespace path ::ibis::tool

    # Name -> what must hold, and the script that checks it.
    variable checks {}

    # Of the run in progress: port, hops, every answer so far, the last Get that a check made, what
    # that check has missed, and the gaps of all.
    variable run
}

# Declares a check. BODY sees the variables `node` (NodeInfo), `isSwitch`, `own` (the number of the
# port that has the LID) and `numbers` (all ports to read). It ends early by `skip` or `expect`.
proc ::ibis::tool::conform::check {name summary body} {
    variable checks
    dict set checks $name [list $summary $body]
}

proc ::ibis::tool::conform::skip {reason} {
    throw {CONFORM SKIP} $reason
}

# Notes something that the check needs and could not read. It may still fail, but no longer pass.
proc ::ibis::tool::conform::missed {message} {
    variable run
    lappend run(missed) $message
    if {$message ni $run(gaps)} {gap run(gaps) $message}
    return $message
}

# Fails the check, with the last Get as the evidence, unless CONDITION holds.
proc ::ibis::tool::conform::expect {condition message} {
    if {![uplevel 1 [list expr $condition]]} {throw {CONFORM FAIL} [uplevel 1 [list subst $message]]}
}

# Sends a Get, once in a run, and returns its result as `batch` does. WORDS are options of `send`;
# without an address among them it goes to the node under test.
proc ::ibis::tool::conform::ask {attribute {modifier 0} args} {
    variable run
    if {"-dr" ni $args && "-lid" ni $args} {lappend args -dr [spell $run(hops)]}
    if {![string is integer $attribute]} {set attribute [dict get [ibis attribute info $attribute] id]}
    set request [list send -class SMP -method Get -attribute [format 0x%04x $attribute] \
        -modifier [format 0x%x $modifier] {*}$args]
    if {![dict exists $run(answers) $request]} {
        dict set run(answers) $request [lindex [$run(port) batch [list $request]] 0]
    }
    set result [dict get $run(answers) [set run(last) $request]]
    if {[dict get $result status] ne "error"} {return $result}
    # It did not leave this port, which says nothing about the agent.
    if {[dict size $run(answers)] > 1 && [dict get $result errorcode] ne {IBIS CLOSED}} {
        skip [missed [dict get $result cause]]
    }
    throw [dict get $result errorcode] [dict get $result cause]
}

# The fields of an attribute that must be there, with enumerations as numbers.
proc ::ibis::tool::conform::fields {attribute {modifier 0} args} {
    set result [ask $attribute $modifier {*}$args]
    expect {[dict get $result status] eq "ok" && ![dict exists $result warning]} \
        {$attribute[expr {$modifier ? [format " with modifier 0x%x" $modifier] : ""}]: [outcome $result]}
    ibis attribute decode $attribute [string range [dict get $result value] 64 127] -numeric
}

proc ::ibis::tool::conform::outcome {result} {
    if {[dict exists $result warning]} {return [dict get $result warning]}
    switch -- [dict get $result status] {
        ok {return "status 0"}
        refused {format "status 0x%04x" [dict get $result code]}
        timeout {return "no answer"}
        default {dict get $result cause}
    }
}

# The Get that ARGS describe must be refused with STATUS. Only the status's code bits count.
proc ::ibis::tool::conform::refused {status what args} {
    set result [ask {*}$args]
    expect {[dict exists $result code] && ([dict get $result code] & 0x1c) == $status} \
        {$what: [outcome $result], not status [format 0x%04x $status]}
}

proc ::ibis::tool::conform::hops {} {
    return $::ibis::tool::conform::run(hops)
}

# The reply to a request, or nothing.
proc ::ibis::tool::conform::reply {request} {
    variable run
    set result [dict get $run(answers) [set run(last) $request]]
    lindex [dict values [dict filter $result key value reply]] 0
}

# The MAD to show for a request: its reply or, if there was none, itself. Reports get passed on, so
# it has no M_Key.
proc ::ibis::tool::conform::Evidence {request} {
    set mad [reply $request]
    set given [dict merge {-version 1} [lrange $request 1 end]]
    set zeros [binary format x8]
    if {$mad ne ""} {
        if {[dict get $given -attribute] == 0x15} {set mad [string replace $mad 64 71 $zeros]}
        return [string replace $mad 24 31 $zeros]
    }
    set directed [dict exists $given -dr]
    set path [if {$directed} {split [dict get $given -dr] ,}]
    set source [expr {!$directed ? 0 : [dict exists $given -lid] ? [LocalLid] : 0xffff}]
    binary format ccccx3cx8Sx2Ix8SS@128c*@256 1 [expr {$directed ? 0x81 : 1}] \
        [dict get $given -version] 1 [expr {max(0, [llength $path] - 1)}] \
        [dict get $given -attribute] [dict get $given -modifier] $source \
        [expr {$directed ? 0xffff : 0}] $path
}

proc ::ibis::tool::conform::LocalLid {} {
    variable run
    dict get [$run(port) info] lid
}

proc ::ibis::tool::conform::Run {name body} {
    variable run
    set row [dict create name $name status pass message {}]
    set run(missed) {}
    try {
        if {$name ne "mandatory.NodeInfo" && [dict get [ask NodeInfo] status] ne "ok"} {
            missed "no NodeInfo at route [spell $run(hops)]: [outcome [ask NodeInfo]]"
            skip "there is no NodeInfo"
        }
        set node [fields NodeInfo]
        set isSwitch [expr {[dict get $node NodeType] == 2}]
        set numbers [set own [expr {$isSwitch ? 0 : [dict get $node LocalPortNum]}]]
        for {set n 1} {$isSwitch && $n <= min(254, [dict get $node NumPorts])} {incr n} {
            lappend numbers $n
        }
        apply [list {node isSwitch own numbers} $body [namespace current]] \
            $node $isSwitch $own $numbers
        if {[llength $run(missed)]} {skip "not all was read: [lindex $run(missed) 0]"}
    } trap {CONFORM SKIP} message {
        set row [dict replace $row status skip message $message]
    } trap {CONFORM FAIL} message {
        set row [dict replace $row status fail message $message request $run(last) \
            mad [Evidence $run(last)]]
    }
    return $row
}

proc ::ibis::tool::conform::Matching {option patterns} {
    variable checks
    if {![string is list $patterns]} {ibis::refuse "$option must be a list of patterns"}
    concat {*}[lmap pattern $patterns {
        set names [lsearch -all -inline -nocase [dict keys $checks] $pattern]
        if {![llength $names]} {ibis::refuse "$option: no check matches [ibis::quote $pattern]"}
        set names
    }]
}

proc ::ibis::tool::conform::Verb {port args} {
    variable checks
    variable run
    set given [ibis::parse conform $args]
    set chosen [Matching -match [dict get $given match]]
    set skipped [Matching -skip [dict get $given skip]]
    if {![llength $chosen]} {ibis::refuse "-match needs a pattern"}
    array set run [list port $port hops [route $port $given] answers {} gaps {}]
    set result [dict create route [spell $run(hops)] name {} guid {} checks {} passed 0 failed 0 skipped 0]
    try {
        dict for {name check} $checks {
            if {$name ni $chosen && $name ne "mandatory.NodeInfo"} continue
            ibis::progress "Checking $name"
            set row [expr {$name in $skipped ? [list name $name status skip message "by -skip"]
                : [Run $name [lindex $check 1]]}]
            dict lappend result checks [dict replace $row summary [lindex $check 0]]
            dict incr result [dict get {pass passed fail failed skip skipped} [dict get $row status]]
        }
        try {
            set guid [dict get [fields NodeInfo] NodeGUID]
            dict set result guid $guid
            dict set result name [ibis::names::of $guid [dict get [fields NodeDescription] NodeString]]
        } trap CONFORM {} {}
        dict set result gaps $run(gaps)
    } finally {
        array unset run
        ibis::progress ""
    }
    if {[dict exists $given junit]} {ibis::files::save [dict get $given junit] [junit $result]}
    return $result
}

proc ::ibis::tool::conform::Xml {text} {
    join [lmap line [split $text \n] {
        string map {& &amp; < &lt; > &gt; \" &quot;} [plain $line]
    }] \n
}

# The result as JUnit's XML.
proc ::ibis::tool::conform::junit {result} {
    dict with result {}
    set errors [expr {[llength $gaps] > 0}]
    set counts "tests=\"[expr {[llength $checks] + $errors}]\" failures=\"$failed\" errors=\"$errors\"\
        skipped=\"$skipped\""
    set xml "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
    append xml "<testsuite name=\"[Xml [plain "ibis conform: $name $guid at $route"]]\" $counts>\n"
    foreach check $checks {
        lassign [split [dict get $check name] .] group case
        set message [Xml [dict get $check message]]
        append xml "<testcase classname=\"conform.[Xml $group]\" name=\"[Xml $case]\">"
        switch -- [dict get $check status] {
            skip {append xml "<skipped message=\"$message\"/>"}
            fail {
                append xml "<failure message=\"$message\">" [Xml [join [list [dict get $check summary] \
                    "ibis [dict get $check request]" [ibis dump [dict get $check mad]]] \n]] </failure>
            }
        }
        append xml </testcase>\n
    }
    if {$errors} {
        append xml "<testcase classname=\"conform\" name=\"complete\"><error message=\"[Xml [lindex $gaps 0]]\">" \
            [Xml [join $gaps \n]] </error></testcase>\n
    }
    append xml </testsuite>\n</testsuites>\n
}

# The rows of 32 bytes that are not all zeros, each after its offset.
proc ::ibis::tool::conform::Hex {mad} {
    set offset -32
    lmap row [regexp -all -inline {.{1,64}} [binary encode hex $mad]] {
        incr offset 32
        if {[string trim $row 0] eq ""} continue
        format "%3d: %s" $offset [regexp -all -inline {.{1,8}} $row]
    }
}

proc ::ibis::tool::conform::Print {result args} {
    dict with result {}
    set failures {}
    set rows [lmap check $checks {
        set status [dict get $check status]
        if {$status eq "fail"} {
            lappend failures [join [list "[dict get $check name]: [dict get $check summary]" \
                "ibis [dict get $check request]" {*}[Hex [dict get $check mad]]] "\n  "]
        }
        list [expr {$status eq "fail" ? "FAIL" : $status}] [dict get $check name] \
            [dict get $check [expr {$status eq "pass" ? "summary" : "message"}]]
    }]
    set subject [expr {$guid eq "" ? "the node" : "[nodeLabel $result] $guid"}]
    paragraphs [table {} $rows] {*}$failures \
        [summary $result "$subject at $route: $passed passed, $failed failed, $skipped skipped"]
}

package require ibis::tools::conformchecks
package require ibis::tools::conformstatus

ibis::verb conform ::ibis::tool::conform::Verb [list \
    summary "Check one node's subnet management agent, with Gets only" \
    group lab \
    examples {{ibis conform leaf-1-0} {ibis conform 0,1 -match 'fields.*'  # some of the checks}} \
    arguments ?PLACE? \
    options [list {*}$ibis::tool::nodeOptions \
        {-match PATTERNS "run only these checks, such as status.*" *} \
        {-skip PATTERNS "skip these" {}} \
        {-junit FILE "also write JUnit's XML there"}] \
    details [ibis::format::table {} [lmap {name check} $ibis::tool::conform::checks {
        list $name [lindex $check 0]
    }]] \
    print ::ibis::tool::conform::Print \
    json {::ibis::tool::json {
        passed number failed number skipped number checks {list {dict {mad bytes}}}
    }} \
    failed {::ibis::tool::failed failed}]
