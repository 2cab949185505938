# Makes a large graph small, and leaves in view what is wrong.

package require ibis::tools::draw::graph

namespace eval ::ibis::tool::draw {
    # The most nodes that stand alone because of their faults.
    variable mostAlone 64
}

# Turns each host with no faulty link into a count on its switches. Aggregation nodes go uncounted.
proc ::ibis::tool::draw::FoldHosts {graph} {
    dict with graph {}
    set folded [dict filter $nodes script {id node} {
        expr {[dict get $node type] eq "CA" && ![llength [dict get $node gaps]]
            && ![llength [dict get $node findings]] && ![IsCentral $node]}
    }]
    # Where little was read, the title and the links between switches say so.
    set unchecked [llength [lmap edge $edges {if {[dict get $edge fault] ne "unchecked"} continue}]]
    set plain [list "" unknown {*}[lrepeat [expr {$unchecked > $::ibis::tool::draw::mostAlone}] unchecked]]
    foreach edge $edges {
        set ends [dict get $edge between]
        # The first end is a switch if either is.
        if {[dict get $edge fault] ni $plain || [dict get $nodes [lindex $ends 0] type] ne "Switch"} {
            foreach id $ends {dict unset folded $id}
        }
    }
    set carried {}
    set edges [lmap edge $edges {
        if {![dict exists $folded [dict get $edge b node]]} {set edge} else {
            set id [dict get $edge b node]
            if {[dict get $nodes $id role] eq "host"} {dict set carried [dict get $edge a node] $id {}}
            continue
        }
    }]
    dict for {id hosts} $carried {dict set nodes $id hosts [dict size $hosts]}
    if {[dict size $folded] < [dict size $nodes]} {set nodes [dict remove $nodes {*}[dict keys $folded]]}
    dict create nodes $nodes edges $edges
}

proc ::ibis::tool::draw::IsCentral {node} {
    expr {[dict exists $node distance] && [dict get $node distance] == 0}
}

# Switch -> the name of its group. Like leaves share their spines, and like switches of a higher
# tier are cabled to the same groups below them.
proc ::ibis::tool::draw::LikeSwitches {graph tiers} {
    set neighbours [Neighbours $graph]
    lassign {} byTier groups
    dict for {id node} [dict get $graph nodes] {
        if {[dict get $node type] eq "Switch"} {
            dict lappend byTier [dict get $tiers $id] $id
            dict set groups $id $id
        }
    }
    foreach {tier ids} [lsort -stride 2 -integer $byTier] {
        set links {}
        foreach id $ids {
            set counts {}
            foreach peer [dict get $neighbours $id] {
                if {[dict exists $groups $peer] && [dict get $tiers $peer] == ($tier == 1 ? 2 : $tier - 1)} {
                    dict incr counts [dict get $groups $peer]
                }
            }
            dict set links $id $counts
        }
        foreach group [shape::groups $links] {
            foreach id $group {
                # A small switch with hosts may hang on the spines, as the cores do.
                set roles [lmap peer [dict get $neighbours $id] {dict get $graph nodes $peer role}]
                dict set groups $id [list [lindex $group 0] [expr {"host" in $roles}]]
            }
        }
    }
    return $groups
}

# The nodes that keep a box of their own, as the keys of a dict. The rarest kinds of fault come
# first, since a fault that is everywhere shows well enough on the lines between groups.
proc ::ibis::tool::draw::Alone {graph groups} {
    variable mostAlone
    dict with graph {}
    set kinds {}
    # One silent switch shows at every switch of a group.
    foreach edge $edges {
        set id [lindex [dict get $edge between] 0]
        if {[dict get $edge fault] eq "unread" && [dict exists $groups $id]} {dict set silences [dict get $groups $id] $id {}}
    }
    foreach edge $edges {
        set id [lindex [dict get $edge between] 0]
        if {[dict get $edge fault] eq "" || [dict get $edge fault] eq "unread" && [dict exists $groups $id]
            && [dict size [dict get $silences [dict get $groups $id]]] > 2} continue
        foreach id [dict get $edge between] {dict set kinds [dict get $edge fault] $id {}}
    }
    set neighbours [Neighbours $graph]
    dict for {id node} $nodes {
        if {[IsCentral $node]} {dict set kinds central $id {}}
        if {[llength [dict get $node gaps]]} {dict set kinds gaps $id {}}
        foreach finding [dict get $node findings] {
            foreach each [list $id {*}[if {[dict get $node type] ne "Switch"} {dict get $neighbours $id}]] {
                dict set kinds [dict get $finding check] $each {}
            }
        }
    }
    set alone {}
    foreach kind [lsort -integer -index 0 [lmap {name ids} $kinds {list [expr {$name eq "central" ? 0 : [dict size $ids]}] $ids}]] {
        set more [dict merge $alone [lindex $kind 1]]
        if {[dict size $more] <= $mostAlone} {set alone $more}
    }
    return $alone
}

# Gives the switches of each of the GROUPS one box. With ENDS, so do the other nodes on a group.
proc ::ibis::tool::draw::Merge {graph groups ends} {
    set alone [Alone $graph $groups]
    set neighbours [Neighbours $graph]
    dict with graph {}
    set groups [dict remove $groups {*}[dict keys $alone]]
    set boxes {}
    dict for {id node} $nodes {
        set key $id
        if {[dict exists $groups $id]} {
            set key [dict get $groups $id]
        } elseif {$ends && [dict get $node type] ne "Switch" && ![dict exists $alone $id]} {
            set key [list [dict get $node type] [dict get $node role] [lsort -unique [lmap peer [dict get $neighbours $id] {
                if {[dict exists $groups $peer]} {dict get $groups $peer} else {set peer}
            }]]]
        }
        dict lappend boxes $key $node
    }
    set nodes {}
    foreach members [dict values $boxes] {
        set box [Box $members]
        dict set nodes [dict get $box id] $box
        foreach node $members {set boxOf([dict get $node id]) [dict get $box id]}
    }
    dict create nodes $nodes edges [lmap edge $edges {
        dict set edge between [lmap id [dict get $edge between] {set boxOf($id)}]
    }]
}

# One node that stands for these. It has the id of the first by name, and all `names` in order.
proc ::ibis::tool::draw::Box {members} {
    if {[llength $members] == 1} {return [lindex $members 0]}
    set members [lmap pair [lsort -dictionary -index 0 [lmap node $members {list [dict get $node name] $node}]] {lindex $pair 1}]
    foreach key {name hosts gaps findings} {set all($key) [lmap node $members {dict get $node $key}]}
    dict replace [dict remove [lindex $members 0] focus] members [llength $members] names $all(name) \
        hosts [tcl::mathop::+ {*}$all(hosts)] gaps [concat {*}$all(gaps)] findings [concat {*}$all(findings)]
}
