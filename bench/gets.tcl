# gets.tcl loop|batch|stream COUNT LIDS: NodeInfo Gets to LIDs 1..LIDS in turn.
# Prints Gets per second, and the sum of the ports that they reported. Of a batch, the call
# and the reading of its results are timed.

lassign $argv form count lids

proc loop {count lids} {
    for {set i 0} {$i < $count} {incr i} {
        incr ports [dict get [ibis get NodeInfo -lid [expr {$i % $lids + 1}]] NumPorts]
    }
    return $ports
}

proc batch {count lids} {
    for {set i 0} {$i < $count} {incr i} {
        lappend requests [list get NodeInfo -lid [expr {$i % $lids + 1}]]
    }
    set ::microseconds [lindex [time {
        foreach result [set results [ibis batch $requests]] {incr ports [dict get $result value NumPorts]}
    }] 0]
    return $ports
}

proc next {count lids} {
    if {[incr ::made] <= $count} {list get NodeInfo -lid [expr {($::made - 1) % $lids + 1}]}
}

proc take {request result} {
    incr ::ports [dict get $result value NumPorts]
}

proc stream {count lids} {
    ibis batch -from [list next $count $lids] -each take
    return $::ports
}

ibis get NodeInfo -lid 1
set whole [lindex [time {set ports [$form $count $lids]}] 0]
if {$form ne "batch"} {set microseconds $whole}
puts "[expr {round($count * 1e6 / $microseconds)}] $ports"
