# The verb `sim`, and the command that stands for one running simulator.
#
# An engine, ibsim or model, is a namespace with the procedures start, stop, settle, hurry,
# attachment, environment, cable, loss, counter and console. Its `start` returns a dict for the others,
# with engine, socket, nodes, origin, lmc, stage and patience (in seconds).

package provide ibis::sim $::ibis::version
package require ibis::core
package require ibis::sim::nodes
package require ibis::sim::opensm

namespace eval ::ibis::sim {
    namespace export stopAll

    # Command -> a dict of engine, opensm (empty if none runs) and node, oldest first.
    variable running {}
    variable count 0

    set nodeOption {-node NAME "the node to attach at; by default the first"}
    set waitOption {-nowait {} "do not wait for OpenSM's sweep"}
    set smOptions {
        {-smoptions WORDS "more of opensm's command line, such as {--lmc 2}" {}}
        {-smconfig DICT "more of opensm's configuration file, such as {sa_key 0x77}" {}}
    }

    # Action -> its procedure, arguments, options and summary. An action whose arguments end in
    # ?WORD...? parses them itself.
    variable actions [dict create \
        start [list Start ?FABRIC? [list {-engine NAME "ibsim, or model" ibsim} $nodeOption \
            {-nosm {} "run no subnet manager"} \
            {-once {} "stop OpenSM when it has configured the fabric"} {*}$smOptions \
            {-simoptions WORDS "more of ibsim's command line" {}}] \
            "Starts a simulator of fattree:RADIX?:PODS? or a file, and returns its command."] \
        stop {Stop {} {} "Ends it, with its processes and their files."} \
        open {Open ?WORD...? {} "Opens a port on it. Takes -node NAME and any port option."} \
        options [list Options {} [list $nodeOption] "The port options that lead to it."] \
        environment [list Environment {} [list $nodeOption] \
            "The variables that put a libibumad program on it."] \
        exec {Exec {PROGRAM ?WORD...?} {}
            "Runs a program on it, as Tcl's exec does. -node NAME may come first."} \
        nodes {Nodes {} {} "The names of its nodes."} \
        unlink [list {Cable unlink} {NODE ?PORT?} [list $waitOption] \
            "Pulls one cable of a node, or all."] \
        relink [list {Cable relink} {NODE ?PORT?} [list $waitOption] "Plugs them in again."] \
        loss {Loss {NODE PERCENT} {
            {-port N "only what enters at this port" {}}
            {-attribute NAME "only this attribute, by name or number" 0}
        } "Loses that share of the MADs that enter a node."} \
        counter {Counter {NODE PORT NAME ?VALUE?} {}
            "Sets a performance counter. On the model, reads it if there is no VALUE."} \
        sweep {Sweep {} {} "Has OpenSM sweep, and waits until it has."} \
        startsm [list StartSm {} [list $nodeOption {*}$smOptions] "Starts OpenSM."] \
        stopsm {StopSm {} {} "Stops OpenSM. LIDs and routes stay as they are."} \
        console {Console LINE {} "Runs a line on the engine's console and returns the answer."} \
        info {Info {} {} "A dict: engine, socket, node, nodes, sm and the pids of ibsim and opensm."}]

    # Those that only the model has. `Control` runs its command of the same name.
    variable modelActions [dict create \
        on {On {NODE CLASS ATTRIBUTE ?WORD...?} {}
            "Sets the handler that answers for a node, with the words of `ibis on`."} \
        agent {{Control agent} NODE {
            {-class CLASS "only requests of this class"}
            {-attribute NAME "only this attribute"}
            {-method METHOD "only this method"}
            {-modifier N "only this modifier"}
            {-route KIND "only those routed this way: lid or directed"}
            {-count N "only the next N of them"}
            {-delay MS "answer this late"}
            {-silent {} "do not answer"}
            {-busy {} "answer Busy"}
            {-status N "answer with this status"}
            {-fields DICT "answer with these values"}
            {-header DICT "answer with these values in the header"}
        } "Makes a node's agents slow, silent, busy or wrong."} \
        vl15 {{Control vl15} {NODE DEPTH ?MICROSECONDS?} {}
            "Gives a node room for DEPTH SMPs, served at that pace. It drops the rest."} \
        rate {{Control rate} {NODE PORT NAME PER_SECOND} {} "Makes a counter grow."} \
        set {{Control set} {NODE PORT ATTRIBUTE FIELDS ?MODIFIER?} {}
            "Changes any fields, read-only ones too."} \
        get {Get {NODE PORT ATTRIBUTE ?MODIFIER?} {} "The fields that a node holds, without a MAD."} \
        plug [list {Control plug} {NODE PORT PEER PEERPORT} [list $waitOption] "Lays a new cable."] \
        reset [list {Control reset} {NODE ?PORT?} [list $waitOption] "Trains a node's links again."] \
        reboot [list {Control reboot} NODE [list $waitOption] \
            "Makes a node forget all that a subnet manager set."] \
        cable [list {Control cable} {NODE PORT RATE} [list $waitOption] \
            "Makes a cable carry no more than a width or speed, such as 2x or HDR, or any."] \
        split [list {Control split} {NODE PORT} [list $waitOption] \
            "Makes an odd port and the next the halves of a split cage."] \
        planes [list {Control planes} NODE [list $waitOption] \
            "Makes an adapter's ports the planes of one port."] \
        aggregation [list Aggregation NODE [list $waitOption] \
            "Adds an aggregation node behind a switch's last port, and returns its GUID."] \
        module {{Control module} {NODE PORT} {
            {-temperature C "in degrees Celsius"}
            {-rx DBM "the power that it receives"}
            {-tx DBM "the power that it sends"}
            {-lane N "the one lane that -rx and -tx change, from 1"}
            {-type TYPE "active, optical, copper or none"}
            {-standard NAME "sff8636 or cmis"}
            {-vendor TEXT "its maker"}
            {-part TEXT "its part number"}
            {-serial TEXT "its serial number"}
            {-length METRES "the cable's length"}
        } "Changes what a port's module says of itself."} \
        ber {{Control ber} {NODE PORT} {
            {-raw RATE "before error correction"}
            {-effective RATE "after it"}
            {-symbol RATE "after retransmission too"}
        } "Sets a port's bit error rates."} \
        down [list {Control down} {NODE PORT REASON} [list $waitOption] \
            "Takes a link down for a reason, such as heat or unplugged, until `relink`."] \
        carriers {{Control carriers} {NODE ?CARRIER...?} {}
            "Makes a node answer only these: blocks, tlv, smp and cableinfo."} \
        register {Register {NODE REGISTER FIELDS} {} "Makes a node answer a register, such as one of your own."} \
        defect {{Control defect} {NODE NAME ?ATTRIBUTE? ?FIELD?} {} "Makes a node break one rule."} \
        defects {{Control defects} {} {} "The rules that a node can be made to break."} \
        heal {{Control heal} NODE {} "Ends a node's loss, agent, vl15 and defect."}]
    set actions [dict merge $actions $modelActions]
    unset nodeOption waitOption smOptions
}

# Runs one of an engine's procedures.
proc ::ibis::sim::engine {engine procedure args} {
    [dict get $engine engine]::$procedure $engine {*}$args
}

proc ::ibis::sim::Verb {port {action {}} args} {
    variable running
    Act [lindex [dict keys $running] 0] $action {*}$args
}

proc ::ibis::sim::Act {sim {action {}} args} {
    variable actions
    variable modelActions
    variable running
    if {![dict exists $actions $action]} {
        ibis::refuse "bad action [ibis::quote $action]: must be\
            [ibis::choices [lsort [dict keys $actions]]]"
    }
    lassign [dict get $actions $action] command arguments options
    if {[regexp {^NODE \??PORT} $arguments] && [dict exists $running $sim]} {
        set args [nodes::parted [Engine $sim] $args]
    }
    if {[lindex $arguments end] ne "?WORD...?"} {
        set args [list [ibis::parseWith $arguments $options $args [Usage $action]]]
    }
    if {$action ne "start" && ![dict exists $running $sim]} {
        ibis::refuse "no simulator is running: use --model, --sim or `ibis sim start`"
    }
    if {[dict exists $modelActions $action] && [dict get [Engine $sim] engine] ne "model"} {
        ibis::refuse "ibsim has no action $action: use --model, or `ibis sim start -engine model`"
    }
    {*}$command $sim {*}$args
}

proc ::ibis::sim::Usage {action} {
    variable actions
    lassign [dict get $actions $action] - arguments options
    set options [lmap option $options {string cat ? [string trim [join [lrange $option 0 1]]] ?}]
    join [concat ibis sim $action $arguments $options]
}

proc ::ibis::sim::Engine {sim} {
    variable running
    dict get $running $sim engine
}

# The node that -node names in the parsed words GIVEN, or the simulator's own.
proc ::ibis::sim::Node {sim given} {
    variable running
    if {[dict exists $given node]} {return [nodes::find [Engine $sim] [dict get $given node]]}
    dict get $running $sim node
}

proc ::ibis::sim::Words {option value} {
    if {![string is list $value]} {ibis::refuse "$option must be a list, not [ibis::quote $value]"}
    return $value
}

proc ::ibis::sim::Start {- given} {
    variable running
    variable count
    set spec [dict get [dict merge {fabric {}} $given] fabric]
    set name [string tolower [dict get $given engine]]
    if {$name ni {ibsim model}} {
        ibis::refuse "bad engine [ibis::quote [dict get $given engine]]: must be ibsim or model"
    }
    package require ibis::sim::$name
    set options [Words -simoptions [dict get $given simoptions]]
    set sim ::ibis::simulator[incr count]
    set ready 0
    try {
        ibis::progress "Starting the simulator"
        set engine [${name}::start $spec $options]
        dict set running $sim [dict create engine $engine opensm {} node [dict get $engine origin]]
        dict set running $sim node [Node $sim $given]
        if {![dict get $given nosm]} {StartSm $sim $given}
        if {[set stage [dict get $engine stage]] ne ""} {
            package require ibis::sim::$stage
            ${stage}::stage [list ::ibis::sim::Act $sim]
        }
        if {[dict get $given once]} {StopSm $sim}
        set ready 1
    } finally {
        if {!$ready} {Release $sim}
        ibis::progress ""
    }
    interp alias {} $sim {} ::ibis::sim::Act $sim
    trace add command $sim delete [list ::ibis::sim::Release $sim]
    return $sim
}

proc ::ibis::sim::Release {sim args} {
    variable running
    if {![dict exists $running $sim]} return
    set state [dict get $running $sim]
    dict unset running $sim
    if {[dict get $state opensm] ne ""} {process::stop [dict get $state opensm]}
    engine [dict get $state engine] stop
}

proc ::ibis::sim::Stop {sim args} {
    interp alias {} $sim {}
    return
}

# For the shell, so that nothing is left by the time it has exited.
proc ::ibis::sim::stopAll {} {
    variable running
    foreach sim [dict keys $running] {Release $sim}
}

proc ::ibis::sim::StartSm {sim given} {
    variable running
    if {[dict get $running $sim opensm] ne ""} {ibis::refuse "its OpenSM is running already"}
    set options [Words -smoptions [dict get $given smoptions]]
    set settings [ibis::pairs -smconfig [dict get $given smconfig]]
    try {
        ibis::progress "OpenSM is configuring [llength [Nodes $sim]] nodes"
        dict set running $sim opensm \
            [opensm::start [Engine $sim] [Node $sim $given] $options $settings]
    } finally {
        ibis::progress ""
    }
    return
}

proc ::ibis::sim::StopSm {sim args} {
    variable running
    set opensm [dict get $running $sim opensm]
    dict set running $sim opensm {}
    if {$opensm ne ""} {opensm::stop [Engine $sim] $opensm}
}

proc ::ibis::sim::Sweep {sim args} {
    variable running
    # OpenSM outlives ibsim, and would take its silence for a port that is down.
    engine [Engine $sim] console ""
    set opensm [dict get $running $sim opensm]
    if {$opensm ne ""} {opensm::sweep [Engine $sim] $opensm}
}

proc ::ibis::sim::Options {sim given} {
    set engine [Engine $sim]
    list -transport [dict get $engine engine] -socket [dict get $engine socket] \
        -node [engine $engine attachment [Node $sim $given]]
}

proc ::ibis::sim::Open {sim args} {
    set given {}
    set options {}
    foreach {option value} [ibis::pairs "port options" $args] {
        if {[string equal -nocase $option -node]} {
            dict set given node $value
        } else {
            lappend options $option $value
        }
    }
    ibis open {*}[Options $sim $given] {*}$options
}

proc ::ibis::sim::Environment {sim given} {
    engine [Engine $sim] environment [Node $sim $given]
}

proc ::ibis::sim::Exec {sim args} {
    set given {}
    set switches {}
    while {[string match -* [set word [lindex $args 0]]]} {
        set args [lrange $args 1 end]
        switch -- $word {
            -- break
            -ignorestderr - -keepnewline {lappend switches $word}
            -node {
                set args [lassign $args node]
                dict set given node $node
            }
            default {
                ibis::refuse "bad option [ibis::quote $word]:\
                    must be -node, -ignorestderr or -keepnewline"
            }
        }
    }
    if {![llength $args]} {ibis::refuse "PROGRAM is missing: usage: [Usage exec]"}
    # This also shows that ibsim is there: libumad2sim would wait for it for ever.
    engine [Engine $sim] settle
    # An OpenSM that is run this way must not write a twin's LIDs and keys into the host's own cache.
    set variables [dict merge {OSM_CACHE_DIR . OSM_TMP_DIR .} [array get ::env OSM_*_DIR] [Environment $sim $given]]
    process::run $switches $variables [lindex $args 0] [lrange $args 1 end]
}

proc ::ibis::sim::Nodes {sim args} {
    dict keys [dict get [Engine $sim] nodes]
}

proc ::ibis::sim::Cable {command sim given} {
    set port [dict get [dict merge {port {}} $given] port]
    engine [Engine $sim] cable $command [dict get $given node] $port
    if {![dict get $given nowait]} {Sweep $sim}
}

proc ::ibis::sim::Loss {sim given} {
    dict with given {}
    # The model takes a fraction too.
    if {[dict get [Engine $sim] engine] ne "model"} {set percent [ibis::integer "the loss in percent" $percent 0 100]}
    if {![string match {[0-9]*} $attribute]} {
        set info [ibis attribute info $attribute]
        # Attributes of different classes may share an id, and only the model tells those apart.
        if {[dict get [Engine $sim] engine] eq "model" && [dict get $info builtin]} {
            return [engine [Engine $sim] loss $node $port $percent [dict get $info name]]
        }
        set attribute [dict get $info id]
    }
    engine [Engine $sim] loss $node $port $percent [ibis::integer -attribute $attribute 0 0xffff]
}

proc ::ibis::sim::Counter {sim given} {
    set value [lmap {- value} [dict filter $given key value] {
        ibis::integer "a counter" $value 0 0xffffffffffffffff
    }]
    set name [dict get $given name]
    if {![regexp {^(\w+\.)?\w+$} $name]} {ibis::refuse "bad counter [ibis::quote $name]"}
    engine [Engine $sim] counter [dict get $given node] [dict get $given port] $name {*}$value
}

proc ::ibis::sim::Console {sim given} {
    engine [Engine $sim] console [dict get $given line]
}

proc ::ibis::sim::Control {action sim given} {
    variable actions
    lassign [dict get $actions $action] - arguments options
    set result [model::act [Engine $sim] $action $arguments $options $given]
    if {[dict exists $given nowait] && ![dict get $given nowait]} {Sweep $sim}
    return $result
}

proc ::ibis::sim::Register {sim given} {
    set info [ibis attribute info [dict get $given register]]
    if {![dict exists $info register]} {ibis::refuse "[dict get $info name] is no register: `ibis register` lists them"}
    model::control [Engine $sim] register [model::node [Engine $sim] [dict get $given node]] [dict get $info register] \
        [binary encode hex [ibis attribute encode [dict get $info name] [dict get $given fields]]]
}

proc ::ibis::sim::Aggregation {sim given} {
    variable running
    set guid [Control aggregation $sim $given]
    dict set running $sim engine nodes [model::nodes [Engine $sim]]
    return $guid
}

proc ::ibis::sim::Get {sim given} {
    ibis attribute decode [dict get $given attribute] [binary decode hex [Control get $sim $given]]
}

proc ::ibis::sim::On {sim args} {
    if {[llength $args] < 3} {ibis::refuse "usage: [Usage on]"}
    players::on [Engine $sim] [lindex $args 0] [lrange $args 1 end]
}

proc ::ibis::sim::Info {sim args} {
    variable running
    dict with running $sim {}
    dict create socket [dict get $engine socket] node $node nodes [llength [Nodes $sim]] \
        sm [expr {$opensm ne ""}] ibsim [if {[dict exists $engine channel]} {process::id $engine}] \
        opensm [if {$opensm ne ""} {process::id $opensm}] engine [dict get $engine engine]
}

proc ::ibis::sim::Details {} {
    variable actions
    variable modelActions
    set lines {"An action goes to the simulator that --model or --sim started, or else to the oldest.\
        The command that `start` returns takes the same actions." ""}
    dict for {action row} $actions {
        lassign $row - arguments options summary
        if {$action eq [lindex $modelActions 0]} {lappend lines "" "Only on the model:"}
        lappend lines [join [concat "ibis sim" $action $arguments]] "    $summary"
        set rows [lmap option $options {list "    [join [lrange $option 0 1]]" [lindex $option 2]}]
        if {[llength $rows]} {lappend lines [ibis::format::table {} $rows]}
    }
    join $lines \n
}

proc ::ibis::sim::Complete {args} {
    variable actions
    variable running
    if {![llength $args]} {return [dict keys $actions]}
    if {![dict exists $actions [lindex $args 0]]} return
    lassign [dict get $actions [lindex $args 0]] - arguments options
    if {[dict size $running] && ([lindex $args end] eq "-node"
            || [lindex $arguments [llength $args]-1] in {NODE PEER})} {
        package require ibis::fabric::places
        return [lmap name [Nodes [lindex [dict keys $running] 0]] {ibis::place::hostname $name}]
    }
    lmap option $options {lindex $option 0}
}

proc ::ibis::sim::Print {result {action {}} args} {
    switch -- $action {
        info - environment - get {ibis::format::table {} [lmap {key value} $result {list $key $value}]}
        nodes {ibis::format::table {} [lmap node $result {list $node}]}
        default {return $result}
    }
}

proc ::ibis::sim::Json {result {action {}} args} {
    ibis::json::encode [switch -- $action {
        info {list dict {nodes number sm boolean ibsim number opensm number}}
        environment - options - get {list dict {}}
        nodes {list list string}
        default {list string}
    }] $result
}

ibis::verb sim ::ibis::sim::Verb [list \
    summary "Run a simulated fabric, and plant faults in it" \
    group lab \
    examples {
        {ibis --model sim exec ibnetdiscover  # any libibumad program}
        {% ibis sim unlink leaf-1-0/3}
        {% ibis sim counter leaf-1-0/4 SymbolErrorCounter 100}
    } \
    arguments {ACTION ?WORD...?} \
    details [ibis::sim::Details] \
    print ::ibis::sim::Print \
    json ::ibis::sim::Json \
    complete ::ibis::sim::Complete]
