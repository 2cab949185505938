# What makes a link faulty. A fabric has many links but few kinds of them, so each kind is judged once.

package require ibis::tools

namespace eval ::ibis::tool::links {
    namespace path ::ibis::tool

    # Each from the least to the most. The code of 2x comes after that of 12x.
    variable order {
        width {1x 2x 4x 8x 12x}
        speed {SDR DDR QDR FDR10 FDR EDR HDR NDR XDR}
    }
    # All that a verdict depends on. An adapter is always a link's second end.
    variable traits {
        link.state link.width link.speed link.gbps link.bestwidth link.bestspeed
        physical enabledwidths enabledspeeds node.role
        peer.physical peer.enabledwidths peer.enabledspeeds peer.node.role
        peer.type peer.planes peer.node.device peer.node.ports
    }
}

# "4xHDR", "4x" or "HDR" as a dict of width, speed or both.
proc ::ibis::tool::links::parseRate {word} {
    regexp -nocase {^\s*(\d+x)?\s*(.*\S)?\s*$} $word - width speed
    set rate [dict filter [list width [string tolower $width] speed [string toupper $speed]] value ?*]
    set unknown [lmap {key value} $rate {expr {[rank $key $value] < 0}}]
    if {![dict size $rate] || 1 in $unknown} {
        ibis::refuse "bad rate [ibis::quote $word]: give a width, a speed or both, such as 4xHDR"
    }
    return $rate
}

# The place of a width or speed among its like, or -1.
proc ::ibis::tool::links::rank {key value} {
    variable order
    lsearch -exact [dict get $order $key] $value
}

# Returns the refs of all links, the verdicts, and the index of each link's verdict. EXPECTED, from
# parseRate, replaces what the ends support.
proc ::ibis::tool::links::judge {fabric {expected {}} {strict 0}} {
    variable traits
    set refs [$fabric select links]
    lassign [$fabric kinds $traits $refs] kinds indexes
    set kinds [lmap kind $kinds {concat {*}[lmap trait $traits value $kind {list $trait $value}]}]
    set usual [UsualPlanes $kinds]
    set verdicts [lmap kind $kinds {Verdict $kind $expected $usual}]
    MarkSplits $fabric $refs verdicts indexes
    if {!$strict && $expected eq ""} {set verdicts [Excused $verdicts $indexes]}
    list $refs [lmap verdict $verdicts {dict set verdict remark [Remark $verdict]}] $indexes
}

proc ::ibis::tool::links::Model {kind} {
    if {[dict get $kind peer.type] eq "CA"} {dict values [dict filter $kind key peer.node.device peer.node.ports]}
}

# An adapter's model -> the most planes that one of that model has up.
proc ::ibis::tool::links::UsualPlanes {kinds} {
    set most {}
    foreach kind $kinds {
        set model [Model $kind]
        set count [llength [dict get $kind peer.planes]]
        if {$model ne "" && (![dict exists $most $model] || $count > [dict get $most $model])} {
            dict set most $model $count
        }
    }
    return $most
}

# The most of KEY that both ends have enabled.
proc ::ibis::tool::links::Allowed {kind key} {
    foreach value [lreverse [dict get $kind enabled${key}s]] {
        if {$value in [dict get $kind peer.enabled${key}s]} {return $value}
    }
}

# The link to an aggregation node is `inner`: it lies within the chip, so its rate is not judged.
proc ::ibis::tool::links::Verdict {kind expected usual} {
    foreach key {state width speed gbps bestwidth bestspeed} {dict set link $key [dict get $kind link.$key]}
    foreach key {physical peer.physical} {
        if {[dict get $kind $key] ni {LinkUp {}}} {dict set link state [dict get $kind $key]}
    }
    set flags [if {[dict get $link state] ni {Active {}}} {list inactive}]
    set inner [expr {"aggregation" in [dict values [dict filter $kind key *node.role]]}]
    set planes [expr {max(1, [llength [dict get $kind peer.planes]])}]
    set explained {}
    foreach key {width speed} flag {narrow slow} {
        if {$inner} break
        set value [dict get $link $key]
        if {$expected ne ""} {
            dict set link best$key [dict get [dict merge $link $expected] $key]
            if {![dict exists $expected $key]} continue
        }
        if {[rank $key $value] < 0} {
            if {"inactive" ni $flags && "unknown" ni $flags} {lappend flags unknown}
        } elseif {$key eq "width" && [dict exists $expected width]
                && [scan $value %d] * $planes >= [scan [dict get $expected width] %d]} {
            # An expected width is that of all planes together.
        } elseif {[rank $key $value] < [rank $key [dict get $link best$key]]} {
            lappend flags $flag
            lappend explained [expr {[Allowed $kind $key] eq $value}]
        }
    }
    if {[dict exists $usual [Model $kind]] && $planes < [dict get $usual [Model $kind]]} {
        lappend flags planes
        lappend explained 0
    }
    dict replace $link flags $flags planes $planes split 0 inner $inner \
        limited [expr {[llength $explained] && 0 ni $explained}] faulty [expr {$flags ni {{} unknown}}]
}

# A split cage is two neighbouring ports of a switch, each with at most two lanes enabled. Each
# verdict gets a twin for the links of such ports.
proc ::ibis::tool::links::MarkSplits {fabric refs verdictsVariable indexesVariable} {
    upvar 1 $verdictsVariable verdicts $indexesVariable indexes
    if {1 ni [lmap verdict $verdicts {dict get $verdict limited}]} return
    foreach ref [$fabric select -where {enabledwidths in {2x {1x 2x}} port > 0 type eq Switch}] {
        set halves($ref) {}
    }
    if {![info exists halves]} return
    foreach ref [array names halves] {
        if {[info exists halves([expr {$ref + 1}])] || [info exists halves([expr {$ref - 1}])]} {set split($ref) {}}
    }
    set count [llength $verdicts]
    set indexes [lmap index $indexes ref $refs peer [$fabric column peer.ref $refs] {
        expr {[info exists split($ref)] || [info exists split($peer)] ? $index + $count : $index}
    }]
    lappend verdicts {*}[lmap verdict $verdicts {dict set verdict split [dict get $verdict limited]}]
}

# FDR10 has QDR's nominal rate, and carries more.
proc ::ibis::tool::links::Pace {verdict} {
    if {[dict get $verdict gbps] eq ""} {return 0}
    expr {[dict get $verdict gbps] + ([dict get $verdict speed] eq "FDR10")}
}

proc ::ibis::tool::links::Likeness {verdict} {
    list [rate $verdict bestwidth bestspeed] [dict get $verdict inner] [dict get $verdict split] \
        [expr {[dict get $verdict planes] > 1}]
}

# Settings that hold all like links at one rate are the site's choice, and no fault. One lane is
# nobody's choice, except for the planes of XDR.
proc ::ibis::tool::links::Excused {verdicts indexes} {
    set fastest {}
    foreach index [lsort -unique -integer $indexes] {
        set verdict [lindex $verdicts $index]
        dict lappend fastest [Likeness $verdict] [Pace $verdict]
    }
    lmap verdict $verdicts {
        if {[dict get $verdict limited] && "inactive" ni [dict get $verdict flags]
                && ([dict get $verdict width] ne "1x" || [dict get $verdict planes] > 1
                    || [dict get $verdict speed] eq "XDR")
                && [dict exists $fastest [Likeness $verdict]]
                && [Pace $verdict] == [tcl::mathfunc::max {*}[dict get $fastest [Likeness $verdict]]]} {
            dict set verdict faulty 0
        }
        set verdict
    }
}

# What is wrong with a link, in words.
proc ::ibis::tool::links::Remark {verdict} {
    set flags [dict get $verdict flags]
    set remarks [if {"inactive" in $flags} {list "not Active"}]
    if {"unknown" in $flags} {lappend remarks "rate not known"}
    if {"planes" in $flags} {lappend remarks "only [count [dict get $verdict planes] plane] up"}
    set below [lsearch -all -inline -regexp $flags {narrow|slow}]
    if {[dict get $verdict split] && $below eq "narrow"} {lassign {} below; lappend remarks "split port"}
    if {[llength $below]} {
        set how [expr {[dict get $verdict limited] ? " by its settings" : ""}]
        lappend remarks "[join $below { and }]$how: could be [rate $verdict bestwidth bestspeed]"
    }
    join $remarks "; "
}

# The judgement of only those links whose verdict, in `verdict`, meets the condition.
proc ::ibis::tool::links::those {judgement condition} {
    lassign $judgement refs verdicts indexes
    set meets [lmap verdict $verdicts {expr $condition}]
    lassign {} keptRefs keptIndexes
    foreach ref [expr {1 in $meets ? $refs : ""}] index [expr {1 in $meets ? $indexes : ""}] {
        if {![lindex $meets $index]} continue
        lappend keptRefs $ref
        lappend keptIndexes $index
    }
    list $keptRefs $verdicts $keptIndexes
}

# Adds a gap to the fabric if some of these links have a rate that is not known.
proc ::ibis::tool::links::unjudged {fabric judgement} {
    set unknown [lindex [those $judgement {"unknown" in [dict get $verdict flags]}] 0]
    if {![llength $unknown]} return
    $fabric miss "the rate of [count [llength $unknown] link] is not known, first at\
        [lindex [$fabric column label [lrange $unknown 0 0]] 0]"
}
