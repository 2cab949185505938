# How a script names the nodes of a simulator. Its `nodes` are a dict of id -> {type ports
# description}, with a `guid` where the engine knows it.

namespace eval ::ibis::sim::nodes {}

# What a node may be called, the most exact first. Of ibsim's ids, only a twin's hold GUIDs.
proc ::ibis::sim::nodes::Aliases {id node} {
    set description [dict get $node description]
    set guid [if {[regexp {^[SHR]-([[:xdigit:]]{16})$} $id - digits]} {string cat 0x$digits}]
    if {[dict exists $node guid]} {set guid [dict get $node guid]}
    set mapped [if {$guid ne ""} {ibis::names::of $guid ""}]
    list $description $mapped [string tolower $guid] [string trim $description] \
        [lindex [regexp -inline {\S+} $description] 0] [ibis::place::hostname $description]
}

# The id of a node that is named by that id or by an alias.
proc ::ibis::sim::nodes::find {engine name} {
    set nodes [dict get $engine nodes]
    if {[dict exists $nodes $name]} {return $name}
    package require ibis::fabric::names
    package require ibis::fabric::hostnames
    set spellings [if {$name ne ""} {list $name}]
    if {[regexp {^"(.+)"$} $name - inner] || [regexp {^(\S+)/([[:alpha:]][-\w]*)$} $name - host adapter]} {
        lappend spellings [if {[info exists host]} {string cat $host " " $adapter} else {set inner}]
        if {[dict exists $nodes [lindex $spellings end]]} {return [lindex $spellings end]}
    }
    set guid [regsub {^[SHR]-(?=[[:xdigit:]]{16}$)} $name 0x]
    try {lappend spellings [ibis::guid NODE $guid]} trap {IBIS ARGUMENT} {} {}
    set ranked {}
    dict for {id node} $nodes {
        set aliases [Aliases $id $node]
        foreach spelling $spellings {
            set rank [lsearch -exact $aliases $spelling]
            if {$rank >= 0} {dict set ranked $rank $id {}}
        }
    }
    set found [dict keys [lindex [lsort -stride 2 -integer $ranked] 1]]
    if {![llength $found] && [dict get $engine engine] eq "model" && [string is digit -strict $name]} {
        set found [ibis::sim::model::atLid $engine $name]
    }
    switch [llength $found] {
        0 {
            set names [lmap {id node} $nodes {
                if {[dict get $node description] eq ""} {set id} else {ibis::place::hostname [dict get $node description]}
            }]
            ibis::refuse "the simulated fabric has no node [ibis::quote $name][ibis::suggestion $name $names]"
        }
        1 {return [lindex $found 0]}
    }
    set candidates [lmap id [lrange $found 0 7] {ibis::quote $id}]
    ibis::refuse "[llength $found] nodes are called [ibis::quote $name]:\
        use an id, such as [ibis::choices $candidates]"
}

# The number of one of a node's ports, from LOWEST up.
proc ::ibis::sim::nodes::port {engine name port lowest} {
    set ports [dict get $engine nodes [find $engine $name] ports]
    ibis::integer "the port of [ibis::quote $name]" $port $lowest $ports
}

# WORDS with each place that names a port, such as leaf-0-0/3, as a node and a number.
proc ::ibis::sim::nodes::parted {engine words} {
    concat {*}[lmap word $words {
        if {[regexp {^(.+)(?:/(\d+)|\[(\d+)\])$} $word - name slashed bracketed]
                && ($word eq [lindex $words 0] || ![catch {find $engine $name}]) && [catch {find $engine $word}]} {
            list $name $slashed$bracketed
        } else {
            list $word
        }
    }]
}
