# The verb `links`: every link's state and rate, held against what its ends could do.

package require ibis::tools

namespace eval ::ibis::tool::links {
    namespace path ::ibis::tool

    # Each from the least to the most. The code of 2x comes after that of 12x.
    variable order {
        width {1x 2x 4x 8x 12x}
        speed {SDR DDR QDR FDR10 FDR EDR HDR NDR XDR}
    }
}

proc ::ibis::tool::links::Verb {port args} {
    set given [ibis::parse links $args]
    set expected [if {[dict exists $given expect]} {parseRate [dict get $given expect]}]
    ibis::fabric::using $port $given fabric {
        set links [judge $fabric $expected [dict get $given strict]]
        set unlinked [Unlinked $fabric [dict get $given down]]
        set gaps [gaps $fabric]
        unjudged $links gaps
        if {[dict get [$fabric summary] source] ne "walk" && $expected eq ""} {
            ibis::warn "a text file holds no states or capabilities: give -expect, or save as JSON"
        }
    }
    set total [llength $links]
    if {!$total && ![llength $gaps]} {gap gaps "the fabric has no link"}
    set findings [llength [Faulty [concat $links $unlinked]]]
    if {[dict get $given faulty]} {set links [Faulty $links]}
    dict create links $links unlinked $unlinked total $total findings $findings gaps $gaps
}

proc ::ibis::tool::links::Faulty {rows} {
    lmap row $rows {if {![dict get $row faulty]} continue; set row}
}

# "4xHDR", "4x" or "HDR" as a dict of width, speed or both.
proc ::ibis::tool::links::parseRate {word} {
    variable order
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

proc ::ibis::tool::links::Below {key value limit} {
    expr {[rank $key $value] >= 0 && [rank $key $value] < [rank $key $limit]}
}

# The most of KEY that both ends have enabled.
proc ::ibis::tool::links::Allowed {link key} {
    foreach value [lreverse [dict get $link a enabled${key}s]] {
        if {$value in [dict get $link b enabled${key}s]} {return $value}
    }
}

# A row for each link of the fabric. EXPECTED, from parseRate, replaces what the ends support.
proc ::ibis::tool::links::judge {fabric {expected {}} {strict 0}} {
    set links [$fabric links]
    set inner [aggregationNodes $fabric]
    set usual [UsualPlanes $fabric $links]
    lassign {} fastest kinds
    set rows [lmap link $links {
        set isInner [expr {[dict exists $inner [dict get $link b node]]
            || [dict exists $inner [dict get $link a node]]}]
        set row [Row $link $expected $isInner $usual]
        dict set row split [expr {[dict get $row limited] && [IsSplit $fabric $link]}]
        lappend kinds [set kind [list [rate $row bestwidth bestspeed] $isInner \
            [dict get $row split] [expr {[dict get $row planes] > 1}]]]
        if {![dict exists $fastest $kind] || [Pace $row] > [dict get $fastest $kind]} {
            dict set fastest $kind [Pace $row]
        }
        set row
    }]
    if {$strict || $expected ne ""} {return $rows}
    # Settings that hold all like links at one rate are the site's choice, and no fault. One lane
    # is nobody's choice, except for the planes of XDR.
    lmap row $rows kind $kinds {
        if {[dict get $row limited] && "inactive" ni [dict get $row flags]
                && ([dict get $row width] ne "1x" || [dict get $row planes] > 1
                    || [dict get $row speed] eq "XDR")
                && [Pace $row] == [dict get $fastest $kind]} {
            dict set row faulty 0
        }
        set row
    }
}

# FDR10 has QDR's nominal rate, and carries more.
proc ::ibis::tool::links::Pace {row} {
    if {[dict get $row gbps] eq ""} {return 0}
    expr {[dict get $row gbps] + ([dict get $row speed] eq "FDR10")}
}

# A split cage is two neighbouring ports of a switch, each with at most two lanes enabled.
proc ::ibis::tool::links::IsSplit {fabric link} {
    foreach side {a b} {
        set own [dict get $link $side]
        if {[dict get $own type] ne "Switch" || [lindex [dict get $own enabledwidths] end] ne "2x"} continue
        set id [dict get $own node]
        foreach number [list [expr {[dict get $own port] - 1}] [expr {[dict get $own port] + 1}]] {
            if {$number >= 1 && $number <= [dict get [$fabric node -id $id] ports]
                && [lindex [dict get [$fabric port -id $id -port $number] enabledwidths] end] eq "2x"} {
                return 1
            }
        }
    }
    return 0
}

# Adapter's id -> the most planes that an adapter of its model has up, where that is several.
proc ::ibis::tool::links::UsualPlanes {fabric links} {
    set most {}
    foreach link $links {
        set count [llength [planes [dict get $link b]]]
        if {$count == 1} continue
        set model [dict filter [$fabric node -id [dict get $link b node]] key device ports]
        if {![dict exists $most $model] || $count > [dict get $most $model]} {dict set most $model $count}
    }
    set usual {}
    foreach node [if {[dict size $most]} {$fabric nodes CA}] {
        set model [dict filter $node key device ports]
        if {[dict exists $most $model]} {dict set usual [dict get $node id] [dict get $most $model]}
    }
    return $usual
}

# The link to an aggregation node IS_INNER: it lies within the chip, so its rate is not judged.
proc ::ibis::tool::links::Row {link expected isInner usual} {
    set flags {}
    set state [dict get $link state]
    foreach side {a b} {
        if {[dict get $link $side physical] ni {LinkUp {}}} {set state [dict get $link $side physical]}
    }
    if {$state ni {Active {}}} {lappend flags inactive}
    set planes [llength [planes [dict get $link b]]]
    set explained {}
    foreach key {width speed} flag {narrow slow} {
        if {$isInner} break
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
        } elseif {[Below $key $value [dict get $link best$key]]} {
            lappend flags $flag
            lappend explained [expr {[Allowed $link $key] eq $value}]
        }
    }
    if {[dict exists $usual [dict get $link b node]] && $planes < [dict get $usual [dict get $link b node]]} {
        lappend flags planes
        lappend explained 0
    }
    dict create a [end [dict get $link a]] b [end [dict get $link b]] state $state \
        {*}[dict filter $link key width speed gbps bestwidth bestspeed] flags $flags \
        planes $planes split 0 limited [expr {[llength $explained] && 0 ni $explained}] \
        faulty [expr {$flags ni {{} unknown}}]
}

# Adds a gap if some of these rows have a rate that is not known.
proc ::ibis::tool::links::unjudged {rows gapsVariable} {
    upvar 1 $gapsVariable gaps
    set unknown [lmap row $rows {if {"unknown" ni [dict get $row flags]} continue; set row}]
    if {![llength $unknown]} return
    gap gaps "the rate of [count [llength $unknown] link] is not known, first at\
        [label [dict get [lindex $unknown 0] a]]"
}

# Ports with no link. One that trains without end has a cable, and a bad one.
proc ::ibis::tool::links::Unlinked {fabric all} {
    lmap port [$fabric ports] {
        if {[dict get $port peer] ne "" || [dict get $port port] == 0} continue
        set physical [dict get $port physical]
        if {!$all && $physical in {Polling Sleep {}}} continue
        dict create {*}[end $port] state [dict get $port state] physical $physical \
            faulty [expr {$physical ni {Polling Sleep Disabled {}}}]
    }
}

# What is wrong with a link, in words.
proc ::ibis::tool::links::remark {link} {
    set flags [dict get $link flags]
    set remarks [if {"inactive" in $flags} {list "not Active"}]
    if {"unknown" in $flags} {lappend remarks "rate not known"}
    if {"planes" in $flags} {lappend remarks "only [count [dict get $link planes] plane] up"}
    set below [lsearch -all -inline -regexp $flags {narrow|slow}]
    if {[dict get $link split] && $below eq "narrow"} {lassign {} below; lappend remarks "split port"}
    if {[llength $below]} {
        set how [expr {[dict get $link limited] ? " by its settings" : ""}]
        lappend remarks "[join $below { and }]$how: could be [rate $link bestwidth bestspeed]"
    }
    join $remarks "; "
}

proc ::ibis::tool::links::Print {result args} {
    set excused 0
    set rows [lmap link [dict get $result links] {
        dict with link {}
        if {!$faulty && $limited} {incr excused}
        list [expr {$faulty ? "!" : "unknown" in $flags ? "?" : ""}] [label $a] [dict get $a lid] [label $b] [dict get $b lid] \
            $state $width$speed $gbps [remark $link]
    }]
    foreach own [dict get $result unlinked] {
        dict with own {}
        lappend rows [list [expr {$faulty ? "!" : ""}] [label $own] $lid - "" $state "" "" \
            [expr {$physical eq "LinkUp" ? "LinkUp, but its peer was not read" : $physical}]]
    }
    set parts [list [count [dict get $result total] link] "[dict get $result findings] faulty"]
    if {$excused} {lappend parts "$excused set alike below what they support, which only -strict counts"}
    paragraphs [table {"" Port LID Peer LID State Rate Gb/s Remark} $rows] [summary $result {*}$parts]
}

ibis::verb links ::ibis::tool::links::Verb [list \
    summary "List every link, and flag those that are slow or not Active" \
    options [list \
        {-faulty {} "only the faulty ones"} \
        {-down {} "also the ports with no cable"} \
        {-expect RATE "judge by this rate, such as 4xHDR, not by what the ends support"} \
        {-strict {} "count a limit that is set on all like links as a fault, too"} \
        $ibis::fabric::option] \
    print ::ibis::tool::links::Print \
    json [list ::ibis::tool::json [list total number findings number \
        links [list list [list dict [list a $ibis::tool::endShape b $ibis::tool::endShape \
            state name width name speed name gbps number bestwidth name bestspeed name \
            flags {list string} limited boolean faulty boolean planes number split boolean]]] \
        unlinked {list {dict {port number lid number state name physical name faulty boolean}}}]] \
    failed {::ibis::tool::failed findings}]
