# Credit loops. The library finds them in what the fabric holds; this reads what it still needs,
# and no more: nothing unless the tables have a circle, and a few flows if that is a real loop.

package require ibis::tools::routes::faults

namespace eval ::ibis::tool::routes {
    # The most pairs of ports whose SLs are asked of the SA.
    variable maxPairs 1000000
    # From this many paths of one source, a table costs the SA less than single records.
    variable tableFrom 32
    # In a port's PathSLs, beside the SLs themselves.
    variable codes {pathless 254  unasked 255}
    variable noRecords 0x0300
}

# Returns the result of `$fabric routing check`, once all that can settle it has been read.
proc ::ibis::tool::routes::analyse {fabric multicast} {
    variable maxPairs
    set check [list $fabric routing check {*}[if {!$multicast} {list -unicast}]]
    set result [{*}$check]
    if {[$fabric live] eq "" || ![dict get $result suspects]} {return $result}
    set hasSa 1
    # A circle may be real although its first flows turn out to be harmless.
    foreach round {1 2 3} {
        set circle [dict get $result circle]
        if {![llength $circle]} break
        if {[IsSure $circle]} {return $result}
        lassign {} pairs turns
        foreach step $circle next [list {*}[lrange $circle 1 end] [lindex $circle 0]] {
            if {[dict get $step source] ne ""} {dict lappend pairs [dict get $step source] [dict get $step lid]}
            dict lappend turns [dict get $step entry] [dict get $step ref]
            dict lappend turns [Cell $fabric peerport [dict get $step ref]] [dict get $next ref]
        }
        ReadLanes $fabric $turns
        set hasSa [expr {$hasSa && [ReadSls $fabric $pairs]}]
        set result [{*}$check]
        if {[dict get $result circle] eq $circle} {return $result}
    }
    if {[llength [dict get $result circle]] && (!$hasSa || [IsSure [dict get $result circle]])
        || [dict get $result unknownsls] > $maxPairs} {return $result}
    set result [{*}$check -pairs $maxPairs]
    ReadLanes $fabric [dict get $result turns]
    if {$hasSa} {ReadSls $fabric [dict get $result pairs]}
    {*}$check
}

proc ::ibis::tool::routes::IsSure {circle} {
    expr {0 ni [lmap step $circle {dict get $step sure}]}
}

# TURNS has the exits for each number of an entry port.
proc ::ibis::tool::routes::ReadLanes {fabric turns} {
    dict for {entry refs} $turns {
        $fabric collect SLtoVLMappingTable [lsort -unique -integer $refs] -modifiers [expr {$entry << 8}] -optional
    }
}

# Asks the SA for the SL from each source of PAIRS to its LIDs. Returns whether the SA answers.
proc ::ibis::tool::routes::ReadSls {fabric pairs} {
    variable tableFrom
    set hasTables 1
    try {
        foreach {source lids} $pairs slid [$fabric column lid [dict keys $pairs]] {
            ibis::progress "Asking the SA for paths: [incr done] of [dict size $pairs] ports"
            set sls {}
            if {$hasTables && [llength $lids] >= $tableFrom} {
                set reply [lindex [[$fabric live] batch [list [list query PathRecord [list SLID $slid] -fields {DLID SL}]]] 0]
                set hasTables [dict exists $reply value]
                foreach record [if {$hasTables} {dict get $reply value}] {dict set sls [dict get $record DLID] [dict get $record SL]}
            }
            set rest [lmap lid $lids {if {[dict exists $sls $lid]} continue; set lid}]
            foreach some [ibis::fabric::chunks $rest 64] {
                set answers [AskPaths [$fabric live] $slid $some]
                if {![dict size $answers]} {return 0}
                set sls [dict merge $sls $answers]
            }
            KeepSls $fabric $source $sls
        }
    } finally {
        ibis::progress ""
    }
    return 1
}

# LID -> SL, for those of LIDS that the SA has an answer for.
proc ::ibis::tool::routes::AskPaths {port slid lids} {
    variable codes
    variable noRecords
    set sls {}
    foreach lid $lids reply [$port batch [lmap lid $lids {list get PathRecord [list SLID $slid DLID $lid] -fields SL}]] {
        if {[dict exists $reply value]} {
            dict set sls $lid [dict get $reply value SL]
        } elseif {[dict exists $reply code] && [dict get $reply code] == $noRecords} {
            dict set sls $lid [dict get $codes pathless]
        }
    }
    return $sls
}

proc ::ibis::tool::routes::KeepSls {fabric source sls} {
    variable codes
    binary scan [$fabric bytes PathSLs $source] cu* list
    dict for {lid sl} $sls {
        if {$lid >= 0xc000} continue
        while {[llength $list] <= $lid} {lappend list [dict get $codes unasked]}
        lset list $lid $sl
    }
    $fabric put PathSLs $source [binary format c* $list]
}

# The findings of an analysis. A circle that can be neither shown nor ruled out is a gap.
proc ::ibis::tool::routes::creditLoops {fabric result} {
    set circle [dict get $result circle]
    set refs [lmap step $circle {dict get $step ref}]
    if {![llength $circle]} {
        set unread [concat \
            [if {[dict get $result unknownsls]} {list "the SLs of [count [dict get $result unknownsls] path]"}] \
            [if {[dict get $result unknownlanes]} {list [count [dict get $result unknownlanes] "SL-to-VL table"]}]]
        if {[llength $unread]} {
            $fabric miss "the routes form a circle, and a credit loop cannot be ruled out without [join $unread " and "]"
        }
        if {![dict get $result pathless]} return
        return [list [Finding $fabric credit-loop note {} {} "the SA shows no path for\
            [count [dict get $result pathless] pair] of ports, so their routes were left out"]]
    }
    if {1 in [$fabric column stale $refs]} return
    set path [lmap end [Path $fabric $refs] step $circle {dict merge $end [dict filter $step key vl sl lid]}]
    set lids [lsort -unique -integer [lmap step $circle {dict get $step lid}]]
    set lanes [lsort -unique -integer [lmap step $circle {dict get $step vl}]]
    set message "traffic can deadlock on VL [join $lanes " and "]: [Round $path]"
    if {[dict get $result circles] > 1} {append message ", and in [count [expr {[dict get $result circles] - 1}] "more circle"]"}
    if {[lindex $lids end] >= 0xc000} {
        append message "; multicast is a part of it, and is taken to use SL 0"
    } elseif {![IsSure $circle]} {
        append message "; not all of its SLs and lanes could be read, so SL 0 and VL 0 stand in for those"
    }
    list [Finding $fabric credit-loop [expr {[IsSure $circle] ? "error" : "warning"}] $lids $path $message \
        destinations {} peer [Cell $fabric peer.label [lindex $refs 0]] advice "route with an engine that avoids this, such as updn or dfsssp"]
}
