# What a picture shows, as a graph: a dict of `nodes`, by id, and of `edges`. An edge has the ends
# of its cable as `a` and `b`, and the two nodes that stand for them in the picture as `between`.

package require ibis::fabric::places
package require ibis::tools::countersweep
package require ibis::tools::linkrules
package require ibis::tools::shape

namespace eval ::ibis::tool::draw {
    namespace path ::ibis::tool
}

# Returns two dicts by ref: the error counters that are above zero, and why a port was not read.
proc ::ibis::tool::draw::Erring {fabric ports} {
    $fabric confirm
    set countable [counters::countable $fabric $ports]
    set refs [counters::erring $fabric $countable]
    lassign {} erring unread
    dict for {name found} [counters::values $fabric $refs $ibis::tool::counters::errors] {
        foreach ref $refs value [lindex $found 0] {if {$value ne "" && $value} {dict lappend erring $ref $name}}
    }
    foreach ref [counters::unread $fabric $ports] {dict set unread $ref "its counters were not read"}
    foreach ref [$fabric filter $ports {stale eq 1}] {dict set unread $ref "the saved fabric was not confirmed here"}
    list $erring $unread
}

proc ::ibis::tool::draw::Ends {fabric refs} {
    rowsOf [$fabric columns {node name port lid} $refs]
}

# A node that did not answer is drawn too, and one that answered only in part has its `gaps`.
# One that is cabled unevenly has those `findings`.
proc ::ibis::tool::draw::Graph {fabric judgement erring unread} {
    set blank {hosts 0 members 1 gaps {} findings {}}
    foreach node [$fabric nodes] {dict set nodes [dict get $node id] [dict merge $node $blank]}
    foreach finding [shape::findings $fabric] {
        dict update nodes [dict get $finding node] node {dict lappend node findings $finding}
    }
    foreach gap [$fabric gaps] {
        set id [dict get $gap node]
        if {$id eq "" || [dict get $gap attribute] eq "NodeInfo"} continue
        dict set nodes $id gaps [list {*}[dict get $nodes $id gaps] [dict get $gap message]]
        if {[dict get $gap attribute] eq "PortInfo" && [dict get $gap port]} {
            set ref [expr {[$fabric ref -id $id] / 256 * 256 + [dict get $gap port]}]
            dict set unread $ref "its state was not read"
        }
    }
    lassign $judgement refs verdicts indexes
    set peers [$fabric column peer.ref $refs]
    set edges [lmap ref $refs peer $peers a [Ends $fabric $refs] b [Ends $fabric $peers] index $indexes {
        set link [lindex $verdicts $index]
        lassign {} errors doubts
        foreach end [list $ref $peer] {
            if {[dict exists $erring $end]} {lappend errors {*}[dict get $erring $end]}
            if {[dict exists $unread $end]} {lappend doubts [dict get $unread $end]}
        }
        set fault [expr {"inactive" in [dict get $link flags] ? "inactive" : $errors ne "" ? "errors"
            : [dict get $link faulty] ? "slow" : $doubts ne "" ? "unchecked"
            : "unknown" in [dict get $link flags] ? "unknown" : ""}]
        set remark [if {[dict get $link faulty] || $fault eq "unknown"} {list [dict get $link remark]}]
        dict create a $a b $b between [list [dict get $a node] [dict get $b node]] fault $fault \
            remark [join [concat $remark [lsort -unique $errors] [lsort -unique $doubts]] "; "] \
            caption [switch -- $fault {
                inactive {dict get $link state}
                errors {string cat [if {[dict get $link faulty]} {string cat [rate $link] ", "}] errors}
                unchecked {string cat ?}
                default {rate $link}
            }]
    }]
    foreach gap [$fabric gaps] {
        if {[dict get $gap attribute] ne "NodeInfo" || [dict get $gap node] eq ""} continue
        set id ?[dict size $nodes]
        dict set nodes $id [dict create id $id name ? type Unread role {} lid {} {*}$blank]
        lappend edges [dict create a [dict filter $gap key node name port] b [list node $id name ? port 0] \
            between [list [dict get $gap node] $id] fault unread remark [dict get $gap message] caption ""]
    }
    dict create nodes $nodes edges $edges
}

proc ::ibis::tool::draw::Neighbours {graph} {
    set neighbours [dict map {id -} [dict get $graph nodes] {list}]
    foreach edge [dict get $graph edges] {
        lassign [dict get $edge between] a b
        dict lappend neighbours $a $b
        dict lappend neighbours $b $a
    }
    return $neighbours
}

# Node -> tier. Leaves are the switches with many hosts, as a manager's host may hang on a spine.
proc ::ibis::tool::draw::Tiers {graph} {
    set nodes [dict get $graph nodes]
    set neighbours [Neighbours $graph]
    set hosts [dict map {id node} $nodes {
        if {[dict get $node type] ne "Switch"} continue
        llength [lmap peer [dict get $neighbours $id] {
            if {[dict get $nodes $peer role] ni {host router}} continue
        }]
    }]
    set most [tcl::mathfunc::max 1 {*}[dict values $hosts]]
    set leaves [dict keys [dict filter $hosts script {id count} {expr {$count * 4 > $most}}]]
    set tiers [tiers $neighbours $leaves [dict keys $hosts]]
    set row 0
    dict map {id node} $nodes {
        if {[dict exists $tiers $id]} {
            expr {[dict get $tiers $id] + 1}
        } elseif {![dict size $tiers]} {
            # Adapters that are cabled to each other stand one above the other.
            incr row
        } else {
            set peer [lindex [dict get $neighbours $id] 0]
            expr {[dict exists $tiers $peer] ? [dict get $tiers $peer] : 0}
        }
    }
}

# The nodes at the FOCUS, which is a dict of ids and their ports. A cable is at both its ends, and an
# adapter is at its switch too if WIDELY.
proc ::ibis::tool::draw::Centre {fabric focus widely} {
    set centre $focus
    dict for {id numbers} $focus {
        set node [$fabric ref -id $id]
        if {![llength $numbers] && (!$widely || [$fabric column type $node] eq "Switch")} continue
        set cabled [$fabric select -of $node -where [list peer ne {} {*}[if {[llength $numbers]} {list port in $numbers}]]]
        foreach peer [$fabric column peer $cabled] {dict set centre $peer {}}
    }
    dict keys $centre
}

# Node id -> its distance in links from the CENTRE, for the nodes within HOPS.
proc ::ibis::tool::draw::Surroundings {fabric centre hops} {
    foreach id $centre {dict set near $id 0}
    set wave [lmap id $centre {$fabric ref -id $id}]
    for {set distance 1} {$distance <= $hops && [llength $wave]} {incr distance} {
        set refs [$fabric select -of $wave -where {peer ne {}}]
        set wave [lmap peer [$fabric column peer $refs] ref [$fabric column peer.ref $refs] type [$fabric column peer.type $refs] {
            if {[dict exists $near $peer]} continue
            dict set near $peer $distance
            if {$type ne "Switch"} continue
            set ref
        }]
    }
    return $near
}

# Whether a link between two nodes is a part of the surroundings: one between two at their rim is not.
proc ::ibis::tool::draw::IsWithin {near hops a b} {
    expr {[dict exists $near $a] && [dict exists $near $b] && min([dict get $near $a], [dict get $near $b]) < max(1, $hops)}
}

# The part of a graph that is NEAR, with the silent nodes there. The nodes of the FOCUS are marked,
# and each of its cables gets the number of its port on the switch as `focus`.
proc ::ibis::tool::draw::Crop {graph near hops focus} {
    dict with graph {}
    set kept [dict filter $nodes script {id -} {dict exists $near $id}]
    set edges [lmap edge $edges {
        lassign [dict get $edge between] a b
        if {[dict get $edge fault] eq "unread" && [IsWithin $near $hops $a $a]} {
            dict set kept $b [dict get $nodes $b]
        } elseif {![IsWithin $near $hops $a $b]} continue
        foreach side {b a} {
            lassign [list [dict get $edge $side node] [dict get $edge $side port]] id number
            if {[dict exists $focus $id] && (![llength [dict get $focus $id]] || $number in [dict get $focus $id])} {
                dict set edge focus [expr {[dict get $nodes $id type] eq "Switch" ? $number : [dict get $edge a port]}]
            }
        }
        set edge
    }]
    dict for {id distance} $near {dict set kept $id distance $distance}
    foreach id [dict keys $focus] {dict set kept $id focus 1}
    dict create nodes $kept edges $edges
}

# The numbers of `switches`, `cas`, aggregation nodes (`inner`), `nodes` and `links`.
proc ::ibis::tool::draw::Census {graph} {
    set census {switches 0 cas 0 inner 0 routers 0}
    dict for {- node} [dict get $graph nodes] {
        if {[dict get $node type] eq "Unread"} continue
        dict incr census [dict get {switch switches host cas aggregation inner router routers} [dict get $node role]]
    }
    dict replace $census nodes [tcl::mathop::+ {*}[dict values $census]] \
        links [llength [lmap edge [dict get $graph edges] {if {[dict get $edge fault] eq "unread"} continue}]]
}
