# For `diff`: the changes in what snapshots hold beyond their cables.

package require ibis::fabric::diff
package require ibis::fabric::harmless

namespace eval ::ibis::fabric::diff {
    # Each comparison, what it is called in a gap, and the attributes that it needs.
    variable comparisons {
        Master     "the subnet managers"   SMInfo
        Firmware   "the firmware"          MlnxGeneralInfo
        Partitions "the partitions"        P_KeyTable
        Lanes      "the lanes"             {SLtoVLMappingTable VLArbitrationTable}
        Routes     "the routes"            LinearForwardingTable
        Groups     "the multicast routes"  MulticastForwardingTable
        Errors     "the error counters"    {PortCounters PortCountersExtended Perf:ClassPortInfo}
    }
    variable errorCounters {
        SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors
        PortRcvRemotePhysicalErrors PortRcvSwitchRelayErrors PortXmitDiscards
        PortXmitConstraintErrors PortRcvConstraintErrors LocalLinkIntegrityErrors
        ExcessiveBufferOverrunErrors VL15Dropped QP1Dropped
    }
}

proc ::ibis::fabric::diff::Compared {} {
    variable comparisons
    concat {*}[lmap {- - attributes} $comparisons {set attributes}]
}

proc ::ibis::fabric::diff::ReadingChanges {old new} {
    variable comparisons
    # Old ref -> new ref, for the ports of nodes that Firmware has found restarted.
    variable restarted {}
    set changes {}
    set lacking {}
    foreach {compare what attributes} $comparisons {
        if {1 ni [lmap name [Without $attributes Perf:ClassPortInfo] {expr {[Holds $old $name] || [Holds $new $name]}}]} continue
        # One snapshot may lack an attribute because no node has it; the comparison finds that out.
        if {![IsSnapshot $old] || ![IsSnapshot $new]} {
            dict lappend lacking [expr {[IsSnapshot $old] ? "new" : "old"}] $what
        } else {
            lappend changes {*}[$compare $old $new]
        }
    }
    dict for {side names} $lacking {
        Gap "$side: it does not hold [ibis::choices $names], so there is no comparison"
    }
    return $changes
}

proc ::ibis::fabric::diff::Holds {fabric attribute} {
    expr {[isOptional $attribute] ? [isAnswered $fabric $attribute] : $attribute in [$fabric attributes]}
}

# A port without a link has no bit error rates to read.
proc ::ibis::fabric::diff::IsMoot {fabric attribute ref} {
    expr {$attribute eq "PPCNT" && [$fabric column state $ref] eq "Down"}
}

# The pairs of refs whose readings differ, each with its numbers. The rest of FOUND becomes gaps.
proc ::ibis::fabric::diff::Unlike {old new attribute found} {
    variable walked
    set unread {}
    set unlike {}
    foreach {kind before after numbers} $found {
        switch -- $kind {
            reading {lappend unlike $before $after $numbers}
            unread-old {if {![IsMoot $old $attribute $before]} {dict set unread [list old [expr {$before >> 8}]] $before}}
            unread-new {if {![IsMoot $new $attribute $after]} {dict set unread [list new [expr {$after >> 8}]] $after}}
        }
    }
    foreach side {old new} {
        set refs [dict values [dict filter $unread key "$side *"]]
        if {[llength $refs] > 1 && $attribute ni $walked && ![Holds [set $side] $attribute]} {
            Gap "$side: it does not hold $attribute, so there is no comparison"
        } else {
            Unread $side [set $side] $attribute {*}$refs
        }
    }
    return $unlike
}

# A gap for each of the refs in ARGS. Many with one cause get one warning.
proc ::ibis::fabric::diff::Unread {side fabric attribute args} {
    set alike {}
    foreach ref $args {
        set causes [lmap reading [$fabric readings $attribute $ref] {dict get $reading cause}]
        set cause [lsearch -inline -not -regexp $causes {^(unsupported)?$}]
        dict lappend alike $cause \
            "$side: $attribute of [Name $fabric $ref] was not read[if {$cause ni {{} unread}} {string cat " ($cause)"}]"
    }
    foreach messages [dict values $alike] {
        if {[llength $messages] > 3} {Gap {*}$messages} else {foreach message $messages {Gap $message}}
    }
}

proc ::ibis::fabric::diff::Name {fabric ref} {
    NodeLabel {*}[lindex [Rows $fabric {name node} [list $ref]] 0]
}

proc ::ibis::fabric::diff::Pairs {old new attribute {mask {}}} {
    Unlike $old $new $attribute [Differences $old $new $attribute $mask]
}

# A change at a node, or with `port` among ARGS at a port, which then also has its peer.
proc ::ibis::fabric::diff::At {kind fabric ref args} {
    lassign [lindex [Rows $fabric {node name port peer.node peer.name} [list $ref]] 0] node name port peer peerName
    set change [list change $kind node $node name $name]
    if {[lindex $args 0] ne "port"} {return [lappend change {*}$args]}
    lappend change port $port peer $peer peername $peerName {*}[lrange $args 1 end]
}

# Bytes with the bits of those fields of a layout set, or with all other bits set.
proc ::ibis::fabric::diff::Mask {attribute names {invert 0}} {
    set bits [string repeat $invert 2048]
    foreach field [dict get [ibis attribute info $attribute] fields] {
        dict with field {}
        if {$name ni $names} continue
        for {set entry 0} {$entry < max($count, 1)} {incr entry} {
            set first [expr {$offset + $entry * $stride}]
            set bits [string replace $bits $first [expr {$first + $width - 1}] [string repeat [expr {!$invert}] $width]]
        }
    }
    binary format B* $bits
}

proc ::ibis::fabric::diff::Master {old new} {
    variable gaps
    set before [llength $gaps]
    Pairs $old $new SMInfo
    lassign [lmap fabric [list $old $new] {
        Rows $fabric {node name guid} [$fabric select endports -where {SMInfo.SMState eq Master}]
    }] was now
    # A manager that did not answer may be the master.
    if {[lmap row $was {lindex $row 2}] eq [lmap row $now {lindex $row 2}]
            || [llength $gaps] > $before && !([llength $was] && [llength $now])
            || ![llength $was] && ![dict get [$old summary] complete]
            || ![llength $now] && ![dict get [$new summary] complete]} return
    lassign [lindex [concat $now $was] 0] node name
    list [list change master node $node name $name old [lmap row $was {lindex $row 1}] new [lmap row $now {lindex $row 1}]]
}

proc ::ibis::fabric::diff::Version {info} {
    dict with info {}
    if {$FWExtMajor || $FWExtMinor || $FWExtSubMinor} {return [format %d.%d.%04d $FWExtMajor $FWExtMinor $FWExtSubMinor]}
    format %d.%d.%04d $FWMajor $FWMinor $FWSubMinor
}

proc ::ibis::fabric::diff::Firmware {old new} {
    variable restarted
    set changes {}
    foreach {before after -} [Pairs $old $new MlnxGeneralInfo] {
        lassign [lindex [Rows $old {MlnxGeneralInfo MlnxGeneralInfo@time} [list $before]] 0] was then
        lassign [lindex [Rows $new {MlnxGeneralInfo MlnxGeneralInfo@time} [list $after]] 0] now later
        if {$was eq "" || $now eq ""} continue
        lassign [list [Version $was] [Version $now]] from to
        if {[dict get $was PSID] ne [dict get $now PSID]} {
            append from " " [dict get $was PSID]
            append to " " [dict get $now PSID]
        }
        if {$from ne $to} {lappend changes [At firmware $new $after old $from new $to]}
        # Half of the time between the two readings allows for any clock's error.
        set upTime [dict get $now UpTime]
        if {$later > $then && $upTime && ($upTime < [dict get $was UpTime] || $upTime < ($later - $then) / 2000000)} {
            lappend changes [At restarted $new $after old [dict get $was UpTime] new $upTime]
            foreach ref [$new select -of $after] {
                if {[set earlier [RefOf $old [$old column node $before] [expr {$ref & 255}]]] ne ""} {dict set restarted $earlier $ref}
            }
        }
    }
    return $changes
}

proc ::ibis::fabric::diff::Keys {fabric ref} {
    binary scan [$fabric table P_KeyTable $ref] Su* keys
    lmap key [lsort -integer -unique $keys] {if {$key & 0x7fff} {format 0x%04x $key} else continue}
}

proc ::ibis::fabric::diff::Partitions {old new} {
    lmap {before after -} [Pairs $old $new P_KeyTable] {
        lassign [list [Keys $old $before] [Keys $new $after]] was now
        if {$was eq $now || ![BothLinked $old $before $new $after]} continue
        At partitions $new $after port old $was new $now
    }
}

# A port without a cable keeps whatever tables it had, so its cable's change says all.
proc ::ibis::fabric::diff::BothLinked {old before new after} {
    expr {!($before & 255) || [lindex [$old column peer.ref $before] 0] ne "" && [lindex [$new column peer.ref $after] 0] ne ""}
}

proc ::ibis::fabric::diff::Lanes {old new} {
    concat {*}[lmap attribute {SLtoVLMappingTable VLArbitrationTable} {
        lmap {before after -} [Pairs $old $new $attribute] {
            if {![BothLinked $old $before $new $after] || ![HasOtherBlock $old $before $new $after $attribute]} continue
            At lanes $new $after port attribute $attribute
        }
    }]
}

# Which entry ports have a map depends on the cables, so only blocks that both hold count.
proc ::ibis::fabric::diff::HasOtherBlock {old before new after attribute} {
    foreach reading [$old readings $attribute $before] {
        set bytes [$new bytes $attribute $after -modifier [dict get $reading modifier]]
        if {$bytes ne "" && [dict get $reading bytes] ni [list "" $bytes]} {return 1}
    }
    return 0
}

proc ::ibis::fabric::diff::Routes {old new} {
    lmap {- after numbers} [Unlike $old $new LinearForwardingTable [Differences $old $new -routes]] {
        set lids [lassign $numbers moved lost gained]
        At routes $new $after moved $moved lost $lost gained $gained lids $lids
    }
}

# The masks that are not empty, by multicast LID and position.
proc ::ibis::fabric::diff::Members {fabric ref} {
    set members {}
    foreach reading [$fabric readings MulticastForwardingTable $ref] {
        set modifier [dict get $reading modifier]
        binary scan [dict get $reading bytes] Su* masks
        foreach at [lsearch -all -not -exact -integer $masks 0] {
            dict set members [expr {0xc000 + 32 * ($modifier & 0x1ff) + $at}] [expr {$modifier >> 28}] [lindex $masks $at]
        }
    }
    return $members
}

proc ::ibis::fabric::diff::Groups {old new} {
    lmap {before after -} [Pairs $old $new MulticastForwardingTable] {
        lassign [list [Members $old $before] [Members $new $after]] was now
        set lids [lmap lid [lsort -integer [dict keys [dict merge $was $now]]] {
            if {[dict filter $was key $lid] eq [dict filter $now key $lid]} continue
            set lid
        }]
        if {![llength $lids]} continue
        At multicast $new $after lids $lids
    }
}

# The attribute that has a port's error counters, and those that its agent keeps.
proc ::ibis::fabric::diff::Counted {fabric ref} {
    variable errorCounters
    set agent [expr {[lindex [$fabric column type $ref] 0] eq "Switch" ? $ref & ~255 : $ref}]
    set masks [lindex [$fabric column Perf:ClassPortInfo $agent] 0]
    if {$masks eq ""} {set masks {CapabilityMask 0 CapabilityMask2 0}}
    set wide [expr {[ibis attribute has Perf $masks IsAdditionalPortCountersExtendedSupported]
        && [$fabric bytes PortCountersExtended $ref] ne ""}]
    list [expr {$wide ? "PortCountersExtended" : "PortCounters"}] \
        [lrange $errorCounters 0 end-[expr {![ibis attribute has Perf $masks IsQP1DropSupported]}]]
}

proc ::ibis::fabric::diff::Errors {old new} {
    variable errorCounters
    variable restarted
    set pairs $restarted
    foreach attribute {PortCounters PortCountersExtended} {
        set found [Differences $old $new $attribute [Mask $attribute $errorCounters 1]]
        # An agent that is silent is so for both.
        if {$attribute ne "PortCounters"} {
            set found [concat {*}[lmap {kind before after -} $found {
                if {[dict exists $silent $after]} continue
                list $kind $before $after {}
            }]]
        }
        set silent [concat {*}[lmap {kind - after -} $found {if {$kind eq "reading"} continue; list $after {}}]]
        foreach {before after -} [Unlike $old $new $attribute $found] {dict set pairs $before $after}
    }
    Saturated $new
    concat {*}[lmap {before after} [lsort -integer -stride 2 $pairs] {Growth $old $before $new $after}]
}

# A counter at its maximum counts no more, so that nothing is known of its growth.
proc ::ibis::fabric::diff::Saturated {fabric} {
    variable errorCounters
    set ports [$fabric select]
    foreach field [dict get [ibis attribute info PortCounters] fields] {
        set name [dict get $field name]
        if {$name ni $errorCounters} continue
        foreach ref [$fabric filter $ports [list PortCounters.$name >= [expr {(1 << [dict get $field width]) - 1}]]] {
            lassign [Counted $fabric $ref] attribute names
            if {$attribute ne "PortCounters" || $name ni $names} continue
            Gap "new: $name of [lindex [$fabric column label $ref] 0] is at its maximum, and may have\
                missed errors; clear it"
        }
    }
}

proc ::ibis::fabric::diff::Growth {old before new after} {
    variable restarted
    lassign [Counted $old $before] attribute names
    if {[string first # [lindex [$old column node $before] 0][lindex [$new column node $after] 0]] >= 0} {
        Gap "the counters of [lindex [$new column label $after] 0] were not compared: its GUID is not its own"
        return
    }
    if {[lindex [Counted $new $after] 0] ne $attribute} {set attribute PortCounters}
    lassign [list [$old column $attribute $before] [$new column $attribute $after]] was now
    lassign [list [lindex $was 0] [lindex $now 0]] was now
    if {$was eq "" || $now eq ""} return
    set cleared 0
    set changes [lmap name $names {
        lassign [list [dict get $was $name] [dict get $now $name]] from to
        # After a clearing or a restart, all that a counter shows is new.
        set amount [expr {$to < $from || [dict exists $restarted $before] ? $to : $to - $from}]
        set cleared [expr {$cleared || $to < $from}]
        if {!$amount} continue
        At errors $new $after port counter $name old $from new $to amount $amount
    }]
    if {$cleared} {lappend changes [At cleared $new $after port]}
    return $changes
}
