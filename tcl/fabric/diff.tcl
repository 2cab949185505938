# The verb `diff`: what changed from one fabric to another.

package require ibis::fabric

namespace eval ::ibis::fabric::diff {
    namespace path ::ibis::fabric

    variable endShape {dict {port number}}
    variable shape [list list [list dict [list \
        port number ends [list list $endShape] newends [list list $endShape]]]]
}

proc ::ibis::fabric::diff::Verb {port args} {
    set given [ibis::parse diff $args]
    set newer [if {[dict exists $given new]} {dict create fabric [dict get $given new]}]
    using $port [dict create fabric [dict get $given old]] old {
        using $port $newer new {compare $old $new}
    }
}

proc ::ibis::fabric::diff::compare {oldFabric newFabric} {
    set old [Side $oldFabric $newFabric]
    set new [Side $newFabric $oldFabric]
    set partners [Partners $old $new]
    set exact [expr {[dict get $old source] eq "walk" && [dict get $new source] eq "walk"}]
    concat [NodeChanges $old $new $partners $exact] [LinkChanges $old $new $partners] \
        [LidChanges $old $new $partners]
}

# The part of FABRIC that may differ from OTHER.
proc ::ibis::fabric::diff::Side {fabric other} {
    set part [ibis::c::fabric_unlike [handle $fabric] [handle $other]]
    # Twice, as the other side may be as large.
    dict for {kind rows} $part {
        incr bytes [expr {2 * [llength $rows] * [dict get $::ibis::fabric::weights $kind]}]
    }
    ibis::files::blaming "the difference is " {ibis::files::need $bytes}
    set side [dict create source [dict get [$fabric summary] source] \
        nodes {} ports {} links [dict get $part links] unread {}]
    foreach node [dict get $part nodes] {dict set side nodes [dict get $node id] $node}
    foreach port [dict get $part ports] {dict set side ports [Key $port] $port}
    # Text shows what is unread as "" and 0, which are not changes.
    foreach gap [$fabric gaps] {dict set side unread [list [dict get $gap attribute] [Key $gap]] {}}
    return $side
}

proc ::ibis::fabric::diff::Key {port} {
    list [dict get $port node] [dict get $port port]
}

# Old id -> new id, for the nodes that are in both.
proc ::ibis::fabric::diff::Partners {old new} {
    set partners {}
    if {"ports" ni [list [dict get $old source] [dict get $new source]]} {
        foreach id [dict keys [dict get $old nodes]] {
            # A GUID that has gained or lost a duplicate is still its first holder's.
            foreach candidate [list $id $id#1 [regsub {#1$} $id ""]] {
                if {[dict exists $new nodes $candidate]} {dict set partners $id $candidate}
            }
        }
        return $partners
    }
    # The --ports form knows only port GUIDs.
    set owners {}
    dict for {- port} [dict get $new ports] {
        dict set owners [dict get $port guid] [dict get $port node]
    }
    dict for {- port} [dict get $old ports] {
        if {[dict exists $owners [dict get $port guid]]} {
            dict set partners [dict get $port node] [dict get $owners [dict get $port guid]]
        }
    }
    return $partners
}

proc ::ibis::fabric::diff::Change {change subject args} {
    dict merge [list change $change node [dict get $subject node] name [dict get $subject name]] $args
}

proc ::ibis::fabric::diff::NodeChange {change node args} {
    Change $change [dict replace $node node [dict get $node id]] {*}$args
}

# Text has a space for each byte that is not printable ASCII, and pasting changes spaces.
proc ::ibis::fabric::diff::SameName {a b exact} {
    if {$a eq $b || $exact} {return [string equal $a $b]}
    lassign [lmap name [list $a $b] {regexp -all -inline {[!-~]+} \
        [regsub -all {\\x[89a-f][0-9a-f]} $name " "]}] a b
    string equal $a $b
}

proc ::ibis::fabric::diff::NodeChanges {old new partners exact} {
    set lost [set renamed {}]
    set added [dict get $new nodes]
    dict for {id node} [dict get $old nodes] {
        if {![dict exists $partners $id]} {
            lappend lost [NodeChange node-lost $node type [dict get $node type]]
            continue
        }
        set newId [dict get $partners $id]
        set partner [dict get $new nodes $newId]
        dict unset added $newId
        set before [dict get $node description]
        set after [dict get $partner description]
        # Text that was written with a name map holds the mapped names.
        if {[SameName $before $after $exact]
                || !$exact && ([SameName $before [dict get $partner name] 0]
                    || [SameName [dict get $node name] $after 0])
                || [dict exists $old unread [list NodeDescription [list $id 0]]]
                || [dict exists $new unread [list NodeDescription [list $newId 0]]]} continue
        lappend renamed [NodeChange name $partner old $before new $after]
    }
    concat $lost [lmap {- node} $added {NodeChange node-added $node type [dict get $node type]}] \
        $renamed
}

proc ::ibis::fabric::diff::LidChanges {old new partners} {
    lmap {key port} [dict get $old ports] {
        lassign $key id number
        if {![dict exists $partners $id]} continue
        set newKey [list [dict get $partners $id] $number]
        if {![dict exists $new ports $newKey] || [dict exists $old unread [list PortInfo $key]]
                || [dict exists $new unread [list PortInfo $newKey]]} continue
        set partner [dict get $new ports $newKey]
        set withLmc [expr {"ports" ni [list [dict get $old source] [dict get $new source]]}]
        lassign [lmap end [list $port $partner] {Lids $end $withLmc}] before after
        if {$before eq $after || $before eq "" || $after eq ""} continue
        Change lid $partner port $number old $before new $after
    }
}

proc ::ibis::fabric::diff::Lids {port withLmc} {
    set lid [dict get $port lid]
    if {$lid eq "" || !$withLmc || [dict get $port lmc] == 0} {return $lid}
    return $lid-[expr {$lid + (1 << [dict get $port lmc]) - 1}]
}

proc ::ibis::fabric::diff::Ends {link} {
    lmap end {a b} {dict filter [dict get $link $end] key node name port}
}

proc ::ibis::fabric::diff::LinkChange {change link args} {
    set first [dict get $link a]
    Change $change $first port [dict get $first port] ends [Ends $link] {*}$args
}

proc ::ibis::fabric::diff::Rate {link} {
    if {[dict get $link width] eq "" || [dict get $link speed] eq ""} return
    return [dict get $link width][dict get $link speed]
}

proc ::ibis::fabric::diff::LinkChanges {old new partners} {
    # The new links that no old one has accounted for yet, by number and by either end.
    set fresh {}
    set at {}
    foreach link [dict get $new links] {
        dict set fresh [incr number] $link
        foreach end {a b} {dict set at [Key [dict get $link $end]] $number}
    }
    set rates [set unmatched {}]
    foreach link [dict get $old links] {
        set successors [lmap end {a b} {
            lassign [Key [dict get $link $end]] id port
            if {![dict exists $partners $id]} continue
            set key [list [dict get $partners $id] $port]
            if {[dict exists $at $key]} {dict get $at $key} else continue
        }]
        lassign $successors number other
        if {$number eq "" || $number ne $other || ![dict exists $fresh $number]
                || [IsPlug $link] != [IsPlug [dict get $fresh $number]]} {
            lappend unmatched $link $successors
            continue
        }
        set successor [dict get $fresh $number]
        dict unset fresh $number
        lassign [list [Rate $link] [Rate $successor]] before after
        if {$before ne $after && $before ne "" && $after ne ""} {
            lappend rates [LinkChange rate $successor old $before new $after]
        }
    }
    # A cable was moved if one of its ends now leads elsewhere.
    set moves [lmap {link successors} $unmatched {
        set number [lindex [lmap n $successors {if {[dict exists $fresh $n]} {set n} else continue}] 0]
        if {$number eq ""} {LinkChange link-lost $link} else {
            set successor [dict get $fresh $number]
            dict unset fresh $number
            LinkChange recabled $link newends [Ends $successor]
        }
    }]
    concat $moves [lmap {- link} $fresh {LinkChange link-added $link}] $rates
}

proc ::ibis::fabric::diff::IsPlug {link} {
    string equal [Key [dict get $link a]] [Key [dict get $link b]]
}

proc ::ibis::fabric::diff::Cable {ends} {
    join [lmap end $ends {string cat [label $end] " " [dict get $end node]}] " <-> "
}

proc ::ibis::fabric::diff::Print {changes args} {
    ibis::format::table {} [lmap row $changes {
        dict with row {}
        set subject [switch -- $change {
            node-lost - node-added {string cat $type " \"" $name "\" " $node}
            name {string cat "$node: \"" $old "\" -> \"" $new "\""}
            lid {string cat [label $row] " $node: $old -> $new"}
            rate {string cat [Cable $ends] ": $old -> $new"}
            recabled {string cat [Cable $ends] ", now " [Cable [dict get $row newends]]}
            default {Cable $ends}
        }]
        list [string map {- " "} $change] $subject
    }]
}

proc ::ibis::fabric::diff::Json {changes args} {
    variable shape
    ibis::json::encode $shape $changes
}

proc ::ibis::fabric::diff::Failed {changes args} {
    expr {[llength $changes] > 0}
}

ibis::verb diff ::ibis::fabric::diff::Verb {
    summary "List what changed between two fabrics"
    arguments {OLD ?NEW?}
    details "Each is a saved file or, in Tcl, a fabric. Without NEW, the live fabric is discovered."
    print ::ibis::fabric::diff::Print
    json ::ibis::fabric::diff::Json
    failed ::ibis::fabric::diff::Failed
}
