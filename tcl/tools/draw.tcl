# The verb `draw`. It places the nodes itself, and Graphviz only paints them.

package require ibis::tools::draw::dot
package require ibis::tools::draw::fold

namespace eval ::ibis::tool::draw {
    variable formats {dot dot  gv dot  svg svg  png png  pdf pdf}
    variable mostHosts 64
    variable mostSwitches 24
    variable mostPixels 8000
}

proc ::ibis::tool::draw::Format {given} {
    variable formats
    set path [dict get $given file]
    set format [if {$path eq "-"} {string cat dot} else {string range [file extension $path] 1 end}]
    set format [string tolower [dict get [dict merge [list format $format] $given] format]]
    if {![dict exists $formats $format] || $path eq "-" && $format ni {dot gv svg}} {
        ibis::refuse "cannot draw [ibis::files::label $path] as [ibis::quote $format]: the name ends in\
            .dot, .svg, .png or .pdf, or is - for DOT or SVG on standard output"
    }
    dict get $formats $format
}

proc ::ibis::tool::draw::Verb {port args} {
    set given [ibis::parse draw $args]
    set path [dict get $given file]
    set format [Format $given]
    foreach key {hosts switches} {
        if {[dict get $given $key] ni {auto show fold}} {
            ibis::refuse "-$key must be auto, show or fold, not [ibis::quote [dict get $given $key]]"
        }
    }
    set places [dict get $given place]
    set hasHops [dict exists $given hops]
    set hops [if {$hasHops} {ibis::integer -hops [dict get $given hops] 0 63} else {expr 1}]
    if {$hasHops && ![llength $places]} {ibis::refuse "-hops counts from a place, so name one after the file"}
    set expected [if {[dict exists $given expect]} {links::parseRate [dict get $given expect]}]
    set needs [lrepeat [dict get $given errors] PortCounters PortCountersExtended]
    ibis::fabric::using $port $given fabric -needs $needs {
        set ports [$fabric select -where {peer ne {}}]
        if {[llength $places]} {
            set focus [ibis::place::nodes $fabric $places]
            set near [Surroundings $fabric [Centre $fabric $focus [expr {!$hasHops}]] $hops]
            set ports [lmap ref $ports id [$fabric column node $ports] peer [$fabric column peer $ports] {
                if {![IsWithin $near $hops $id $peer]} continue
                set ref
            }]
        }
        lassign [if {[dict get $given errors]} {Erring $fabric $ports}] erring unread
        set judgement [links::judge $fabric $expected [dict get $given strict]]
        links::unjudged $fabric $judgement
        set whole [Graph $fabric $judgement $erring $unread]
        set gaps [gaps $fabric]
    }
    set graph [if {[llength $places]} {Crop $whole $near $hops $focus} else {set whole}]
    set uneven [concat {*}[lmap node [dict values [dict get $graph nodes]] {dict get $node findings}]]
    set census [dict replace [Census $graph] gaps [llength $gaps] uneven [llength $uneven] around [join $places ", "]]
    lassign [Folds $given $census] hosts switches
    set tiers [Tiers $whole]
    set shown [if {$hosts} {FoldHosts $graph} else {set graph}]
    if {$hosts || $switches} {set shown [Merge $shown [if {$switches} {LikeSwitches $whole $tiers}] $hosts]}
    set bytes [encoding convertto utf-8 [Dot $shown $tiers $census [ShortNames $whole] [expr {$switches || [llength $places]}]]]
    if {$format ne "dot"} {set bytes [Paint $bytes $format]}
    set result [dict create file $path format $format {*}[dict filter $census key nodes links] \
        folded $hosts grouped $switches faulty [lmap edge [dict get $graph edges] {
            if {[dict get $edge fault] in {"" unknown unchecked}} continue
            dict filter $edge key a b fault remark
        }] uneven [lmap finding $uneven {dict filter $finding key node name message}]]
    if {$path eq "-"} {
        dict set result text [encoding convertfrom utf-8 $bytes]
    } else {
        ibis::files::save $path $bytes -binary
    }
    dict set result gaps $gaps
}

# Whether to fold the hosts, and whether the switches.
proc ::ibis::tool::draw::Folds {given census} {
    variable mostHosts
    variable mostSwitches
    dict with given {}
    set foldsHosts [expr {$hosts eq "auto" ? $switches eq "fold" || [dict get $census cas] > $mostHosts : $hosts eq "fold"}]
    list $foldsHosts [expr {$switches eq "auto" ? $foldsHosts && [dict get $census switches] > $mostSwitches : $switches eq "fold"}]
}

proc ::ibis::tool::draw::Paint {dot format} {
    variable mostPixels
    if {[auto_execok dot] eq ""} {
        throw {POSIX ENOENT {no such file or directory}} \
            "drawing as $format needs Graphviz's dot: install graphviz, or draw a .dot file"
    }
    set limit [if {$format eq "png"} {list -Gsize=[expr {$mostPixels / 96}]}]
    ibis::progress "Graphviz is painting"
    set pipe [open |[list dot -q -T$format {*}$limit] r+b]
    try {
        # It reads the whole graph before it writes.
        puts -nonewline $pipe $dot
        close $pipe write
        read $pipe
    } finally {
        ibis::progress ""
        # Its complaints about fonts are no failure.
        try {close $pipe} trap NONE {} {}
    }
}

proc ::ibis::tool::draw::Print {result args} {
    if {[dict exists $result text]} {return [dict get $result text]}
    dict with result {}
    paragraphs [table {} [lmap edge $faulty {
        set peer [if {[dict get $edge fault] ne "unread"} {dict get $edge b}]
        list [label [dict get $edge a]] [label $peer] [dict get $edge remark]
    }]] [summary $result "[ibis::format::text $file]: [count $nodes node]" [count $links link] \
        "[llength $faulty] faulty" {*}[if {[llength $uneven]} {list "[llength $uneven] cabled unevenly"}] \
        {*}[lrepeat $folded "hosts folded"] {*}[lrepeat $grouped "like switches folded"]]
}

ibis::verb draw ::ibis::tool::draw::Verb [list \
    summary "Draw the fabric in tiers, with faulty links in colour" \
    group look \
    examples {
        {ibis draw fabric.svg -errors  # links that have counted errors are in colour too}
        {ibis draw leaf.png leaf-1-0  # one switch and its neighbours}
    } \
    arguments {FILE ?PLACE...?} \
    options [list \
        {-format FORMAT "dot, svg, png or pdf, if not as the file's name ends"} \
        {-hosts MODE "show them, or fold them into their switch; auto folds more than 64" auto} \
        {-switches MODE "show each, or fold like ones into one box; auto folds more than 24, if hosts are folded" auto} \
        {-hops N "draw what is within so many links of the place"} \
        {-errors {} "also colour the links that have counted errors"} \
        {-expect RATE "as for `links`"} \
        {-strict {} "as for `links`"} \
        $ibis::fabric::option] \
    details "With a place, only its surroundings are drawn. FILE - is standard output. All formats but DOT need Graphviz." \
    print ::ibis::tool::draw::Print \
    json {::ibis::tool::json {
        nodes number links number folded boolean grouped boolean uneven {list {dict {}}}
        faulty {list {dict {a {dict {port number lid number}} b {dict {port number lid number}}}}}
    }} \
    failed {::ibis::tool::failed faulty}]
