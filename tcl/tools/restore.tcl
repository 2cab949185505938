# The verb `restore`: writes those of a device's settings that differ from a snapshot's, and reads
# them all again. A unit is one block of one attribute at one port, and a step is one Set of it.

package require ibis::tools::writing
package require ibis::tools::restore::guard
package require ibis::tools::restore::units
package require ibis::fabric::harmless
package require ibis::fabric::places

namespace eval ::ibis::tool::restore {
    namespace path ::ibis::tool
}

proc ::ibis::tool::restore::Verb {port args} {
    set given [ibis::parse restore $args]
    if {[dict exists $given source]} {ibis::fabric::declareFrom [dict get $given source]}
    set guarding [list -plan [dict get $given plan] -partial [dict get $given partial]]
    set steps {}
    set findings {}
    ibis::report::build restore $args report {
        Saved $port [dict get $given snapshot] saved {
            set ignored [Patterns $given $saved]
            if {![dict get $given plan]} {writing::mayWrite $port "without -plan, restore"}
            ibis::fabric::using $port {} live -live -report $report {
                set pairs [Pairs $saved $live [dict get $given place] [dict get $given all]]
                foreach message [writing::guard $live {*}$guarding] {$live miss $message}
                lassign [Units $saved $live $pairs $ignored findings] byRoute byLid
                set byRoute [Read $port $live $byRoute]
                set planned [Steps $byRoute]
                Guard $saved $live $planned {*}$guarding
                Settle $port $live $byRoute $planned $given steps findings
                # These come last, since the device may only now have a LID.
                set byLid [Read $port $live [AtLids $port $live $byLid]]
                Settle $port $live $byLid [Steps $byLid] $given steps findings
                lappend findings {*}[Remarks $port $saved $live $pairs $steps $given]
            }
        }
        $report add steps -dicts [if {[$report form] eq "table"} {FoldedRows $steps} else {Rows $steps}]
        $report add findings -dicts $findings
        $report set planned [llength $steps] written [expr {[dict get $given plan] ? 0 : [llength $steps]}]
    }
}

# Runs BODY with the snapshot in VARIABLE. Its gaps elsewhere in the subnet do not matter here.
proc ::ibis::tool::restore::Saved {port word variable body} {
    upvar 1 $variable saved
    set isLent [ibis::fabric::isFabric $word]
    set saved [if {$isLent} {set word} else {ibis::fabric::load $word}]
    # A fabric that is still live would fill its gaps with today's values.
    set sender [$saved live]
    $saved attach ""
    try {
        if {[dict get [$saved summary] source] ne "walk"} {
            ibis::refuse "[ibis::files::label $word] holds no settings; `ibis snapshot FILE` saves them"
        }
        uplevel 1 $body
    } finally {
        if {$isLent} {$saved attach $sender} else {$saved destroy}
    }
}

# A flat list of SAVEDREF LIVEREF. A device that has forgotten its name or LID is still found by them.
proc ::ibis::tool::restore::Pairs {saved live place all} {
    try {
        ibis::place::nodes $live [list $place]
        set chooser $live
    } trap {IBIS ARGUMENT} {message options} {
        if {[catch {ibis::place::nodes $saved [list $place]}]} {return -options $options $message}
        set chooser $saved
    }
    set pairs {}
    dict for {id numbers} [ibis::place::nodes $chooser [list $place] -write $all] {
        set node [$chooser node -id $id]
        if {![$live exists -id $id]} {writing::stop "[nodeLabel $node] is not in the fabric, or does not answer"}
        if {![$saved exists -id $id]} {
            ibis::refuse "the snapshot does not hold [nodeLabel $node], whose GUID is [dict get $node guid]"
        }
        lassign [lmap fabric [list $saved $live] {
            set refs [$fabric select -of [$fabric ref -id $id]]
            concat {*}[lmap number [$fabric column port $refs] ref $refs {list $number $ref}]
        }] then now
        if {![llength $numbers]} {set numbers [lsort -integer [dict keys [dict merge $then $now]]]}
        foreach number $numbers {
            set label [label [dict replace $node port $number]]
            if {![dict exists $then $number]} {
                $live miss "the snapshot does not hold $label"
            } elseif {![dict exists $now $number]} {
                $live miss "no route leads to $label"
            } else {
                lappend pairs [dict get $then $number] [dict get $now $number]
            }
        }
    }
    return $pairs
}

# Other classes than SMPs need a LID, and tables that lead it to the right port.
proc ::ibis::tool::restore::AtLids {port live units} {
    set lids {}
    lmap unit $units {
        set end [$live port -ref [dict get $unit agent]]
        if {![dict exists $lids $end]} {
            dict set lids $end [try {
                set lid [dict get [$port get PortInfo -dr [dict get $end route] -port [dict get $end port]] LID]
                if {[dict get [$port get NodeInfo -lid $lid] PortGUID] == [dict get $end guid]} {set lid}
            } trap IBIS {} list]
        }
        if {[dict get $lids $end] eq ""} {
            $live miss "[dict get $unit attribute] was left as it is: [label $end] does not answer by LID"
            continue
        }
        dict set unit address [list -lid [dict get $lids $end]]
    }
}

# Gives each unit the bytes that it has `now`. A block beyond a table's present top may be refused,
# and then has none. Any other that is not read is a gap, and is left out.
proc ::ibis::tool::restore::Read {port live units} {
    set told {}
    lmap unit $units result [batch $port "Reading settings" [lmap unit $units {Request get $unit -raw}]] {
        if {[dict get $result status] eq "ok"} {
            dict set unit now [dict get $result value]
        } elseif {[dict get $result status] eq "refused" && [string match *ForwardingTable [dict get $unit attribute]]} {
            dict set unit now ""
        } else {
            set subject "[dict get $unit attribute] of [label $unit]"
            if {![dict exists $told $subject]} {$live miss "$subject was not read: [dict get $result cause]"}
            dict set told $subject {}
            continue
        }
    }
}

proc ::ibis::tool::restore::Request {verb unit args} {
    list $verb [dict get $unit attribute] {*}[dict get $unit address] {*}[dict get $unit modifiers] {*}$args
}

# Makes the PLANNED steps, and adds them and what is still wrong to the lists in those variables.
# One bad field spoils a whole Set, and a link that comes up may forget settings. So there is a
# second round, with one field in each Set.
proc ::ibis::tool::restore::Settle {port live units planned given stepsVariable findingsVariable} {
    upvar 1 $stepsVariable steps $findingsVariable findings
    if {[dict get $given plan] || ![llength $planned]} {
        lappend steps {*}[lmap step [Steps $units findings] {dict set step result planned}]
        return
    }
    set made [Write $port $planned]
    set read [Read $port $live $units]
    if {"timeout" ni [lmap step $made {dict get $step status}] && [llength [set again [Retries $made [Steps $read]]]]} {
        lappend made {*}[Write $port $again]
        set read [Read $port $live $units]
    }
    lassign {} verdicts causes
    foreach unit $read {dict set verdicts [dict get $unit key] restored}
    foreach step $made {
        if {[dict exists $step cause]} {dict set causes [dict get $step key] [dict get $step cause]}
    }
    set left [Steps $read findings]
    foreach step $left {dict set verdicts [dict get $step key] failed}
    foreach step $made {
        set key [dict get $step key]
        lappend steps [dict set step result [expr {[dict exists $verdicts $key] ? [dict get $verdicts $key] : "unknown"}]]
    }
    foreach group [Groups $left] {
        set key [dict get [lindex $group 0] key]
        lappend findings [Finding [lindex $group 0] error "[dict get [lindex $group 0] attribute] is not as it was:\
            [Change $group -still][if {[dict exists $causes $key]} {string cat "; " [dict get $causes $key]}]"]
    }
}

proc ::ibis::tool::restore::Retries {made left} {
    foreach step $made {dict set tried [dict get $step request] {}}
    concat {*}[lmap step $left {
        lmap part [Singly $step] {
            if {[dict exists $tried [dict get $part request]]} continue
            set part
        }
    }]
}

# Writes one attribute after another. A wrong M_Key is answered with silence, and each try counts
# against the port, so a node that ignores its first Set gets no more.
proc ::ibis::tool::restore::Write {port steps} {
    lassign {} stages made silent
    foreach step $steps {
        set node [dict get $step node]
        dict lappend stages [list [dict get $step stage] [expr {[incr seen($node)] == 1 ? "first" : "rest"}]] $step
    }
    foreach key [lsort -dictionary [dict keys $stages]] {
        set stage [lmap step [dict get $stages $key] {if {[dict exists $silent [dict get $step node]]} continue; set step}]
        foreach step $stage result [batch $port "Writing settings" [lmap step $stage {dict get $step request}]] {
            dict set step status [dict get $result status]
            if {[dict get $result status] ne "ok"} {dict set step cause [dict get $result cause]}
            if {[dict get $result status] eq "timeout" && [lindex $key 1] eq "first"} {
                dict set silent [dict get $step node] {}
                dict append step cause "; if the port has an M_Key, give it"
            }
            lappend made $step
        }
    }
    return $made
}

proc ::ibis::tool::restore::Finding {subject severity message args} {
    ibis::report::finding restored $severity $message {*}[dict filter $subject key node name port] {*}$args
}

# What a reader may expect to be as it was, although it is no setting.
proc ::ibis::tool::restore::Remarks {port saved live pairs steps given} {
    if {[dict get $given plan]} return
    set ends [lmap {- ref} $pairs {$live port -ref $ref}]
    set results [$port batch [lmap end $ends {list get PortInfo -dr [dict get $end route] -port [dict get $end port]}]]
    lassign {} idle retuned
    foreach {before -} $pairs end $ends result $results {
        if {![dict exists $result value]} continue
        if {[dict get $result value PortState] in {Init Armed} && [$saved column state $before] eq "Active"} {
            dict lappend idle [dict filter $end key node name] [dict get $end port]
        }
    }
    foreach step $steps {
        if {[regexp {Link(Width|Speed\w*)Enabled|FECModeEnabled} [dict keys [dict get $step fields]]]
                && [dict get $step result] eq "restored" && [$live column physical [dict get $step ref]] eq "LinkUp"} {
            dict set retuned [dict filter $step key node name port] {}
        }
    }
    concat [lmap {node numbers} $idle {
        Finding $node note "[count [llength $numbers] "port was" "ports were"] Active in the snapshot, and not now" \
            advice "start a subnet manager, or run `ibis bringup`"
    }] [lmap end [dict keys $retuned] {
        Finding $end note "its widths and speeds take effect when the link next trains" advice "`ibis link PLACE reset` trains it"
    }]
}

# The steps in lists, one for each attribute of a port.
proc ::ibis::tool::restore::Groups {steps} {
    set groups {}
    foreach step $steps {dict lappend groups [dict filter $step key ref attribute result] $step}
    dict values $groups
}

# What the steps of one group change. With -still, what they have failed to.
proc ::ibis::tool::restore::Change {group {form {}}} {
    set parts {}
    set entries 0
    foreach step $group {
        foreach {field isArray now saved} [dict get $step changes] {
            if {$isArray} {incr entries $now; continue}
            set part [expr {$form eq "" ? "$field $now -> $saved" : "$field is $now, not $saved"}]
            if {$part ni $parts} {lappend parts $part}
        }
    }
    if {$entries} {
        lappend parts [string cat [count $entries entry entries] \
            [if {[llength $group] > 1} {string cat " in [llength $group] blocks"}] \
            [if {$form ne ""} {expr {$entries == 1 ? " differs" : " differ"}}]]
    }
    join $parts ", "
}

# Programs get a row for each Set.
proc ::ibis::tool::restore::Rows {steps} {
    lmap step $steps {
        dict replace [dict filter $step key node name port attribute modifier request result] change [Change [list $step]]
    }
}

# People get one for all the ports of a node that have the same change.
proc ::ibis::tool::restore::FoldedRows {steps} {
    set alike {}
    foreach group [Groups $steps] {
        set step [lindex $group 0]
        dict lappend alike [dict replace [dict filter $step key node name attribute result] change [Change $group]] \
            [dict get $step port]
    }
    lmap {row numbers} $alike {dict replace $row place [nodeLabel $row] ports [ibis::fabric::ranges $numbers]}
}

proc ::ibis::tool::restore::Summary {result args} {
    if {[dict get [ibis::parse restore $args] plan]} {return [list "[count [dict get $result planned] write] planned, none made"]}
    list [count [dict get $result written] write]
}

ibis::verb restore ::ibis::tool::restore::Verb [list \
    summary "Put a device's settings back as a snapshot has them" \
    group change \
    arguments {SNAPSHOT PLACE} \
    examples {
        {ibis restore bench.json leaf-0-0 -plan  # show the writes}
        {ibis restore bench.json leaf-0-0/3 -ignore P_KeyTable}
    } \
    details "It writes only what differs, and reads everything again. It refuses if a subnet manager may be\
        running.\nKeys, their protection and the states Armed and Active are not restored." \
    options [list \
        {-plan {} "show the writes, and make none"} \
        {-partial {} "go on although a part of the fabric does not answer, or is not as it was"} \
        {-ignore NAMES "leave these attributes or fields as they are; patterns of ATTRIBUTE.FIELD"} \
        {-source FILE "a script that declares attributes, which are restored too"} \
        $::ibis::place::allOption] \
    report {
        tables {steps {
            {node - string} {name - string} {port - number} {place Node string table} {ports Ports string table}
            {attribute Attribute string} {modifier - number} {change Change string} {request - {list string} json}
            {result Result string}
        }}
        findings findings
        gaps gaps
        values {planned number written number}
        checks restored
        summary ::ibis::tool::restore::Summary
    }]
