# The broadcast group of each partition, whose MGID is ff1x:401b:PKEY::ffff:ffff.

ibis::checks::define ipoib {
    summary "Every host can join the IPoIB groups of its partitions"
    order 130  needs MCMemberRecord  routed 1  cable 1
    settings {{strict boolean 0 "count a group that is slower than all of its members, too"}}
} {
    package require ibis::tools::partitions
    if {![llength [managed $fabric]]} {skip "no subnet manager runs"}
    if {[llength [set gaps [$fabric collect MCMemberRecord -optional]]]} {
        $fabric miss [dict get [lindex $gaps 0] message]
        return "the SA did not list its groups"
    }
    set groups {}
    foreach record [$fabric records MCMemberRecord] {
        if {![regexp {^ff1[[:xdigit:]]:401b:([[:xdigit:]]+)::ffff:ffff$} [dict get $record MGID] - key]} continue
        dict set groups [dict get $record MGID] [dict replace $record partition [format 0x%04x [expr {"0x$key" & 0x7fff}]]]
    }
    set hosts [$fabric select -where {node.role eq host state eq Active link.gbps > 0}]
    set memberships [ibis::tool::partitions::members [ibis::tool::partitions::keys $fabric $hosts]]
    # The SA lists only the groups of partitions that the asking port is in.
    set own [ibis::tool::partitions::members [ibis::tool::partitions::keys $fabric [$fabric ref -dr 0]]]
    set hidden [dict size [dict remove $memberships {*}[dict keys $own] {*}[lmap group [dict values $groups] {dict get $group partition}]]]
    set remarks [if {$hidden} {list "those of [count $hidden partition] cannot be seen from this port"}]
    dict for {mgid group} $groups {
        lassign [lmap key {partition P_Key MTU Rate} {dict get $group $key}] partition key mtu rate
        set title "the IPoIB group of $partition"
        if {($key & 0x7fff) != $partition} {
            found error fabric "$title has the P_Key $key" -advice "correct it in the subnet manager's partitions.conf"
        }
        set members [if {[dict exists $memberships $partition]} {concat {*}[dict values [dict get $memberships $partition]]}]
        set needed [expr {[string match *Gb/s $rate] ? [scan $rate %f] : 0}]
        set slowest Inf
        dict for {traits refs} [$fabric group {link.gbps PortInfo.MTUCap PortInfo.NeighborMTU planes} $members] {
            lassign $traits gbps most agreed planes
            # A value outside the enumeration reads as its number.
            if {$agreed ne "" && $agreed >= 256 && $agreed < $most} {set most $agreed}
            set gbps [expr {$gbps * max(1, [llength $planes])}]
            set slowest [expr {min($slowest, $gbps)}]
            if {$gbps < $needed} {
                found error $refs "at $gbps Gb/s it cannot join $title, which needs $rate" \
                    -advice "raise the link's rate, or lower the group's in partitions.conf"
            } elseif {$most ne "" && $most < $mtu} {
                found error $refs "with an MTU of $most it cannot join $title, which needs $mtu" \
                    -advice "lower the group's mtu in the subnet manager's partitions.conf"
            }
        }
        if {![llength $members] || !$needed || $slowest <= $needed} continue
        lappend remarks "$partition is set to $rate, and its members allow $slowest"
        if {![dict get $settings strict]} continue
        found warning fabric "$title is set to $rate, and all of its members allow $slowest Gb/s" \
            -advice "raise its rate in the subnet manager's partitions.conf"
    }
    join [list [count [dict size $groups] group] {*}[lrange $remarks 0 0]] "; "
}
