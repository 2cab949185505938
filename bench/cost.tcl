# What the tools cost beside `load`, at 5,239 and 47,824 nodes.

package require ibis::fabric

# Saves the walk of a fat tree on the model. With COUNTED, every port also gets counters. They are
# made up, since OpenSM needs too long to route the larger tree. In later-COUNTED, 1,000 ports have errors.
proc ::bench::saveTree {radix path {counted {}}} {
    set port [[fabric fattree:$radix -engine model -nosm] open]
    set fabric [$port discover]
    $fabric save $path
    if {$counted ne ""} {
        set info [ibis attribute encode ClassPortInfo {CapabilityMask 0x1200}]
        foreach ref [$fabric select endports] {$fabric put Perf:ClassPortInfo $ref $info}
        foreach name {PortCounters PortCountersExtended} {
            set bytes [ibis attribute encode $name {PortXmitData 123456789 PortRcvData 987654321}]
            foreach ref [$fabric select] {$fabric put $name $ref $bytes}
        }
        $fabric save $counted
        set bytes [ibis attribute encode PortCounters {SymbolErrorCounter 9}]
        foreach {ref -} [lrange [$fabric select links] 0 1999] {$fabric put PortCounters $ref $bytes}
        $fabric save later-$counted
    }
    set nodes [dict get [$fabric summary] nodes]
    $fabric destroy
    $port close
    return $nodes
}

# The first of RESULTS is the load.
proc ::bench::againstLoad {results {time {}}} {
    times $results
    set load [lindex $results 1]
    foreach {name result} [lrange $results 2 end] {
        ratio "$name: memory" [dict get $result memory] [dict get $load memory] {<= 4}
        if {$time ne ""} {ratio "$name: time" [dict get $result seconds] [dict get $load seconds] $time}
    }
}

foreach {name radix} {cost 26 cost-large 56} {
    bench::row $name [string map [list RADIX $radix] {
        heading "links, counters and diff against load, on files of [saveTree RADIX walk.json counted.json] nodes"
        againstLoad [race [list load [list $ibis load walk.json] \
            links [list $ibis links -fabric walk.json] \
            "links --json" [list $ibis links -fabric walk.json --json]]] {<= 2}
        againstLoad [race [list "load, with counters" [list $ibis load counted.json] \
            "counters -all" [list $ibis counters -all -fabric counted.json] \
            "counters -all --json" [list $ibis counters -all -fabric counted.json --json] \
            diff [list $ibis diff counted.json later-counted.json]]]
    }]
}

bench::row cost-live {
    heading "links and counters on [saveTree 26 walk.json] live nodes of the model, against load"
    fabric fattree:26 -engine model -once
    set live [list {*}[through] $ibis --transport model]
    againstLoad [race [list load [list $ibis load walk.json] links [list {*}$live links] \
        "counters -all --json" [list {*}$live counters -all --json]]]
}
