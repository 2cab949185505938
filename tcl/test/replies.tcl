# Assertions about how a request is answered, or that it is not.

package require ibis::core::mad
package require ibis::core::shorthand
package require ibis::test::fields

namespace eval ::ibis::test {
    # The options that say where a request goes, and not what it is.
    variable addressing {^-(dr|lid|guid|name|qp|qkey|pkey|sl|pathbits|gid|gidindex|hoplimit|tclass|flowlabel)$}
}

# A request as a message names it: without keys or data.
proc ::ibis::test::Spelt {request} {
    foreach at [lsearch -all -nocase -regexp $request {^-(m?key|data|mad)$}] {
        if {$at + 1 < [llength $request]} {lset request $at+1 ***}
    }
    regsub -all -nocase {(\w*_Key) +[^\s\}]+} $request {\1 ***} request
    return "`[ibis::format::text $request]`"
}

# A row for each match of a request's place. A match that cannot be reached is an error. Unless the
# request LENDS its key and timeout, which may be wrong on purpose, the look-up uses the port's.
proc ::ibis::test::Spread {request lends} {
    set rows [lindex [ibis::shorthand::spread ::ibis [list $request] -lend $lends] 0]
    foreach row $rows {
        if {[dict exists $row cause]} {throw [dict get $row errorcode] [dict get $row cause]}
    }
    return $rows
}

# Runs BODY with `request` and its `subject` for each match, and returns what it gives for the last.
proc ::ibis::test::ForEachMatch {words body} {
    upvar 1 request request subject subject
    set rows [Spread $words 0]
    foreach row $rows {
        set request [dict get $row request]
        set subject [Spelt $words][if {[llength $rows] > 1} {string cat " at " [dict get $row place]}]
        set result [uplevel 1 $body]
    }
    return $result
}

# The result of a request, with its reply's `header` if one came.
proc ::ibis::test::Ask {request} {
    set given [expr {[lsearch -exact -nocase $request -header] >= 0}]
    set result [lindex [ibis batch [list [concat $request [if {!$given} {list -header {}}]]]] 0]
    if {[dict get $result status] eq "ok" && [dict get $result latency] eq ""} {
        ibis::refuse "[Spelt $request] was sent, but no reply to it is waited for"
    }
    if {[dict get $result status] ne "timeout" && ![dict exists $result header]} {
        throw [dict get $result errorcode] [dict get $result cause]
    }
    # What `set` reads first is not what is being tested.
    if {[dict exists $result cause] && [string match "*, before the Set: *" [dict get $result cause]]} {
        throw [dict get $result errorcode] [dict get $result cause]
    }
    return $result
}

proc ::ibis::test::HeaderDifferences {result expected} {
    set header [dict get $result header]
    set layout [ibis::mad::headerLayout $header]
    Differences $layout [ibis attribute encode $layout $header] $expected
}

# assertHeader {Method GetResp Status 0} get NodeInfo -lid 2
proc ::ibis::test::assertHeader {expected args} {
    Fields $expected
    ForEachMatch $args {
        set result [Ask $request]
        if {![dict exists $result header]} {Fail [dict get $result cause]}
        set differences [HeaderDifferences $result $expected]
        if {[llength $differences]} {Fail "the reply to $subject: [join $differences {; }]"}
        set result
    }
}

# assertStatus 0x1c get PortInfo -lid 2 -port 99
proc ::ibis::test::assertStatus {status args} {
    Matches MADHeader [ibis attribute encode MADHeader {}] Status $status
    ForEachMatch $args {
        set result [Ask $request]
        if {[dict get $result status] in {timeout error}} {Fail [dict get $result cause]}
        if {[dict exists $result warning]} {Fail [dict get $result warning]}
        if {[llength [HeaderDifferences $result [list Status $status]]]} {
            Fail "$subject is answered with [StatusOf $result], not [ibis::format::text $status]"
        }
        set result
    }
}

proc ::ibis::test::StatusOf {result} {
    set header [dict get $result header]
    set status [dict get $header Status]
    format "status 0x%04x (%s)" $status [ibis::mad::statusText [dict get $header MgmtClass] $status]
}

# assertSilent ?-dead? set PortInfo -lid 2 -mkey 0x1 {HOQLife 18}
proc ::ibis::test::assertSilent {args} {
    set dead [expr {[lindex $args 0] eq "-dead"}]
    try {
        ForEachMatch [lrange $args $dead end] {
            set result [Ask $request]
            if {[dict exists $result header]} {Fail "$subject is answered, with [StatusOf $result]"}
            if {!$dead && [dict get [set witness [lindex [ibis batch [list [PlainRequest $request]]] 0]] latency] eq ""} {
                Fail "$subject gets no answer, but neither does a right request: [dict get $witness cause]"
            }
        }
    } trap {IBIS TIMEOUT} {message options} {
        # A dead node cannot be looked up either.
        if {!$dead || [info exists request]} {return -options $options $message}
    }
}

proc ::ibis::test::Option {request option default} {
    set at [lindex [lsearch -all -exact -nocase $request $option] end]
    if {$at eq ""} {set default} else {lindex $request $at+1}
}

# A request that the agent of REQUEST must answer.
proc ::ibis::test::PlainRequest {request} {
    variable addressing
    set address [concat {*}[lmap at [lsearch -all -nocase -regexp $request $addressing] {lrange $request $at $at+1}]]
    if {[string equal -nocase [lindex $request 0] send]} {
        set usual [if {[Option $request -mad {}] ne ""} {ibis header [Option $request -mad {}]}]
        catch {dict set usual OUI [dict get [ibis attribute info [Option $request -attribute {}]] oui]}
    } else {
        set info [ibis attribute info [lindex $request 1]]
        set usual [list MgmtClass [lindex [dict get $info classes] 0] OUI [dict get $info oui]]
    }
    set usual [dict merge {MgmtClass {} OUI 0} $usual]
    set class [dict get [ibis attribute class [Option $request -class [dict get $usual MgmtClass]]] number]
    if {$class in {1 129}} {return [list get NodeInfo {*}$address]}
    list get ClassPortInfo {*}$address -class $class -oui [Option $request -oui [dict get $usual OUI]]
}
