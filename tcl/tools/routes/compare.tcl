# The changes from one set of forwarding tables to another. What one side did not read has none.

package require ibis::tools::routes

# For each destination: its LID before and after, and its name. A destination is a port, and the
# place of the LID in that port's range, so that giving out new LIDs changes no route.
proc ::ibis::tool::routes::Destinations {old new} {
    set destinations {}
    foreach tables [list $old $new] side {0 1} {
        set seen {}
        foreach {lid owner} [lsort -stride 2 -integer [dict get $tables lids]] {
            set port [list [dict get $owner node] [dict get $owner port]]
            dict incr seen $port
            set key [list $port [dict get $seen $port]]
            set row [expr {[dict exists $destinations $key] ? [dict get $destinations $key] : {{} {}}}]
            dict set destinations $key [list {*}[lreplace [lrange $row 0 1] $side $side $lid] \
                [dict get $owner name]]
        }
    }
    # A port that one side lacks may still have its entries there, unless its LID is another's.
    lmap row [dict values $destinations] {
        if {[set side [lsearch -exact [lrange $row 0 1] ""]] >= 0} {
            set tables [lindex [list $old $new] $side]
            set lid [lindex $row [expr {1 - $side}]]
            if {![dict exists $tables lids $lid]} {lset row $side $lid} elseif {[llength [dict get $tables gaps]]} continue
        }
        set row
    }
}

proc ::ibis::tool::routes::Entry {table lid} {
    if {$lid ne "" && [lindex $table $lid] != $ibis::tool::noRoute} {lindex $table $lid}
}

# Whether tables that lack a switch show that it is not there: they are complete, or have a neighbour
# of it whose port is not cabled to something unread.
proc ::ibis::tool::routes::IsAbsent {switch tables} {
    foreach link [dict values [dict get $switch links]] {
        if {![dict exists $tables switches [dict get $link node]]} continue
        set links [dict get $tables switches [dict get $link node] links]
        if {![dict exists $links [dict get $link port]] || [dict get $links [dict get $link port] node] ne ""} {return 1}
    }
    expr {![llength [dict get $tables gaps]]}
}

proc ::ibis::tool::routes::compare {old new} {
    set destinations [Destinations $old $new]
    set sameLids [expr {![llength [lmap row $destinations {
        if {[lindex $row 0] eq [lindex $row 1]} continue
    }]]}]
    set changes {}
    dict for {id switch} [dict merge [dict get $old switches] [dict get $new switches]] {
        set subject [list node $id name [dict get $switch name]]
        if {![dict exists $new switches $id]} {
            if {[IsAbsent $switch $new]} {lappend changes [list change switch-lost {*}$subject]}
            continue
        }
        if {![dict exists $old switches $id]} {
            if {[IsAbsent $switch $old]} {lappend changes [list change switch-added {*}$subject]}
            continue
        }
        if {[dict exists $old switches $id unicast] && [dict exists $switch unicast]} {
            set before [dict get $old switches $id unicast]
            set after [dict get $switch unicast]
            ibis::files::blaming "the tables differ in [llength $changes] entries or more: " {
                ibis::files::need [expr {([llength $changes] + [llength $destinations]) * 2000}]
            }
            foreach row [expr {$sameLids && [binary format c* $before] eq [binary format c* $after] ? {} : $destinations}] {
                lassign $row oldLid lid name
                if {[Entry $before $oldLid] eq [Entry $after $lid]} continue
                lappend changes [list change unicast {*}$subject \
                    lid [expr {$lid eq "" ? $oldLid : $lid}] destination $name \
                    old [Entry $before $oldLid] new [Entry $after $lid]]
            }
        }
        if {[dict exists $old switches $id multicast] && [dict exists $switch multicast]} {
            set sides [list [dict get $old switches $id multicast] [dict get $switch multicast]]
            foreach mlid [lsort -integer [dict keys [dict merge {*}$sides]]] {
                lassign [lmap side $sides {if {[dict exists $side $mlid]} {dict get $side $mlid}}] \
                    before after
                if {$before eq $after} continue
                lappend changes [list change multicast {*}$subject lid $mlid old $before new $after]
            }
        }
    }
    return $changes
}

# One row for all LIDs that moved between the same ports of a switch.
proc ::ibis::tool::routes::moves {changes} {
    set groups {}
    foreach change $changes {dict lappend groups [dict remove $change lid destination] $change}
    lmap {change members} $groups {
        set row [list [string map {- " "} [dict get $change change]] [dict get $change name]]
        if {![dict exists $change old]} {lappend row [dict get $change node] ""} else {
            set sides [lmap side {old new} {
                set exits [dict get $change $side]
                expr {[llength $exits] ? "port [join $exits ,]" : "no route"}
            }]
            lappend row [join $sides " -> "] [some [lmap member $members {dict get $member lid}] \
                [dict get [dict merge {destination {}} [lindex $members 0]] destination]]
        }
    }
}
