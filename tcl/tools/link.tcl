# The verb `link`: one port and its link. Everything goes by directed route, which still works
# when the link is no longer Active.

package require ibis::tools::links
package require ibis::tools::linkplaces

namespace eval ::ibis::tool::link {
    namespace path ::ibis::tool

    # Action -> its procedure, the word that it takes, and what it does.
    variable actions {
        show    {Show    {}     "the port, its rates and its peer"}
        enable  {Enable  {}     "lets a disabled port poll for a link"}
        disable {Disable {}     "turns the port off"}
        reset   {Reset   {}     "makes the link train anew, and waits until it has"}
        width   {Width   WIDTHS "enables only these widths, such as 4x or 1x,4x, or all"}
        speed   {Speed   SPEED  "enables the speeds up to this one, such as EDR, or all"}
        wait    {Wait    STATE  "waits for Down, Init, Armed, Active, or a physical state"}
    }
    variable pollMs 50
    variable fallMs 1000
    variable noExtendedSpeed 30
}

proc ::ibis::tool::link::Verb {port args} {
    set given [Parse $args]
    set gaps {}
    set targets [Targets $port $given gaps]
    if {[llength $targets] == 1 && ![dict get $given all] && ![llength $gaps]} {
        lassign [lindex $targets 0] hops number
        return [Act $port $given $hops $number]
    }
    # The nearest come last, since what is done to them may cut the way to the others.
    set results [lrepeat [llength $targets] {}]
    foreach at [lsort -indices -decreasing -integer [lmap target $targets {llength [lindex $target 0]}]] {
        lassign [lindex $targets $at] hops number
        try {
            lset results $at [Act $port $given $hops $number]
        } trap {IBIS READONLY} {message options} {
            return -options $options $message
        } trap IBIS message {
            gap gaps "[spell $hops]/$number: $message"
        }
    }
    set results [lsearch -all -inline -not $results {}]
    dict create ports $results gaps [concat $gaps {*}[lmap result $results {dict get $result gaps}]]
}

proc ::ibis::tool::link::Act {port given hops number} {
    variable actions
    set action [dict get $given action]
    set command [lindex [dict get $actions $action] 0]
    if {$action eq "disable"} {set hops [Detour $port $given $hops $number]}
    if {$number ne ""} {dict set given port $number}
    if {$action eq "wait"} {
        # The node itself may be out of reach as yet.
        Poll $port [list NodeInfo -dr $hops] [dict get $given within] "[spell $hops] to answer" 1
    }
    set subject [Subject $port $hops $given]
    set gaps {}
    set lost [$command $port $subject $given gaps]
    if {$lost eq "lost"} {
        return [dict replace [dict get $subject own] state Down physical Disabled \
            width {} speed {} gbps {} peer {} gaps $gaps]
    }
    set own [Look $port $hops [dict get $subject own port] gaps]
    dict replace $own peer [Peer $port $subject $own gaps] gaps $gaps
}

# What the actions work on: `hops`, `own` (the port's dict), `address`, and `entry`, the port by
# which requests enter the node.
proc ::ibis::tool::link::Subject {port hops given} {
    set node [$port get NodeInfo -dr $hops]
    set isSwitch [expr {[dict get $node NodeType] eq "Switch"}]
    set entry [dict get $node LocalPortNum]
    if {$isSwitch && ![dict exists $given port]} {
        ibis::refuse "that is a switch: give -port, from 1 to [dict get $node NumPorts]"
    }
    set number [dict get [dict merge [list port $entry] $given] port]
    ibis::integer -port $number 1 [dict get $node NumPorts]
    if {!$isSwitch && $number != $entry} {
        ibis::refuse "this route enters the adapter by port $entry: address port $number itself"
    }
    dict create hops $hops entry $entry own [Look $port $hops $number] \
        address [list -dr $hops -port $number]
}

# A walk of no hops reads one node, and knows nearly all that decides a port's rate.
proc ::ibis::tool::link::Look {port hops number {gapsVariable {}}} {
    if {$gapsVariable ne ""} {upvar 1 $gapsVariable gaps}
    set fabric [ibis::fabric::discover $port [dict create route [spell $hops] hops 0]]
    try {
        foreach gap [$fabric gaps] {
            if {[dict get $gap port] in [list {} 0 $number] && [dict get $gap attribute] ne "NodeInfo"} {
                throw [list IBIS [expr {[dict get $gap cause] eq "malformed" ? "MALFORMED" : "TIMEOUT"}]] \
                    [dict get $gap message]
            }
        }
        set id [dict get [lindex [$fabric nodes] 0] id]
        set own [dict remove [$fabric port -id $id -port $number] peer peerport]
    } finally {
        $fabric destroy
    }
    # The walk asks for FDR10 only where a link seems to run at QDR.
    if {"FDR10" ni [dict get $own unreadspeeds]} {return $own}
    set result [lindex [$port batch [list [list get MlnxExtPortInfo -dr $hops -port $number]]] 0]
    if {[dict get $result status] eq "ok"} {
        foreach key {speeds enabledspeeds} field {LinkSpeedSupported LinkSpeedEnabled} {
            dict set own $key [lmap speed [dict get $ibis::tool::links::order speed] {
                if {$speed ni [dict get $own $key] && $speed ni [dict get $result value $field]} continue
                set speed
            }]
        }
    } elseif {[dict get $result status] ne "refused" || [dict get $result code] & 1} {
        if {$gapsVariable ne ""} {
            gap gaps "whether [label $own] has FDR10 is not known: [dict get $result cause]"
        }
        return $own
    }
    dict set own unreadspeeds {}
}

# Whether requests to the node cross the very link.
proc ::ibis::tool::link::IsEntry {subject} {
    expr {[llength [dict get $subject hops]] && [dict get $subject entry] == [dict get $subject own port]}
}

proc ::ibis::tool::link::Peer {port subject own gapsVariable} {
    upvar 1 $gapsVariable gaps
    if {[dict get $own state] eq "Down" || [dict get $own physical] ne "LinkUp"} return
    set hops [dict get $subject hops]
    try {
        if {[IsEntry $subject]} {return [Look $port [lrange $hops 0 end-1] [lindex $hops end] gaps]}
        lappend hops [dict get $own port]
        Look $port $hops [dict get [$port get NodeInfo -dr $hops] LocalPortNum] gaps
    } trap IBIS message {
        gap gaps "the peer of [label $own]: $message"
        return
    }
}

proc ::ibis::tool::link::Show {args} {}

proc ::ibis::tool::link::Enable {port subject args} {
    # Polling would take a working link down.
    if {[dict get $subject own physical] in {Disabled Sleep}} {
        $port set PortInfo {*}[dict get $subject address] {PortPhysicalState Polling}
    }
    return
}

proc ::ibis::tool::link::Disable {port subject given gapsVariable} {
    set crossed [llength [Crossing $port $subject]]
    if {$crossed && ![dict get $given force]} {
        ibis::refuse "the route to [label [dict get $subject own]] crosses that very link, so\
            nothing could enable it again: disable its other end, take another route, or give -force"
    }
    Write $port [dict get $subject address] {PortPhysicalState Disabled} $crossed
    if {$crossed} {return lost}
}

# The address of the port by which requests first go onto the subject's link, if they cross it.
# A route may also pass through the node earlier, or end at it by a loopback cable.
proc ::ibis::tool::link::Crossing {port subject} {
    set hops [dict get $subject hops]
    set own [dict get $subject own]
    for {set i 0} {$i < [llength $hops]} {incr i} {
        set node [$port get NodeInfo -dr [spell [lrange $hops 0 $i-1]]]
        if {[dict get $node PortGUID] != [dict get $own guid]} continue
        if {$i && [dict get $node LocalPortNum] == [dict get $own port]} {
            return [list -dr [spell [lrange $hops 0 $i-2]] -port [lindex $hops $i-1]]
        } elseif {[lindex $hops $i] == [dict get $own port]} {
            return [list -dr [spell [lrange $hops 0 $i-1]] -port [lindex $hops $i]]
        }
    }
    if {[IsEntry $subject]} {list -dr [spell [lrange $hops 0 end-1]] -port [lindex $hops end]}
}

# A link that goes down may take the answer with it, and then a second try would do harm or none.
# Returns whether the write was answered.
proc ::ibis::tool::link::Write {port address fields crossed} {
    try {
        $port set PortInfo {*}$address {*}[if {$crossed} {list -retries 0}] $fields
    } trap {IBIS TIMEOUT} {message options} {
        if {!$crossed || ![dict exists $options -result outcome]} {return -options $options $message}
        return 0
    }
    return 1
}

# Polling restarts the physical link, and the port then trains by itself. PortState Down would
# restart only the logical link, and disabling the port first could strand it.
proc ::ibis::tool::link::Reset {port subject given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set own [dict get $subject own]
    set address [dict get $subject address]
    if {[dict get $own state] eq "Down"} {
        Write $port $address {PortPhysicalState Polling} 0
        return
    }
    set crossing [Crossing $port $subject]
    # ibsim never trains, so the port must stay within reach for Revive.
    if {[llength $crossing] && [isIbsim $port]} {lassign [list $crossing] address crossing}
    set answered [Write $port $address {PortPhysicalState Polling} [llength $crossing]]
    if {![Falls $port $address [dict get $own state]]} {
        set message "[label $own] was not seen to go down"
        if {!$answered} {
            gap gaps "$message, and the write was not answered"
        } elseif {[dict get $own state] ne "Init"} {
            ibis::warn $message
        }
    }
    Poll $port [list PortInfo {*}[dict get $subject address]] [dict get $given within] \
        "[label $own] to train again" {[dict get $fields PortState] ne "Down"
            && [dict get $fields PortPhysicalState] eq "LinkUp"}
}

# Whether the port soon leaves STATE. It may answer once or twice before it does.
proc ::ibis::tool::link::Falls {port address state} {
    variable pollMs
    variable fallMs
    for {set waited 0} {$waited < $fallMs} {incr waited $pollMs} {
        try {
            set now [$port get PortInfo {*}$address]
        } trap {IBIS TIMEOUT} {} {
            return 1
        }
        if {[dict get $now PortPhysicalState] eq "Polling" && [dict get $now PortState] ne "Down"} {
            Revive $port $address
        }
        if {[dict get $now PortState] ne $state || [dict get $now PortPhysicalState] ne "LinkUp"} {return 1}
        after $pollMs
    }
    return 0
}

# ibsim only stores the physical state, which leaves a port polling and up at once. No device
# stays so, and one that is caught in passing refuses this write.
proc ::ibis::tool::link::Revive {port address} {
    $port batch [list [list set PortInfo {*}$address {PortState Down PortPhysicalState LinkUp}]]
}

proc ::ibis::tool::link::Supported {subject key wanted} {
    set own [dict get $subject own]
    foreach value $wanted {
        if {$value in [dict get $own ${key}s]} continue
        ibis::refuse "[label $own] has no $key [ibis::quote $value]:\
            it supports [join [dict get $own ${key}s] {, }]"
    }
}

proc ::ibis::tool::link::Width {port subject given gapsVariable} {
    upvar 1 $gapsVariable gaps
    set widths [regexp -all -inline {[^\s,]+} [string tolower [dict get $given value]]]
    if {$widths eq "all"} {set widths [dict get $subject own widths]}
    Supported $subject width [expr {[llength $widths] ? $widths : {{}}}]
    set widths [lmap width [dict get $subject own widths] {if {$width ni $widths} continue; set width}]
    $port set PortInfo {*}[dict get $subject address] [list LinkWidthEnabled $widths]
    Verify $port $subject width $widths gaps
}

# A link trains at SDR first, so the lower speeds stay enabled.
proc ::ibis::tool::link::Speed {port subject given gapsVariable} {
    variable noExtendedSpeed
    upvar 1 $gapsVariable gaps
    set supported [dict get $subject own speeds]
    set limit [string toupper [string trim [dict get $given value]]]
    if {$limit eq "ALL"} {set limit [lindex $supported end]}
    Supported $subject speed [list $limit]
    if {"XDR" in [dict get $subject own enabledspeeds] && $limit ne "XDR"} {
        ibis::refuse "ibis knows no code that turns XDR off: write LinkSpeedExtEnabled2 with `ibis set`"
    }
    set speeds [lrange $supported 0 [lsearch -exact $supported $limit]]
    set fields {}
    foreach {field members} {
        LinkSpeedEnabled {SDR DDR QDR}  LinkSpeedExtEnabled {FDR EDR HDR NDR}  LinkSpeedExtEnabled2 XDR
    } {
        set chosen [lmap speed $members {if {$speed ni $speeds} continue; set speed}]
        if {[llength $chosen]} {
            dict set fields $field $chosen
        } elseif {$field eq "LinkSpeedExtEnabled" && [regexp {\m[FEHN]DR\M} $supported]} {
            dict set fields $field $noExtendedSpeed
        }
    }
    set extended [expr {[regexp {\m[FEHNX]DR\M} $supported] ? "-extended 1" : ""}]
    $port set PortInfo {*}[dict get $subject address] {*}$extended $fields
    if {"FDR10" in $supported} {
        $port set MlnxExtPortInfo {*}[dict get $subject address] \
            [list LinkSpeedEnabled [expr {"FDR10" in $speeds}]]
    }
    Verify $port $subject speed $speeds gaps
}

proc ::ibis::tool::link::Verify {port subject key wanted gapsVariable} {
    upvar 1 $gapsVariable gaps
    set own [Look $port [dict get $subject hops] [dict get $subject own port]]
    if {[dict get $own enabled${key}s] ne $wanted} {
        gap gaps "[label $own] took the write, yet has [join [dict get $own enabled${key}s] ,]\
            enabled, not [join $wanted ,]"
    } elseif {[dict get $own $key] ne "" && [dict get $own $key] ne [lindex $wanted end]} {
        ibis::warn "[label $own] is still at [dict get $own $key]: `ibis link reset` trains it anew"
    }
    return
}

# The field and value that a state's name stands for.
proc ::ibis::tool::link::State {word} {
    foreach field [dict get [ibis attribute info PortInfo] fields] {
        if {[dict get $field name] ni {PortState PortPhysicalState}} continue
        foreach name [dict keys [dict remove [dict get $field enum] NoChange]] {
            if {[string equal -nocase $name $word]} {return [list [dict get $field name] $name]}
            lappend names $name
        }
    }
    ibis::refuse "bad state [ibis::quote $word]: must be [ibis::choices $names]"
}

proc ::ibis::tool::link::Wait {port subject given gapsVariable} {
    lassign [dict get $given value] field state
    Poll $port [list PortInfo {*}[dict get $subject address]] [dict get $given within] \
        "[label [dict get $subject own]] to be $state" "\[dict get \$fields $field\] eq {$state}"
}

# Gets REQUEST until CONDITION holds of its `fields`. Silence is only a reason to go on.
proc ::ibis::tool::link::Poll {port request ms what condition} {
    variable pollMs
    set deadline [expr {[clock milliseconds] + $ms}]
    try {
        while 1 {
            try {
                set fields [$port get {*}$request]
                if $condition return
                set last "it is [dict get $fields PortState], [dict get $fields PortPhysicalState]"
            } trap {IBIS TIMEOUT} last {}
            if {[clock milliseconds] >= $deadline} {
                throw {IBIS TIMEOUT} "waited [format %g [expr {$ms / 1000.0}]] s for $what: $last"
            }
            ibis::progress "Waiting for $what"
            after $pollMs
        }
    } finally {
        ibis::progress ""
    }
}

# A row for each port, and below it one for its peer.
proc ::ibis::tool::link::Report {report result args} {
    set ends {}
    foreach own [if {[dict exists $result ports]} {dict get $result ports} else {list $result}] {
        lappend ends $own {*}[if {[dict get $own peer] ne ""} {list [dict get $own peer]}]
    }
    $report add ports -dicts [lmap end $ends {
        set supported [Rates [dict get $end widths] [dict get $end speeds]]
        set enabled [Rates [dict get $end enabledwidths] [dict get $end enabledspeeds]]
        dict replace $end label [label $end] rate [rate $end] supported $supported \
            enabled [if {$enabled eq $supported} {list all} else {set enabled}]
    }]
    foreach message [dict get $result gaps] {$report gap $message}
}

# As 1x,4x SDR..NDR. FDR10 is a vendor's own, so no range includes it.
proc ::ibis::tool::link::Rates {widths speeds} {
    set standard [lsearch -all -inline -not $speeds FDR10]
    if {[llength $standard] > 3 && [string first $standard {SDR DDR QDR FDR EDR HDR NDR XDR}] == 0} {
        set speeds [list SDR..[lindex $standard end] {*}[lsearch -inline $speeds FDR10]]
    }
    return "[join $widths ,] [join $speeds ,]"
}

proc ::ibis::tool::link::Json {result args} {
    if {[dict exists $result ports]} {
        return [json {ports {list json}} [dict replace $result ports [lmap own [dict get $result ports] {Json $own}]]]
    }
    set members {
        port number lid number lmc number state name physical name width name speed name gbps number
        widths {list string} speeds {list string} enabledwidths {list string}
        enabledspeeds {list string} unreadspeeds {list string} planes {list number} peer json
    }
    set peer [dict get $result peer]
    json $members [dict replace $result peer [expr {$peer eq "" ? "null" : [json $members $peer]}]]
}

proc ::ibis::tool::link::Complete {args} {
    variable actions
    if {![llength $args]} {return [dict keys $actions]}
    if {[llength $args] > 1} return
    switch -- [lindex $args 0] {
        width - speed {list all {*}[dict get $ibis::tool::links::order [lindex $args 0]]}
        wait {list Down Init Armed Active Polling Disabled LinkUp}
    }
}

ibis::verb link ::ibis::tool::link::Verb [list \
    summary "Show, enable, disable or reset one port, set its rate, or wait for it" \
    group change \
    examples {
        {ibis link leaf-1-0/3  # the port and its peer}
        {ibis link disable leaf-1-0/1}
        {ibis link enable leaf-1-0/1}
        {ibis link width 4x leaf-1-0/1..2 -all}
        {ibis link wait LinkUp leaf-1-0/4 -within 30}
    } \
    arguments {ACTION ?PLACE...?} \
    options [list {*}$ibis::tool::nodeOptions \
        {-port N "the port; a switch needs it"} \
        $ibis::place::allOption \
        {-within SECONDS "how long reset and wait wait" 10} \
        {-force {} "disable even the link that the request crosses"}] \
    details [ibis::format::table {} [lmap {action row} $ibis::tool::link::actions {
        list [concat $action [lindex $row 1] PLACE] [lindex $row 2]
    }]] \
    report {
        tables {ports {
            {label Port string table} {node - string} {name - string} {port - number} {route Route string}
            {lid LID number} {state State name} {physical Physical name} {rate Rate string}
            {enabled Enabled string} {supported Supported string}
        }}
        gaps gaps
        fill ::ibis::tool::link::Report
    } \
    json ::ibis::tool::link::Json \
    failed {::ibis::tool::failed {}} \
    complete ::ibis::tool::link::Complete]
