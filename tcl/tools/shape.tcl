# What is uneven in a fabric's cabling. Each switch and host is judged by its like, so no plan is needed.

package require ibis::tools

namespace eval ::ibis::tool::shape {
    namespace path ::ibis::tool
    namespace export findings groups
}

# Returns the findings `uplinks` and `rail`. Each has a few words for a picture as `brief`, and
# one about a whole group has its `nodes`.
proc ::ibis::tool::shape::findings {fabric} {
    lassign {} names trunks hosts adapters
    set refs [$fabric select nodes]
    foreach id [$fabric column node $refs] name [$fabric column name $refs] {dict set names $id $name}
    foreach id [$fabric column node [$fabric filter $refs {type eq Switch}]] {
        dict set trunks $id {}
        dict set hosts $id 0
    }
    set refs [$fabric select -type Switch -where {peer.type eq Switch}]
    foreach id [$fabric column node $refs] peer [$fabric column peer $refs] {
        if {$peer ne $id} {dict update trunks $id counts {dict incr counts $peer}}
    }
    lassign [dict values [$fabric columns {node port peer peerport} \
        [$fabric select -type Switch -where {peer.node.role eq host}]]] ids ports peers entries
    foreach id $ids port $ports peer $peers entry $entries {
        dict incr hosts $id
        lappend adapters [list $id $port $peer $entry]
    }
    # A port that was not read may have the uplink that seems to be missing.
    set unread {}
    foreach gap [$fabric gaps] {
        if {[dict get $gap attribute] in {NodeInfo PortInfo}} {dict incr unread [dict get $gap node]}
    }
    concat [Uplinks $names $trunks $hosts $unread] [Rails $names $adapters]
}

proc ::ibis::tool::shape::Finding {check brief message args} {
    dict replace [ibis::report::finding $check warning $message {*}$args] brief $brief
}

# Switch -> its distance from the leaves. A spine may have a few hosts too, but far fewer than they.
proc ::ibis::tool::shape::Levels {trunks hosts} {
    set leaves [lmap {id count} $hosts {
        set lead 0
        foreach peer [dict keys [dict get $trunks $id]] {
            if {[set theirs [dict get $hosts $peer]]} {incr lead [expr {$theirs >= 2 * $count ? 1 : -1}]}
        }
        if {!$count || $lead > 1} continue
        set id
    }]
    if {[llength $leaves]} {tiers [dict map {id counts} $trunks {dict keys $counts}] $leaves [dict keys $trunks]}
}

# Lists of the switches that are alike: they share at least half of the switches above them.
# UPLINKS has for each switch a dict of those.
proc ::ibis::tool::shape::groups {uplinks} {
    set kinds {}
    dict for {id counts} $uplinks {
        if {[dict size $counts]} {dict lappend kinds [lsort [dict keys $counts]] $id}
    }
    set kinds [lmap {uppers ids} $kinds {list [llength $ids] [llength $uppers] $uppers $ids}]
    set groups {}
    foreach kind [lsort -integer -decreasing -index 0 [lsort -integer -decreasing -index 1 $kinds]] {
        lassign $kind - size uppers ids
        set shared {}
        foreach upper $uppers {
            if {[info exists below($upper)]} {foreach group $below($upper) {dict incr shared $group}}
        }
        lassign [lsort -stride 2 -index 1 -integer -decreasing $shared] group count
        if {$group eq "" || 2 * $count < $size} {
            set group [dict size $groups]
            foreach upper $uppers {lappend below($upper) $group}
        }
        dict lappend groups $group {*}$ids
    }
    dict values $groups
}

# The highest of these numbers that a third of them reach, and two at least if there are more than two.
proc ::ibis::tool::shape::Usual {numbers} {
    set count [llength $numbers]
    lindex [lsort -integer -decreasing $numbers] [expr {$count < 3 ? 0 : max(1, ($count - 1) / 3)}]
}

proc ::ibis::tool::shape::Sum {counts} {
    tcl::mathop::+ {*}[dict values $counts]
}

# What a switch of this group usually has: its links to each switch above, their sum, and its hosts.
proc ::ibis::tool::shape::Norm {group uplinks hosts} {
    set seen {}
    foreach id $group {dict for {upper count} [dict get $uplinks $id] {dict lappend seen $upper $count}}
    set pattern [dict map {upper counts} $seen {
        # A small switch with hosts that hangs on a few leaves is no spine.
        if {4 * [llength $counts] < ([dict get $hosts $upper] ? 3 : 2) * [llength $group]} continue
        Usual [concat $counts [lrepeat [expr {[llength $group] - [llength $counts]}] 0]]
    }]
    set sums [lmap id $group {Sum [dict filter [dict get $uplinks $id] key {*}[dict keys $pattern]]}]
    list $pattern [Usual $sums] [Usual [lmap id $group {dict get $hosts $id}]]
}

proc ::ibis::tool::shape::Uplinks {names trunks hosts unread} {
    set levels [Levels $trunks $hosts]
    set uplinks [dict map {id level} $levels {
        dict filter [dict get $trunks $id] script {peer -} {expr {[dict get $levels $peer] > $level}}
    }]
    lassign {} findings norms
    foreach group [groups $uplinks] {
        lassign [Norm $group $uplinks $hosts] pattern usual usualHosts
        dict lappend norms [dict get $levels [lindex $group 0]] [list $usual $usualHosts $group]
        set differences [lmap id $group {Differences $names [dict get $uplinks $id] $pattern}]
        set isRegular [expr {[llength $group] > 3
            && 4 * [llength [lsearch -all -exact $differences {{} {}}]] >= 3 * [llength $group]}]
        foreach id $group difference $differences {
            lassign $difference fewer more
            set has [Sum [dict get $uplinks $id]]
            # With few hosts and few uplinks, or none to a spine, it is another kind of switch.
            if {2 * $has < $usual && 2 * [dict get $hosts $id] < $usualHosts
                || ![dict size [dict filter [dict get $uplinks $id] key {*}[dict keys $pattern]]]} continue
            if {$has + ([dict exists $unread $id] ? [dict get $unread $id] : 0) < $usual} {
                set message "it has [count $has uplink], where similar switches have $usual"
                set brief "$has of $usual uplinks"
            } elseif {$has == $usual && $isRegular && [llength $fewer] in {1 2}} {
                set message "it has more links than similar switches to [Few $more], and fewer to others"
                set brief "uplink astray"
            } else continue
            lappend findings [Finding uplinks $brief $message node $id name [dict get $names $id] \
                {*}[if {[llength $fewer]} {list advice "check its cables to [Few $fewer]"}]]
        }
    }
    lappend findings {*}[Stranded $names $trunks $uplinks $unread]
    concat [lsort -dictionary -index 7 $findings] {*}[lmap level [dict values $norms] {ShortGroups $names $level $unread}]
}

# A switch with no uplink at all is in no group. Its like are those that serve the same switches below.
proc ::ibis::tool::shape::Stranded {names trunks uplinks unread} {
    set siblings {}
    dict for {id counts} $uplinks {
        set below [lsort [dict keys [dict remove [dict get $trunks $id] {*}[dict keys $counts]]]]
        if {[llength $below]} {dict lappend siblings $below $id}
    }
    concat {*}[lmap group [dict values $siblings] {
        # A switch that hangs on this group alone is a spare, and no level above it.
        set sums [lmap id $group {
            Sum [dict filter [dict get $uplinks $id] script {upper -} {dict size [dict remove [dict get $trunks $upper] {*}$group]}]
        }]
        if {2 * [llength [lsearch -all -exact $sums 0]] > [llength $sums]} continue
        set usual [Usual [lsearch -all -inline -not -exact $sums 0]]
        lmap id $group has $sums {
            if {$has || [dict exists $unread $id]} continue
            Finding uplinks "0 of $usual uplinks" "it has 0 uplinks, where similar switches have $usual" \
                node $id name [dict get $names $id] advice "check its cables to the switches above it"
        }
    }]
}

# The labels of the switches to which these uplinks are fewer than the pattern's, and more.
proc ::ibis::tool::shape::Differences {names counts pattern} {
    lassign {} fewer more
    dict for {upper -} [dict merge $pattern $counts] {
        lassign [lmap side [list $counts $pattern] {expr {[dict exists $side $upper] ? [dict get $side $upper] : 0}}] has usual
        if {$has != $usual} {lappend [expr {$has < $usual ? "fewer" : "more"}] [exactLabel [list node $upper name [dict get $names $upper]]]}
    }
    list $fewer $more
}

proc ::ibis::tool::shape::Few {labels} {
    few [lsort -dictionary $labels]
}

# When a switch is lost, all below it lack the same uplink, which shows only beside the other groups.
proc ::ibis::tool::shape::ShortGroups {names norms unread} {
    set usual [lindex [lsort -integer -index 0 $norms] [expr {[llength $norms] / 2}]]
    lassign $usual most mostHosts mostGroup
    if {3 * [llength [lsearch -all -exact -index 0 $norms $most]] < 2 * [llength $norms]} return
    lmap norm $norms {
        lassign $norm has hosts group
        if {$has >= $most || 2 * $has < $most || 2 * $hosts < $mostHosts || [llength $group] < 2
            || 2 * [llength $group] < [llength $mostGroup] || [dict exists $unread [lindex $group 0]]} continue
        set finding [Finding uplinks "$has of $most uplinks" "it and [expr {[llength $group] - 1}] more beside it have\
            [count $has uplink] each, where similar switches have $most" node [lindex $group 0] \
            name [dict get $names [lindex $group 0]] advice "look for a switch above them that is off"]
        dict set finding nodes $group
    }
}

# On a fabric with rails, each leaf has the same adapter of all its hosts, such as mlx5_2. ADAPTERS
# are lists of a leaf, its port, an adapter and its port.
proc ::ibis::tool::shape::Rails {names adapters} {
    set hosts {}
    foreach adapter $adapters {
        if {![regexp {^\s*(\S+)\s+(\S+\d)\s*$} [dict get $names [lindex $adapter 2]] - host rail]
            || [string match localhost* $host]} continue
        dict set hosts $host [list $rail [lindex $adapter 3]] $adapter
    }
    set hosts [dict filter $hosts script {- own} {expr {[dict size $own] > 1}}]
    set leaves {}
    dict for {host own} $hosts {
        dict for {rail adapter} $own {dict lappend leaves [lindex $adapter 0] [list $rail [dict size $own]]}
    }
    lassign {0} lead rails
    dict for {leaf members} $leaves {
        set counts {}
        foreach member $members {dict incr counts [lindex $member 0]}
        lassign [lsort -stride 2 -index 1 -integer -decreasing $counts] rail count
        if {$count < 2 || 2 * $count <= [llength $members]} {set count 0} else {
            dict set rails $leaf [list $rail [Usual [lmap member $members {lindex $member 1}]]]
            set known($rail) {}
        }
        incr lead [expr {3 * $count - 2 * [llength $members]}]
    }
    if {$lead < 0} return
    lmap {host own} $hosts {
        set wrong [dict filter $own script {rail adapter} {
            if {![dict exists $rails [lindex $adapter 0]]} continue
            lassign [dict get $rails [lindex $adapter 0]] usual size
            # Hosts of another make have other names for their adapters, or far fewer of them.
            expr {$rail ne $usual && [info exists known($rail)] && 2 * [dict size $own] > $size
                && [regsub -all {\d+$} [lindex $rail 0] ""] eq [regsub -all {\d+$} [lindex $usual 0] ""]}
        }]
        if {![dict size $wrong]} continue
        WrongRail $names $rails $wrong
    }
}

proc ::ibis::tool::shape::WrongRail {names rails wrong} {
    set ends [lmap adapter [dict values $wrong] {
        label [list name [dict get $names [lindex $adapter 2]] port [lindex $adapter 3]]
    }]
    set found [lmap adapter [dict values $wrong] {lindex [dict get $rails [lindex $adapter 0]] 0}]
    lassign [lindex $wrong 1] leaf leafPort id port
    set message "it is on the rail of [ibis::format::text [lindex $found 0 0]]"
    if {[llength $ends] > 1} {append message ", and [expr {[llength $ends] - 1}] more of this host's adapters are astray"}
    set advice "move the cable to a leaf of its own rail, or to the adapter [ibis::format::text [lindex $found 0 0]]"
    if {[llength $ends] == 2 && [lreverse $found] eq [dict keys $wrong]} {
        set message "it and [ibis::format::text [lindex $found 0 0]] are on each other's rails"
        set advice "swap these two: the cables at [join $ends " and "]"
    }
    Finding rail "wrong rail" $message node $id name [dict get $names $id] port $port \
        peer [exactLabel [list node $leaf name [dict get $names $leaf] port $leafPort]] advice $advice
}
