# From what a user asks for to the text that ibsim loads.

namespace eval ::ibis::sim::topology {
    variable maxNodes 49151
    variable maxLine 4096
    variable header {^(Switch|Hca|Ca|Rt)\s+(\d+)\s*"([^"]+)"\s*(#.*)?$}
}

# The one place where a spec, fattree:RADIX?:PODS? or a file's name, becomes ibsim's text.
proc ::ibis::sim::topology::text {spec} {
    if {[regexp -nocase {^fattree(?::([^:]*)(?::(.*))?)?$} $spec - radix pods]} {
        return [FatTree [expr {[string match *:* $spec] ? $radix : 4}] $pods]
    }
    if {![file exists $spec] || [file isdirectory $spec]} {
        ibis::refuse "no topology file [ibis::quote $spec]: give a file, or fattree:RADIX"
    }
    ibis::library fabric/twin
    set bytes [ibis::files::read $spec]
    if {[ibis::fabric::twin::isNative $bytes]} {
        return [Native $spec [ibis::files::decode $spec $bytes]]
    }
    set fabric [ibis::fabric::parse $spec $bytes]
    try {ibis::fabric::twin::topology $fabric} finally {$fabric destroy}
}

# The nodes of ibsim's text, in order: id -> {type ports description}.
proc ::ibis::sim::topology::nodes {text} {
    variable header
    variable maxNodes
    set nodes {}
    foreach line [split $text \n] {
        if {[string index $line 0] eq "\[" || ![regexp $header $line - type ports id rest]} continue
        if {![regexp {^#\s*"([^"]*)} $rest - description]} {
            regexp {^#?\s*(.*?)(?: (?:enhanced port|base port|lid|lmc) .*)?$} $rest - description
        }
        dict set nodes $id [dict create type $type ports [scan $ports %d] description $description]
    }
    if {[dict size $nodes] > $maxNodes} {
        ibis::refuse "a subnet holds at most $maxNodes nodes, not [dict size $nodes]"
    }
    return $nodes
}

# ibsim's own form, tidied: ibsim is particular about letter case, indents and empty lines.
proc ::ibis::sim::topology::Native {path text} {
    variable header
    variable maxLine
    variable maxNodes
    set lines {}
    set defined {}
    set cabledTo {}
    set number 0
    foreach line [split $text \n] {
        incr number
        set line [string trim $line]
        set problem ""
        if {$line eq "" || [string index $line 0] eq "#"} {
            continue
        } elseif {[string length $line] > $maxLine} {
            set problem "longer than $maxLine characters"
        } elseif {[regexp -nocase $header $line - type ports id rest]} {
            scan $ports %d ports
            if {$ports < 1 || $ports > 254} {set problem "a node has 1 to 254 ports"}
            if {[dict exists $defined $id]} {set problem "[ibis::quote $id] is defined twice"}
            dict set defined $id {}
            if {[dict size $defined] > $maxNodes} {set problem "a subnet holds at most $maxNodes nodes"}
            lappend lines "" [string trim "[string totitle $type] $ports \"$id\" $rest"]
        } elseif {[regexp {^\[\s*(\d+)\s*\]([^"]*)"([^"]+)"\s*\[\s*(\d+)\s*\](.*)$} $line \
                - port guid peer peerPort rest]} {
            if {![dict size $defined]} {set problem "a port comes before any node"}
            dict set cabledTo $peer $number
            lappend lines "\[[scan $port %d]\]$guid\"$peer\"\[[scan $peerPort %d]\]$rest"
        } elseif {[regexp -nocase {^(\w+guid|vendid|devid)\s*=\s*(.*)$} $line - key value]} {
            lappend lines "" [string tolower $key]=$value
        } elseif {[dict size $defined] || [regexp -nocase {^(Switch|Hca|Ca|Rt)\s+\d} $line]} {
            set problem "expected a node or a port, not [ibis::quote $line]"
        }
        if {$problem ne ""} {ibis::refuse "[ibis::quote $path] line $number: $problem"}
    }
    if {![dict size $defined]} {ibis::refuse "[ibis::quote $path] describes no node"}
    dict for {peer number} $cabledTo {
        if {![dict exists $defined $peer]} {
            ibis::refuse "[ibis::quote $path] line $number: there is no node [ibis::quote $peer]"
        }
    }
    return [join $lines \n]\n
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
