# The forwarding tables as rows, or as a paragraph for each switch, which is what programs read from a pipe.

package require ibis::tools

namespace eval ::ibis::tool::routes {
    namespace path ::ibis::tool
}

# Adds a row for each port that a switch sends something to. CHOSEN has the ports of some switches.
proc ::ibis::tool::routes::addEntries {report fabric multicast chosen} {
    variable ::ibis::tool::noRoute
    set entries [$fabric routing entries {*}[if {!$multicast} {list -unicast}]]
    set isText [expr {[$report form] eq "table" && !$ibis::format::columns}]
    set open {}
    foreach gap [$fabric gaps] {set isUnread([dict get $gap node],[dict get $gap port]) {}}
    foreach exits [ibis::fabric::chunks [dict get $entries exits]] texts [ibis::fabric::chunks [dict get $entries lids]] {
        set switches [lmap exit $exits {expr {$exit & ~255}}]
        # A table may name a port that its switch lacks.
        set refs [lmap exit $exits switch $switches count [$fabric column node.ports $switches] {
            expr {$exit - $switch > $count ? $switch : $exit}
        }]
        lassign [dict values [$fabric columns {node name peer.label state stale peer.stale} $refs]] ids names peers states nears fars
        set rows [lmap exit $exits ref $refs lids $texts id $ids name $names peer $peers state $states near $nears far $fars {
            set number [expr {$exit & 255}]
            if {[dict size $chosen] && (![dict exists $chosen $id]
                || [llength [dict get $chosen $id]] && $number ni [list {*}[dict get $chosen $id] $noRoute])} continue
            if {$number == $noRoute} {
                lassign {{} {} "not read"} number peer lids
            } elseif {$number && $ref == $exit && ($near || $far eq "1")} {
                set peer "an unread node"
            } elseif {$peer eq ""} {
                set peer [expr {$number == 0 ? "itself"
                    : $ref == $exit && $state ni {Down {}} || [info exists isUnread($id,$number)] ? "an unread node" : "nothing"}]
            }
            list $id $name $number $peer $lids
        }]
        if {!$isText} {$report add entries -lists $rows} else {$report text [Paragraphs $rows $multicast open]}
    }
    if {$isText} {$report text [Close open]}
}

# The variable holds the id and the multicast groups of a switch whose rows may go on.
proc ::ibis::tool::routes::Paragraphs {rows multicast openVariable} {
    upvar 1 $openVariable open
    set text ""
    foreach row $rows {
        lassign $row id name number peer lids
        if {![dict exists $open id] || [dict get $open id] ne $id} {
            append text [Close open] "Switch $id [nodeLabel [list name $name]]\n"
            set open [list id $id groups {}]
        }
        if {$multicast && [set at [string first 0x $lids]] >= 0} {
            dict with open {foreach mlid [string range $lids $at end] {dict lappend groups $mlid $number}}
            set lids [string range $lids 0 $at-2]
        }
        if {$number eq ""} {
            append text "  $lids\n"
        } elseif {$lids ne ""} {
            append text "  port " $number " to " $peer ": " $lids \n
        }
    }
    return $text
}

proc ::ibis::tool::routes::Close {openVariable} {
    upvar 1 $openVariable open
    if {![dict size $open]} return
    set lines [lmap {mlid exits} [lsort -stride 2 [dict get $open groups]] {
        string cat "  multicast $mlid: ports $exits\n"
    }]
    return [join $lines ""]\n
}
