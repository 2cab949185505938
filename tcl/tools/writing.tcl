# What the tools that write share: which fields are settings, and the reasons to write nothing.

package require ibis::tools

namespace eval ::ibis::tool::writing {
    namespace path ::ibis::tool
    namespace export fields guard kind mayWrite stop without

    # The kinds of port that keep each setting of PortInfo.
    variable portSettings {
        {adapter base0 enhanced0} {
            GIDPrefix LID MasterSMLID M_KeyLeasePeriod M_KeyProtectBits MasterSMSL InitTypeReply
            MulticastPKeyTrapSuppressionEnabled SubnetTimeOut
        }
        {adapter enhanced0} LMC
        {adapter enhanced0 external} {
            LinkWidthEnabled LinkSpeedEnabled LinkSpeedExtEnabled LinkSpeedExtEnabled2 LinkDownDefaultState
            NeighborMTU OperationalVLs VLHighLimit LocalPhyErrors OverrunErrors
        }
        external {
            VLStallCount HOQLife PartitionEnforcementInbound PartitionEnforcementOutbound FilterRawInbound
            FilterRawOutbound
        }
    }
}

# The fields that keep what a Set gives them. Keys, counters and fields that only act are left out.
proc ::ibis::tool::writing::fields {attribute {kind {}}} {
    variable portSettings
    set layout [ibis attribute info $attribute]
    if {[dict get $layout name] eq "PortInfo"} {
        return [concat {*}[lmap {kinds names} $portSettings {
            if {$kind ne "" && $kind ni $kinds} continue
            list {*}$names
        }]]
    }
    if {"Set" ni [dict get $layout methods] || [dict get $layout noread] || [dict get $layout acts]} return
    set selectors [concat [lmap modifier [dict get $layout modifiers] {dict get $modifier field}] \
        [lmap field [dict get $layout fields] {lindex [dict get $field select] 0}]]
    lmap field [dict get $layout fields] {
        dict with field {}
        if {$readonly || $nochange || $overlay || $type eq "key" || $name in $selectors} continue
        set name
    }
}

# The value of a FIELD, less those parts of its layout that are keys or have one of the MARKS, such as nochange.
proc ::ibis::tool::writing::without {marks field value} {
    if {[dict get $field layout] eq ""} {return $value}
    set entries [lmap entry [expr {[dict get $field count] ? $value : [list $value]}] {
        foreach part [dict get [ibis attribute info [dict get $field layout]] fields] {
            set name [dict get $part name]
            if {![dict exists $entry $name]} continue
            if {[dict get $part type] eq "key" || 1 in [dict values [dict filter $part key {*}$marks]]} {
                dict unset entry $name
            } else {
                dict set entry $name [without $marks $part [dict get $entry $name]]
            }
        }
        set entry
    }]
    expr {[dict get $field count] ? $entries : [lindex $entries 0]}
}

proc ::ibis::tool::writing::kind {fabric ref} {
    lassign [concat {*}[dict values [$fabric columns {type port node.enhanced} [list $ref]]]] type number enhanced
    expr {$type ne "Switch" ? "adapter" : $number ? "external" : $enhanced eq "1" ? "enhanced0" : "base0"}
}

proc ::ibis::tool::writing::stop {reason} {
    throw {IBIS UNSAFE} "nothing was written: $reason"
}

# Refuses at once, so that no tool reports on writes that never left the port.
proc ::ibis::tool::writing::mayWrite {port what} {
    if {[ibis::fabric::snapshotOf $port] ne ""} {
        throw {IBIS READONLY} "a snapshot cannot be changed; to try a change, use --model=SNAPSHOT"
    }
    if {[$port configure -readonly]} {throw {IBIS READONLY} "$what needs a port that is not read-only"}
}

# FABRIC is a new walk of the whole subnet. With -plan, a subnet manager is no error, and the result
# has a message for each.
proc ::ibis::tool::writing::guard {fabric args} {
    set given [dict merge {-plan 0 -partial 0} $args]
    foreach twin [$fabric duplicates] {
        if {[dict get $twin kind] ne "lid"} {stop "several nodes have the GUID [dict get $twin value]"}
    }
    set unread [llength [$fabric gaps]]
    set managers [Managers $fabric $unread]
    if {[dict get $given -plan]} {return $managers}
    if {[llength $managers]} {stop [lindex $managers 0]}
    if {$unread && ![dict get $given -partial]} {
        stop "a part of the fabric is unread, and a subnet manager may run there: -partial goes on with the rest"
    }
}

# A message for each subnet manager that runs, or may. One shows by its port's IsSM bit, and by the
# MasterSMLID that it leaves in other ports. The collector would ask only where that bit is set.
proc ::ibis::tool::writing::Managers {fabric unread} {
    set ends [$fabric filter [$fabric select endports] {PortInfo@cause eq {} route ne none}]
    lassign [dict values [$fabric columns {label route PortInfo.LID PortInfo.MasterSMLID PortInfo.CapabilityMask} \
        $ends]] labels routes lids masters masks
    set named {}
    foreach label $labels master $masters {
        if {[isLid $master]} {dict set named $master $label}
    }
    lassign {} suspects requests
    foreach label $labels route $routes lid $lids mask $masks {
        set claims [ibis attribute has PortInfo [list CapabilityMask $mask] IsSM]
        if {!$claims && ![dict exists $named $lid]} continue
        lappend suspects $label [if {$claims} {string cat "$label claims a subnet manager"}]
        lappend requests [list get SMInfo -dr $route -fields SMState]
    }
    dict for {lid label} [dict remove $named {*}$lids] {
        lappend suspects "LID $lid" [if {$unread} {
            string cat "$label names a subnet manager at LID $lid, in the part that is unread"
        }]
        lappend requests [list get SMInfo -lid $lid -fields SMState]
    }
    lmap {place doubt} $suspects result [[$fabric live] batch $requests] {
        if {[dict exists $result value]} {
            if {[dict get $result value SMState] eq "NotActive"} continue
            string cat "a [string tolower [dict get $result value SMState]] subnet manager is running at\
                $place, and would undo the work: stop it first"
        } elseif {$doubt eq "" || [dict exists $result code] && ([dict get $result code] & 0x1d) in {8 12}} {
            # Nothing speaks for one, or the node says that it has no SMInfo.
            continue
        } else {
            string cat "$doubt, which may be running: [dict get $result cause]"
        }
    }
}
