# The fabrics that need no file. Each is made as a list of nodes, hosts first, and a node is its
# name, whether it is a switch, its number of ports, and its cables: PORT PEER PEERPORT ...

namespace eval ::ibis::sim::fabrics {
    variable maxNodes 49151

    # The model's own, the default first. `nodes` is a command that returns them, `equipment` names
    # a row below, and `stage` the part of this package that plants faults once OpenSM has run.
    variable builtIn {
        cluster {nodes {fatTree 4} equipment site stage {}}
        faulty {nodes {fatTree 4} equipment site stage faulty}
    }

    # For hosts and for switches: the first GUID, the step to the next, the step to its port's,
    # and the form of a description. `plain` has the GUIDs and names that ibsim gives a fat tree.
    variable equipment {
        plain {{0x100000 2 1 %s} {0x200000 1 0 %s}}
        site {{0xa088c20300a41000 0x10 0 "%s mlx5_0"} {0xfc6a1c0300d62000 0x40 0 MF0;%s:MQM9700/U1}}
    }
}

# The row of a name, or of fattree?:RADIX?:PODS??. Empty for anything else.
proc ::ibis::sim::fabrics::find {spec} {
    variable builtIn
    if {[regexp -nocase {^fattree(?::([^:]*)(?::(.*))?)?$} $spec - radix pods]} {
        if {![string match *:* $spec]} {set radix 4}
        return [dict create nodes [list fatTree $radix $pods] equipment plain stage {}]
    }
    if {[dict exists $builtIn [string tolower $spec]]} {dict get $builtIn [string tolower $spec]}
}

proc ::ibis::sim::fabrics::names {} {
    variable builtIn
    dict keys $builtIn
}

# Three levels: each pod has RADIX/2 leaves and as many spines, and each leaf RADIX/2 hosts.
proc ::ibis::sim::fabrics::fatTree {radix {pods {}}} {
    variable maxNodes
    set radix [ibis::integer "a fat tree's radix" $radix 2 254]
    if {$radix % 2} {ibis::refuse "a fat tree's radix must be even, not $radix"}
    set pods [expr {$pods eq "" ? $radix : [ibis::integer "the number of pods" $pods 1 $radix]}]
    set half [expr {$radix / 2}]
    set count [expr {($pods + 1) * $half * $half + $pods * $radix}]
    if {$count > $maxNodes} {
        ibis::refuse "that fat tree has $count nodes, and a subnet holds at most $maxNodes"
    }

    set hosts [set switches [set cores {}]]
    for {set pod 0} {$pod < $pods} {incr pod} {
        for {set i 0} {$i < $half} {incr i} {
            set leafDown [set leafUp [set spineDown [set spineUp {}]]]
            for {set j 0} {$j < $half} {incr j} {
                set down [expr {$j + 1}]
                set up [expr {$half + $down}]
                set core core-[expr {$i * $half + $j}]
                lappend hosts host-$pod-$i-$j 0 1 [list 1 leaf-$pod-$i $down]
                lappend leafDown $down host-$pod-$i-$j 1
                lappend leafUp $up spine-$pod-$j [expr {$i + 1}]
                lappend spineDown $down leaf-$pod-$j [expr {$half + $i + 1}]
                lappend spineUp $up $core [expr {$pod + 1}]
                dict lappend cores $core [expr {$pod + 1}] spine-$pod-$i $up
            }
            lappend switches leaf-$pod-$i 1 $radix [concat $leafDown $leafUp] \
                spine-$pod-$i 1 $radix [concat $spineDown $spineUp]
        }
    }
    dict for {core cables} $cores {lappend switches $core 1 $radix $cables}
    list {*}$hosts {*}$switches
}

proc ::ibis::sim::fabrics::ibsimText {row} {
    set text ""
    foreach {name isSwitch ports cables} [{*}[dict get $row nodes]] {
        append text "[lindex {Hca Switch} $isSwitch] $ports \"$name\"\n"
        foreach {port peer peerPort} $cables {append text "\[$port\] \"$peer\"\[$peerPort\]\n"}
        append text \n
    }
    return $text
}

# As ibnetdiscover would print it before any LID is set: ConnectX-7 and Quantum-2, at 4xNDR.
proc ::ibis::sim::fabrics::discoveredText {row} {
    variable equipment
    set kinds [dict get $equipment [dict get $row equipment]]
    set nodes [{*}[dict get $row nodes]]
    set counts {0 0}
    foreach {name isSwitch - -} $nodes {
        lassign [lindex $kinds $isSwitch] first step portStep form
        set guid [expr {$first + $step * [lindex $counts $isSwitch]}]
        lset counts $isSwitch [expr {[lindex $counts $isSwitch] + 1}]
        set guids($name) [format %016llx $guid]
        set portGuids($name) [expr {$isSwitch ? "" : [format (%llx) [expr {$guid + $portStep}]]}]
        set ids($name) \"[lindex {H S} $isSwitch]-$guids($name)\"
        set descriptions($name) \"[format $form $name]\"
    }
    set origin [lindex $nodes 0]
    set text "# Initiated from node $guids($origin) port [string trim $portGuids($origin) ()]\n"
    foreach {name isSwitch ports cables} $nodes {
        set guid $guids($name)
        append text "\nvendid=0x2c9\ndevid=[lindex {0x1021 0xd2f2} $isSwitch]\nsysimgguid=0x$guid\n"
        if {$isSwitch} {
            append text "switchguid=0x${guid}($guid)\n" \
                "Switch $ports $ids($name) # $descriptions($name) enhanced port 0 lid 0 lmc 0\n"
        } else {
            append text "caguid=0x$guid\nCa $ports $ids($name) # $descriptions($name)\n"
        }
        set own [expr {$isSwitch ? "" : "lid 0 lmc 0 "}]
        foreach {port peer peerPort} $cables {
            append text "\[$port\]$portGuids($name) $ids($peer)\[$peerPort\]$portGuids($peer)" \
                " # $own$descriptions($peer) lid 0 4xNDR\n"
        }
    }
    return $text
}
