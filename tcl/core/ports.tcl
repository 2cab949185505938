# Opening and closing ports, and the default one.

package require ibis::core::options

namespace eval ::ibis::port {
    namespace export hasDefault readOnly

    variable handles {}     ;# port command -> C handle; ::ibis is the default port's
    variable commands {}    ;# C handle -> port command
    variable settings {}    ;# C handle -> its options
    variable defaults {}    ;# made on first use
    variable onClose {}     ;# prefixes called with the C handle of a port that has closed
}

# The C handle behind a port command. For ::ibis, opens the default port if need be.
proc ::ibis::handle {port} {
    if {![dict exists $port::handles $port]} {
        set command [namespace which $port]
        if {$command eq "::ibis"} {
            port::Use $command
        } elseif {![dict exists $port::handles $command]} {
            refuse "[quote $port] is not an open port"
        }
        set port $command
    }
    dict get $port::handles $port
}

# Whether the default port is open already.
proc ::ibis::port::hasDefault {} {
    variable handles
    dict exists $handles ::ibis
}

# Runs SCRIPT while the port refuses every write.
proc ::ibis::port::readOnly {port script} {
    variable commands
    set handle [ibis::handle $port]
    ibis::c::hold_writes $handle 1
    try {uplevel 1 $script} finally {
        if {[dict exists $commands $handle]} {ibis::c::hold_writes $handle 0}
    }
}

proc ::ibis::port::CurrentDefaults {} {
    variable defaults
    if {$defaults eq ""} {set defaults [ibis::options::initial]}
    return $defaults
}

ibis::verb open ibis::port::Open [list \
    summary "Open a local port, and return its command" \
    group scripts \
    examples {
        {% set port [ibis open -timeout 500]}
        {% $port get nd 2}
    } \
    options [ibis::options::declared choosing changing]]

proc ::ibis::port::Open {port args} {
    openWith [CurrentDefaults] {*}$args
}

# As `ibis open`, with DEFAULTS in place of the script's.
proc ::ibis::port::openWith {defaults args} {
    variable handles
    variable commands
    variable settings
    set values [ibis::options::merge $defaults $args {choosing changing}]
    # An option that is empty was not given.
    set choice [dict filter $values script {option value} {
        expr {$value ne "" && $option ne "-peer" && [lsearch -exact -index 0 $ibis::options::choosing $option] >= 0}
    }]
    set handle [ibis::c::port_open [list {*}$choice {*}[ibis::options::settings $values]]]
    try {
        if {[dict get $values -transport] eq "loop" && [llength [dict get $values -peer]]} {
            ibis::c::port_far_end $handle [list ::ibis::port::Peer [dict get $values -peer] $handle]
        }
        ibis::options::enact $handle [dict merge $values {-issm 0 -capture {}}] $values
    } on error {message options} {
        ibis::c::port_close $handle
        return -options $options $message
    }
    set command ::ibis::$handle
    dict set handles $command $handle
    dict set commands $handle $command
    dict set settings $handle $values
    interp alias {} $command {} ::ibis::c::dispatch $handle
    trace add command $command {rename delete} [list ::ibis::port::Renamed $handle]
    return $command
}

proc ::ibis::port::Peer {peer handle direction mad address} {
    uplevel #0 [list {*}$peer [dict get $::ibis::port::commands $handle] $mad $address]
}

proc ::ibis::port::Renamed {handle old new operation} {
    variable handles
    variable commands
    if {$operation eq "rename"} {
        dict unset handles $old
        dict set handles $new $handle
        dict set commands $handle $new
    } elseif {[dict exists $commands $handle]} {
        Shut $handle
    }
}

proc ::ibis::port::Shut {handle} {
    variable handles
    variable commands
    variable settings
    variable onClose
    try {
        if {[dict get $settings $handle -capture] ne ""} {ibis::capture::detach $handle}
    } finally {
        set handles [dict filter $handles script {- other} {expr {$other ne $handle}}]
        dict unset commands $handle
        dict unset settings $handle
        ibis::c::port_close $handle
        foreach prefix $onClose {{*}$prefix $handle}
    }
}

ibis::verb close ibis::port::Close {
    summary "Close the port; what is pending ends with IBIS CLOSED"
    group scripts
    examples {
        {% set port [ibis open]}
        {% $port close}
    }
}

proc ::ibis::port::Close {port args} {
    variable handles
    ibis::parse close $args
    if {![dict exists $handles $port]} return
    set handle [dict get $handles $port]
    # Not through the trace, which would swallow the error of a capture. An alias keeps its first
    # name as a token, even if it was renamed or hidden.
    try {Shut $handle} finally {interp alias {} ::ibis::$handle {}}
    return
}

ibis::verb use ibis::port::Use {
    summary "The default port; or make PORT the default"
    group scripts
    examples {{% ibis use [ibis open -timeout 500]}}
    arguments ?PORT?
}

proc ::ibis::port::Use {port args} {
    variable handles
    variable commands
    set given [ibis::parse use $args]
    if {[dict exists $given port]} {
        set handle [ibis::handle [dict get $given port]]
    } elseif {[dict exists $handles ::ibis]} {
        set handle [dict get $handles ::ibis]
    } else {
        set handle [ibis::handle [Open $port]]
    }
    dict set handles ::ibis $handle
    ibis::c::set_default_port $handle
    dict get $commands $handle
}

ibis::verb defaults ibis::port::Defaults [list \
    summary "Read or change the options of ports opened from now on" \
    group scripts \
    examples {{% ibis defaults -readonly 1}} \
    options [ibis::options::declared choosing changing] \
    print ibis::port::PrintOptions json ibis::port::OptionsJson]

proc ::ibis::port::Defaults {port args} {
    variable defaults
    set values [CurrentDefaults]
    if {[llength $args] < 2} {return [Read $values {*}$args]}
    set defaults [ibis::options::merge $values $args {choosing changing}]
    return
}

ibis::verb configure ibis::port::Configure [list \
    summary "Read or change the port's options" \
    group scripts \
    examples {
        {% ibis configure -timeout 500 -retries 1}
        {% ibis configure -timeout}
    } \
    options [ibis::options::declared changing] \
    print ibis::port::PrintOptions json ibis::port::OptionsJson]

proc ::ibis::port::Configure {port args} {
    variable settings
    set handle [ibis::handle $port]
    set old [dict get $settings $handle]
    if {[llength $args] < 2} {return [Read $old {*}$args]}
    set new [ibis::options::merge $old $args changing]
    ibis::options::enact $handle $old $new
    dict set settings $handle $new
    return
}

proc ::ibis::port::Read {values args} {
    if {![llength $args]} {return $values}
    dict get $values [ibis::options::name {*}$args [dict keys $values]]
}

# A key shows only when it is asked for by name.
proc ::ibis::port::Masked {values} {
    foreach option $ibis::options::keys {
        if {[dict get $values $option]} {dict set values $option (set)}
    }
    return $values
}

proc ::ibis::port::PrintOptions {result args} {
    if {[llength $args]} {return [ibis::format::text $result]}
    ibis::format::table {} [lmap {option value} [Masked $result] {list $option $value}]
}

proc ::ibis::port::OptionsJson {result args} {
    if {[llength $args]} {return [ibis::json::encode string $result]}
    ibis::json::encode {dict {}} [Masked $result]
}

ibis::verb ports ibis::port::Ports {
    summary "List the local ports"
    group look
    examples {{ibis ports}}
    report {fill ibis::port::ReportPorts}
    json {apply {{ports args} {ibis::json::encode [list list $ibis::port::shape] $ports}}}
}

ibis::verb info ibis::port::Info {
    summary "The port's own address and state"
    group look
    examples {{ibis info}}
    report {fill {apply {{report info args} {ibis::port::ReportPorts $report [list $info]}}}}
    json {apply {{info args} {ibis::json::encode $ibis::port::shape $info}}}
}

set ::ibis::port::shape {dict {
    port number lid number lmc number smlid number smsl number state name physical name
}}

proc ::ibis::port::Ports {port args} {
    variable handles
    ibis::parse ports $args
    if {$port eq "::ibis" && ![dict exists $handles $port]} {
        set transport [dict get [CurrentDefaults] -transport]
    } else {
        set transport [Configure $port -transport]
    }
    if {$transport ne "umad"} {return [list [Info $port]]}
    lmap info [ibis::c::local_ports] {NameStates $info}
}

proc ::ibis::port::Info {port args} {
    ibis::parse info $args
    ibis::c::port_refresh [ibis::handle $port]
    NameStates [ibis::c::port_info [ibis::handle $port]]
}

proc ::ibis::port::NameStates {info} {
    set bytes [ibis::c::encode PortInfo [list PortState [expr {[dict get $info state] & 15}] \
        PortPhysicalState [expr {[dict get $info physical] & 15}]] {}]
    lassign [ibis::c::decode PortInfo $bytes {PortState PortPhysicalState} 0] - state - physical
    dict replace $info state $state physical $physical
}

proc ::ibis::port::ReportPorts {report ports args} {
    $report adapt {tables {ports {
        {label Port string table} {ca - string} {port - number} {guid GUID string} {lid LID number}
        {lmc - number} {smlid SM number} {smsl - number} {state State name} {physical Physical name}
        {linklayer Link string} {problem {} string}
    }}}
    if {![llength $ports]} {
        $report adapt {summary {apply {args {list "no InfiniBand adapter; try `ibis --model` or `--sim` for a simulated fabric"}}}}
    }
    $report add ports -dicts [lmap info $ports {dict replace $info label [dict get $info ca]:[dict get $info port]}]
}

ibis::verb stats ibis::port::Stats {
    summary "What the port has sent, retried, lost and dropped"
    group scripts
    examples {
        {% ibis get nd 2}
        {% ibis stats}
    }
    report {
        tables {counts {{name {} string} {count {} number}}}
        fill {apply {{report stats args} {$report add counts -lists [lmap {k v} $stats {list $k $v}]}}}
    }
    json {apply {{stats args} {ibis::json::encode {dict {* number}} $stats}}}
}

proc ::ibis::port::Stats {port args} {
    ibis::parse stats $args
    set handle [ibis::handle $port]
    for {set i 0} {[set name [ibis::c::counter_name $i]] ne ""} {incr i} {
        dict set stats $name [ibis::c::port_counter $handle $i]
    }
    return $stats
}

ibis::verb inject ibis::port::Inject {
    summary "Make a MAD arrive at a loop port"
    group scripts
    examples {
        {% set port [ibis open -transport loop]}
        {% $port inject [binary decode hex 01010101[string repeat 00 252]]}
    }
    arguments MAD
    options {
        {-delay MS "arrive later" 0}
        {-undelivered {} "as the kernel's report that this request got no answer"}
        {-from ADDRESS "a dict such as {lid 2 qp 1}" {}}
    }
}

proc ::ibis::port::Inject {port args} {
    # The MAD comes first, and is no option whatever its bytes.
    if {![llength $args]} {ibis::parse inject {}}
    set given [ibis::parse inject [lreplace $args 0 0 MAD]]
    ibis::c::port_inject [ibis::handle $port] [lindex $args 0] [dict get $given from] \
        [dict get $given delay] [dict get $given undelivered]
}
