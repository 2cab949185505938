# Handlers that answer for nodes of the model. Each such node has a hidden port, which is served
# even while the script waits for a request, a program or OpenSM.

namespace eval ::ibis::sim::players {
    namespace path ::ibis::sim

    # The model's socket -> node -> port.
    variable ports {}
}

# WORDS are those of `ibis on`.
proc ::ibis::sim::players::on {model name words} {
    package require ibis::core::handlers
    set given [ibis::parse on $words]
    set subject [ibis::handler::subject $given]
    set node [model::node $model $name]
    set port [Port $model $node]
    set result [$port on {*}$words]
    if {[dict exists $given prefix]} {
        ibis::c::simulator_play [dict get $model handle] $node [dict get $subject class] \
            [expr {[dict get $subject id] & 0xffff}] [expr {[llength [dict get $given prefix]] > 0}]
    }
    return $result
}

proc ::ibis::sim::players::Port {model node} {
    variable ports
    set socket [dict get $model socket]
    if {![dict exists $ports $socket $node] || [namespace which [dict get $ports $socket $node]] eq ""} {
        # It is equipment, so a script's defaults, such as -readonly or -capture, do not apply.
        set port [ibis::port::openWith [ibis::options::initial] \
            -transport model -socket $socket/agent -node $node]
        ibis::c::attend [ibis::handle $port]
        dict set ports $socket $node $port
    }
    dict get $ports $socket $node
}

proc ::ibis::sim::players::dismiss {model} {
    variable ports
    set socket [dict get $model socket]
    if {![dict exists $ports $socket]} return
    foreach port [dict values [dict get $ports $socket]] {
        if {[namespace which $port] ne ""} {$port close}
    }
    dict unset ports $socket
}

proc ::ibis::sim::players::exist {} {
    variable ports
    expr {[dict size $ports] > 0}
}

# Waits that long, and runs the handlers meanwhile. No other event is served.
proc ::ibis::sim::players::pause {ms} {
    if {[exist]} {
        ibis::c::serve_attended
        set ms [expr {min($ms, 1)}]
    }
    after $ms
}
