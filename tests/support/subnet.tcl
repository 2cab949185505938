# A subnet played by a script, for what ibsim cannot stage. It answers directed Gets, in bytes of
# its own making, so that it shares no layout with the code under test.

namespace eval subnet {
    # Name -> a dict: type, ports, guid, device, description, lid, lmc and planes, which makes all
    # ports of an adapter share one GUID and LID.
    variable nodes {}
    # {name port} -> {name port}
    variable cables {}
    # {name port attribute} -> byte offsets and the values to put there.
    variable patches {}
    # Called with the node, attribute, modifier and route. Returns nothing, a status, "late",
    # "lost" (which the port learns at once), "mute" or "garbled" (the reply names another attribute).
    variable fault {}
    # {node attribute modifier route key} of every request; node is empty if it did not arrive.
    variable log {}
}

proc subnet::reset {} {
    foreach name {nodes cables patches fault log} {set ::subnet::$name {}}
}

proc subnet::node {name type ports args} {
    variable nodes
    set number [expr {[dict size $nodes] + 1}]
    dict set nodes $name [dict merge [dict create type $type ports $ports device 0 lmc 0 planes 0 \
        guid [expr {$number << 12}] lid [expr {$number * 4}] description $name] $args]
}

proc subnet::cable {a aPort b bPort} {
    dict set ::subnet::cables [list $a $aPort] [list $b $bPort]
    dict set ::subnet::cables [list $b $bPort] [list $a $aPort]
}

proc subnet::pull {name port} {
    variable cables
    set cables [dict remove $cables [list $name $port] [dict get $cables [list $name $port]]]
}

proc subnet::patch {name port attribute args} {
    dict lappend ::subnet::patches [list $name $port $attribute] {*}$args
}

# Builds from scratch. Each cable is "NAME PORT NAME PORT"; names that start with h are adapters.
proc subnet::build {cables} {
    reset
    foreach {a aPort b bPort} $cables {
        foreach name [list $a $b] {
            if {[dict exists $::subnet::nodes $name]} continue
            node $name {*}[expr {[string match h* $name] ? "CA 2" : "Switch 8"}]
        }
        cable $a $aPort $b $bPort
    }
}

proc subnet::change {name args} {
    dict set ::subnet::nodes $name [dict merge [dict get $::subnet::nodes $name] $args]
}

proc subnet::open {name {number 1} args} {
    set node [dict get $::subnet::nodes $name]
    set guid [expr {[dict get $node guid] + ([dict get $node planes] ? 0 : $number)}]
    ibis open -transport loop -local [list port $number guid $guid] -timeout 60000 {*}$args \
        -peer [list subnet::Answer [list $name $number]]
}

# The node and port at which ROUTE ends and the ports by which it entered each node; or nothing.
proc subnet::Follow {place route} {
    variable nodes
    variable cables
    set hops 0
    set entries {}
    foreach exit $route {
        set name [lindex $place 0]
        if {[incr hops] > 1 && [dict get $nodes $name type] ne "Switch"} return
        if {![dict exists $cables [list $name $exit]]} return
        set place [dict get $cables [list $name $exit]]
        lappend entries [lindex $place 1]
    }
    list {*}$place $entries
}

proc subnet::Answer {start port mad address} {
    variable fault
    binary scan $mad @3cu@7cu@16Su@20IuWu method hops attribute modifier key
    binary scan $mad @129cu$hops route
    lassign [Follow $start $route] name entry entries
    lappend ::subnet::log [list $name $attribute $modifier $route $key]
    set status [if {$name eq ""} {list lost} elseif {$fault ne ""} {
        {*}$fault $name $attribute $modifier $route
    }]
    if {$status eq "lost"} {$port inject $mad -undelivered}
    if {$status in {lost mute}} return
    if {$status eq "garbled"} {lassign [list [binary format a256@16S@256 $mad 0x16]] mad status}
    set delay 0
    if {$status eq "late"} {lassign 50 delay status}
    set data [Attribute $name $entry $attribute $modifier]
    if {$data eq "" || $method != 1} {set status 0x0c}
    $port inject [binary format a256@3cS@64a64@193c*@256 $mad 0x81 \
        [expr {0x8000 | [lindex "$status 0" 0]}] $data $entries] -delay $delay
}

proc subnet::Attribute {name entry attribute modifier} {
    variable nodes
    variable cables
    variable patches
    set node [dict get $nodes $name]
    dict with node {}
    set isSwitch [expr {$type eq "Switch"}]
    set data [switch -- [format %x $attribute] {
        10 {binary format a64 $description}
        11 {
            binary format ccccWWWSSIcSc@64 1 1 [dict get {CA 1 Switch 2 Router 3 Alien 9} $type] \
                $ports $guid $guid [expr {$isSwitch || $planes || !$guid ? $guid : $guid + $entry}] \
                1 $device 0 $entry 2 0xc9
        }
        12 {if {$isSwitch} {binary format x64}}
        15 {
            set up [expr {$modifier == 0 || [dict exists $cables [list $name $modifier]]}]
            # 4x QDR of 1x to 4x and SDR to QDR, with an M_Key that must not be kept.
            binary format Wx8S@28cccccccc@64 0x5ec2e75ec2e75ec2 \
                [expr {$isSwitch || $planes ? $lid : $lid + (($modifier - 1) << $lmc)}] \
                $entry 3 3 2 [expr {$up ? 0x74 : 0x71}] [expr {$up ? 0x52 : 0x22}] $lmc 0x47
        }
        ff90 {binary format x64}
    }]
    if {[dict exists $patches [list $name $modifier [format %x $attribute]]]} {
        foreach {offset value} [dict get $patches [list $name $modifier [format %x $attribute]]] {
            set data [binary format a64@${offset}c@64 $data $value]
        }
    }
    return $data
}

# Discovers from port 1 of h0, or from -at {NAME PORT}. The fabric lasts until the next call.
proc subnet::discover {args} {
    variable fabric
    if {[info exists fabric]} {catch {$fabric destroy}}
    set at {h0 1}
    if {[lindex $args 0] eq "-at"} {set args [lassign $args - at]}
    set port [open {*}$at]
    try {set fabric [$port discover {*}$args]} finally {$port close}
}

# The cables that were built, as `cabling` spells them.
proc subnet::expected {} {
    lsort -unique [lmap {a b} $::subnet::cables {lsort [list [join $a :] [join $b :]]}]
}

# A fabric's links, as sorted pairs of NAME:PORT.
proc cabling {fabric} {
    lsort [lmap link [$fabric links] {
        lsort [lmap end {a b} {string cat [dict get $link $end name] : [dict get $link $end port]}]
    }]
}

# The values under KEYS, of one dict.
proc pick {dict args} {
    lmap key $args {dict get $dict $key}
}

proc gapsOf {fabric} {
    lmap gap [$fabric gaps] {pick $gap cause attribute route}
}

proc writeFile {path bytes} {
    set file [open $path wb]
    try {puts -nonewline $file $bytes} finally {close $file}
    return $path
}

proc readFile {path} {
    set file [open $path rb]
    try {read $file} finally {close $file}
}

# The warnings that SCRIPT gives.
proc warnings {script} {
    set ::warned {}
    set ::ibis::onWarning {lappend ::warned}
    try {uplevel 1 $script} finally {set ::ibis::onWarning {}}
    return $::warned
}
