# A far end for the loop transport, played by a script.

# Opens a port whose every MAD is kept in ::sent, and given to SCRIPT as $port, $mad and $to.
# $n counts them from 0. The timeout is long, so that a busy machine causes no retry.
proc farEnd {script args} {
    set ::sent {}
    set ::addresses {}
    set peer {{script port mad to} {
        set n [llength $::sent]
        lappend ::sent $mad
        lappend ::addresses $to
        apply [list {port mad to n} $script] $port $mad $to $n
    }}
    ibis open -transport loop -peer [list apply $peer $script] -timeout 10000 {*}$args
}

proc splice {bytes offset new} {
    string replace $bytes $offset [expr {$offset + [string length $new] - 1}] $new
}

# The response to a request, with DATA at the place that its class has it.
proc response {mad {data {}} {status 0}} {
    binary scan $mad x1cux1cu class method
    set method [expr {($method == 2 ? 1 : $method) | 0x80}]
    set mad [splice $mad 3 [binary format cS $method [expr {$status | ($class == 0x81) << 15}]]]
    if {$data eq ""} {return $mad}
    splice $mad [dict get [ibis attribute class $class] offset] $data
}

proc hex {bytes offset length} {
    binary encode hex [string range $bytes $offset [expr {$offset + $length - 1}]]
}

proc methodOf {mad} {
    hex $mad 3 1
}

proc statuses {results} {
    lmap result $results {dict get $result status}
}

proc counters {port args} {
    lmap name $args {dict get [$port stats] $name}
}

# Runs the event loop until the expression holds.
proc until {condition} {
    set guard [after 30000 {set ::stuck 1}]
    set ::stuck 0
    while {![uplevel 1 [list expr $condition]]} {
        if {$::stuck} {error "never true: $condition"}
        after 1 {set ::tick 1}
        vwait ::tick
    }
    after cancel $guard
}

proc closePorts {} {
    foreach port [info commands {::ibis::port[0-9]*}] {$port close}
}

# A test that leaves no port open.
proc portTest {name description body result args} {
    uplevel 1 [list test $name $description -body $body -cleanup closePorts -result $result {*}$args]
}
