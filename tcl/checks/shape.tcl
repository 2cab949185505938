ibis::checks::define shape {
    summary "Like switches have like uplinks, and hosts are on their rails"
    order 170  gather 3
} {
    package require ibis::tools::shape
    package require ibis::tools::countersweep
    set findings [ibis::tool::shape::findings $fabric]
    foreach finding $findings {
        # Switches that lack their cables to the same switch have one cause.
        adopt $finding -like [dict filter $finding key message advice] \
            -affects [if {[dict exists $finding nodes]} {lmap id [dict get $finding nodes] {$fabric ref -id $id}}] \
            -follows [if {[dict get $finding check] eq "uplinks"} {list lost-link guids}]
    }
    # Without a whole leaf, or one of the top switches, a tree is still even. Only the counters remember it.
    if {"uplinks" ni [lmap finding $findings {dict get $finding check}]} {
        set down [$fabric select -where {type eq Switch port > 0 physical eq Polling lid > 0 lid < 0xc000}]
        if {[llength $down] && [$fabric live] ne "" && [$fabric column state [$fabric ref -dr 0]] eq "Active"} {
            ibis::tool::counters::erring $fabric [ibis::tool::counters::countable $fabric $down]
        }
        set fallen [trunks $fabric [lsort -unique -integer [concat {*}[lmap source {PortCounters PortCountersExtended} {
            $fabric filter $down [list $source.LinkDownedCounter > 0]
        }]]]]
        if {[llength $fallen] > 1} {
            found warning [lindex $fallen 0] "this link to a switch has gone down, and so have those at\
                [few [$fabric column label [lrange $fallen 1 end]]]" -over $fallen -follows lost-link \
                -advice "look for a switch that is off; if that is meant, run `ibis counters -clearerrors`"
        }
    }
    count [llength [$fabric select nodes -type Switch]] switch switches
}
