ibis::checks::define shape {
    summary "Like switches have like uplinks, and hosts are on their rails"
    order 170  gather 3
} {
    package require ibis::tools::shape
    foreach finding [ibis::tool::shape::findings $fabric] {
        # Switches that lack their cables to the same switch have one cause.
        adopt $finding -like [dict filter $finding key message advice] \
            -follows [if {[dict get $finding check] eq "uplinks"} {list lost-link guids}]
    }
    count [llength [$fabric select nodes -type Switch]] switch switches
}
