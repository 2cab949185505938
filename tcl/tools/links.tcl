# The verb `links`: every link's state and rate, held against what its ends could do.

ibis::library tools/common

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
    set fastest {}
    set rows [lmap link [$fabric links] {
        set row [Row $link $expected]
        set kind [rate $row bestwidth bestspeed]
        if {![dict exists $fastest $kind] || [dict get $row gbps] > [dict get $fastest $kind]} {
            dict set fastest $kind [dict get $row gbps]
        }
        set row
    }]
    if {$strict || $expected ne ""} {return $rows}
    # Settings that hold all like links at one rate are the site's choice, and no fault.
    lmap row $rows {
        if {[dict get $row limited] && "inactive" ni [dict get $row flags]
                && ![Below width [dict get $row width] 4x]
                && [dict get $row gbps] == [dict get $fastest [rate $row bestwidth bestspeed]]} {
            dict set row faulty 0
        }
        set row
    }
}

proc ::ibis::tool::links::Row {link expected} {
    set flags {}
    set state [dict get $link state]
    foreach side {a b} {
        if {[dict get $link $side physical] ni {LinkUp {}}} {set state [dict get $link $side physical]}
    }
    if {$state ni {Active {}}} {lappend flags inactive}
    set explained {}
    foreach key {width speed} flag {narrow slow} {
        if {$expected ne ""} {
            dict set link best$key [dict get [dict merge $link $expected] $key]
        }
        if {[Below $key [dict get $link $key] [dict get $link best$key]]} {
            lappend flags $flag
            lappend explained [expr {[Allowed $link $key] eq [dict get $link $key]}]
        }
    }
    dict create a [end [dict get $link a]] b [end [dict get $link b]] state $state \
        {*}[dict filter $link key width speed gbps bestwidth bestspeed] flags $flags \
        limited [expr {[llength $explained] && 0 ni $explained}] faulty [expr {$flags ne ""}]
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
    set below [lsearch -all -inline -not -exact $flags inactive]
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
        if {!$faulty && $flags ne ""} {incr excused}
        list [expr {$faulty ? "!" : ""}] [label $a] [dict get $a lid] [label $b] [dict get $b lid] \
            $state $width$speed $gbps [remark $link]
    }]
    foreach port [dict get $result unlinked] {
        dict with port {}
        lappend rows [list [expr {$faulty ? "!" : ""}] [label $port] $lid - "" $state "" "" $physical]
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
            flags {list string} limited boolean faulty boolean]]] \
        unlinked {list {dict {port number lid number state name physical name faulty boolean}}}]] \
    failed {::ibis::tool::failed findings}]
