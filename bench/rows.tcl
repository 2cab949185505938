# The measurements, by name.

namespace eval ::bench {
    variable rows {}
    variable oldIbis /usr/bin/ibis
}

proc ::bench::row {name body} {
    variable rows
    dict set rows $name "variable build; variable source; variable ibis; variable oldIbis
        set tuned \[list \$ibis --max-window 32\]\n$body"
}

proc ::bench::portSum {output} {
    lindex $output 1
}

# ibnetdiscover's node and port lines, in one order.
proc ::bench::topologyLines {output} {
    lsort [regexp -all -inline -line {^(?:Switch|Ca|Rt|\[).*$} $output]
}

proc ::bench::symbolErrors {output} {
    lsort -unique [lmap {- count} [regexp -all -inline {SymbolErrorCounter (?:== )?(\d+)} $output] {set count}]
}

# For each switch and port, the LIDs that leave by it: from our text, or from dump_fts's.
proc ::bench::tables {output} {
    set tables {}
    foreach line [split $output \n] {
        if {[regexp {^  port (\d+) .*: ([\d ]+)$} $line - port lids]} {
            dict set tables "$switch $port" $lids
        } elseif {[scan $line "0x%x %d :" lid port] == 2} {
            dict lappend tables "$switch $port" $lid
        } else {
            regexp {(?:^Switch|guid) (0x\w+)} $line - switch
        }
    }
    lsort -stride 2 $tables
}

proc ::bench::overflow {result target} {
    set percent [expr {100.0 * [dict get $result overflowed] / [dict get $result sent]}]
    line "overflowed" [format %.3f%% $percent] [verdict $percent $target]
}

bench::row gets {
    heading "One Get at a time from a Tcl loop, one field read"
    fabric fattree:12 -once
    set old [list COUNT=12000 LIDS=600]
    set results [race [list \
        "old ibis" [list {*}[through old] {*}$old $oldIbis < $source/old-gets.tcl] \
        floor [list {*}[through] $build/bench/floor 12000 600 1] \
        ibis [list {*}[through] $ibis $source/gets.tcl loop 12000 600] \
        "ibis, the old script" [list {*}[through] {*}$old $ibis < $source/old-gets.tcl] \
        "ibis, direct transport" [list {*}[direct] $source/gets.tcl loop 12000 600]]]
    rates $results
    set ours [dict get $results ibis rate]
    ratio "ibis against old ibis" $ours [dict get $results "old ibis" rate]
    ratio "ibis against floor" $ours [dict get $results floor rate] {>= 0.92}
    agree $results [dict keys [dict remove $results floor]] portSum
}

bench::row batch {
    heading "A batch of 50,000 Gets over 600 LIDs, one field read from each, window 32"
    fabric fattree:12 -once
    set results [race [list \
        floor [list {*}[through] $build/bench/floor 50000 600 32] \
        ibis [list {*}[through] {*}$tuned $source/gets.tcl batch 50000 600] \
        "ibis, as a stream" [list {*}[through] {*}$tuned $source/gets.tcl stream 50000 600] \
        "ibis, direct transport" [list {*}[direct] --max-window 32 $source/gets.tcl batch 50000 600]]]
    rates $results
    ratio "ibis against floor" [dict get $results ibis rate] [dict get $results floor rate] {>= 0.85}
    agree $results [dict keys [dict remove $results floor]] portSum
}

bench::row counters {
    heading "All counters of 612 nodes, wire"
    set sim [fabric fattree:12 -once]
    foreach {node port count} {leaf-0-0 7 11  core-5 3 22  host-9-2-1 1 33} {
        $sim counter $node $port SymbolErrorCounter $count
    }
    set peer "ibqueryerrors --skip-sl"
    set results [race [list $peer [concat [through wire] $peer] ibis [list {*}[through wire] $ibis counters] \
        "ibis, tuned" [list {*}[through wire] {*}$tuned counters]]]
    times $results
    faster $results $peer {>= 5}
    faster $results $peer {>= 11} "ibis, tuned"
    agree $results [dict keys $results] symbolErrors
}

bench::row routes {
    heading "All forwarding tables of 612 nodes, wire"
    fabric fattree:12 -once
    set results [race [list \
        dump_fts [concat [through wire] dump_fts] \
        "dump_fts -M" [concat [through wire] dump_fts -M] \
        ibis [list {*}[through wire] $ibis routes] \
        "ibis -unicast" [list {*}[through wire] $ibis routes -unicast] \
        "ibis -unicast, tuned" [list {*}[through wire] {*}$tuned routes -unicast]]]
    times $results
    faster $results dump_fts {>= 4.5} "ibis -unicast"
    faster $results dump_fts {>= 10} "ibis -unicast, tuned"
    lassign [lmap result [dict values $results] {dict get $result seconds}] unicast multicast both
    ratio "unicast and multicast, in both" [expr {$unicast + $multicast}] $both
    agree $results [dict keys [dict remove $results "dump_fts -M"]] tables
}

proc ::bench::creditVerdict {output} {
    if {[regexp {credit loops in routing|credit-loop +error} $output]} {return loop}
    if {[regexp {no credit loops found|no loop or dead end\s*$} $output]} {return none}
}

# ibdmchk reads OpenSM's dumps, and crashes once it has given its verdict.
bench::row credit {
    heading "Dead ends and credit loops of fattree:18, 1,863 nodes"
    fabric fattree:18 -once -smoptions [list -D 0x43 --dump_files_dir [pwd]]
    exec env {*}[direct] routes -save routes.json
    set results [race [list \
        ibdmchk {sh -c "stdbuf -oL ibdmchk -s opensm-subnet.lst -f opensm.fdbs -m opensm.mcfdbs; true"} \
        "ibis, saved tables" [list $ibis routes -check -load routes.json] \
        "ibis, live on ibsim" [list {*}[direct] routes -check]]]
    times $results
    foreach ours [lrange [dict keys $results] 1 end] {faster $results ibdmchk {> 1} $ours}
    agree $results [dict keys $results] creditVerdict
}

bench::row cluster-routes {
    heading "Check the routes of [llength [[fabric $::topology -once] nodes]] nodes"
    catch {exec env {*}[direct] routes -save routes.json}
    set results [race [list \
        "-check, live on ibsim" [list {*}[direct] routes -check] \
        "-check, saved tables" [list $ibis routes -check -load routes.json] \
        "-balance, saved tables" [list $ibis routes -balance -load routes.json]]]
    times $results
    agree $results [dict keys $results] {apply {{output} {regexp -inline {\d+ switches; \d+ LIDs} $output}}}
}

# The work is the number of entries in the tables, which grows with the square of the size.
bench::row credit-scale {
    heading "Check the routes of 612 and 6,468 nodes, bare ibsim"
    set costs [lmap radix {12 28} {
        set nodes [llength [[fabric fattree:$radix -once] nodes]]
        set results [race [list "$nodes nodes" [list {*}[direct] routes -check]]]
        times $results
        agree $results [dict keys $results] creditVerdict
        set entries [expr {5.0 * $radix * $radix / 4 * $nodes}]
        lmap figure {seconds memory} {expr {[dict get [lindex $results 1] $figure] / $entries}}
    }]
    foreach label {"time per entry" "memory per entry"} small [lindex $costs 0] large [lindex $costs 1] {
        ratio $label $large $small {<= 1.3}
    }
}

bench::row mute {
    heading "Discover 612 nodes, wire, with 10% of the adapters mute"
    fabric fattree:12 -once
    set wire [list {*}[through wire] WIRE_MUTE=10]
    set peer "ibnetdiscover -t 200 -o 4"
    set results [race [list $peer [concat $wire $peer] ibis [list {*}$wire $ibis discover]]]
    times $results
    faster $results $peer {>= 5}
    agree $results [dict keys $results] topologyLines
}

bench::row adapt {
    fabric fattree:12 -once
    foreach {transit queue service} {16 4 200  8 4 200  8 2 200  8 2 1000  4 4 200  2 2 200  32 1 200  32 2 1000  8 1 1000} {
        heading "Discover 612 nodes, wire: $transit in transit, $queue queued, $service us each"
        set wire [list {*}[through wire] WIRE_TRANSIT=$transit WIRE_QUEUE=$queue WIRE_SERVICE_US=$service]
        set results [race [list ibis [list {*}$wire $ibis discover]]]
        set bare [once [concat [through] ibnetdiscover]]
        dict set results bare outputs [list [dict get $bare output]]
        set timed [dict remove $results bare]
        # With a queue of 1 the peer loses every other MAD, and each loss costs it a second.
        if {$transit >= 8 && $queue >= 2} {
            dict set timed ibnetdiscover [once [concat $wire ibnetdiscover]]
        }
        times $timed
        if {[dict exists $timed ibnetdiscover]} {faster $timed ibnetdiscover {>= 2}}
        overflow [dict get $results ibis] {<= 2}
        agree $results {ibis bare} topologyLines
    }
}

bench::row discover {
    heading "Discover [llength [[fabric $::topology -nosm] nodes]] nodes, wire"
    set best "ibnetdiscover -t 200 -o 16"
    set results [race [list \
        ibnetdiscover [concat [through wire] ibnetdiscover] \
        $best [concat [through wire] $best] \
        ibis [list {*}[through wire] $ibis discover] \
        "ibis, tuned" [list {*}[through wire] {*}$tuned discover]]]
    times $results
    faster $results ibnetdiscover {>= 4.5}
    faster $results $best {>= 10} "ibis, tuned"
    overflow [dict get $results ibis] {<= 0}
    agree $results [dict keys $results] topologyLines
}

bench::row bare {
    heading "Discover [llength [[fabric $::topology -nosm] nodes]] nodes, bare ibsim, tuned"
    set peer "ibnetdiscover -o 16"
    set results [race [list \
        $peer [concat [through] $peer] \
        ibis [list {*}[through] {*}$tuned discover] \
        "ibis, direct transport" [list {*}[direct] --max-window 32 discover]]]
    times $results
    faster $results $peer {>= 1.8}
    ratio "memory against it" [dict get $results ibis memory] [dict get $results $peer memory] {<= 2}
    agree $results [dict keys $results] topologyLines
}

bench::row start {
    heading "Start and exit"
    set results [race [list "old ibis" [list $oldIbis] ibis [list $ibis]] 40]
    times $results
    faster $results "old ibis" {>= 1}
}

bench::row model {
    heading "Start 5,044 nodes and exit"
    set results [race [list \
        ibis [list $ibis --model=fattree:26:25 --no-sm sim nodes] \
        ibsim [list $ibis --sim=fattree:26:25 --no-sm sim nodes] \
        "ibis, with OpenSM" [list $ibis --model=fattree:26:25 sim nodes] \
        "ibsim, with OpenSM" [list $ibis --sim=fattree:26:25 sim nodes]]]
    times $results
    set seconds [dict get $results ibis seconds]
    line "the model alone" [format "%.2f s" $seconds] [verdict $seconds {< 1}]
    agree $results [dict keys $results] {apply {output {lsort [split $output]}}}
}

bench::row ibdiagnet {
    heading "ibdiagnet on 36 nodes, bare ibsim"
    fabric fattree:4
    set wrapper [string map [list "exec ibis" "exec '$ibis'"] [contents /usr/bin/ibdiagnet]]
    exec cat > ibdiagnet << $wrapper
    file attributes ibdiagnet -permissions +x
    set results [race [list \
        "old ibis" [list {*}[through old] /usr/bin/ibdiagnet -o .] \
        ibis [list {*}[through old] ./ibdiagnet -o .]] 3]
    times $results
    faster $results "old ibis" {>= 1}
    agree $results [dict keys $results] {regexp -inline {Stages Status Report:.*Please}}
}

# The number of MADs: from our last line, or from tshark's line for each.
proc ::bench::madCount {output} {
    if {[regexp {(\d+) MADs: [^\n]*\n$} $output - count]} {return $count}
    regexp -all {\n} $output
}

bench::row dump {
    heading "Dump a capture of 612 nodes' discovery, tables and counters"
    fabric fattree:12 -once
    exec cat > traffic.tcl << {ibis routes; ibis counters}
    once [list {*}[direct] --capture once.pcap traffic.tcl]
    exec sh -c {cp once.pcap tenfold.pcap; for n in 2 3 4 5 6 7 8 9 10; do tail -c +25 once.pcap; done >> tenfold.pcap}
    foreach {ours theirs} {-brief {} {} -V --json {-T json}} {
        set names [list [concat ibis dump $ours] [concat tshark $theirs]]
        set results [race [list [lindex $names 0] [list $ibis dump once.pcap {*}$ours] \
            [lindex $names 1] [list tshark -r once.pcap {*}$theirs]]]
        times $results
        faster $results [lindex $names 1] {>= 1} [lindex $names 0]
        if {$ours eq "-brief"} {
            agree $results $names madCount
            set summary [dict get $results tshark seconds]
        }
    }
    ratio "ibis dump --json against tshark's one line each" $summary [dict get $results [lindex $names 0] seconds] {>= 1}
    set results [race [concat {*}[lmap name {once tenfold} {
        list "--json, $name" [list sh -c "exec '$ibis' dump $name.pcap --json > /dev/null"]
    }]]]
    times $results
    ratio "memory" [dict get [lindex $results 3] memory] [dict get [lindex $results 1] memory] {<= 1.1}
}

bench::row idle {
    heading "Waiting 2 s for a dead node, wire"
    fabric fattree:12 -once
    set results [race [list \
        dead [list {*}[through wire] $ibis get NodeInfo -lid 999 -timeout 500] \
        live [list {*}[through wire] $ibis get NodeInfo -lid 1]]]
    dict for {name result} $results {
        line "processor time, $name node" [format "%.1f ms" [expr {1000 * [dict get $result cpu]}]] \
            [format "of %.3f s" [dict get $result seconds]]
    }
}

bench::row batch-scale {
    heading "Batches of 100,000 and 1,000,000 Gets"
    fabric fattree:12 -once
    foreach form {batch stream} {
        set results [race [concat {*}[lmap count {100000 1000000} {
            list "$form of $count" [list {*}[through] $ibis $source/gets.tcl $form $count 600]
        }]]]
        times $results
        lassign [dict values $results] small large
        ratio "time per MAD" [dict get $small rate] [dict get $large rate] {<= 1.3}
        if {$form eq "batch"} {
            ratio "memory per request" [dict get $large memory] [expr {10 * [dict get $small memory]}] {<= 1.3}
        } else {
            ratio "memory" [dict get $large memory] [dict get $small memory] {<= 1.1}
        }
    }
}

bench::row discover-scale {
    heading "Discover 1,344 and 13,284 nodes, bare ibsim"
    set costs [lmap radix {16 36} {
        set nodes [llength [[fabric fattree:$radix -nosm] nodes]]
        set mads [dict get [once [list {*}[through wire] $ibis discover]] sent]
        set results [race [list "$nodes nodes" [list {*}[through] $ibis discover]]]
        times $results
        set result [lindex $results 1]
        list [expr {[dict get $result seconds] / $mads}] [expr {double([dict get $result memory]) / $nodes}]
    }]
    foreach label {"time per MAD" "memory per node"} small [lindex $costs 0] large [lindex $costs 1] {
        ratio $label $large $small {<= 1.3}
    }
}
