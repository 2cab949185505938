# The words in which checks are written. Those of ::ibis::conform are public: docs/conform.md.

package require ibis::tools::writing
package require ibis::core::attributes
package require ibis::core::mad
package require ibis::core::report

namespace eval ::ibis::conform {
    namespace export check expect expectClean expectStatus get place put request skip

    # Name -> a dict of summary, source, writes and the lambda that checks it.
    variable checks {}
}

namespace eval ::ibis::tool::conform {
    namespace path {::ibis::conform ::ibis::tool}

    # Of the node under test:
    #   port hops   the way to it             named    the ports that its place named
    #   guid own    its GUID, and the port that has its LID
    #   answers     every `ask` so far        last     the latest request and its result
    #   gaps        of all checks             missed   of the present check
    #   writes      whether that may write    silence  whether it has met a timeout
    # journal.tcl, keys.tcl and traps.tcl add their own.
    variable run

    variable qib "Linux's qib_mad.c"
}

# BODY sees the variables `node` (NodeInfo), `isSwitch`, `own` (the number of the port that has the
# LID) and `numbers` (all ports to read). It ends early by `skip` or `expect`.
proc ::ibis::conform::check {args} {
    variable checks
    set given [ibis::parseWith {NAME SUMMARY SOURCE BODY} {{-write}} $args \
        "ibis::conform::check NAME SUMMARY SOURCE ?-write? BODY"]
    dict with given {}
    if {![regexp {^[-\w]+(\.[-\w]+)+$} $name]} {
        ibis::refuse "a check's name is words with dots between them, such as fan.speed, not [ibis::quote $name]"
    }
    if {[string trim $source] eq ""} {ibis::refuse "the check $name must name the source of its rule"}
    set ours [expr {[uplevel 1 {namespace current}] eq "::ibis::tool::conform"}]
    if {!$ours && [dict exists $checks $name] && [dict get $checks $name ours]} {
        ibis::refuse "the check $name is built in"
    }
    dict set checks $name [dict create summary $summary source $source writes $write ours $ours lambda \
        [list {node isSwitch own numbers} $body [expr {$ours ? "::ibis::tool::conform" : [namespace current]}]]]
    return
}

proc ::ibis::conform::skip {reason} {
    throw {CONFORM SKIP} $reason
}

# Fails the check, with the last request as the evidence, unless CONDITION holds.
proc ::ibis::conform::expect {condition message} {
    if {![uplevel 1 [list expr $condition]]} {throw {CONFORM FAIL} [uplevel 1 [list subst $message]]}
}

# RESULT must have one of the STATUSES. The bits that belong to the class do not count.
proc ::ibis::conform::expectStatus {statuses result {what "the request"}} {
    set code [expr {[dict get $result status] eq "ok" ? 0 : [dict exists $result code] ? [dict get $result code] : -1}]
    foreach status $statuses {
        if {$code == $status || $code > 0 && $status && ($code & 0x1f) == $status} return
    }
    set expected [ibis::choices [lmap status $statuses {format 0x%04x $status}]]
    throw {CONFORM FAIL} "$what: [ibis::tool::conform::outcome $result], not status $expected"
}

# Runs another verb, which must have no finding. What that could not read is a gap here too.
proc ::ibis::conform::expectClean {verb args} {
    upvar #0 ::ibis::tool::conform::run run
    set result [$run(port) $verb {*}$args]
    set run(last) [list [list $verb {*}$args] {}]
    set failed [dict get [ibis::declaration $verb] failed]
    if {$failed eq "" || ![{*}$failed $result {*}$args]} {return $result}
    set known [if {[llength $result] % 2 == 0} {dict filter $result key findings gaps}]
    dict with known {}
    if {[info exists gaps]} {foreach gap $gaps {ibis::tool::conform::missed $gap}}
    if {![info exists findings] || ![string is list $findings] || [string is digit -strict $findings]} {
        set lines [lsearch -all -inline [split [ibis::report::text table $verb $result {*}$args] \n] ?*]
    } else {
        set lines [lmap finding $findings {if {[dict get $finding severity] eq "note"} continue; dict get $finding message}]
        if {![llength $lines] && [llength $run(missed)]} {return $result}
    }
    throw {CONFORM FAIL} "$verb: [join [lrange $lines 0 2] {; }][if {[llength $lines] > 3} {string cat {; and more}}]"
}

# The node under test, for other verbs.
proc ::ibis::conform::place {} {
    ibis::tool::spell [ibis::tool::conform::hops]
}

# Sends a request of a batch to the node under test, and returns its result.
proc ::ibis::conform::request {args} {
    ibis::tool::conform::perform [ibis::tool::conform::addressed $args]
}

# The fields of an attribute that must be there.
proc ::ibis::conform::get {attribute args} {
    set result [request get $attribute {*}$args]
    expect {[dict get $result status] eq "ok"} {[join [list $attribute {*}[lsearch -all -inline -not $args -numeric]]]:\
        [ibis::tool::conform::outcome $result]}
    dict get $result value
}

# A Set that is undone when the check ends. The last word is the fields.
proc ::ibis::conform::put {attribute args} {
    set site [ibis::tool::conform::site $attribute {*}[lrange $args 0 end-1]]
    ibis::tool::conform::remember $site [lindex $args end]
    request set {*}$site [lindex $args end]
}

namespace eval ::ibis::tool::conform {

# Notes something that the check needs and could not read. It may still fail, but no longer pass.
proc missed {message} {
    variable run
    lappend run(missed) $message
    if {$message ni $run(gaps)} {gap run(gaps) $message}
    return $message
}

# Declares checks in a loop. At the top of a namespace, its variables could be a script's globals.
proc generate {body} {
    apply [list qib $body [namespace current]] $::ibis::tool::conform::qib
}

proc hops {} {
    return $::ibis::tool::conform::run(hops)
}

proc layout {attribute} {
    variable run
    if {![info exists run(layout,$attribute)]} {set run(layout,$attribute) [ibis attribute info $attribute]}
    return $run(layout,$attribute)
}

proc option {words name {default {}}} {
    if {[set at [lsearch -exact $words $name]] < 0} {return $default}
    lindex $words $at+1
}

proc classOf {request} {
    set class [option $request -class]
    if {$class eq ""} {set class [lindex [dict get [layout [lindex $request 1]] classes] 0]}
    ibis attribute class $class
}

# The request, with the address of the node under test if it has none.
proc addressed {request} {
    if {"-dr" in $request || "-lid" in $request} {return $request}
    set address [if {[dict get [classOf $request] number] in {1 129}} {list -dr [spell [hops]]} {list -lid [agentLid]}]
    linsert $request [expr {[lindex $request 0] eq "send" ? "end" : 2}] {*}$address
}

# An attribute with its address and modifiers, as the words of a request.
proc site {attribute args} {
    lrange [addressed [list get [dict get [layout $attribute] name] {*}$args]] 1 end
}

# Sends an addressed request. The result of a `get` or `set` has the attribute's `bytes` too.
proc perform {request} {
    variable run
    lassign $request verb attribute
    set isSend [expr {$verb eq "send"}]
    if {!$run(writes) && ($isSend ? [string tolower [option $request -method]] ni {get 1 0x01} :
            $verb ne "get" || [dict get [layout $attribute] acts])} {
        error "only a check that is declared with -write may send `[join [lrange $request 0 1]]`"
    }
    set words [lsearch -all -inline -not -exact $request -numeric]
    if {!$isSend} {lappend words -raw {*}[if {"-header" ni $words} {list -header {}}]}
    if {$run(key) ne "" && "-mkey" ni $words && [option $words -dr] eq [spell [hops]]} {lappend words -mkey $run(key)}
    set result [lindex [$run(port) batch [list $words]] 0]
    if {!$isSend && [dict exists $result value]} {
        dict set result bytes [dict get $result value]
        dict set result value [ibis attribute decode $attribute [dict get $result bytes] \
            {*}[lsearch -inline -exact $request -numeric]]
    }
    set run(last) [list $request $result]
    if {[dict get $result status] eq "timeout"} {set run(silence) 1}
    if {[dict get $result status] ne "error" || [dict exists $result reply]} {return $result}
    # It did not leave this port, which says nothing about the agent.
    throw [dict get $result errorcode] [dict get $result cause]
}

# Sends a Get, once for each node, and returns its result as `batch` does. WORDS are options of
# `send`; without an address among them it goes to the node under test.
proc ask {attribute {modifier 0} args} {
    variable run
    if {![string is integer $attribute]} {set attribute [dict get [layout $attribute] id]}
    set request [addressed [list send -class [option $args -class SMP] -method Get -attribute [format 0x%04x $attribute] \
        -modifier [format 0x%x $modifier] {*}[dict remove $args -class]]]
    if {![dict exists $run(answers) $request]} {dict set run(answers) $request [perform $request]}
    set run(last) [list $request [dict get $run(answers) $request]]
    lindex $run(last) 1
}

# The fields of an SMP's attribute that must be there, with enumerations as numbers.
proc fields {attribute {modifier 0} args} {
    set result [ask $attribute $modifier {*}$args]
    expect {[dict get $result status] eq "ok" && ![dict exists $result warning]} \
        {$attribute[expr {$modifier ? [format " with modifier 0x%x" $modifier] : ""}]: [outcome $result]}
    ibis attribute decode $attribute [string range [dict get $result value] 64 127] -numeric
}

proc outcome {result} {
    if {[dict exists $result warning]} {return [dict get $result warning]}
    switch -- [dict get $result status] {
        ok {return "status 0"}
        refused {format "status 0x%04x" [dict get $result code]}
        timeout {return "no answer"}
        default {dict get $result cause}
    }
}

# Whether the agent has judged the request. One that is busy, or that redirects, has only put it aside.
proc wasJudged {result} {
    expr {[dict get $result status] eq "ok" || [dict get $result status] eq "refused" && !([dict get $result code] & 3)}
}

# The Get that ARGS describe must be refused with STATUS.
proc refused {status what args} {
    expectStatus $status [ask {*}$args] $what
}

proc hasCapability {own name args} {
    ibis attribute has PortInfo [fields PortInfo $own {*}$args] $name
}

proc ownPort {} {
    return $::ibis::tool::conform::run(own)
}

# The node's LID, if the ports at both ends of the way to it are Active.
proc activeLid {} {
    variable run
    set lid [dict get [fields PortInfo [ownPort]] LID]
    if {![isLid $lid] || [dict get [fields PortInfo [dict get [fields NodeInfo] LocalPortNum]] PortState] != 4
            || [dict get [$run(port) info] state] ne "Active"} {
        set run(cold) 1
        skip [expr {[isLid $lid] ? "the way to it is not Active" : "it has no LID"}]
    }
    return $lid
}

proc mayLoseSmpsByLid {} {
    expr {[hasCapability [ownPort] IsLinkSpeedXDRSupported]
        && [dict get [ask NodeInfo 0 -lid [activeLid]] status] eq "timeout"}
}

# The LID for classes other than SMP. Wrong tables could lead it to another node.
proc agentLid {} {
    set lid [activeLid]
    if {[mayLoseSmpsByLid]} {return $lid}
    set result [ask NodeInfo 0 -lid $lid]
    if {[dict get $result status] ne "ok"} {skip [missed "NodeInfo at its LID, $lid: [outcome $result]"]}
    set guid [dict get [fields NodeInfo 0 -lid $lid] NodeGUID]
    if {$guid != [dict get [fields NodeInfo] NodeGUID]} {skip [missed "its LID, $lid, leads to the node $guid"]}
    return $lid
}

# Timers and handlers run meanwhile.
proc pause {ms} {
    set alarm [namespace current]::alarm([info cmdcount])
    set timer [after $ms [list set $alarm {}]]
    try {vwait $alarm} finally {
        after cancel $timer
        unset -nocomplain $alarm
    }
}

# Whether the expression becomes true in that time.
proc within {ms condition} {
    set deadline [expr {[clock milliseconds] + $ms}]
    while 1 {
        set late [expr {[clock milliseconds] >= $deadline}]
        if {[uplevel 1 [list expr $condition]]} {return 1}
        if {$late} {return 0}
        pause 50
    }
}

}
