# From the cables that are not right to findings: one for each cause, with the moves that mend it.

package require ibis::tools::verify::match

# An end as the fabric has it, or else as the plan spells it.
proc ::ibis::tool::verify::EndLabel {directory end} {
    if {[dict get $end ports] ne ""} {return [$directory label [dict get $end ports]]}
    string cat [nodeLabel [list name [dict get $end device]]] \
        [if {[dict get $end label] ne ""} {ibis::format::text "\[[dict get $end label]\]"}]
}

proc ::ibis::tool::verify::Finding {directory check severity port message args} {
    ibis::report::finding $check $severity $message {*}[$directory place $port] {*}$args
}

proc ::ibis::tool::verify::faults {directory cables} {
    lassign {} partners absent unnamed
    foreach cable $cables {
        lassign [list [dict get $cable a ports] [dict get $cable b ports]] a b
        if {[dict get $cable status] in {right unread}} continue
        if {[dict get $cable status] eq "unnamed"} {
            dict lappend unnamed [dict get $cable [expr {$a eq "" ? "a" : "b"}] device] $a$b
        } elseif {$a eq "" || $b eq ""} {
            lappend absent $cable
        } else {
            dict set partners $a $b
            dict set partners $b $a
        }
    }
    concat [Tangles $directory $partners] [Absences $directory $absent [llength $cables]] [lmap {host ports} $unnamed {
        Finding $directory unnamed warning [lindex $ports 0] \
            "[count [llength $ports] {cable leads} {cables lead}] to an adapter with no name of its own,\
            which may or may not be in [ibis::quote $host]" \
            peer [$directory label [dict get [$directory peers] [lindex $ports 0]]] \
            advice "set the descriptions on that host, or name its adapters with --node-name-map"
    }]
}

# Planned and real cables take turns along a chain or a circle, and each of those is one finding.
# PARTNERS has both ends of the planned cables that are not in place.
proc ::ibis::tool::verify::Tangles {directory partners} {
    set peers [$directory peers]
    lmap first [dict keys $partners] {
        if {[info exists seen($first)]} continue
        set ports [list $first]
        for {set at 0} {$at < [llength $ports]} {incr at} {
            set port [lindex $ports $at]
            # Moving all ends of one colour mends the tangle.
            if {!$at} {set seen($port) 0}
            foreach cables [list $partners $peers] {
                if {![dict exists $cables $port] || [info exists seen([set far [dict get $cables $port]])]} continue
                set seen($far) [expr {!$seen($port)}]
                lappend ports $far
            }
        }
        set choices [lmap colour {0 1} {
            Moves $directory $partners [lmap port $ports {if {$seen($port) != $colour} continue; set port}]
        }]
        Tangle $directory $partners $ports {*}[lrange [lindex [lsort -integer -decreasing -index 0 $choices] 0] 1 end]
    }
}

# What it takes to leave the ports of FIXED alone: how easy that is, the moves as a dict from port to
# port, the cables to pull out, and those to put in. It is easiest to move a cable within one node,
# and then at a switch.
proc ::ibis::tool::verify::Moves {directory partners fixed} {
    set peers [$directory peers]
    lassign {0} ease moves pulls plugs
    foreach port $fixed {
        if {![dict exists $partners $port]} {
            lappend pulls [dict get $peers $port]
        } elseif {![dict exists $peers $port]} {
            lappend plugs $port
        } else {
            lassign [list [dict get $peers $port] [dict get $partners $port]] from to
            dict set moves $from $to
            set isNear [expr {$from >> 8 == $to >> 8 || [$directory owner $from] ne ""
                && [lindex [$directory owner $from] 0] eq [lindex [$directory owner $to] 0]}]
            incr ease [expr {8 + 2 * $isNear + [$directory isSwitch $from]}]
        }
    }
    list $ease $moves $pulls $plugs
}

proc ::ibis::tool::verify::Tangle {directory partners ports moves pulls plugs} {
    set peers [$directory peers]
    if {[llength $ports] == 2 && [llength $plugs]} {
        if {![$directory isSwitch [lindex $ports 0]]} {set ports [lreverse $ports]}
        lassign $ports a b
        return [Finding $directory missing error $a "the planned cable is missing, or has no link" \
            peer [$directory label $b] advice "connect [$directory label $a] to [$directory label $b]"]
    }
    set steps [lmap port $pulls {string cat "unplug the cable at " [$directory label $port]}]
    lassign $moves from to
    set isSwap [expr {[dict size $moves] == 2 && [dict exists $moves $to] && [dict get $moves $to] == $from}]
    if {$isSwap} {
        lassign [lsort -integer [list $from $to]] from to
        lappend steps "swap these two: the cables at [$directory label $from] and [$directory label $to]"
    } else {
        lappend steps {*}[lmap from [InOrder $moves] {
            string cat "move the cable at [$directory label $from] to [$directory label [dict get $moves $from]]"
        }]
    }
    lappend steps {*}[lmap port $plugs {
        string cat "connect [$directory label $port] to [$directory label [dict get $partners $port]]"
    }]
    set at [lindex [lmap port [concat [dict keys $moves] $ports] {
        if {![dict exists $peers $port] || ![dict exists $partners $port]} continue
        set port
    }] 0]
    set count [expr {[dict size $moves] + [llength $pulls]}]
    set message "the plan has [$directory label [dict get $partners $at]] here"
    if {$count > 1} {set message "$count cables are [expr {$isSwap ? "swapped" : "mixed up"}]: $message"}
    Finding $directory miswired error $at $message peer [$directory label [dict get $peers $at]] \
        advice [join $steps ", then "]
}

# The ports to move from, such that each cable's new port has been freed, but for the first of a circle.
proc ::ibis::tool::verify::InOrder {moves} {
    set sources {}
    dict for {from to} $moves {dict set sources $to $from}
    set free [lmap to [dict values $moves] {if {[dict exists $moves $to]} continue; set to}]
    set order {}
    foreach to [concat $free [dict values $moves]] {
        for {} {[dict exists $sources $to]} {set to $from} {
            lappend order [set from [dict get $sources $to]]
            dict unset sources $to
        }
    }
    return $order
}

# One finding for each device that was not found. A cable between two such goes with the greater.
proc ::ibis::tool::verify::Absences {directory cables planned} {
    if {[llength $cables] == $planned && $planned > 1 && ![llength [lmap cable $cables {
        if {![$directory has [lindex [dict get $cable a unit] 0]]
            && ![$directory has [lindex [dict get $cable b unit] 0]]} continue
    }]]} {
        return [list [ibis::report::finding missing error "no device of the plan is in this fabric" \
            name [dict get [lindex $cables 0] a device] \
            advice "check that the plan is for this subnet, or give its names with --node-name-map"]]
    }
    set units [lmap cable $cables {
        lmap side {a b} {
            if {[dict get $cable $side ports] ne ""} continue
            set unit [dict get $cable $side unit]
            if {![$directory has [lindex $unit 0]]} {lset unit 1 ""}
            incr sizes($unit)
            list $side $unit
        }
    }]
    set groups {}
    foreach cable $cables sides $units {
        lassign [lindex $sides [expr {[llength $sides] == 2
            && $sizes([lindex $sides 1 1]) > $sizes([lindex $sides 0 1])}]] side unit
        dict lappend groups $unit [dict get $cable $side] [dict get $cable [dict get {a b b a} $side]]
    }
    lmap {unit ends} $groups {Absence $directory $unit $ends}
}

# ENDS are pairs: the end that was not found, and the other.
proc ::ibis::tool::verify::Absence {directory unit ends} {
    lassign $ends lost far
    set peers [$directory peers]
    set device [nodeLabel [list name [dict get $lost device]]]
    set isThere [$directory has [lindex $unit 0]]
    set count [expr {[llength $ends] / 2}]
    set strangers [lsort -unique [lmap {- end} $ends {
        if {![dict exists $peers [dict get $end ports]]} continue
        set peer [dict get $peers [dict get $end ports]]
        if {$isThere} {$directory label $peer} else {exactLabel [$directory node $peer]}
    }]]
    set message [expr {$isThere ? "[EndLabel $directory $lost] was not found" : "$device is not in the fabric"}]
    append message [expr {$count > 1 ? ", so $count planned cables are missing" : ", so its planned cable is missing"}]
    set advice [expr {$count > 1 ? "check that $device has power, and its name in the plan"
        : "connect [EndLabel $directory $far] to [EndLabel $directory $lost], and check that it has power"}]
    if {$isThere && $count == 1 && "[dict get $lost label][dict get $far label]" eq "" && [$directory has [lindex [dict get $far unit] 0]]} {
        set message "no cable joins [EndLabel $directory $lost] and [EndLabel $directory $far]"
        set advice "connect them"
    }
    if {[llength $strangers]} {
        append message "; in its place [expr {[llength $strangers] > 1 ? "are" : "is"}] " \
            [join [lrange $strangers 0 2] ", "] [expr {[llength $strangers] > 3 ? " and more" : ""}]
        set advice "correct the [expr {$isThere ? "port" : "name"}] in the plan, or connect\
            [EndLabel $directory $far] to [EndLabel $directory $lost]"
    }
    set where [list name [dict get $lost device]]
    if {$count == 1 && [dict get $far ports] ne ""} {
        set where [list {*}[$directory place [dict get $far ports]] peer [EndLabel $directory $lost]]
    }
    ibis::report::finding [expr {[llength $strangers] ? "miswired" : "missing"}] error $message {*}$where advice $advice
}

# Parts the links that touch no planned port. Returns the first ports of those that the plan should
# have had, and the number of those outside it. SCOPE is `whole`, `partial`, or empty to tell from
# how much the plan covers: of all links, of those of one kind, and of those among its own nodes.
proc ::ibis::tool::verify::strays {directory cables scope} {
    foreach cable $cables {
        foreach port [concat [dict get $cable a ports] [dict get $cable b ports]] {
            set planned($port) {}
            set devices([expr {$port >> 8}]) [lindex [dict get $cable [expr {$port eq [dict get $cable a ports] ? "a" : "b"}] unit] 0]
        }
    }
    set others {}
    dict for {a b} [$directory peers] {
        if {$a > $b || [$directory isInside $a $b]} continue
        set known [lmap port [list $a $b] {
            if {![info exists devices([expr {$port >> 8}])]} continue
            set devices([expr {$port >> 8}])
        }]
        set isPlanned [expr {[info exists planned($a)] || [info exists planned($b)]}]
        set isTrunk [expr {[$directory isSwitch $a] && [$directory isSwitch $b]}]
        # Chips that were recognised as parts of one device.
        if {!$isPlanned && $isTrunk && $a >> 8 != $b >> 8 && [lindex $known 0] ne ""
            && [lindex $known 0] eq [lindex $known 1]} continue
        set classes [list all $isTrunk {*}[if {[llength $known] == 2} {list inner}]]
        foreach class $classes {incr balance($class) [expr {$isPlanned ? 1 : -4}]}
        if {!$isPlanned} {lappend others $a [if {[llength $known]} {set classes}]}
    }
    set unplanned [lmap {port classes} $others {
        if {$scope eq "partial" || $scope eq ""
            && [tcl::mathfunc::max -1 {*}[lmap class $classes {set balance($class)}]] < 0} continue
        set port
    }]
    list $unplanned [expr {[llength $others] / 2 - [llength $unplanned]}]
}

# One finding for each unplanned cable, or for each node that has several and is not in the plan.
proc ::ibis::tool::verify::strayFindings {directory cables unplanned} {
    foreach cable $cables {
        foreach port [concat [dict get $cable a ports] [dict get $cable b ports]] {set known([expr {$port >> 8}]) {}}
    }
    set groups {}
    foreach a $unplanned {
        set key "cable $a"
        foreach port [list $a [dict get [$directory peers] $a]] {
            if {![info exists known([expr {$port >> 8}])]} {set key [expr {$port & ~255}]}
        }
        dict lappend groups $key $a
    }
    lmap {key ports} $groups {
        if {[llength $ports] > 1} {
            Finding $directory unplanned warning $key "it is not in the plan, nor are its [llength $ports] cables" \
                port {} advice "add it to the plan"
        } else {
            Finding $directory unplanned warning $ports "this cable is not in the plan" \
                peer [$directory label [dict get [$directory peers] $ports]] advice "unplug it, or add it to the plan"
        }
    }
}

# The cables that are in place, but run below the width or speed that an ibdm plan gives.
proc ::ibis::tool::verify::rateFindings {directory fabric cables} {
    lmap cable $cables {
        lassign [dict get $cable rate] lanes speed
        if {[dict get $cable status] ne "right" || "$lanes$speed" eq ""} continue
        set place [$directory place [dict get $cable a ports]]
        set port [$fabric port -ref [dict get $cable a ports]]
        if {[scan [dict get $port width] %dx width] != 1 || [dict get $port gbps] eq ""} continue
        if {($lanes eq "" || $width >= $lanes) && ($speed eq "" || [dict get $port gbps] >= $speed * $width)} continue
        ibis::report::finding rate warning "it runs at [rate $port], but is planned for\
            [join [concat [if {$lanes ne ""} {format %gx $lanes}] [if {$speed ne ""} {format %gG $speed}]] -]" \
            {*}$place peer [$directory label [dict get $cable b ports]] advice "reseat the cable, or replace it"
    }
}
