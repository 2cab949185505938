# The verb `soak`: repeats requests, and reports loss and latency for each attribute.

package require ibis::core::shorthand
package require ibis::tools
package require ibis::tools::dump
package require ibis::tools::tally

namespace eval ::ibis::soak {
    variable chunk 512
    variable verbs {get set clear query delete send}
    variable usual {NodeInfo NodeDescription PortInfo PortCounters}
    # By run: the results of its batch, or nothing when its timer is what woke it.
    variable wake
}

ibis::verb soak ::ibis::soak::Verb {
    summary "Repeat requests, and report loss and latency for each attribute"
    group lab
    arguments ?REQUEST...?
    options {
        {-seconds S "how long to run; 10 unless -count is given"}
        {-count N "end after this many requests"}
        {-rate N "at most this many requests a second"}
        {-from PREFIX "take requests from this, until it returns none"}
        {-maxloss PERCENT "the loss that still passes" 0}
        {-maxp99 MS "fail if more than 1% of an attribute's answers take longer"}
        {-maxlatency MS "fail if any answer takes longer"}
        {-refusals {} "a refusal is an answer like any other"}
        {-source SCRIPT "first run this Tcl file, which declares attributes"}
    }
    examples {
        {ibis soak leaf-1-0 -count 1000  # its usual attributes}
        {ibis soak get PortInfo leaf-1-0/1..4 -seconds 0.2 -rate 100}
        {ibis soak '{get nd 2} {get pc 2/3}' -count 1000 -maxloss 0.1 -maxp99 500}
    }
    details "A REQUEST is one such as `get NodeInfo 2`, a list of them as `batch` takes, or a place.\
        Each is tried once, so that every loss counts. Ctrl-C ends the run with its report."
    report {
        tables {attributes {
            {attribute Attribute string} {method Method string} {requests Requests number}
            {answered - number} {lost Lost number} {loss - number} {percent Loss string table}
            {refused Refused number} {failed - number} {retried - number}
            {min - number} {p50 - number} {p90 - number} {p99 - number} {p999 - number} {max - number}
            {minms Min string table} {p50ms 50% string table} {p90ms 90% string table}
            {p99ms 99% string table} {p999ms 99.9% string table} {maxms Max string table}
        }}
        findings findings
        gaps gaps
        values {requests number lost number seconds number}
        checks {loss status}
        adapt ::ibis::soak::Checks
        summary ::ibis::soak::Summary
        fill ::ibis::soak::Fill
    }
}

# After a bare `get` or the like, the words that are not soak's own are one request.
proc ::ibis::soak::Given {words} {
    variable verbs
    foreach row [dict get [ibis::declaration soak] options] {dict set takes [lindex $row 0] [lindex $row 1]}
    lassign {} own request
    while {[llength $words]} {
        set words [lassign $words word]
        if {[dict exists $takes [string tolower $word]]} {
            lappend own $word
            if {[dict get $takes [string tolower $word]] eq "" || ![llength $words]} continue
            lappend own [lindex $words 0]
            set words [lrange $words 1 end]
        } elseif {[llength $request] || $word in $verbs} {
            lappend request $word
        } else {
            lappend own $word
        }
    }
    set given [ibis::parse soak [list {*}$own {*}[if {[llength $request]} {list $request}]]]
    foreach {key least most} {seconds 0.001 31536000  rate 0.001 100000000  maxloss 0 100  maxp99 0 3600000  maxlatency 0 3600000} {
        if {![dict exists $given $key]} continue
        set text [string trim [dict get $given $key]]
        if {![regexp {^(\d{1,9}(\.\d*)?|\.\d+)$} $text] || [set number [scan $text %f]] < $least || $number > $most} {
            ibis::refuse "-$key must be a number from $least to $most, not [ibis::quote $text]"
        }
        dict set given $key $number
    }
    if {[dict exists $given count]} {dict set given count [ibis::integer -count [dict get $given count] 1 [expr {1 << 62}]]}
    if {[dict exists $given from] == ([llength [dict get $given request]] > 0)} {
        ibis::refuse "soak takes either requests, places or -from, as in `soak get NodeInfo 2`"
    }
    if {[dict exists $given from] && !([string is list [dict get $given from]] && [llength [dict get $given from]])} {
        ibis::refuse "-from must be a command prefix"
    }
    set endless [dict size [dict filter $given key count from]]
    dict merge [list seconds [expr {$endless ? Inf : 10}] count Inf rate Inf from {} maxp99 Inf maxlatency Inf] $given
}

proc ::ibis::soak::IsRequest {word} {
    expr {[string is list $word] && [lindex $word 0] in $::ibis::soak::verbs}
}

proc ::ibis::soak::Requests {words} {
    variable usual
    concat {*}[lmap word $words {
        if {[IsRequest $word]} {
            list $word
        } elseif {[string is list $word] && [IsRequest [lindex $word 0]]} {
            set word
        } else {
            lmap attribute $usual {list get $attribute $word}
        }
    }]
}

# The row of the report that a request counts in.
proc ::ibis::soak::Kind {request} {
    set method [string tolower [lindex $request 0]]
    if {$method ne "send"} {return [list [dict get [ibis attribute info [lindex $request 1]] name] $method]}
    foreach word $request next [lrange $request 1 end] {dict set options [string tolower $word] $next}
    if {[dict exists $options -noreply]} {ibis::refuse "soak measures replies, so it takes no -noreply"}
    if {[dict exists $options -mad]} {
        lassign [dict values [dict filter [ibis header [dict get $options -mad]] key MgmtClass Method AttributeID]] class method id
        dict set options -attribute $id
    } else {
        lassign [list [dict get $options -class] [dict get $options -method]] class method
    }
    set name [dict get $options -attribute]
    if {[string is entier -strict $name]} {
        set id [ibis::integer -attribute $name 0 0xffff]
        set name [ibis attribute find $class $id [dict get [dict merge {-oui 0} $options] -oui]]
        if {$name eq ""} {set name [format "0x%04x of class 0x%02x" $id [dict get [ibis attribute class $class] number]]}
    }
    list $name [string tolower $method]
}

# Looks the places up. Returns a pair of kind and request for each match, and whether a write has
# been aimed by a name.
proc ::ibis::soak::Plan {port requests gapsName} {
    upvar 1 $gapsName gaps
    set plan {}
    set named 0
    foreach row [concat {*}[ibis::shorthand::spread $port $requests]] {
        if {[dict exists $row cause]} {
            if {[dict get $row cause] ni $gaps} {ibis::tool::gap gaps [dict get $row cause]}
            continue
        }
        set request [dict get $row request]
        if {[lsearch -exact -nocase $request -command] >= 0} {ibis::refuse "a request of a soak takes no -command"}
        if {[lsearch -exact -nocase $request -retries] < 0} {lappend request -retries 0}
        lappend plan [list [Kind $request] $request]
        if {[dict get $row writes] && [dict get $row node] ne ""} {set named 1}
    }
    list $plan $named
}

proc ::ibis::soak::Verb {port args} {
    set given [Given $args]
    if {[ibis::fabric::snapshotOf $port] ne ""} {ibis::refuse "soak needs a live fabric; to rehearse it, use --model=SNAPSHOT"}
    ibis::dump::declare $given
    lassign {} tallies gaps
    set began [clock microseconds]
    try {
        Run $port $given tallies gaps began
    } trap {TCL CANCEL} {message options} {
        lappend gaps "the run was interrupted"
        set ::ibis::interrupted [Result $given $tallies $gaps $began]
        return -options $options $message
    } trap {IBIS CLOSED} message {
        ibis::tool::gap gaps $message
    } finally {
        ibis::progress ""
    }
    if {![dict size $tallies] && ![llength $gaps]} {ibis::tool::gap gaps "no request came to its end"}
    Result $given $tallies $gaps $began
}

proc ::ibis::soak::Run {port given talliesName gapsName beganName} {
    variable chunk
    upvar 1 $talliesName tallies $gapsName gaps $beganName began
    dict with given {}
    set requests [Requests $request]
    lassign [Plan $port $requests gaps] plan named
    set began [set due [set planned [clock microseconds]]]
    set end [expr {$began + 1e6 * $seconds}]
    set size [expr {entier(min($chunk, ceil($rate / 100)))}]
    for {set sent 0} {$sent < $count && ([llength $plan] || [llength $from])} {set sent $at} {
        if {$due > [clock microseconds]} {Await $port {} [expr {min($due, $end)}]}
        if {[set now [clock microseconds]] >= $end} return
        # A cable may move while the run lasts, and a write must not follow it to another node.
        if {$named && $now - $planned > 1e6} {
            set known [llength $gaps]
            set plan [lindex [Plan $port $requests gaps] 0]
            if {[llength $gaps] > $known} return
            set planned $now
        }
        set next {}
        set asked {}
        for {set at $sent} {$at < min($sent + $size, $count)} {incr at} {
            if {[llength $plan]} {
                lappend next [lindex $plan [expr {$at % [llength $plan]}]]
            } elseif {[set one [uplevel #0 $from]] ne ""} {
                lappend asked $one
            } else {
                set from {}
                break
            }
        }
        if {[llength $asked]} {set next [lindex [Plan $port $asked gaps] 0]}
        # Time that was lost to a silent node is not made up for in a burst.
        set due [expr {max($due, $now - 1e4) + 1e6 * [llength $next] / $rate}]
        foreach pair $next result [Await $port [lmap pair $next {lindex $pair 1}] $end] {
            ibis::tally::add tallies [lindex $pair 0] $result
        }
        ibis::progress "Soaking: $sent requests in [expr {($now - $began) / 1000000}] s"
    }
}

# The results of the requests. Those that have not been sent at the time UNTIL are cancelled. Without
# requests, it only waits.
proc ::ibis::soak::Await {port requests until} {
    set wake [namespace current]::wake([info cmdcount])
    set $wake {}
    set token [if {[llength $requests]} {
        $port batch $requests -command [list apply {{wake results} {if {[info exists $wake]} {set $wake $results}}} $wake]
    }]
    set timer [if {$until < Inf} {
        after [expr {max(0, entier(ceil(($until - [clock microseconds]) / 1000.0)))}] [list set $wake {}]
    }]
    try {
        if {$token ne "" || $timer ne ""} {vwait $wake}
        if {$token ne "" && ![llength [set $wake]]} {
            $port cancel $token -unsent
            while {![llength [set $wake]]} {vwait $wake}
        }
        set token ""
        set $wake
    } finally {
        after cancel $timer
        unset $wake
        if {$token ne ""} {catch {$port cancel $token}}
    }
}

proc ::ibis::soak::Result {given tallies gaps began} {
    lassign {0 0} requests lost findings
    set rows [lmap {kind tally} $tallies {
        set row [dict create attribute [lindex $kind 0] method [lindex $kind 1] {*}[ibis::tally::figures $tally]]
        lappend findings {*}[Findings $given $row [dict get $tally causes]]
        incr requests [dict get $row requests]
        incr lost [dict get $row lost]
        set row
    }]
    dict create attributes $rows findings $findings gaps $gaps requests $requests lost $lost \
        seconds [format %.3f [expr {([clock microseconds] - $began) / 1e6}]]
}

proc ::ibis::soak::Findings {given row causes} {
    dict with row {}
    dict with given {}
    set findings {}
    foreach {check key most what} [list loss lost [expr {$maxloss * $requests / 100}] "got no answer" \
            status refused [expr {$refusals ? Inf : 0}] "had a refusal" status failed 0 failed] {
        if {[set $key] <= $most} continue
        lappend findings $check "[set $key] of $requests $what; the first: [dict get $causes $key]"
    }
    foreach {key most what} [list p99 $maxp99 "the 99th percentile" max $maxlatency "the slowest answer"] {
        if {$most == Inf} continue
        if {[set $key] eq ""} {
            lappend findings latency "there is no answer to time"
        } elseif {[set $key] > $most / 1000} {
            lappend findings latency "$what is [Milliseconds [set $key]] ms, above [format %g $most]"
        }
    }
    lmap {check message} $findings {ibis::report::finding $check error "$method $attribute: $message"}
}

proc ::ibis::soak::Milliseconds {seconds} {
    if {$seconds eq ""} {return -}
    format %.3f [expr {1000 * $seconds}]
}

proc ::ibis::soak::Checks {args} {
    set given [Given $args]
    dict with given {}
    list checks [list loss status {*}[if {min($maxp99, $maxlatency) < Inf} {list latency}]]
}

proc ::ibis::soak::Fill {report result args} {
    $report add attributes -dicts [lmap row [dict get $result attributes] {
        foreach key {min p50 p90 p99 p999 max} {dict set row ${key}ms [Milliseconds [dict get $row $key]]}
        dict replace $row percent [format %.3g%% [expr {100 * [dict get $row loss]}]]
    }]
    $report add findings -dicts [dict get $result findings]
    $report set {*}[dict remove $result attributes findings]
}

proc ::ibis::soak::Summary {result args} {
    list "[ibis::tool::count [dict get $result requests] request] in [format %.1f [dict get $result seconds]] s,\
        [dict get $result lost] lost" "latencies are in ms"
}
