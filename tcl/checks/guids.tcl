ibis::checks::define guids {
    summary "No GUID is 0, or belongs to two nodes or ports"
    order 30
} {
    set advice "burn a GUID of its own into each device"
    foreach duplicate [$fabric duplicates] {
        dict with duplicate {}
        if {$kind eq "lid"} continue
        set refs [lmap id $nodes {$fabric ref -id $id}]
        # Nodes that share their GUID mostly share that of a port too.
        dict lappend twins $refs $kind $value
    }
    foreach {refs shared} [if {[info exists twins]} {set twins}] {
        set others [lmap other [rowsOf [$fabric columns {node name route} [lrange $refs 1 end]]] {
            string cat [nodeLabel $other] [if {[dict get $other route] ne "none"} {string cat " at " [dict get $other route]}]
        }]
        found error [lindex $refs 0] "duplicate [lindex $shared 0] GUID [lindex $shared 1]: also on [few $others]" \
            -node -over $refs -advice $advice -gaps [lmap {kind value} $shared {string cat "duplicate $kind GUID $value"}]
    }
    set zero 0x0000000000000000
    found error [$fabric select nodes -where [list node.guid eq $zero]] "its node GUID is 0" -node -advice $advice
    set ports [$fabric select endports]
    found error [$fabric filter $ports [list guid eq $zero node.guid ne $zero]] "its port GUID is 0" -advice $advice
    count [dict get [$fabric summary] nodes] node
}
