# ibsim and its console, as an engine of `ibis sim`. Its dict is also that of its service.

package require ibis::sim::nodes
package require ibis::sim::process
package require ibis::sim::topology

namespace eval ::ibis::sim::ibsim {
    namespace path ::ibis::sim
    variable prompt "sim> "
    variable maxLine 125
    variable defaultLids 30720
}

proc ::ibis::sim::ibsim::start {spec options} {
    variable defaultLids
    set input [topology::input [if {$spec eq ""} {string cat fattree:4} else {set spec}]]
    set program [process::need ibsim ibsim-utils]
    set text [ibis::c::file_text [dict get $input files fabric]]
    set nodes [topology::nodes $text]
    set switches 0
    set ports 0
    dict for {id node} $nodes {
        incr switches [expr {[dict get $node type] eq "Switch"}]
        incr ports [expr {[dict get $node ports] + 1}]
    }
    set sizes [list -N [expr {[dict size $nodes] + 1}] -S [incr switches] -P [incr ports]]
    set high {lid (?:"[^"]*"\S*\s+)?([34]\d{4}|0x[7-9ab][[:xdigit:]]{3})\M}
    set lids [lmap {- lid} [regexp -all -inline -nocase $high [join [dict get $input files]]] {set lid}]
    if {[tcl::mathfunc::max [dict size $nodes] {*}$lids] >= $defaultLids} {lappend sizes -L 49152}

    if {![regexp -line {^\[[^#]*# *lid \d+ lmc ([1-7])} $text - lmc]} {set lmc 0}

    set socket ibis-[RandomName]
    set ibsim [process::start [list IBSIM_SOCKNAME $socket] \
        [list $program -s {*}$sizes {*}$options fabric] [dict get $input files]]
    set ibsim [dict replace $ibsim engine ibsim socket $socket nodes $nodes lmc $lmc stage {} \
        origin [lindex [dict keys $nodes] 0] patience [expr {60 + [dict size $nodes] / 10}]]
    try {
        # The first prompt comes before the sockets are bound; the second proves them.
        if {![AwaitPrompt $ibsim]} {ibis::refuse [Refusal $ibsim $input $output]}
        native::report $input $output
        console $ibsim ""
    } on error {message options} {
        process::stop $ibsim
        return -options $options $message
    }
    return $ibsim
}

proc ::ibis::sim::ibsim::stop {ibsim} {
    process::stop $ibsim
}

# Socket names are shared by all users, and by containers with one network.
proc ::ibis::sim::ibsim::RandomName {} {
    set file [open /dev/urandom rb]
    try {binary encode hex [read $file 8]} finally {close $file}
}

proc ::ibis::sim::ibsim::AwaitPrompt {ibsim} {
    variable prompt
    upvar 1 output output
    process::await $ibsim [dict get $ibsim patience] {
        string equal [string range $output end-[expr {[string length $prompt] - 1}] end] $prompt
    }
}

# Why ibsim ended while it loaded INPUT. It printed OUTPUT.
proc ::ibis::sim::ibsim::Refusal {ibsim input output} {
    if {[dict exists $input refusal]} {return [dict get $input refusal]}
    set lines [lsearch -all -inline -not -regexp [process::lastLines $ibsim errors] \
        {cannot parse remote|parsing failed}]
    set lines [lmap line [lrange $lines end-2 end] {regsub {^ib\w+: \[\d+\] \w+: } $line ""}]
    set where ""
    if {[regexp {fatal: error at fabric: line (\d+)} $output - number]} {
        set where [native::origin $input $number]
    }
    lappend lines {*}[native::complaints $output]
    return "${where}ibsim cannot load this fabric: [join [lrange $lines end-2 end] {; }]"
}

# Runs one console command and returns what it printed.
proc ::ibis::sim::ibsim::console {ibsim line} {
    variable prompt
    variable maxLine
    if {[string length [encoding convertto utf-8 $line]] > $maxLine || [regexp {[\0\n\r]} $line]} {
        ibis::refuse "an ibsim command is one line of at most $maxLine bytes"
    }
    # The echo of a comment marks off the answer to any command that Ctrl-C cut short.
    set mark "#[clock microseconds]"
    process::tell $ibsim $mark\n$line
    set answered [process::await $ibsim [dict get $ibsim patience] {
        expr {[string match *$prompt $output] && [string match *$mark*$prompt*$prompt $output]}
    }]
    if {!$answered} {
        return -code error -errorcode {IBIS CLOSED} "the simulator's ibsim has ended"
    }
    set start [string first $prompt $output [string first $mark $output]]
    string trimright [string range $output $start+[string length $prompt] \
        end-[string length $prompt]] \n
}

# Runs COMMAND on a node or, unless PORT is empty, on one port. ibsim starts a complaint with #.
proc ::ibis::sim::ibsim::Command {ibsim command name port args} {
    set target \"[nodes::find $ibsim $name]\"
    if {$port ne ""} {append target \[[nodes::port $ibsim $name $port 1]\]}
    set answer [console $ibsim [join [list $command $target {*}$args]]]
    if {[regexp -line {^# ?(.*)} $answer - complaint]} {
        ibis::refuse "$command [ibis::format::text "$target: $complaint"]"
    }
    return
}

proc ::ibis::sim::ibsim::cable {ibsim command name port} {
    Command $ibsim [dict get {unlink Unlink relink ReLink} $command] $name $port
}

proc ::ibis::sim::ibsim::loss {ibsim name port percent attribute} {
    Command $ibsim Error $name $port $percent $attribute
}

# COUNTER is ATTRIBUTE.FIELD, or a field of each of these attributes that has it: a port has one
# count of its data, however it is read.
proc ::ibis::sim::ibsim::counter {ibsim name port counter {value {}}} {
    if {$value eq ""} {ibis::refuse "VALUE is missing: only the model can read a counter this way"}
    set attributes {PortCounters PortCountersExtended PortRcvErrorDetails PortXmitDiscardDetails}
    set fields [expr {
        [string match *.* $counter] ? $counter : [lmap a $attributes {string cat $a.$counter}]
    }]
    set found 0
    foreach field $fields {
        try {
            Command $ibsim PerformanceSet $name $port $field=$value
            set found 1
        } trap {IBIS ARGUMENT} {message options} {
            if {![regexp {: (field|attribute) .* found} $message]} {
                return -options $options $message
            }
        }
    }
    if {!$found} {ibis::refuse "ibsim has no counter [ibis::quote $counter]"}
}

# ibsim has 10 slots, and a client that was killed keeps its own, and its IsSM bit.
proc ::ibis::sim::ibsim::settle {ibsim} {
    set attached [console $ibsim Attached]
    set file [open /proc/net/unix rb]
    set sockets [try {read $file} finally {close $file}]
    foreach {- slot client} [regexp -all -inline -line {^Client (\d+): pid (-?\d+)} $attached] {
        if {![regexp "[dict get $ibsim socket]:in$client\\M" $sockets]} {console $ibsim "X $slot"}
    }
}

# ibsim sends each trap once, so none is left to come.
proc ::ibis::sim::ibsim::hurry {ibsim} {
    return 0
}

# The variables that put a libibumad program on this fabric, at the node ID.
proc ::ibis::sim::ibsim::environment {ibsim id} {
    dict create LD_PRELOAD [Preload] IBSIM_SOCKNAME [dict get $ibsim socket] \
        SIM_HOST [attachment $ibsim $id]
}

# The name that a client gives to attach at ID. ibsim's protocol has room for 31 bytes.
proc ::ibis::sim::ibsim::attachment {ibsim id} {
    if {[string length [encoding convertto utf-8 $id]] < 32} {return $id}
    if {$id eq [dict get $ibsim origin]} return
    ibis::refuse "ibsim cannot attach at [ibis::quote $id]: the name is longer than 31 bytes"
}

proc ::ibis::sim::ibsim::Preload {} {
    if {[info exists ::env(IBIS_UMAD2SIM)]} {
        set file [file normalize $::env(IBIS_UMAD2SIM)]
        if {![file isfile $file]} {fail "IBIS_UMAD2SIM names no file: [ibis::quote $file]"}
        return $file
    }
    set places [list /usr/local/lib /usr/lib/$::tcl_platform(machine)-* /usr/lib/* /usr/lib*]
    set found [glob -nocomplain {*}[lmap lib $places {string cat $lib /umad2sim/libumad2sim.so}]]
    if {![llength $found]} {
        fail "the simulator needs libumad2sim.so; on Debian, install the package libumad2sim0"
    }
    lindex $found 0
}
