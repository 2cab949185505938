# The Gets of `probe` for one port of a device: its classes, their attributes, and their modifiers.

namespace eval ::ibis::probe {
    # By directed route, by LID, and then the standard classes and the vendors' that need no OUI.
    variable usualClasses {129 1 3 4 5 6 7 8 33 9 10 11 12 13 14 15}
    # Mellanox's other attributes reach a bus, the flash or a module, whose flags a read may clear.
    variable harmlessMellanox {MlnxExtPortInfo MlnxGeneralInfo MlnxAdaptiveRoutingInfo}
    # Those who build on Mellanox's chips, and a simulator's 0. To others, its ids mean something else.
    variable mellanox {0 713 2289 4511}
    # The program at a port answers these, and not its agent.
    variable mayBeSilent {SMInfo Notice}
    variable classPortInfo 1
    # The statuses by which an agent says that it lacks a version, a method or an attribute.
    variable lacking {4 8 12}
}

proc ::ibis::probe::IsSmp {class} {
    expr {$class in {1 129}}
}

# Each class to ask, as its number and its OUI.
proc ::ibis::probe::Classes {given} {
    variable usualClasses
    set wanted [dict get $given class]
    set classes {}
    foreach class [if {[llength $wanted]} {concat [if {1 in $wanted} {list 129}] $wanted} {set usualClasses}] {
        set oui [expr {[dict get [ibis attribute class $class] oui] ? [dict get $given oui] : 0}]
        if {$oui || ![dict get [ibis attribute class $class] oui]} {dict set classes [list $class $oui] {}}
    }
    foreach name [ibis attribute names] {
        set info [ibis attribute info $name]
        foreach class [dict get $info classes] {
            if {![llength $wanted] || $class in $wanted || $name in [dict get $given also]} {
                dict set classes [list $class [dict get $info oui]] {}
            }
        }
    }
    foreach class $wanted {
        if {![llength [dict keys $classes "$class *"]]} {ibis::refuse [format "class 0x%02x needs -oui" $class]}
    }
    dict keys $classes
}

proc ::ibis::probe::ClassName {class} {
    set name [dict get [dict merge [list $class [dict get [ibis attribute class $class] name]] {129 SMP 1 "SMP by LID"}] $class]
    if {[regexp {^[[:alpha:]]} $name]} {return $name}
    format 0x%02x $class
}

# A question is a row of the report that has a `request` in place of its result.
proc ::ibis::probe::Question {class oui attribute id claim request args} {
    dict create class [ClassName $class] oui [if {$oui} {set oui}] attribute $attribute id $id \
        modifier {} first {} last {} result {} status {} claimed [lindex $claim 0] claim [lindex $claim 1] \
        request $request {*}$args
}

# Returns the questions with their results. A question with no request is not asked.
proc ::ibis::probe::Ask {port questions resultName} {
    upvar 1 $resultName total
    set requests [lmap question $questions {if {![llength [dict get $question request]]} continue; dict get $question request}]
    dict incr total requests [llength $requests]
    set results [$port batch $requests]
    set at -1
    lmap question $questions {
        if {[llength [dict get $question request]]} {
            dict merge $question [Outcome [lindex $results [incr at]]]
        } else {
            dict replace $question result "not asked"
        }
    }
}

proc ::ibis::probe::Outcome {result} {
    dict with result {}
    switch -- $status {
        ok {if {[info exists warning]} {list result malformed cause $warning} {list result answers status 0 value $value}}
        refused {list result refused status $code}
        timeout {list result silent cause $cause}
        default {
            if {$errorcode eq "IBIS CLOSED"} {throw $errorcode $cause}
            list result [expr {$errorcode eq "IBIS MALFORMED" ? "malformed" : "not sent"}] cause $cause
        }
    }
}

# What the claims rest on. `Outer` is the PortInfo of a port that has a link's tables.
proc ::ibis::probe::Facts {port address label resultName} {
    upvar 1 $resultName result
    set facts {}
    foreach {key attribute options} {NodeInfo NodeInfo {}  Name NodeDescription {}  PortInfo PortInfo {}
            Outer PortInfo {-port 1}  SwitchInfo SwitchInfo {}} {
        if {$key in {Outer SwitchInfo} && ![IsSwitch $facts]} continue
        dict incr result requests
        try {
            dict set facts $key [$port get $attribute {*}$address {*}$options]
        } trap {IBIS STATUS} message - trap {IBIS TIMEOUT} message - trap {IBIS MALFORMED} message {
            Gap result "$label: $message"
            if {$key eq "NodeInfo"} return
        }
    }
    if {![IsSwitch $facts] && [dict exists $facts PortInfo]} {dict set facts Outer [dict get $facts PortInfo]}
    return $facts
}

# The ways to the device: `-dr` and `-lid`, as far as they are known to lead to it.
proc ::ibis::probe::Ways {port facts address label resultName} {
    upvar 1 $resultName result
    lassign $address option value
    set ways [dict create $option $value]
    if {$option eq "-lid"} {
        try {dict set ways -dr [ibis::place::route $port $value]} trap IBIS {} {}
    } elseif {[dict exists $facts PortInfo] && [ibis::tool::isLid [dict get $facts PortInfo LID]]} {
        dict set ways -lid [dict get $facts PortInfo LID]
    }
    set other [expr {$option eq "-lid" ? "-dr" : "-lid"}]
    if {[dict exists $ways $other] && ![IsThere $port $facts [list $other [dict get $ways $other]]]} {
        Gap result "$label does not answer at $other [dict get $ways $other], so it was asked only at $address"
        dict unset ways $other
    } elseif {![dict exists $ways $other]} {
        Gap result "$label has no [expr {$other eq "-lid" ? "LID" : "known route"}], so it was asked only at $address"
    }
    return $ways
}

proc ::ibis::probe::IsThere {port facts address} {
    set result [lindex [$port batch [list [list get NodeInfo {*}$address]]] 0]
    expr {[dict exists $result value] && [dict get $result value PortGUID] == [dict get $facts NodeInfo PortGUID]}
}

# The options that take a request of that class to the device, or nothing.
proc ::ibis::probe::Address {ways class oui} {
    set option [expr {$class == 129 ? "-dr" : "-lid"}]
    if {![dict exists $ways $option]} return
    list $option [dict get $ways $option] -class [expr {$class == 129 ? 1 : $class}] {*}[if {$oui} {list -oui $oui}]
}

proc ::ibis::probe::IsHarmless {facts info} {
    variable harmlessMellanox
    variable mellanox
    set name [dict get $info name]
    if {![dict get $info declared] && ([string match Mlnx* $name] || [dict get $info id] >= 0xff00)} {
        return [expr {$name in $harmlessMellanox && [dict get $facts NodeInfo VendorID] in $mellanox}]
    }
    # A Get of the SA's records makes the subnet manager search all of them.
    expr {"Get" in [dict get $info methods] && ![dict get $info acts] && $name ne "ReadVPD" && 3 ni [dict get $info classes]}
}

# The attributes of a class to ask for, each as a question with its `info` if it is declared.
proc ::ibis::probe::Attributes {given facts class oui address} {
    variable classPortInfo
    variable undeclared
    set home [expr {$class == 129 ? 1 : $class}]
    set questions {}
    if {![IsSmp $class]} {set known($classPortInfo) {}}
    foreach name [ibis attribute names $home] {
        set info [ibis attribute info $name]
        set id [dict get $info id]
        if {[dict get $info oui] != $oui} continue
        set known($id) {}
        if {$name ni [dict get $given also] && (![IsHarmless $facts $info] || $id == $classPortInfo || [info exists asked($id)])} continue
        set asked($id) {}
        set request [list get $name {*}$address -raw]
        lappend questions [Question $class $oui $name $id [Claim $facts $name] [concat $request [Usual $facts $info]] \
            info $info plain $request]
    }
    set others [if {$home == 1} {set undeclared}]
    foreach id [dict get $given ids] {
        if {$home in [string map {129 1} [dict get $given class]]} {lappend others [format 0x%04x $id] $id}
    }
    foreach {name id} $others {
        if {[info exists known([set id [expr {$id}]])]} continue
        set known($id) {}
        lappend questions [Question $class $oui $name $id [Claim $facts $name] [list send -method Get -attribute $id {*}$address]]
    }
    lsort -integer -index 7 $questions
}

# A question for each value of each modifier, with the others as they were in the first request.
proc ::ibis::probe::Modifiers {facts row} {
    variable lacking
    if {![dict exists $row info] || [dict get $row result] ni {answers refused} || [dict get $row status] in $lacking
        || ![IsHarmless $facts [dict get $row info]] || [dict get $row attribute] eq "SMInfo"} return
    set info [dict get $row info]
    set usual [Usual $facts $info]
    concat {*}[lmap modifier [dict get $info modifiers] {
        set name [dict get $modifier name]
        if {$name eq "extended"} continue
        lmap {value claim} [lsort -stride 2 -integer [Values $facts $info $modifier]] {
            # An optional attribute need not be there for every port.
            if {[dict get $row claimed] ne "1" && [lindex $claim 0] eq "1"} {set claim {}}
            dict replace $row modifier $name first $value last $value status {} claimed [lindex $claim 0] \
                claim [lindex $claim 1] request [concat [dict get $row plain] [dict replace $usual -$name $value]]
        }
    }]
}

# Makes one row of neighbouring values that have the same answer and the same claim.
proc ::ibis::probe::Joined {rows} {
    set joined {}
    set before {}
    foreach row $rows {
        set like [dict filter $row key modifier result status claimed claim]
        if {$like eq $before && [dict get $row first] == [dict get [lindex $joined end] last] + 1} {
            lset joined end [dict replace [lindex $joined end] last [dict get $row last]]
        } else {
            lappend joined $row
        }
        set before $like
    }
    return $joined
}

# The check, severity and message of what is wrong with a row, or nothing. AWAKE tells whether its
# agent has answered anything.
proc ::ibis::probe::Fault {row awake} {
    variable lacking
    variable mayBeSilent
    dict with row {}
    set subject [string trim "$class $attribute [Range $row]"]
    if {$result eq "malformed"} {return [list malformed error "$subject: $cause"]}
    # Linux sets the bit for its connection manager, which takes no Get.
    if {$claimed eq "1" && $class ne "CM" && ($result eq "silent"
            || $result eq "refused" && ($modifier ne "" || $status in $lacking || $claim eq "mandatory"
                || ![dict exists $row otherwise]))} {
        return [list claimed error "$subject is claimed ($claim), but [expr {$result eq "silent"
            ? "there is no answer: $cause" : "the answer is [Answer $row]"}]"]
    }
    if {$claimed eq "0" && $result eq "answers"} {
        if {$modifier eq "" || [string match Is* $claim]} {return [list unclaimed note "$subject answers, but is not claimed ($claim)"]}
        return [list beyond warning "$subject answers, although it lies beyond $claim"]
    }
    if {$result eq "silent" && $awake && $attribute ni $mayBeSilent} {
        list silent warning "$subject gets no answer, where the agent should refuse it"
    }
}

# The first question of a class.
proc ::ibis::probe::Opening {facts ways class oui} {
    variable classPortInfo
    set address [Address $ways $class $oui]
    lassign [if {[IsSmp $class]} {list NodeInfo 17} {list ClassPortInfo $classPortInfo}] name id
    Question $class $oui $name $id [Claim $facts $class] [if {[llength $address]} {list send -method Get -attribute $id {*}$address}]
}

# The rows of one class, given the answer to its OPENING.
proc ::ibis::probe::Class {port given factsName ways class oui opening resultName} {
    upvar 1 $factsName facts $resultName result
    set address [Address $ways $class $oui]
    if {$class in {3 4} && [dict exists $opening value]} {
        dict set facts [dict get $opening class] [ibis attribute decode ClassPortInfo \
            [string range [dict get $opening value] [dict get [ibis attribute class $class] offset] end]]
    }
    # Subnet management's attributes are asked only one way, by route if possible.
    if {![llength $address] || $class == 1 && [dict exists $ways -dr]} {return [list $opening]}
    # Only a vendor's agent may lack a ClassPortInfo.
    if {[dict get $opening result] eq "silent" && $class in {3 4 5 6 7 33}
        && ![llength [dict get $given ids]] && ![llength [dict get $given also]]} {return [list $opening]}
    set rows [if {![IsSmp $class]} {list $opening}]
    foreach row [Ask $port [Attributes $given $facts $class $oui $address] result] {
        set values [Joined [Ask $port [Modifiers $facts $row] result]]
        # The refusal may be only of the modifier that was tried first.
        if {"answers" in [lmap value $values {dict get $value result}]} {dict set row otherwise answers}
        lappend rows $row {*}$values
    }
    return $rows
}

# Adds the map of one port to the result.
proc ::ibis::probe::Survey {port given target resultName} {
    upvar 1 $resultName result
    dict with target {}
    if {![dict size [set facts [Facts $port $address $label result]]]} return
    if {$name eq "" && [dict exists $facts Name]} {set name [dict get $facts Name NodeString]}
    if {$node eq ""} {set node [dict get $facts NodeInfo NodeGUID]}
    set who [dict create node $node name $name \
        port [expr {[IsSwitch $facts] ? 0 : [dict get $facts NodeInfo LocalPortNum]}]]
    set ways [Ways $port $facts $address $label result]
    set pairs [dict get $given classes]
    set openings [Ask $port [lmap pair $pairs {Opening $facts $ways {*}$pair}] result]
    set classes [lmap pair $pairs opening $openings {Class $port $given facts $ways {*}$pair $opening result}]
    # The silence of a device that has died says nothing about what it has.
    set alive [IsThere $port $facts $address]
    if {!$alive} {Gap result "$label stopped answering during the probe"}

    dict incr result devices
    foreach owner {PortInfo Perf SA} {
        if {![dict exists $facts $owner]} continue
        dict lappend result capabilities [dict replace $who mask $owner bits [ibis attribute capabilities $owner [dict get $facts $owner]]]
    }
    foreach rows $classes {
        set awake [expr {"answers" in [lmap row $rows {dict get $row result}]}]
        foreach row $rows {
            set shown [dict merge $who [dict remove $row request info plain value cause otherwise]]
            if {[dict get $row modifier] ne ""} {dict lappend result modifiers $shown} else {
                dict lappend result attributes [dict remove $shown modifier first last]
            }
            if {[dict get $row result] eq "not sent"} {Gap result "$label: [dict get $row cause]"}
            if {($alive || [dict get $row result] ne "silent") && [llength [set fault [Fault $row $awake]]]} {
                dict lappend result findings [ibis::report::finding {*}$fault {*}$who]
            }
        }
    }
}
