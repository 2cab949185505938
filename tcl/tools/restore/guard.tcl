# For `restore`: the reasons to write nothing that only an old picture of the subnet can give.

package require ibis::tools::writing

namespace eval ::ibis::tool::restore {
    namespace path ::ibis::tool
}

# With -plan each reason is a gap. So is a doubt about the tables, with -partial.
proc ::ibis::tool::restore::Guard {saved live steps args} {
    set routed [lsort -unique [lmap step $steps {
        if {![string match *ForwardingTable [dict get $step attribute]]} continue
        dict get $step node
    }]]
    set lids [NewLids $live $steps]
    set doubts [if {[llength $routed]} {concat [MovedCables $saved $live $routed] [MovedLids $saved $live $lids]}]
    set dangers [TakenLids $live $lids]
    if {![dict get $args -plan]} {
        if {[llength $dangers]} {writing::stop "[lindex $dangers 0]: -ignore LID,LMC restores the rest"}
        if {[llength $doubts] && ![dict get $args -partial]} {
            writing::stop "[lindex $doubts 0]: -ignore '*ForwardingTable,*FDBTop' restores the rest, and -partial all of it"
        }
    }
    foreach message [concat $dangers $doubts] {$live miss $message}
}

# End port -> {LID LMC}, as they will be after the steps.
proc ::ibis::tool::restore::NewLids {live steps} {
    set ends [$live select endports]
    set lids {}
    foreach ref $ends lid [$live column lid $ends] lmc [$live column lmc $ends] {dict set lids $ref [list LID $lid LMC $lmc]}
    foreach step $steps {
        set fields [dict filter [dict get $step fields] key LID LMC]
        if {[dict get $step attribute] ne "PortInfo" || ![dict size $fields]} continue
        dict set lids [dict get $step ref] [dict merge [dict get $lids [dict get $step ref]] $fields {isNew 1}]
    }
    return $lids
}

# The planes of a port share its GUID, and its LID.
proc ::ibis::tool::restore::TakenLids {live lids} {
    set messages {}
    dict for {ref own} $lids {
        if {![dict exists $own isNew] || ![isLid [dict get $own LID]]} continue
        dict for {other theirs} $lids {
            if {$other == $ref || ![isLid [dict get $theirs LID]]} continue
            set bits [expr {max([dict get $own LMC], [dict get $theirs LMC])}]
            if {[dict get $own LID] >> $bits != [dict get $theirs LID] >> $bits
                    || [$live column guid $ref] eq [$live column guid $other]} continue
            lassign [$live column label [list $ref $other]] first second
            lappend messages "$first had LID [dict get $own LID], but $second now has LID [dict get $theirs LID]"
        }
    }
    return $messages
}

proc ::ibis::tool::restore::IsCabled {fabric id number} {
    try {expr {[dict get [$fabric port -id $id -port $number] peer] ne ""}} trap {IBIS ARGUMENT} {} {return 0}
}

# Tables made for cables that have moved would send packets astray.
proc ::ibis::tool::restore::MovedCables {saved live switches} {
    concat {*}[lmap id $switches {
        set then [concat {*}[lmap own [$saved ports -id $id] {list [dict get $own port] $own}]]
        lmap own [$live ports -id $id] {
            if {![dict exists $then [dict get $own port]]} continue
            set old [dict get $then [dict get $own port]]
            if {[dict get $old peer] eq "" || [dict filter $old key peer peerport] eq [dict filter $own key peer peerport]
                    || [dict get $own peer] eq "" && ![IsCabled $live [dict get $old peer] [dict get $old peerport]]} continue
            string cat "[label $own] no longer leads to [label [$saved port -id [dict get $old peer] -port [dict get $old peerport]]]"
        }
    }]
}

# One message, if the old tables do not know the LID of a port that may be carrying traffic.
proc ::ibis::tool::restore::MovedLids {saved live lids} {
    set ends [$saved select endports]
    foreach guid [$saved column guid $ends] lid [$saved column lid $ends] {set had($guid) $lid}
    set active [$live select endports -where {state eq Active}]
    foreach ref $active guid [$live column guid $active] {
        set lid [dict get $lids $ref LID]
        if {![isLid $lid] || [info exists had($guid)] && $had($guid) == $lid} continue
        return [list "[lindex [$live column label $ref] 0] is Active with LID $lid, and the old tables have no such route to it"]
    }
}
