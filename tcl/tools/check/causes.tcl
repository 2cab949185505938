# From all that the checks found to one finding for each cause. Beside the usual keys, a finding has
# the options of `found`, its `ref`, and the id and ref of the other end: `far` and `farref`.

package require ibis::tools::check::site

namespace eval ::ibis::tool::check {
    variable severities {error warning note}
}

# A finding's places, as keys: a port, the whole of a node, any part of a node.
proc ::ibis::tool::check::Keys {fabric finding} {
    dict with finding {}
    if {$node eq ""} {return fabric}
    set refs [concat $over [if {$port ne ""} {list $ref}]]
    set keys [list any:$node]
    if {$port eq ""} {
        foreach id [list $node {*}[$fabric column node $over]] {lappend keys node:$id any:$id}
    } elseif {![llength $over]} {
        lappend keys port:$ref port:$farref any:$far
    } else {
        lappend refs {*}[lsearch -all -inline -not [$fabric column peer.ref $refs] ""]
        foreach end $refs id [$fabric column node $refs] {lappend keys port:$end any:$id}
    }
    return $keys
}

# The keys at which a cause of this finding may lie.
proc ::ibis::tool::check::Sought {fabric finding} {
    dict with finding {}
    set keys [list fabric]
    if {$about ne ""} {return [lappend keys port:$about node:[$fabric column node $about]]}
    if {$node eq ""} {return $keys}
    if {$port eq ""} {lappend keys any:$node} else {lappend keys port:$ref node:$node node:$far}
}

# Returns the findings that follow from no other. VARIABLE gets, for each check, the checks that explain its others.
proc ::ibis::tool::check::causes {fabric findings variable} {
    upvar 1 $variable explained
    foreach finding $findings {foreach kind [dict get $finding follows] {set wanted($kind) {}}}
    foreach finding $findings {
        foreach kind [dict get $finding causes] {
            if {![info exists wanted($kind)]} continue
            foreach key [Keys $fabric $finding] {set known($kind,$key) [dict get $finding check]}
        }
    }
    lmap finding $findings {
        set cause ""
        foreach key [if {[llength [dict get $finding follows]]} {Sought $fabric $finding}] {
            foreach kind [dict get $finding follows] {
                if {$cause eq "" && [info exists known($kind,$key)]} {set cause $known($kind,$key)}
            }
        }
        if {$cause eq "" || $cause eq [dict get $finding check]} {set finding} else {
            dict set explained [dict get $finding check] $cause {}
            continue
        }
    }
}

# Whether a finding concerns one of these nodes and ports, as ibis::place::nodes returns them.
proc ::ibis::tool::check::isAt {fabric finding nodes} {
    dict with finding {}
    if {[dict exists $nodes $node] && ($port in [dict get $nodes $node] || ![llength [dict get $nodes $node]])} {return 1}
    set refs [concat $farref $over]
    foreach id [$fabric column node $refs] number [$fabric column port $refs] {
        if {[dict exists $nodes $id] && ($number in [dict get $nodes $id] || ![llength [dict get $nodes $id]])} {return 1}
    }
    return 0
}

# A node that does not answer is no place of the fabric, but its finding may know its name.
proc ::ibis::tool::check::SilentNames {finding} {
    if {[dict get $finding check] ne "reachability" || ![regexp {but "(.+?)".*? does not answer} [dict get $finding message] - name]} return
    lmap word [list $name [ibis::place::hostname $name]] {string tolower $word}
}

# Returns the findings that are left, those that are accepted, and the accepts that match nothing.
proc ::ibis::tool::check::accepted {fabric findings accepts} {
    set index -1
    foreach accept $accepts {
        set place [dict get $accept place]
        if {![info exists resolved($place)]} {
            set resolved($place) [if {[string tolower $place] ni {* fabric}} {
                try {ibis::place::nodes $fabric [list $place]} trap {IBIS ARGUMENT} {} {} trap {IBIS TIMEOUT} {} {}
            }]
        }
        set idle([incr index]) $accept
        foreach id [list {*}[dict keys $resolved($place)] [string tolower $place]] {lappend candidates($id) $index}
    }
    lassign {} left taken
    foreach finding $findings {
        set refs [concat [dict get $finding farref] [dict get $finding over]]
        set ids [if {[llength $accepts]} {
            list * [if {[dict get $finding node] eq ""} {list fabric} else {dict get $finding node}] {*}[$fabric column node $refs] \
                {*}[SilentNames $finding]
        }]
        set isTaken 0
        foreach index [concat {*}[lmap id $ids {if {[info exists candidates($id)]} {set candidates($id)}}]] {
            lassign [dict values [lindex $accepts $index]] - checks place text
            if {$checks ne "*" && [dict get $finding check] ni $checks
                || $text ne "" && [string first [string tolower $text] [string tolower [ibis::format::text [dict get $finding message]]]] < 0
                || [dict size $resolved($place)] && ![isAt $fabric $finding $resolved($place)]} continue
            unset -nocomplain idle($index)
            set isTaken 1
        }
        lappend [expr {$isTaken ? "taken" : "left"}] $finding
    }
    list $left $taken [lmap index [lsort -integer [array names idle]] {set idle($index)}]
}

proc ::ibis::tool::check::Rank {finding} {
    variable severities
    lsearch -exact $severities [dict get $finding severity]
}

# Worst first, and otherwise as they came.
proc ::ibis::tool::check::sorted {findings} {
    lmap pair [lsort -integer -index 0 [lmap finding $findings {list [Rank $finding] $finding}]] {lindex $pair 1}
}

# A bad cable shows in many ways and at both ends. The worst finding of a link tells of the others.
proc ::ibis::tool::check::joined {findings definitions variable} {
    upvar 1 $variable explained
    set result {}
    foreach finding [sorted $findings] {
        dict with finding {}
        if {$port eq "" || $severity eq "note" || ![dict get $definitions $check cable]} {
            lappend result $finding
            continue
        }
        set link [lsort [list $ref $farref]]
        if {![info exists at($link)]} {
            set at($link) [llength $result]
            lappend result $finding
            continue
        }
        set first [lindex $result $at($link)]
        dict append first message "; " [if {[dict get $first ref] != $ref} {string cat "at the peer, "}] $message
        lset result $at($link) [dict replace $first like {}]
        dict set explained $check [dict get $first check] {}
    }
    return $result
}

# Like findings become one: three or more at one node, and then as many as the check's `gather` anywhere.
proc ::ibis::tool::check::gathered {findings definitions} {
    set groups {}
    foreach finding $findings {
        dict with finding {}
        dict lappend groups [list $check $severity [if {$like eq ""} {set message} else {set like}] [if {$node eq ""} {incr unique}]] $finding
    }
    concat {*}[lmap {key members} $groups {
        set least [dict get $definitions [lindex $key 0] gather]
        set parts [ByNode $members]
        if {$least && [llength $parts] >= max(2, $least)} {set parts [list [list {} $members]]}
        lmap part $parts {Merged {*}$part}
    }]
}

# Pairs of a node and its findings. The node is empty for a finding that stands alone.
proc ::ibis::tool::check::ByNode {findings} {
    set index -1
    set touching {}
    foreach finding $findings {
        incr index
        foreach id [lsort -unique [list [dict get $finding node] [dict get $finding far]]] {
            if {$id ne "" && [dict get $finding port] ne ""} {dict lappend touching $id $index}
        }
    }
    set parts {}
    foreach row [lsort -integer -decreasing -index 0 [lmap {id indexes} $touching {list [llength $indexes] $id $indexes}]] {
        set indexes [lmap index [lindex $row 2] {if {[info exists used($index)]} continue; set index}]
        if {[llength $indexes] < 3} continue
        lappend parts [list [lindex $row 1] [lmap index $indexes {set used($index) {}; lindex $findings $index}]]
    }
    set index -1
    concat $parts [lmap finding $findings {if {[info exists used([incr index])]} continue; list {} [list $finding]}]
}

proc ::ibis::tool::check::Merged {id findings} {
    set first [lindex $findings 0]
    if {[llength $findings] == 1} {return $first}
    dict set first members $findings
    dict set first hub $id
}

# Gives a gathered finding its place and its words.
proc ::ibis::tool::check::worded {fabric finding} {
    if {![dict exists $finding members]} {return $finding}
    set hub [dict get $finding hub]
    set members [dict get $finding members]
    if {$hub eq ""} {
        set others [lmap member [lrange $members 1 end] {exactLabel $member}]
        return [dict append finding message "; likewise at " [few $others]]
    }
    set ends [lmap member $members {dict get $member [expr {[dict get $member node] eq $hub ? "ref" : "farref"}]}]
    set numbers [lsort -unique -integer [$fabric column port $ends]]
    dict replace $finding node $hub name [lindex [$fabric column name $ends] 0] port {} peer {} \
        message "at [count [llength $numbers] port] ([few $numbers]): [dict get $finding message]" \
        advice [join [lsearch -all -inline [list "look at this node first" [dict get $finding advice]] ?*] "; then "]
}
