# For the suites of the model's agents. In fattree:4 the port is on host-0-0-0, at leaf-0-0's port 1.

support model

# The route to leaf-0-0, and those through its ports 2 and 3 to host-0-0-1 and spine-0-0.
lassign {0,1 0,1,2 0,1,3} leaf host spine

# A model whose requests end soon if they are not answered.
proc quickModel {args} {
    freshModel {*}$args
    $::p configure -timeout 40 -retries 0
}

# "ok", "silence", or the status of the refusal.
proc outcome {args} {
    set result [lindex [$::p batch [list $args]] 0]
    switch -- [dict get $result status] {
        ok {return ok}
        timeout {return silence}
        refused {format 0x%02x [dict get $result code]}
        default {dict get $result cause}
    }
}

proc values {attribute names args} {
    dict values [$::p get $attribute {*}$args -fields $names]
}

proc portValues {route port names} {
    values PortInfo $names -dr $route -port $port
}

proc setPort {route port fields args} {
    outcome set PortInfo -dr $route -port $port {*}$args $fields
}

# The width and speed of the link at a port, as a walk sees them.
proc linkRate {name port} {
    set fabric [$::p discover]
    try {
        join [dict values [dict filter [$fabric port -name $name -port $port] key width speed]] ""
    } finally {
        $fabric destroy
    }
}

proc pause {milliseconds} {
    after $milliseconds {set ::paused 1}
    vwait ::paused
}

# Collects the traps that reach the port in `traps`, and answers each with ANSWER.
proc listen {answer} {
    set ::traps {}
    $::p on SMP Notice [list apply {{answer request} {
        lappend ::traps [dict get $request fields]
        return $answer
    }} $answer]
}

# Waits for the COUNT-th trap of that number, and returns these fields of it.
proc trapFields {number names {count 1}} {
    for {set round 0} {$round < 1000} {incr round} {
        set found [lmap trap $::traps {if {[dict get $trap TrapNumber] != $number} continue; set trap}]
        if {[llength $found] >= $count} {
            return [lmap name $names {dict get [lindex $found $count-1] $name}]
        }
        pause 5
    }
    return "no trap $number"
}
