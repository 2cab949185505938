# What a check has changed, and how it is put back.

package require ibis::tools::conform::words

namespace eval ::ibis::tool::conform {

# In `run`:
#   changes   site -> `saved`, its fields before the first Set, and `written`, the values given to each
#   left      the severity and message of each thing that was not put back
#   key       the M_Key that a check has given the node, or empty
#   patience  how many milliseconds a link may take to train, or a node to answer again

# Reads a site before its first change. FIELDS are about to be written.
proc remember {site {fields {}}} {
    variable run
    if {!$run(writes)} {error "only a check that is declared with -write may use `put`"}
    if {![dict exists $run(changes) $site]} {
        set saved [get {*}$site -numeric]
        dict set run(changes) $site [dict create saved $saved bytes [dict get [lindex $run(last) 1] bytes] written {}]
    }
    set written [dict get $run(changes) $site written]
    dict for {name value} [normal $site $fields] {dict lappend written $name $value}
    dict set run(changes) $site written $written
}

proc saved {site} {
    dict get $::ibis::tool::conform::run(changes) $site saved
}

# FIELDS as they would read once written.
proc normal {site fields} {
    variable run
    if {![llength $fields]} return
    set attribute [lindex $site 0]
    set all [ibis attribute decode $attribute \
        [ibis attribute encode $attribute $fields [dict get $run(changes) $site bytes]] -numeric]
    set names [lmap {name -} $fields {
        set name [lindex [split $name .] 0]
        expr {[dict exists $all $name] ? $name : [lsearch -inline -exact -nocase [dict keys $all] $name]}
    }]
    dict filter $all key {*}$names
}

proc leave {severity message} {
    variable run
    if {[list $severity $message] ni $run(left)} {lappend run(left) [list $severity $message]}
}

# A value without the parts of its layout that may move by themselves.
proc Settled {field value} {
    writing::without {readonly nochange} $field $value
}

# FIELDS without the parts of their layouts that must never be written.
proc Passive {site fields} {
    foreach field [dict get [layout [lindex $site 0]] fields] {
        set name [dict get $field name]
        if {[dict get $field layout] eq "" || ![dict exists $fields $name]} continue
        dict set fields $name [writing::without nochange $field [dict get $fields $name]]
    }
    return $fields
}

# The saved values of the fields that are now otherwise: settings, and whatever has kept a value of ours.
proc Differing {site now} {
    variable run
    dict with run(changes) $site {}
    if {$now eq $saved} return
    set settings [writing::fields [lindex $site 0]]
    if {[lindex $site 0] eq "PortInfo"} {lappend settings M_Key {*}[dict keys $written *Violations]}
    set differing {}
    foreach field [dict get [layout [lindex $site 0]] fields] {
        set name [dict get $field name]
        if {![dict exists $saved $name] || $name in {PortState PortPhysicalState PortStateChange} && [dict get $field nochange]} continue
        set was [dict get $saved $name]
        if {![dict exists $now $name]} {dict set differing $name $was; continue}
        set is [dict get $now $name]
        if {$is eq $was} continue
        if {$name in $settings && [Settled $field $is] ne [Settled $field $was]
                || [dict exists $written $name] && $is in [dict get $written $name]} {dict set differing $name $was}
    }
    return $differing
}

# Restoring goes on where a check would fail, so these two return nothing if there was no answer.
proc Peek {site} {
    set result [request get {*}$site -numeric]
    if {[dict exists $result value]} {dict get $result value}
}

proc Poke {site fields} {
    if {[dict size $fields]} {expr {[dict get [request set {*}$site [Passive $site $fields]] status] eq "ok"}}
}

# A strict agent refuses a whole Set for a value that a port has only before its first one.
proc isUnset {site name value} {
    expr {[lindex $site 0] eq "PortInfo" && $name in {LID MasterSMLID NeighborMTU} && $value in {0 65535}}
}

proc PutBack {site} {
    for {set try 0} {$try < 3} {incr try} {
        if {[set now [Peek $site]] eq ""} continue
        set differing [Differing $site $now]
        set unset [dict filter $differing script {name value} {isUnset $site $name $value}]
        set others [dict remove $differing {*}[dict keys $unset]]
        if {[Poke $site $others] eq "0"} {dict for {name value} $others {Poke $site [list $name $value]}}
        Poke $site $unset
        if {[dict get [lindex $::ibis::tool::conform::run(last) 1] status] ne "timeout"} return
    }
}

proc rateOf {info} {
    dict filter $info key Link*Active*
}

# Lets a link train again where that is the only way back, but never the one that leads here.
proc Retrain {site} {
    variable run
    if {[set now [Peek $site]] eq ""} return
    lassign [dict values [dict filter [saved $site] key PortState PortPhysicalState]] state physical
    lassign [dict values [dict filter $now key PortState PortPhysicalState]] stateNow physicalNow
    set isOurs [expr {[option $site -dr] eq [spell [hops]] && [option $site -port 0] > 0 && ![isOnRoute [option $site -port]]}]
    if {$isOurs && $physical in {1 3} && $physicalNow != $physical} {
        Poke $site [list PortPhysicalState $physical]
    } elseif {$isOurs && ($physicalNow in {1 3} && $physicalNow != $physical
            || $stateNow > 1 && ($stateNow > $state || [rateOf $now] ne [rateOf [saved $site]]))} {
        Poke $site {PortState Down PortPhysicalState Polling}
    } elseif {$stateNow > 1 || $state == 1} {
        return
    }
    if {$state > 1} {within $run(patience) {[State $site] > 1}}
    PutBack $site
}

proc State {site} {
    expr {[set now [Peek $site]] eq "" ? 0 : [dict get $now PortState]}
}

# Whether the node under test answers at its route, and is the same one.
proc isThere {} {
    variable run
    foreach key [list {*}$run(key) {}] {
        set result [lindex [$run(port) batch [list [list get NodeInfo -dr [spell [hops]] \
            {*}[if {$key ne ""} {list -mkey $key}]]]] 0]
        if {[dict exists $result value]} {return [expr {[dict get $result value NodeGUID] == $run(guid)}]}
    }
    return 0
}

proc describeSite {site} {
    set words [if {[option $site -dr] in [list "" [spell [hops]]]} {lreplace $site 1 2} {set site}]
    join $words
}

# Lists what still differs.
proc Verify {site} {
    if {[set now [Peek $site]] eq ""} {return [leave error "[describeSite $site] could not be read back"]}
    set differing [Differing $site $now]
    set states [dict filter [saved $site] key PortState PortStateChange]
    if {[lindex $site 0] eq "PortInfo" && min([dict get $now PortState], [dict get $states PortState]) > 1} {
        set states [dict merge $states [rateOf [saved $site]]]
    }
    dict for {name was} $states {
        if {[dig $now $name] ne $was} {dict set differing $name $was}
    }
    dict for {name was} $differing {
        set is [if {[dict exists $now $name]} {dict get $now $name}]
        set what "$name of [describeSite $site] is [shortly $is], and was [shortly $was]"
        if {$name eq "M_Key"} {
            leave error "the M_Key is not the earlier one[if {$is == $::ibis::tool::conform::testKey} {string cat ", but $is"}]"
        } elseif {[isUnset $site $name $was] || $was ne "0" && [regexp {Violations$|^PortStateChange$} $name]} {
            leave note "$what, which no Set can give it"
        } else {
            leave error $what
        }
    }
}

proc shortly {value} {
    if {[regexp {^\w{1,20}$} $value]} {return $value}
    ibis::quote $value
}

# Puts back all that was changed, the latest first. Returns 0, and keeps the changes for another
# call, if the node is gone. After Ctrl-C it can simply run again.
proc restore {} {
    variable run
    if {![dict size $run(changes)]} {return 1}
    set run(writes) 1
    if {![within $run(patience) {[isThere] && [unlock]}]} {return 0}
    stopListening
    set sites [lreverse [dict keys $run(changes)]]
    set ports [lsearch -all -inline -index 0 $sites PortInfo]
    foreach site $sites {
        PutBack $site
        if {$site in $ports} {Retrain $site}
    }
    foreach {state name} {3 Armed 4 Active} {
        foreach site $ports {
            if {[dict get [saved $site] PortState] >= $state && [State $site] == $state - 1} {
                Poke $site [list PortState $name]
            }
        }
    }
    foreach site [lsearch -all -inline -index 0 $sites SwitchInfo] {
        if {![dict get [saved $site] PortStateChange] && [dig [Peek $site] PortStateChange] eq "1"} {Poke $site {PortStateChange 1}}
    }
    # Faulty firmware may have stored the 0 that meant no change in those Sets.
    foreach site $ports {
        if {[set now [Peek $site]] eq ""} continue
        Poke $site [dict filter [Differing $site $now] key Link*Enabled LinkDownDefaultState OperationalVLs]
    }
    foreach site $sites {Verify $site}
    set run(changes) {}
    return 1
}

# Lists the changes that `restore` could not reach.
proc abandon {} {
    variable run
    if {$run(key) ne ""} {leave error "the M_Key may still be $run(key)"}
    dict for {site change} $run(changes) {
        set names [dict keys [dict remove [dict get $change written] M_Key]]
        if {![llength $names]} continue
        leave error "[describeSite $site] was not restored, since the node no longer answers. It had [join [lmap name $names {
            string cat $name " " [if {[dict exists $change saved $name]} {shortly [dict get $change saved $name]}]
        }] {, }]"
    }
    set run(changes) {}
}

}
