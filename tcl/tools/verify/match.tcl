# Finds each planned cable in the fabric. A cable here is a dict of `line`, `rate`, `status`, and its
# ends `a` and `b`. An end is a dict of `device` and `label` as written, `unit` (the folded device
# and part), `numbers`, and `ports`: those that it may mean, which come down to one or none.

package require ibis::tools::verify::directory

# Returns the cables, each once. FINDINGS gets a note for each switch that is known only by its cables.
proc ::ibis::tool::verify::match {directory plan findingsVariable} {
    upvar 1 $findingsVariable findings
    set cables [lmap row [dict get $plan cables] {
        lassign $row line a aLabel b bLabel rate
        dict create line $line rate $rate status "" a [End $a $aLabel] b [End $b $bLabel]
    }]
    set cables [Distinct $cables {Spelling}]
    set habits [Habits $directory $cables [dict get $plan form]]
    set cables [Resolve $directory $cables $habits]
    while {[llength [set notes [Recognise $directory $cables $habits [dict get $plan form]]]]} {
        lappend findings {*}$notes
        set cables [Resolve $directory $cables $habits]
    }
    set cables [Distinct $cables {Identity}]
    ibis::files::blaming "[dict get $plan label]: " {RefuseClashes $directory $cables}
    Judge $directory $cables
}

proc ::ibis::tool::verify::End {device label} {
    lassign [parseLabel $label] part numbers
    dict create device $device label $label unit [list [fold $device] $part] numbers $numbers ports {}
}

proc ::ibis::tool::verify::Spelling {end} {
    list [dict get $end unit] [dict get $end numbers]
}

proc ::ibis::tool::verify::Identity {end} {
    if {[llength [dict get $end ports]] == 1} {dict get $end ports} else {Spelling $end}
}

# A plan may list a cable from each of its ends. Lines that name no port each stand for a cable.
proc ::ibis::tool::verify::Distinct {cables keyOf} {
    lmap cable $cables {
        set key [lsort [list [$keyOf [dict get $cable a]] [$keyOf [dict get $cable b]]]]
        if {[info exists seen($key)] && "[dict get $cable a label][dict get $cable b label]" ne ""} continue
        set seen($key) {}
        set cable
    }
}

# Device -> how the plan numbers its ports, as the directory's `find` takes it.
proc ::ibis::tool::verify::Habits {directory cables form} {
    set habits {}
    set plain {}
    foreach cable $cables {
        foreach near {a b} far {b a} {
            set end [dict get $cable $near]
            set device [lindex [dict get $end unit] 0]
            dict set habits $device [expr {$form eq "topo" ? "first" : "adapters"}]
            if {[llength [dict get $end numbers]] == 1} {dict lappend plain $device $end [dict get $cable $far]}
            if {[llength [dict get $end numbers]] > 1} {set labelled($device) {}}
        }
    }
    set peers [$directory peers]
    dict for {device ends} $plain {
        # A host whose every cable is on "port 1" has that many adapters.
        set spellings [lmap {end -} $ends {Spelling $end}]
        if {[llength [lsort -unique $spellings]] < [llength $spellings]} {dict set habits $device {}}
        set probe [list $device [lindex $spellings 0 0 1] 2]
        if {[info exists labelled($device)]} {
            dict lappend habits $device cages
        } elseif {[$directory find {*}$probe cages] ne [$directory find {*}$probe {}]} {
            # Lone numbers on a split-ready switch: take the reading under which more cables fit.
            set lead 0
            foreach {end far} $ends {
                set wanted [concat {*}[lmap habit {cages {} adapters} {
                    $directory find {*}[dict get $far unit] [dict get $far numbers] $habit
                }]]
                foreach habit {cages {}} vote {1 -1} {
                    foreach port [$directory find {*}[dict get $end unit] [dict get $end numbers] $habit] {
                        if {[dict exists $peers $port] && [dict get $peers $port] in $wanted} {incr lead $vote}
                    }
                }
            }
            if {$lead >= 0} {dict lappend habits $device cages}
        }
    }
    return $habits
}

proc ::ibis::tool::verify::Resolve {directory cables habits} {
    lmap cable $cables {
        foreach side {a b} {
            set end [dict get $cable $side]
            if {[llength [dict get $end ports]]} continue
            set key [Spelling $end]
            if {![info exists found($key)]} {
                set found($key) [$directory find {*}[dict get $end unit] [dict get $end numbers] \
                    [dict get $habits [lindex $key 0 0]]]
            }
            dict set cable $side ports $found($key)
        }
        set cable
    }
}

# An unmanaged switch has no name, and ibdm's names are the plan's own. Such a switch is the one at
# which most of its cables arrive, each at its planned port.
proc ::ibis::tool::verify::Recognise {directory cables habits form} {
    set peers [$directory peers]
    set votes {}
    foreach cable $cables {
        foreach near {a b} far {b a} {
            set ports [dict get $cable $far ports]
            if {[llength $ports] != 1} continue
            set claimed([expr {$ports >> 8}]) {}
            if {[llength [dict get $cable $near ports]] || ![dict exists $peers $ports]} continue
            set end [dict get $cable $near]
            set unit [dict get $end unit]
            set peer [dict get $peers $ports]
            incr voters($unit)
            set spelt($unit) [string trim "[dict get $end device] [string toupper [lindex $unit 1]]"]
            if {[$directory isSwitch $peer] && [llength [dict get $end numbers]]
                    && ($peer & 255) eq [portOfNumbers [$directory node $peer] [dict get $end numbers] \
                        [expr {"cages" in [dict get $habits [lindex $unit 0]]}]]} {
                dict incr votes [list $unit [expr {$peer >> 8}]]
            }
        }
    }
    lmap {vote count} [lsort -stride 2 -index 1 -integer -decreasing $votes] {
        lassign $vote unit position
        set port [expr {$position << 8}]
        if {$count < 2 || 2 * $count <= $voters($unit) || [info exists claimed($position)]
            || $form ne "topo" && ![$directory isNameless $port]} continue
        set claimed($position) {}
        $directory take {*}$unit $port
        ibis::report::finding recognised note "its cables show that this is the plan's [ibis::quote $spelt($unit)]" \
            {*}[dict remove [$directory place $port] port]
    }
}

proc ::ibis::tool::verify::RefuseClashes {directory cables} {
    foreach cable $cables {
        foreach port [lsort -unique [list [dict get $cable a ports] [dict get $cable b ports]]] {
            if {[llength $port] != 1} continue
            if {[info exists lines($port)]} {
                ibis::refuse "line [dict get $cable line]: [$directory label $port] already has another cable,\
                    in line $lines($port)"
            }
            set lines($port) [dict get $cable line]
        }
    }
}

# Gives each cable its status. Ends that leave a choice come last, and take what the others left.
proc ::ibis::tool::verify::Judge {directory cables} {
    set peers [$directory peers]
    set used {}
    foreach cable $cables {
        foreach side {a b} {
            if {[llength [set ports [dict get $cable $side ports]]] == 1} {dict set used $ports {}}
        }
    }
    set cables [lmap cable $cables {
        set sides [expr {[llength [dict get $cable a ports]] <= [llength [dict get $cable b ports]] ? "a b" : "b a"}]
        lassign [lmap side $sides {dict get $cable $side ports}] few many
        foreach port $few {
            if {![dict exists $peers $port] || [set peer [dict get $peers $port]] ni $many
                || [llength $few] > 1 && [dict exists $used $port]
                || [llength $many] > 1 && [dict exists $used $peer]} continue
            foreach side $sides chosen [list $port $peer] {
                dict set cable $side ports $chosen
                dict set used $chosen {}
            }
            dict set cable status right
            break
        }
        set cable
    }]
    lmap cable $cables {
        if {[dict get $cable status] eq "right"} {set cable} else {
            foreach side {a b} {
                if {[llength [set ports [dict get $cable $side ports]]] < 2} continue
                dict set cable $side ports [set port [Spare $directory $ports $used]]
                dict set used $port {}
            }
            dict set cable status [Fault $directory $cable]
        }
    }
}

# The port that an end with a choice must mean, if only one is left, or only one with a cable.
proc ::ibis::tool::verify::Spare {directory ports used} {
    set ports [lmap port $ports {if {[dict exists $used $port]} continue; set port}]
    if {[llength $ports] > 1} {
        set ports [lmap port $ports {if {![dict exists [$directory peers] $port]} continue; set port}]
    }
    if {[llength $ports] == 1} {return $ports}
}

proc ::ibis::tool::verify::Fault {directory cable} {
    set ports [concat [dict get $cable a ports] [dict get $cable b ports]]
    set status missing
    foreach port $ports {
        if {[dict exists [$directory peers] $port]} {
            set peer [dict get [$directory peers] $port]
            if {[llength $ports] == 1 && [$directory isUndescribed $peer]} {return unread}
            if {[llength $ports] == 1 && ![$directory isSwitch $peer] && [$directory isNameless $peer]} {
                return unnamed
            }
            return miswired
        }
        if {[$directory isDark $port]} {set status unread}
    }
    expr {![llength $ports] && [$directory hasGaps] ? "unread" : $status}
}
