# The verb `watch`: subscribes to notices through the SA, beside a running subnet manager.

package require ibis::core::ports
package require ibis::core::events

namespace eval ::ibis::watch {
    # By watch: the reports that wait for it, and a variable whose every write wakes it.
    variable reports
    variable wake
    variable count 0
    # A subnet manager that has restarted or taken over knows no subscriptions.
    variable renewMs 30000
    # Every generic notice, of any issuer.
    variable subscription {
        LIDRangeBegin 0xffff IsGeneric 1 Type All TrapNumber 0xffff QPN 1 RespTimeValue 18
        ProducerType All
    }
}

lappend ::ibis::port::onClose {apply {handle {
    foreach id [array names ::ibis::watch::reports] {set ::ibis::watch::wake($id) closed}
}}}

proc ::ibis::watch::Verb {port args} {
    set given [Given $args]
    if {[$port configure -readonly]} {
        throw {IBIS READONLY} "the port is read-only, and a subscription is a Set at the SA"
    }
    if {[dict get $given plain]} {return [Subscribed $port $given {}]}
    package require ibis::fabric
    ibis::fabric::using $port $given fabric {
        ibis::fabric::attach $port $fabric
        set events [Subscribed $port $given $fabric]
    }
    return $events
}

proc ::ibis::watch::Given {words} {
    set given [ibis::parse watch $words]
    if {[dict exists $given count]} {
        dict set given count [ibis::integer -count [dict get $given count] 1 0xffffffff]
    }
    if {[dict exists $given seconds]} {
        set seconds [dict get $given seconds]
        if {![regexp {^([0-9]{1,9}\.?[0-9]*|\.[0-9]+)$} $seconds]} {
            ibis::refuse "-seconds must be a number from 0 to 999999999, not [ibis::quote $seconds]"
        }
        dict set given seconds [scan $seconds %f]
    }
    if {![string is list [dict get $given each]]} {ibis::refuse "-each must be a command prefix"}
    dict merge {count Inf seconds Inf} $given
}

proc ::ibis::watch::Subscribed {port given fabric} {
    variable reports
    variable wake
    variable count
    if {[$port on SA SANotice] ne ""} {
        ibis::refuse "this port has a handler for SA Notice already: watch on another"
    }
    set id [incr count]
    set reports($id) {}
    set listener $port
    try {
        set listener [Listener $port [list [namespace current]::Reported $id]]
        try {
            # Within the try: a Set whose reply is lost or interrupted may have subscribed.
            Subscribe $listener 1
            set subscribed 1
            ibis::progress "Watching for events"
            Listen $port $listener $id $given $fabric
        } finally {
            ibis::progress ""
            if {[catch {Subscribe $listener 0} message] && [info exists subscribed]} {
                if {[namespace which $listener] eq ""} {set message "the port was closed"}
                ibis::warn "could not unsubscribe: $message"
            }
        }
    } finally {
        unset -nocomplain reports($id) wake($id)
        # The port may be closed by now.
        if {$listener eq $port} {catch {$port on SA SANotice {}}} else {catch {$listener close}}
    }
}

# Returns the port that now has the handler. ibsim lets one client listen at a node, so where
# that is the subnet manager, this opens another port at a neighbour.
proc ::ibis::watch::Listener {port handler} {
    if {![catch {$port on SA SANotice $handler} message options]} {return $port}
    if {[$port configure -transport] eq "ibsim"} {
        set settings [dict remove [$port configure] -ca -guid -issm]
        foreach node [Neighbours $port] {
            try {
                set other [ibis open {*}$settings -node $node -listen 1]
            } trap IBIS {} continue trap POSIX {} continue
            $other on SA SANotice $handler
            return $other
        }
    }
    return -options $options $message
}

proc ::ibis::watch::Neighbours {port} {
    set exits [dict get [$port info] port]
    if {$exits == 0} {
        set exits [lrange [lsearch -all [lrepeat 255 x] x] 1 \
            [dict get [$port get NodeInfo -dr 0] NumPorts]]
    }
    lmap result [$port batch [lmap exit $exits {list get NodeDescription -dr 0,$exit}]] {
        if {![dict exists $result value]} continue
        dict get $result value NodeString
    }
}

proc ::ibis::watch::Subscribe {port on} {
    variable subscription
    try {
        $port set InformInfo [dict replace $subscription Subscribe $on]
    } trap {IBIS STATUS 12} {message options} {
        # So the kernel answers for a class that no program serves.
        throw [dict get $options -errorcode] "$message; the subnet manager there may have stopped"
    }
}

proc ::ibis::watch::Reported {id request} {
    variable reports
    variable wake
    lappend reports($id) [clock milliseconds] $request
    set wake($id) report
    return {status 0}
}

proc ::ibis::watch::Listen {port listener id given fabric} {
    variable reports
    variable renewMs
    set end [expr {[clock milliseconds] + 1000 * [dict get $given seconds]}]
    set renewal [expr {[clock milliseconds] + $renewMs}]
    lassign {} events recent states
    set left [dict get $given count]
    while {$left > 0 && [clock milliseconds] < $end} {
        if {[clock milliseconds] >= $renewal} {
            try {Subscribe $listener 1} trap {IBIS TIMEOUT} message - trap {IBIS STATUS} message {
                ibis::warn "events may be lost: $message"
            }
            set renewal [expr {[clock milliseconds] + $renewMs}]
        }
        if {![llength $reports($id)]} {
            Sleep $port $id [expr {min($end, $renewal)}]
            continue
        }
        set reports($id) [lassign $reports($id) time request]
        # The SA sends a report again if our answer was late.
        set mad [dict get $request mad]
        if {$mad in $recent} continue
        set recent [lrange [lappend recent $mad] end-63 end]

        set event [Event $port $fabric states $time [dict get $request fields]]
        # A watch without an end must not grow.
        if {[dict get $given count] < Inf || $end < Inf} {lappend events $event}
        set left [expr {$left - 1}]
        if {![Deliver [dict get $given each] $event]} break
    }
    return $events
}

proc ::ibis::watch::Sleep {port id until} {
    set wake [namespace current]::wake($id)
    set handle [ibis::handle $port]
    set timer [after [expr {entier(ceil($until - [clock milliseconds]))}] [list set $wake time]]
    try {vwait $wake} finally {after cancel $timer}
    if {![dict exists $ibis::port::commands $handle]} {throw {IBIS CLOSED} "the port was closed"}
}

proc ::ibis::watch::Event {port fabric statesName time notice} {
    upvar 1 $statesName states
    set event [dict create \
        time [clock format [expr {$time / 1000}] -gmt 1 -format %Y-%m-%dT%H:%M:%S][format .%03dZ \
            [expr {$time % 1000}]] \
        trap {} text [ibis::events::text $fabric $notice] links {} fields $notice]
    if {[dict exists $notice TrapNumber]} {dict set event trap [dict get $notice TrapNumber]}
    if {[dict get $event trap] eq "128"} {
        dict set event links \
            [ibis::events::changedLinks $port $fabric states [dict get $notice LIDADDR]]
    }
    # A wrong M_Key may be the right one of another node.
    if {[dict exists $notice MKEY] && ![$port configure -showkeys]} {
        dict set event fields [dict remove $notice MKEY DataDetails]
    }
    return $event
}

# Returns whether to go on.
proc ::ibis::watch::Deliver {prefix event} {
    if {![llength $prefix]} {
        ibis::announce [Text $event] [Json $event]
        return 1
    }
    try {uplevel #0 [list {*}$prefix $event]} on break {} {return 0} on continue {} {}
    return 1
}

proc ::ibis::watch::Text {event} {
    join [lmap part [list $event {*}[dict get $event links]] {
        string cat [dict get $event time] " " [dict get $part text]
    }] \n
}

proc ::ibis::watch::Json {event} {
    ibis::json::encode [list dict [list trap number fields [ibis::attribute::shape SANotice] \
        links {list {dict {port number peerport number}}}]] $event
}

ibis::verb watch ibis::watch::Verb {
    summary "Show link events and other notices as they happen"
    group traffic
    examples {{ibis watch -seconds 1  # without -seconds, until Ctrl-C}}
    options {
        {-count N "end after this many"}
        {-seconds S "end after this long"}
        {-each PREFIX "call this with each event, in place of showing it; break ends the watch" {}}
        {-fabric FABRIC "take names and link states from this fabric or file, not a new discovery"}
        {-plain {} "no discovery and no SMPs: notices only, without names"}
    }
    details "It subscribes through the SA, and unsubscribes when it ends, as on Ctrl-C.\
        With --json, each event is one line."
    print {apply {args {}}}
    json {apply {args {}}}
}
