# The model as an engine of `ibis sim`. Its dict also has the C handle, and each node its `position`.

package require ibis::fabric
package require ibis::sim::fabrics
package require ibis::sim::nodes
package require ibis::sim::players

namespace eval ::ibis::sim::model {
    namespace path ::ibis::sim
    variable preload [file join $::ibis::directory libumad2model.so]
}

proc ::ibis::sim::model::start {spec options} {
    if {[llength $options]} {ibis::refuse "-simoptions are for ibsim, not for the model"}
    if {$spec eq ""} {set spec [lindex [fabrics::names] 0]}
    set row [fabrics::find $spec]
    if {$row ne ""} {
        set fabric [ibis::fabric::parse $spec [fabrics::discoveredText $row]]
    } elseif {$spec eq "-" || [file exists $spec]} {
        set fabric [Load $spec]
    } else {
        ibis::refuse "no fabric [ibis::quote $spec]: give a file,\
            [ibis::choices [list {*}[fabrics::names] fattree:RADIX]]"
    }
    try {
        set handle [ibis::c::simulator_start [ibis::fabric::handle $fabric] [expr {$row eq ""}]]
    } finally {
        $fabric destroy
    }
    set model [dict create engine model handle $handle socket [ibis::c::simulator_socket $handle] \
        stage [if {$row ne ""} {dict get $row stage}]]
    dict set model nodes [nodes $model]
    dict set model patience [expr {60 + [dict size [dict get $model nodes]] / 10}]
    dict merge $model [Origin $model]
}

# Anything that `load` takes, or else the nodes and cables of a file in ibsim's own form.
proc ::ibis::sim::model::Load {path} {
    try {
        ibis::fabric::load $path
    } trap {IBIS ARGUMENT} {message options} {
        package require ibis::sim::sketch
        if {![file isfile $path] || [catch {ibis::files::read $path} bytes] || ![sketch::recognizes $bytes]} {
            return -options $options $message
        }
        ibis::fabric::parse $path [sketch::discoveredText $path $bytes]
    }
}

# A node's id is its name or, if it shares that or has none, as in a twin on ibsim.
proc ::ibis::sim::model::nodes {model} {
    set rows [control $model nodes]
    foreach row $rows {incr uses([lindex $row 0])}
    set nodes {}
    set position -1
    foreach row $rows {
        lassign $row name guid type ports
        set id $name
        if {$name eq "" || $uses($name) > 1} {
            set id [string map {Switch S CA H Router R} $type]-[string range $guid 2 end]
        }
        if {[dict exists $nodes $id]} {append id #$position}
        dict set nodes $id [dict create type $type ports $ports description $name guid $guid \
            position [incr position]]
    }
    return $nodes
}

# The node at which the model attaches a port unless told otherwise, and that port's LMC.
proc ::ibis::sim::model::Origin {model} {
    lassign [control $model origin] position - lmc
    dict create origin [lindex [dict keys [dict get $model nodes]] $position] lmc $lmc
}

proc ::ibis::sim::model::stop {model} {
    players::dismiss $model
    ibis::c::simulator_stop [dict get $model handle]
}

proc ::ibis::sim::model::control {model args} {
    ibis::c::simulator_control [dict get $model handle] $args
}

proc ::ibis::sim::model::console {model line} {
    if {![string is list $line]} {ibis::refuse "a command of the model is a Tcl list"}
    if {[llength $line]} {control $model {*}$line}
}

# Returns once the model has seen all that other programs did before, such as ending.
proc ::ibis::sim::model::settle {model} {
    control $model origin
    return
}

# Sends the traps that would come later, and returns their number.
proc ::ibis::sim::model::hurry {model} {
    control $model hurry
}

# The model's own word for a node.
proc ::ibis::sim::model::node {model name} {
    return #[dict get $model nodes [nodes::find $model $name] position]
}

# The ids of the node that has this LID now. No MAD is sent, so a silent node is found too.
proc ::ibis::sim::model::atLid {model lid} {
    try {set bytes [control $model get $lid 1 NodeInfo]} trap {IBIS ARGUMENT} {} return
    set guid [dict get [ibis attribute decode NodeInfo [binary decode hex $bytes]] NodeGUID]
    dict keys [dict filter [dict get $model nodes] script {- node} {expr {[dict get $node guid] eq $guid}}]
}

# The model has only the built-in layouts, so a script's own attribute goes by its class and number.
proc ::ibis::sim::model::Attribute {name action given} {
    if {[catch {ibis attribute info $name} layout] || [dict get $layout builtin]} {return $name}
    if {$action ne "agent" || [dict exists $given fields]} {
        ibis::refuse "the model does not hold the fields of [dict get $layout name]: play it with `ibis sim on`"
    }
    set class [dict get [dict merge [list class [lindex [dict get $layout classes] 0]] $given] class]
    return $class:[dict get $layout id]
}

# Empty for the origin, whose port need not be its first.
proc ::ibis::sim::model::attachment {model id} {
    if {$id ne [dict get $model origin]} {node $model $id}
}

proc ::ibis::sim::model::environment {model id} {
    variable preload
    set variables [dict create LD_PRELOAD $preload IBIS_MODEL_SOCKET [dict get $model socket] \
        IBIS_MODEL_NODE [attachment $model $id]]
    # The loader splits LD_PRELOAD at spaces.
    if {[string match "* *" $preload]} {
        lappend path [file dirname $preload] {*}[lindex [array get ::env LD_LIBRARY_PATH] 1]
        dict set variables LD_LIBRARY_PATH [join $path :]
        dict set variables LD_PRELOAD [file tail $preload]
    }
    return $variables
}

proc ::ibis::sim::model::cable {model command name port} {
    set port [if {$port ne ""} {nodes::port $model $name $port 1}]
    control $model $command [node $model $name] {*}$port
}

proc ::ibis::sim::model::loss {model name port percent attribute} {
    set options [if {$port ne ""} {list -port [nodes::port $model $name $port 1]}]
    if {$attribute != 0} {lappend options -attribute $attribute}
    control $model loss [node $model $name] $percent {*}$options
}

proc ::ibis::sim::model::counter {model name port counter args} {
    control $model counter [node $model $name] [expr {$port eq "" ? "all" : $port}] $counter {*}$args
}

# Runs the model's command that has this action's name, with the words as the action declares them.
proc ::ibis::sim::model::act {model action arguments options given} {
    set words {}
    if {[dict exists $given attribute]} {
        dict set given attribute [Attribute [dict get $given attribute] $action $given]
    }
    foreach argument $arguments {
        set key [string tolower [string trim $argument ?.]]
        if {![dict exists $given $key]} continue
        set value [dict get $given $key]
        if {$key in {node peer}} {set value [node $model $value]}
        # As in an SMP, port 0 of an adapter stands for a port that it has.
        if {$key eq "port" && $value eq "0" && $action in {get set}
                && [dict get $model nodes [nodes::find $model [dict get $given node]] type] ne "Switch"} {
            set value 1
        }
        lappend words {*}[if {[string match *...* $argument]} {set value} else {list $value}]
    }
    foreach row $options {
        lassign $row option takes
        set key [string range $option 1 end]
        if {$key eq "nowait" || ![dict exists $given $key]} continue
        if {$takes ne ""} {
            lappend words $option [dict get $given $key]
        } elseif {[dict get $given $key]} {
            lappend words $option
        }
    }
    control $model $action {*}$words
}
