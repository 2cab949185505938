# For the suites whose guest has InfiniBand adapters: each is a bridge from /dev/qp0 to a node of a
# simulated fabric. Programs reach them through the kernel, with nothing preloaded.

support processes
support diags

# Emulation is slow, so only what is meant to time out gets a short timeout.
set patience 20000
ibis defaults -timeout $patience -retries 0

namespace eval adapters {
    # Name -> the channel to its bridge.
    variable bridges {}
}

# Runs a bridge, which prints "ready" and ends with its input. Returns the adapter's name.
proc adapters::plug {args} {
    variable bridges
    set bridge [open |[list {*}$args 2>@stderr] r+]
    if {[gets $bridge] ne "ready"} {error "the bridge did not start"}
    foreach name [glob -tails -directory /sys/class/infiniband qp0_*] {
        if {[dict exists $bridges $name]} continue
        dict set bridges $name $bridge
        return $name
    }
}

proc adapters::plugIbsim {sim node} {
    plug $::buildDir/tests/kernel/qp0-ibsim [dict get [$sim info] socket] $node
}

proc adapters::plugModel {sim node} {
    plug $::buildDir/tests/kernel/qp0-model [dict get [$sim info] socket] $node
}

# Returns when the kernel has removed the adapters: those named, or all.
proc adapters::unplug {args} {
    variable bridges
    foreach name [expr {[llength $args] ? $args : [dict keys $bridges]}] {
        close [dict get $bridges $name]
        dict unset bridges $name
    }
}

# A file of the adapter's port in sysfs, which is what the kernel believes.
proc adapters::sysfs {name file} {
    set channel [open /sys/class/infiniband/$name/ports/1/$file]
    try {read -nonewline $channel} finally {close $channel}
}

proc adapters::lid {name} {
    expr {[sysfs $name lid]}
}

proc adapters::awaitActive {} {
    variable bridges
    foreach name [dict keys $bridges] {
        if {![eventually {[sysfs $name state] eq "4: ACTIVE"}]} {error "$name is not active"}
    }
}

# Runs OpenSM on an adapter until every adapter knows it as its manager. Returns its process id.
proc adapters::startManager {name} {
    variable bridges
    set log [makeFile {} opensm.log]
    set guid 0x[join [lrange [split [sysfs $name gids/0] :] 4 end] ""]
    set pid [exec env OSM_TMP_DIR=$::scratch OSM_CACHE_DIR=$::scratch setpriv --pdeathsig KILL \
        opensm --config /dev/null --guid $guid --sweep 0 --timeout $::patience -d2 --log_file $log \
        > /dev/null &]
    if {![eventually {[string match {*SUBNET UP*} [viewFile $log]]}]} {
        error "OpenSM did not bring the subnet up:\n[viewFile $log]"
    }
    awaitActive
    foreach other [dict keys $bridges] {
        if {![eventually {[sysfs $other sm_lid] == [lid $name]}]} {error "$other has another manager"}
    }
    return $pid
}

# As a crash would: the manager tells nobody.
proc adapters::stopManager {pid} {
    kill KILL $pid
    if {![eventually {![alive $pid] && [llength [glob -nocomplain /proc/$pid/task/*]] <= 1}]} {
        error "OpenSM does not end"
    }
}

# Runs a program of infiniband-diags on the first adapter.
proc diag {program args} {
    exec $program -C qp0_0 -t $::patience {*}$args
}

# Runs the event loop until an expression holds, and returns whether it came to.
proc serveUntil {condition} {
    uplevel 1 [list eventually "\[update\] eq {} && ($condition)"]
}
