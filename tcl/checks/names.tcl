ibis::checks::define names {
    summary "No two nodes have the same description"
    order 40
} {
    package require ibis::fabric::places
    set nodes [$fabric select nodes -where {node.role ne aggregation}]
    set unnamed 0
    dict for {key refs} [$fabric group node.description $nodes] {
        if {[ibis::place::host [lindex $key 0]] eq ""} {
            incr unnamed [llength $refs]
            continue
        }
        if {[llength $refs] == 1} continue
        # The chips of one box, such as the planes of an XDR switch, may share its name.
        set boxes [lsort -unique [$fabric column node.systemguid $refs]]
        if {[llength $boxes] == 1 && $boxes ni {{{}} 0x0000000000000000}} continue
        set ids [$fabric column node $refs]
        found warning [lindex $refs 0] "duplicate description: the nodes [few $ids] have it" -node -over $refs \
            -follows guids -like duplicate -advice "give each its own hostname, and restart rdma-ndd"
    }
    string cat [count [llength $nodes] node] [if {$unnamed} {string cat ", $unnamed of them not named"}]
}
