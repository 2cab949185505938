# Fabrics made to order, as ibnetdiscover's text, for the suites of `verify`.

support tools

# CABLES are lists of a description, a port, a description and a port. SWITCHES maps a pattern of
# descriptions to the number of ports and the DeviceID; all else are adapters. A description's
# suffix `@N` keeps apart nodes that share it.
proc fabricFile {name cables {switches {*sw* {36 0xc738}}}} {
    set nodes {}
    foreach cable $cables {
        lassign $cable a aPort b bPort
        dict set nodes $a $aPort [list $b $bPort]
        dict set nodes $b $bPort [list $a $aPort]
    }
    foreach node [dict keys $nodes] {
        set kinds($node) {Ca 2 0x1003}
        foreach {pattern kind} $switches {if {[string match $pattern $node]} {set kinds($node) [list Switch {*}$kind]}}
        set ids($node) [format %s-%016x [dict get {Ca H Switch S} [lindex $kinds($node) 0]] [incr guid 16]]
    }
    dict for {node ports} $nodes {
        lassign $kinds($node) type count device
        append text "\ndevid=$device\n$type\t$count \"$ids($node)\"\t# \"[regsub {@\d+$} $node {}]\"\n"
        dict for {port far} $ports {
            append text "\[$port\]\t\"$ids([lindex $far 0])\"\[[lindex $far 1]\]\t# \"\" lid 0 4xQDR\n"
        }
    }
    writeFile $name [encoding convertto utf-8 $text]
}

# Leaves with four hosts of one adapter each, and two cables to each of two spines.
proc tree {{leaves 4}} {
    for {set leaf 1} {$leaf <= $leaves} {incr leaf} {
        foreach n {1 2 3 4} {
            lappend cables [list "MF0;sw-leaf$leaf:SX6036/U1" $n "n$leaf$n mlx4_0" 1] \
                [list "MF0;sw-leaf$leaf:SX6036/U1" [expr {10 + $n}] sw-spine[expr {($n + 1) / 2}] \
                    [expr {2 * $leaf - $n % 2}]]
        }
    }
    return $cables
}

# CABLES without those that match a pattern of OUT, and with those of IN.
proc recabled {cables out {in {}}} {
    foreach pattern $out {set cables [lsearch -all -inline -not $cables $pattern]}
    concat $cables $in
}

proc csv {cables} {
    join [lmap cable $cables {join $cable ,}] \n
}

proc verified {plan cables args} {
    ibis verify [writeFile plan.txt [encoding convertto utf-8 $plan]] -fabric [fabricFile fabric.txt $cables {*}$args]
}

# The counts that are not 0.
proc tally {result} {
    dict filter $result script {key count} {expr {$key ni {cables findings gaps} && $count}}
}

proc said {result {keys {check advice}}} {
    string map {MF0; "" :SX6036/U1 "" \" ""} [join [lmap row [columns [dict get $result findings] {*}$keys] {join $row ": "}] \n]
}
