# Forwarding tables as plain data: what `routes` returns, saves and compares.

package require ibis::tools::routes

# Returns a dict of `lids`, each with its port, and of `switches`: those of REFS.
proc ::ibis::tool::routes::tables {fabric multicast refs} {
    set held [$fabric routing tables {*}[if {!$multicast} {list -unicast}]]
    set lids {}
    set owners [dict values [dict get $held owners]]
    set columns [$fabric columns {node name port planes stale} $owners]
    foreach lid [dict keys [dict get $held owners]] id [dict get $columns node] name [dict get $columns name] \
            number [dict get $columns port] planes [dict get $columns planes] stale [dict get $columns stale] {
        if {$stale ne "1"} {dict set lids $lid [list node $id name $name port $number {*}[if {[llength $planes]} {list planes $planes}]]}
    }
    set links [Links $fabric $refs]
    set switches {}
    foreach ref $refs id [$fabric column node $refs] name [$fabric column name $refs] count [$fabric column node.ports $refs] {
        set switch [list name $name ports $count links [if {[dict exists $links $id]} {dict get $links $id}]]
        if {[dict exists $held tables $ref lft]} {
            binary scan [dict get $held tables $ref lft] cu* unicast
            lappend switch unicast $unicast
        }
        dict set switches $id [dict merge $switch [dict remove [dict get $held tables $ref] lft]]
    }
    dict create lids $lids switches $switches
}

# Switch -> port -> the other end. That of a node which was not read has no `node`.
proc ::ibis::tool::routes::Links {fabric switches} {
    set links {}
    set refs [$fabric select -of $switches -where {peer ne {}}]
    lassign [dict values [$fabric columns {node port peer peer.name peerport link.state peer.node.role} $refs]] \
        ids numbers peers names entries states roles
    foreach id $ids number $numbers peer $peers name $names entry $entries state $states role $roles {
        dict set links $id $number [list node $peer name $name port $entry state $state \
            {*}[if {$role in {host aggregation}} {list role $role}]]
    }
    foreach gap [$fabric gaps] {
        lassign [list [dict get $gap node] [dict get $gap port]] id number
        if {$number > 0 && ![dict exists $links $id $number]} {dict set links $id $number {node {} name {} port 0 state {}}}
    }
    return $links
}

# Adds to each switch its `exits`: for each port, the LIDs that it sends there.
proc ::ibis::tool::routes::withExits {switches} {
    # All lists share these numbers.
    set numbers {}
    dict map {id switch} $switches {
        if {[dict exists $switch unicast]} {
            set unicast [dict get $switch unicast]
            while {[llength $numbers] < [llength $unicast]} {lappend numbers [llength $numbers]}
            array unset groups
            foreach exit $unicast lid [lrange $numbers 0 [llength $unicast]-1] {lappend groups($exit) $lid}
            dict set switch exits [lsort -stride 2 -integer [array get groups]]
        }
        set switch
    }
}
