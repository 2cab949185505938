# The measurements of `ibis check`.

bench::row check {
    heading "The checks that the old ibdiagnet makes too, 612 nodes, wire"
    set sim [fabric fattree:12]
    set shared reachability,loss,guids,lids,link-state,sm,growth,partitions,ipoib
    # The old one takes minutes, so it runs once. Neither waits between its readings of the counters.
    set results [race [list \
        ibis [list {*}[through wire] $ibis check -only $shared -interval 0] \
        "ibis, every check" [list {*}[through wire] $ibis check -interval 0]]]
    dict set results ibdiagnet [set old [once [list {*}[through wire old] /usr/bin/ibdiagnet -o .]]]
    dict set results ibdiagnet outputs [list [dict get $old output]]
    times $results
    faster $results ibdiagnet {>= 20}
    agree $results {ibis ibdiagnet} {apply {output {
        # The number of nodes, and whether all is well.
        list [lindex [regexp -all -inline -line {(\d+) nodes(?:$| \()} $output] end] \
            [regexp -line {^-E-|[1-9]\d* errors?;} $output]
    }}}
}

bench::row check-large {
    heading "Every check of [llength [[set sim [fabric $::topology -engine model]] nodes]] nodes, on the model"
    set live [list {*}[through] $ibis --transport model]
    once [list {*}$live snapshot large.json.gz -without SLtoVLMappingTable]
    times [race [list live [list {*}$live check] "on a snapshot" [list $ibis check -fabric large.json.gz]]]
}

# The work is the number of MADs, since the tables grow with the square of the size.
bench::row sweep-scale {
    heading "snapshot and check, of 612 and 6,468 nodes, on the model"
    exec cat > counted.tcl << {ibis {*}$argv; puts "sent [dict get [ibis stats] sent]"}
    foreach radix {12 28} {
        set nodes [llength [[fabric fattree:$radix -engine model] nodes]]
        foreach words {{snapshot scale.json.gz} {check -interval 0}} {
            set verb [lindex $words 0]
            set results [race [list "$verb, $nodes nodes" [list {*}[through] $ibis --transport model counted.tcl {*}$words]]]
            times $results
            set result [lindex $results 1]
            set mads [lindex [dict get $result outputs] 0 end]
            line "MADs" $mads
            dict lappend costs $verb [lmap figure {seconds memory} {expr {[dict get $result $figure] / double($mads)}}]
        }
    }
    dict for {verb both} $costs {
        foreach label {time memory} small [lindex $both 0] large [lindex $both 1] {
            ratio "$verb: $label per MAD" $large $small {<= 1.3}
        }
    }
}
