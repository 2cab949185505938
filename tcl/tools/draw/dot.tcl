# A graph in Graphviz's language, with every node and line in its place.

package require ibis::tools::draw::layout

namespace eval ::ibis::tool::draw {
    # A fault -> its colour, style and meaning, the worst first.
    variable faults {
        inactive {#d1242f dashed "not Active"}
        errors   {#8250df solid  "with errors"}
        slow     {#e8790c solid  "too slow"}
        unknown  {#57606a dotted "of unknown rate"}
        unchecked {#57606a dashed "not wholly read"}
        unread   {#d1242f dotted "to a silent node"}
    }
    variable fills {Switch #dbe9f9 CA #f3f4f6 Router #e6f4dc Unread #ffffff}
    variable nouns {Switch {switch switches} CA adapter Router router Unread {{silent port}}}
    variable uneven {ink #9a6700 fill #ffdf6b}
    # Sound lines go without a label in a mesh, where more than this many leave both their boxes.
    variable mostLabels 3
}

# A DOT string that shows these lines as they are. Graphviz would read \N and &amp; in it.
proc ::ibis::tool::draw::Quote {args} {
    set lines [lmap line $args {string map {\\ \\\\ \" \\\" & &amp;} [plain $line]}]
    return "\"[join $lines {\n}]\""
}

# A tooltip passes through Graphviz's escapes twice, so it gets none of their characters.
proc ::ibis::tool::draw::Tip {args} {
    Quote {*}[lmap line $args {string map {\\ \u29f5 & \uff06} [plain $line]}]
}

# Text in one of Graphviz's HTML labels.
proc ::ibis::tool::draw::Markup {text} {
    string map {& &amp; < &lt; > &gt; \" &quot; \\ \u29f5} [plain $text]
}

# Name -> its hostname, for the managed switches whose hostname tells them apart.
proc ::ibis::tool::draw::ShortNames {graph} {
    set holders {}
    dict for {- node} [dict get $graph nodes] {
        if {[string match MF?\;* [dict get $node name]]} {
            dict lappend holders [ibis::place::hostname [dict get $node name]] [dict get $node name]
        }
    }
    concat {*}[lmap {short names} $holders {if {[llength $names] > 1} continue; list [lindex $names 0] $short}]
}

# A long name goes on lines of up to 16 characters. One word may have 20.
proc ::ibis::tool::draw::Wrap {name} {
    set name [plain $name]
    for {set lines {}} {$name ne ""} {set name [string range $name [string length $line] end]} {
        if {![regexp {^.{1,16}$|^\S{1,20}$|^.{4,15}[ /;:]} $name line] && ![regexp {^.{4,15}[-_]} $name line]} {
            regexp {^.{1,15}[^\ud800-\udbff]|^.} $name line
        }
        lappend lines $line
    }
    return $lines
}

proc ::ibis::tool::draw::Caption {node short} {
    variable nouns
    set isGroup [expr {[dict get $node members] > 1}]
    set names [lmap name [list [dict get $node name] {*}[if {$isGroup} {lrange [dict get $node names] end end}]] {
        if {[dict exists $short $name]} {dict get $short $name} else {set name}
    }]
    lassign $names first last
    if {$isGroup} {
        set lines [list [count [dict get $node members] {*}[dict get $nouns [dict get $node type]]]]
        if {[dict get $node type] ne "Unread"} {
            lappend lines {*}[Wrap $first] {*}[if {$last ne $first} {lreplace [Wrap $last] 0 0 "to [lindex [Wrap $last] 0]"}]
        }
    } else {
        set lines [Wrap [if {$first eq ""} {dict get $node id} else {set first}]]
    }
    if {[dict get $node hosts]} {lappend lines [count [dict get $node hosts] host]}
    set findings [dict get $node findings]
    if {[llength $findings]} {
        lappend lines [expr {$isGroup ? "[llength $findings] uneven" : [dict get [lindex $findings 0] brief]}]
    }
    return $lines
}

proc ::ibis::tool::draw::Title {graph census} {
    variable faults
    variable uneven
    set title [list "[count [dict get $census switches] switch switches],\
        [count [dict get $census cas] adapter], [count [dict get $census links] link]"]
    if {[dict get $census around] ne ""} {lset title 0 "Around [Markup [dict get $census around]]: [lindex $title 0]"}
    if {[dict get $census inner]} {lappend title [count [dict get $census inner] "aggregation node"]}
    set numbers {}
    foreach edge [dict get $graph edges] {dict incr numbers [dict get $edge fault]}
    set notes [concat {*}[lmap {fault look} $faults {
        if {![dict exists $numbers $fault]} continue
        list [lindex $look 0] "[count [dict get $numbers $fault] link] [lindex $look 2]"
    }]]
    if {[dict get $census uneven]} {lappend notes [dict get $uneven ink] "[count [dict get $census uneven] node] cabled unevenly"}
    if {[dict get $census gaps]} {lappend notes #d1242f "incomplete: [count [dict get $census gaps] gap]"}
    string cat [join $title "; "] [if {[llength $notes]} {string cat <br/>}] \
        [join [lmap {colour text} $notes {string cat "<font color=\"$colour\">$text</font>"}] "; "]
}

proc ::ibis::tool::draw::Node {node caption place} {
    variable fills
    variable uneven
    dict with node {}
    set style [expr {$members > 1 ? "filled" : "filled,rounded"}]
    set look [dict create label [Quote {*}$caption] pos \"[join [lrange $place 0 1] ,]\" fillcolor \"[dict get $fills $type]\" \
        tooltip [Tip {*}[if {$members > 1} {lrange $names 0 63} else {list $name "$id, LID $lid"}] \
            {*}[lrange [concat [lmap finding $findings {dict get $finding message}] $gaps] 0 15]]]
    if {$members > 1} {set look [dict replace $look shape box3d margin \"0.1,0.08\"]}
    if {[llength $findings]} {
        set look [dict replace $look fillcolor \"[dict get $uneven fill]\" color \"[dict get $uneven ink]\"]
    }
    if {[llength $gaps] || $type eq "Unread"} {set look [dict replace $look style \"$style,dashed\" color \"#d1242f\"]}
    if {[dict exists $node focus]} {dict set look penwidth 3}
    return "[Quote $id] [Attributes $look]"
}

proc ::ibis::tool::draw::Attributes {look} {
    return \[[join [lmap {key value} $look {string cat $key = $value}] ", "]\]
}

# CENSUS also has the numbers of `gaps` and of `uneven` nodes, and what the picture is `around`.
# SHORT is from ShortNames.
proc ::ibis::tool::draw::Dot {graph tiers census short compact} {
    set nodes [dict get $graph nodes]
    set rows [Rows $graph $tiers]
    set captions [dict map {id node} $nodes {Caption $node $short}]
    lassign [Places $graph $rows $captions $compact] places width rise
    set lines [list "graph fabric \{" \
        "graph \[layout=nop2, outputorder=edgesfirst, pad=0.15, fontname=Helvetica,\
            fontsize=[expr {max(13, $width / 110)}], label=< <br/>[Title $graph $census]>\]" \
        {node [shape=box, style="filled,rounded", color="#57606a", fontname=Helvetica, fontsize=10,\
            width=0.3, height=0.3, margin="0.06,0.04"]} \
        {edge [color="#aab2bb", fontcolor="#57606a", fontname="Helvetica-Bold", fontsize=10]}]
    # Graphviz paints lines in the order in which their first nodes were named, and faults belong on top.
    foreach edge [dict get $graph edges] {
        if {[dict get $edge fault] ne ""} {foreach id [dict get $edge between] {set isLate($id) {}}}
    }
    set order {}
    foreach id [concat {*}$rows] {if {![info exists isLate($id)]} {dict set order $id [dict size $order]}}
    foreach id [concat {*}$rows] {if {[info exists isLate($id)]} {dict set order $id [dict size $order]}}
    if {[info exists isLate]} {lappend lines [join [lmap id [dict keys $order] {Quote $id}]]}
    foreach row $rows {
        lappend lines "\{ rank=same" {*}[lmap id $row {
            string cat "  " [Node [dict get $nodes $id] [dict get $captions $id] [dict get $places $id]]
        }] "\}"
    }
    lappend lines {*}[Edges [dict get $graph edges] $tiers $order $places $width $rise] "\}\n"
    join $lines \n
}

# The lines of a bundle's label: the ports of the focus, or the number of cables, and the fault.
proc ::ibis::tool::draw::Label {bundle} {
    set ports [lmap edge $bundle {if {[dict exists $edge focus]} {dict get $edge focus} else continue}]
    set lines [if {[llength $ports] == [llength $bundle] && [llength $ports] <= 4} {
        list \[[join [lsort -integer $ports] ,]\]
    } elseif {[llength $bundle] > 1} {
        list \u00d7[llength $bundle]
    }]
    if {[dict get [lindex $bundle 0] fault] eq ""} {return $lines}
    concat $lines [lrange [lsort -unique [lmap edge $bundle {
        if {[dict get $edge caption] eq ""} continue
        dict get $edge caption
    }]] 0 2]
}

# The cables between two boxes share a line if they are alike.
proc ::ibis::tool::draw::Edges {edges tiers order places width rise} {
    variable faults
    variable mostLabels
    set bundles {}
    foreach edge $edges {
        lassign [lsort [dict get $edge between]] low high
        if {[dict get $tiers $low] > [dict get $tiers $high]} {lassign [list $high $low] low high}
        dict lappend bundles [list $low $high [dict get $edge fault]] $edge
    }
    foreach key [dict keys $bundles] {
        incr upward([lindex $key 0])
        incr downward([lindex $key 1])
    }
    lmap {key bundle} [lsort -stride 2 -index {0 2} $bundles] {
        lassign $key low high fault
        set look [dict create tooltip [Tip {*}[lmap edge [lrange $bundle 0 15] {
            string trim "[label [dict get $edge a]] - [label [dict get $edge b]]\
                [dict get $edge caption] [dict get $edge remark]"
        }]] penwidth [format %.2g [expr {1 + log([llength $bundle]) * 0.6}]]]
        set isFocus [dict exists [lindex $bundle 0] focus]
        if {$isFocus} {dict set look color \"#57606a\"}
        if {$fault ne ""} {
            lassign [dict get $faults $fault] colour style
            set look [dict replace $look color \"$colour\" fontcolor \"$colour\" style $style \
                penwidth [expr {max(3, $width / 500)}] fontsize [expr {max(10, $width / 150)}]]
        }
        set fewest [expr {min($upward($low), $downward($high))}]
        set label [if {$fault ne "" || $isFocus || $fewest <= $mostLabels} {Label $bundle}]
        if {[llength $label]} {
            dict set look label "<<table border=\"0\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"white\"><tr><td>[join\
                [lmap line $label {Markup $line}] <br/>]</td></tr></table>>"
        }
        set isReversed [expr {([dict get $order $low] > [dict get $order $high]) == ($fault eq "")}]
        if {$low ne $high} {
            lassign [list [dict get $places $low] [dict get $places $high]] from to
            set isLevel [expr {[dict get $tiers $low] == [dict get $tiers $high]}]
            set curve [Curve $from $to [incr earlier($low,$high)] $rise $isLevel]
            set points [lmap point [Line $from $curve $to] {join $point ,}]
            dict set look pos \"[join [if {$isReversed} {lreverse $points} else {set points}]]\"
            # Lines are furthest apart near the box that has fewer of them.
            set isLow [expr {$fewest == $upward($low)}]
            set place [expr {$isLow ? $from : $to}]
            set part [expr {$fault ne "" || $isLevel ? 0.5 : $fewest > 1 ? 0.3 + [incr crowded] % 4 * 0.11
                : [lindex $place 2] == [lindex $place 3] ? 0.33 : 0}]
            if {[llength $label]} {dict set look lp \"[join [Along $curve [expr {$isLow ? $part : 1 - $part}]] ,]\"}
        }
        if {$isReversed} {lassign [list $high $low] low high}
        string cat "[Quote $low] -- [Quote $high] " [Attributes $look]
    }
}
