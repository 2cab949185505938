# From what a user asks for to the text that ibsim loads.

package require ibis::sim::native

namespace eval ::ibis::sim::topology {
    namespace path ::ibis::sim
    variable maxNodes 49151
}

# The one place where a spec, fattree:RADIX?:PODS? or a file's name, becomes ibsim's input. That is
# a dict, whose `files` are names and bytes, with `fabric` among them. See also native::read.
proc ::ibis::sim::topology::input {spec} {
    if {[regexp -nocase {^fattree(?::([^:]*)(?::(.*))?)?$} $spec - radix pods]} {
        return [list files [list fabric [FatTree [expr {[string match *:* $spec] ? $radix : 4}] $pods]]]
    }
    if {$spec ne "-" && (![file exists $spec] || [file isdirectory $spec])} {
        ibis::refuse "no topology file [ibis::quote $spec]: give a file, or fattree:RADIX"
    }
    package require ibis::fabric::twin
    set bytes [ibis::files::read $spec]
    if {[native::recognizes $spec $bytes]} {return [native::read $spec $bytes]}
    try {
        set fabric [ibis::fabric::parse $spec $bytes]
    } trap {IBIS ARGUMENT} {refusal options} {
        # ibsim asks less of a file than `load` does, so it has the last word.
        if {[catch {native::read $spec $bytes} input]} {return -options $options $refusal}
        return [dict set input refusal $refusal]
    }
    unset bytes
    try {set text [ibis::fabric::twin::topology $fabric]} finally {$fabric destroy}
    list files [list fabric [encoding convertto utf-8 $text]]
}

# The nodes of ibsim's text, in order: id -> {type ports description}.
proc ::ibis::sim::topology::nodes {text} {
    variable maxNodes
    set nodes {}
    set module ""
    foreach line [split $text \n] {
        if {[string index $line 0] eq "\[" || [regexp {^module[^"]*"([^"]*)} $line - module]
                || ![regexp {^(Switch|Hca|Ca|Rt) (\d+) "([^"]*)"[^#]*(.*)} $line - type ports id rest]} {
            continue
        }
        if {![regexp {^#\s*"([^"]*)} $rest - description]} {
            regexp {^#?\s*(.*?)(?: (?:enhanced port|base port|lid|lmc) .*)?$} $rest - description
        }
        dict set nodes [native::fullId $module $id] \
            [dict create type $type ports $ports description $description]
    }
    if {[dict size $nodes] > $maxNodes} {
        ibis::refuse "a subnet holds at most $maxNodes nodes, not [dict size $nodes]"
    }
    return $nodes
}

# Three levels: each pod has RADIX/2 leaves and as many spines, and each leaf RADIX/2 hosts.
proc ::ibis::sim::topology::FatTree {radix pods} {
    variable maxNodes
    set radix [ibis::integer "a fat tree's radix" $radix 2 254]
    if {$radix % 2} {ibis::refuse "a fat tree's radix must be even, not $radix"}
    set pods [expr {$pods eq "" ? $radix : [ibis::integer "the number of pods" $pods 1 $radix]}]
    set half [expr {$radix / 2}]
    set count [expr {($pods + 1) * $half * $half + $pods * $radix}]
    if {$count > $maxNodes} {
        ibis::refuse "that fat tree has $count nodes, and a subnet holds at most $maxNodes"
    }

    set hosts [set switches [set cores ""]]
    for {set pod 0} {$pod < $pods} {incr pod} {
        for {set i 0} {$i < $half} {incr i} {
            set leafDown [set leafUp [set spineDown [set spineUp ""]]]
            for {set j 0} {$j < $half} {incr j} {
                set down [expr {$j + 1}]
                set up [expr {$half + $down}]
                set core [expr {$i * $half + $j}]
                append hosts "Hca 1 \"host-$pod-$i-$j\"\n" [Cable 1 leaf-$pod-$i $down] \n
                append leafDown [Cable $down host-$pod-$i-$j 1]
                append leafUp [Cable $up spine-$pod-$j [expr {$i + 1}]]
                append spineDown [Cable $down leaf-$pod-$j [expr {$half + $i + 1}]]
                append spineUp [Cable $up core-$core [expr {$pod + 1}]]
                dict append cores $core [Cable [expr {$pod + 1}] spine-$pod-$i $up]
            }
            append switches "Switch $radix \"leaf-$pod-$i\"\n$leafDown$leafUp\n" \
                "Switch $radix \"spine-$pod-$i\"\n$spineDown$spineUp\n"
        }
    }
    dict for {core cables} $cores {append switches "Switch $radix \"core-$core\"\n$cables\n"}
    # Hosts first: clients attach at the first node.
    return $hosts$switches
}

proc ::ibis::sim::topology::Cable {port peer peerPort} {
    return "\[$port\] \"$peer\"\[$peerPort\]\n"
}
