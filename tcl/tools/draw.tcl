# The verb `draw`. It places the nodes itself, since Graphviz takes minutes to lay out a large fat
# tree, and Graphviz only paints them.

package require ibis::tools::countersweep
package require ibis::tools::linkrules

namespace eval ::ibis::tool::draw {
    namespace path ::ibis::tool

    variable formats {dot dot  gv dot  svg svg  png png  pdf pdf}
    variable mostHosts 64
    variable mostPixels 8000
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
}

proc ::ibis::tool::draw::Verb {port args} {
    variable formats
    set given [ibis::parse draw $args]
    set path [dict get $given file]
    set format [expr {$path eq "-" ? "dot" : [string range [file extension $path] 1 end]}]
    set format [string tolower [dict get [dict merge [list format $format] $given] format]]
    if {![dict exists $formats $format] || $path eq "-" && $format ni {dot gv svg}} {
        ibis::refuse "cannot draw [ibis::files::label $path] as [ibis::quote $format]: the name ends in\
            .dot, .svg, .png or .pdf, or is - for DOT or SVG on standard output"
    }
    set format [dict get $formats $format]
    if {[dict get $given hosts] ni {auto show fold}} {
        ibis::refuse "-hosts must be auto, show or fold, not [ibis::quote [dict get $given hosts]]"
    }
    set expected [if {[dict exists $given expect]} {links::parseRate [dict get $given expect]}]
    set needs [lrepeat [dict get $given errors] PortCounters PortCountersExtended]
    ibis::fabric::using $port $given fabric -needs $needs {
        lassign [if {[dict get $given errors]} {Erring $fabric}] erring unread
        set judgement [links::judge $fabric $expected [dict get $given strict]]
        links::unjudged $fabric $judgement
        set graph [Graph $fabric $judgement $erring $unread]
        set gaps [gaps $fabric]
        set summary [$fabric summary]
        dict set summary gaps [llength $gaps]
        dict set summary inner [dict size [aggregationNodes $fabric]]
        dict incr summary cas -[dict get $summary inner]
    }
    set fold [expr {[dict get $given hosts] eq "auto"
        ? [dict get $summary cas] > $::ibis::tool::draw::mostHosts : [dict get $given hosts] eq "fold"}]
    set tiers [Tiers $graph]
    if {$fold} {set graph [Fold $graph]}
    set picture [Dot $graph [Rows $graph $tiers] $summary]
    set bytes [encoding convertto utf-8 $picture]
    if {$format ne "dot"} {set bytes [Paint $bytes $format]}
    set faulty [lmap edge [dict get $graph edges] {
        if {[dict get $edge fault] in {"" unknown unchecked}} continue
        dict filter $edge key a b fault remark
    }]
    set result [dict create file $path format $format nodes [dict get $summary nodes] \
        links [dict get $summary links] folded $fold faulty $faulty]
    if {$path eq "-"} {
        dict set result text [encoding convertfrom utf-8 $bytes]
    } else {
        ibis::files::save $path $bytes -binary
    }
    dict set result gaps $gaps
}

# Returns two dicts by ref: the error counters that are above zero, and why a port was not read.
proc ::ibis::tool::draw::Erring {fabric} {
    $fabric confirm
    set ports [$fabric select -where {peer ne {}}]
    set countable [counters::countable $fabric $ports]
    set refs [counters::erring $fabric $countable]
    lassign {} erring unread
    dict for {name found} [counters::values $fabric $refs $ibis::tool::counters::errors] {
        foreach ref $refs value [lindex $found 0] {if {$value ne "" && $value} {dict lappend erring $ref $name}}
    }
    foreach ref [counters::unread $fabric $ports] {dict set unread $ref "its counters were not read"}
    foreach ref [$fabric filter $ports {stale eq 1}] {dict set unread $ref "the saved fabric was not confirmed here"}
    list $erring $unread
}

proc ::ibis::tool::draw::Ends {fabric refs} {
    rowsOf [$fabric columns {node name port lid} $refs]
}

# A dict of `nodes`, by id, and `edges`. A node that did not answer is drawn too, and one that
# answered only in part has its `gaps`.
proc ::ibis::tool::draw::Graph {fabric judgement erring unread} {
    foreach node [$fabric nodes] {dict set nodes [dict get $node id] [dict replace $node hosts 0 gaps {}]}
    foreach gap [$fabric gaps] {
        set id [dict get $gap node]
        if {$id eq "" || [dict get $gap attribute] eq "NodeInfo"} continue
        dict set nodes $id gaps [list {*}[dict get $nodes $id gaps] [dict get $gap message]]
        if {[dict get $gap attribute] eq "PortInfo" && [dict get $gap port]} {
            set ref [expr {[$fabric ref -id $id] / 256 * 256 + [dict get $gap port]}]
            dict set unread $ref "its state was not read"
        }
    }
    lassign $judgement refs verdicts indexes
    set peers [$fabric column peer.ref $refs]
    set edges [lmap ref $refs peer $peers a [Ends $fabric $refs] b [Ends $fabric $peers] index $indexes {
        set link [lindex $verdicts $index]
        lassign {} errors doubts
        foreach end [list $ref $peer] {
            if {[dict exists $erring $end]} {lappend errors {*}[dict get $erring $end]}
            if {[dict exists $unread $end]} {lappend doubts [dict get $unread $end]}
        }
        set fault [expr {"inactive" in [dict get $link flags] ? "inactive" : $errors ne "" ? "errors"
            : [dict get $link faulty] ? "slow" : $doubts ne "" ? "unchecked"
            : "unknown" in [dict get $link flags] ? "unknown" : ""}]
        set remark [if {[dict get $link faulty] || $fault eq "unknown"} {list [dict get $link remark]}]
        dict create a $a b $b fault $fault \
            remark [join [concat $remark [lsort -unique $errors] [lsort -unique $doubts]] "; "] \
            caption [expr {$fault eq "inactive" ? [dict get $link state]
                : $fault eq "errors" ? $fault : $fault eq "unchecked" ? "?" : [rate $link]}]
    }]
    foreach gap [$fabric gaps] {
        if {[dict get $gap attribute] ne "NodeInfo" || [dict get $gap node] eq ""} continue
        set id ?[dict size $nodes]
        dict set nodes $id [dict create id $id name ? type Unread role {} hosts 0 lid {} gaps {}]
        lappend edges [dict create a [dict filter $gap key node name port] \
            b [list node $id name ? port 0] fault unread remark [dict get $gap message] caption ""]
    }
    dict create nodes $nodes edges $edges
}

proc ::ibis::tool::draw::Neighbours {graph} {
    set neighbours [dict map {id -} [dict get $graph nodes] {list}]
    foreach edge [dict get $graph edges] {
        dict lappend neighbours [dict get $edge a node] [dict get $edge b node]
        dict lappend neighbours [dict get $edge b node] [dict get $edge a node]
    }
    return $neighbours
}

# Node -> tier. Leaves are the switches with many hosts, as a manager's host may hang on a spine.
proc ::ibis::tool::draw::Tiers {graph} {
    set nodes [dict get $graph nodes]
    set neighbours [Neighbours $graph]
    set hosts [dict map {id node} $nodes {
        if {[dict get $node type] ne "Switch"} continue
        llength [lmap peer [dict get $neighbours $id] {
            if {[dict get $nodes $peer role] ni {host router}} continue
        }]
    }]
    set most [tcl::mathfunc::max 1 {*}[dict values $hosts]]
    set leaves [dict keys [dict filter $hosts script {id count} {expr {$count * 4 > $most}}]]
    set tiers [tiers $neighbours $leaves [dict keys $hosts]]
    set row 0
    dict map {id node} $nodes {
        if {[dict exists $tiers $id]} {
            expr {[dict get $tiers $id] + 1}
        } elseif {![dict size $tiers]} {
            # Adapters that are cabled to each other stand one above the other.
            incr row
        } else {
            set peer [lindex [dict get $neighbours $id] 0]
            expr {[dict exists $tiers $peer] ? [dict get $tiers $peer] : 0}
        }
    }
}

# Turns each host with no faulty link into a count on its switches. Aggregation nodes go uncounted.
proc ::ibis::tool::draw::Fold {graph} {
    dict with graph {}
    set folded [dict filter $nodes script {id node} {
        expr {[dict get $node type] eq "CA" && ![llength [dict get $node gaps]]}
    }]
    # Where little was read, the title and the links between switches say so.
    set unchecked [llength [lmap edge $edges {if {[dict get $edge fault] ne "unchecked"} continue}]]
    set plain [list "" unknown {*}[lrepeat [expr {$unchecked > $::ibis::tool::draw::mostHosts}] unchecked]]
    foreach edge $edges {
        set ends [list [dict get $edge a node] [dict get $edge b node]]
        # The first end is a switch if either is.
        if {[dict get $edge fault] ni $plain || [dict get $nodes [lindex $ends 0] type] ne "Switch"} {
            foreach id $ends {dict unset folded $id}
        }
    }
    set carried {}
    set edges [lmap edge $edges {
        if {![dict exists $folded [dict get $edge b node]]} {set edge} else {
            set id [dict get $edge b node]
            if {[dict get $nodes $id role] eq "host"} {dict set carried [dict get $edge a node] $id {}}
            continue
        }
    }]
    dict for {id hosts} $carried {dict set nodes $id hosts [dict size $hosts]}
    if {[dict size $folded] < [dict size $nodes]} {set nodes [dict remove $nodes {*}[dict keys $folded]]}
    dict create nodes $nodes edges $edges
}

# The tiers from the bottom up, each a list of nodes from left to right. Nodes start in the order
# of their names; then each moves towards the middle of its neighbours, which untangles a tree.
proc ::ibis::tool::draw::Rows {graph tiers} {
    set neighbours [Neighbours $graph]
    set byTier {}
    foreach {id -} [lsort -stride 2 -index 1 -dictionary [dict map {id node} [dict get $graph nodes] {
        dict get $node name
    }]] {
        dict lappend byTier [dict get $tiers $id] $id
    }
    set rows [dict values [lsort -stride 2 -integer $byTier]]
    set last [expr {[llength $rows] - 1}]
    set lowest [expr {$last > 0 && [dict exists $byTier 0]}]
    set moves {}
    for {set i $lowest} {$i < $last} {incr i} {lappend moves [expr {$i + 1}] $i}
    for {set i $last} {$i > 0} {incr i -1} {lappend moves [expr {$i - 1}] $i}
    foreach {moving fixed} $moves {
        set places {}
        foreach id [lindex $rows $fixed] {dict set places $id [dict size $places]}
        set middle 0
        set middles [lmap id [lindex $rows $moving] {
            set near [lmap peer [lsort -unique [dict get $neighbours $id]] {
                if {[dict exists $places $peer]} {dict get $places $peer} else continue
            }]
            if {[llength $near]} {set middle [expr {[tcl::mathop::+ 0.0 {*}$near] / [llength $near]}]}
            list $id $middle
        }]
        # Going down, a row of switches that is already grouped by what is below it stays so.
        if {$moving < $fixed && $moving > $lowest} continue
        lset rows $moving [lmap pair [lsort -real -index 1 $middles] {lindex $pair 0}]
    }
    return $rows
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

# A long name goes on lines of up to 16 characters.
proc ::ibis::tool::draw::Caption {node} {
    set name [plain [dict get $node name]]
    if {$name eq ""} {set name [dict get $node id]}
    for {set lines {}} {$name ne ""} {set name [string range $name [string length $line] end]} {
        if {![regexp {^.{1,16}$|^.{4,15}[ /;:]} $name line]} {
            regexp {^.{1,15}[^\ud800-\udbff]|^.} $name line
        }
        lappend lines $line
    }
    if {[dict get $node hosts]} {lappend lines [count [dict get $node hosts] host]}
    return $lines
}

# Returns each node's x and y, the picture's width, and the rise from tier to tier. All are in
# points, of which a character takes about 6.
proc ::ibis::tool::draw::Places {graph rows captions} {
    set rooms [lmap row $rows {
        set lines [concat {*}[lmap id $row {dict get $captions $id}]]
        expr {[tcl::mathfunc::max 4 {*}[lmap line $lines {string length $line}]] * 6 + 18}
    }]
    set width [tcl::mathfunc::max {*}[lmap row $rows room $rooms {expr {[llength $row] * $room}}]]
    set rise [expr {max(110, $width / 9)}]
    set y 0
    foreach row $rows {
        set at -1
        foreach id $row {
            dict set places $id [list [expr {$width * [incr at 2] / [llength $row] / 2}] $y]
        }
        incr y $rise
    }
    # A few hosts under many switches hang below their own.
    if {[llength [lindex $rows 0]] < [llength [lindex $rows 1]]} {
        set neighbours [Neighbours $graph]
        set free 0
        foreach id [lindex $rows 0] {
            if {[dict get $graph nodes $id type] eq "Switch"} break
            set above [lindex [concat [dict get $neighbours $id] $id] 0]
            set x [expr {max($free, [lindex [dict get $places $above] 0])}]
            dict set places $id [list $x [expr {$rise - max(110, $rise / 2)}]]
            set free [expr {$x + [lindex $rooms 0]}]
        }
    }
    list $places $width $rise
}

proc ::ibis::tool::draw::Dot {graph rows summary} {
    variable fills
    variable faults
    set nodes [dict get $graph nodes]
    set captions [dict map {id node} $nodes {Caption $node}]
    lassign [Places $graph $rows $captions] places width rise
    set title [list "[count [dict get $summary switches] switch switches],\
        [count [dict get $summary cas] adapter], [count [dict get $summary links] link]"]
    if {[dict get $summary inner]} {lappend title [count [dict get $summary inner] "aggregation node"]}
    dict for {fault look} $faults {
        set number [llength [lmap edge [dict get $graph edges] {if {[dict get $edge fault] ne $fault} continue}]]
        if {$number} {
            lappend title "<font color=\"[lindex $look 0]\">[count $number link] [lindex $look 2]</font>"
        }
    }
    if {[dict get $summary gaps]} {
        lappend title "<font color=\"#d1242f\">incomplete: [count [dict get $summary gaps] gap]</font>"
    }
    set lines [list "graph fabric \{" \
        "graph \[layout=nop2, outputorder=edgesfirst, pad=0.15, fontname=Helvetica,\
            fontsize=[expr {max(13, $width / 110)}], label=< <br/>[join $title {; }]>\]" \
        {node [shape=box, style="filled,rounded", color="#57606a", fontname=Helvetica, fontsize=10,\
            width=0.3, height=0.3, margin="0.06,0.04"]} \
        {edge [color="#aab2bb", fontname="Helvetica-Bold", fontsize=10]}]
    foreach row $rows {
        lappend lines "\{ rank=same" {*}[lmap id $row {
            set node [dict get $nodes $id]
            string cat "  [Quote $id] \[label=[Quote {*}[dict get $captions $id]],\
                pos=\"[join [dict get $places $id] ,]\",\
                fillcolor=\"[dict get $fills [dict get $node type]]\",\
                tooltip=[Tip [dict get $node name] "$id, LID [dict get $node lid]" \
                    {*}[lrange [dict get $node gaps] 0 15]]" \
                [if {[llength [dict get $node gaps]]} {string cat {, style="filled,rounded,dashed", color="#d1242f"}}] \]
        }] "\}"
    }
    lappend lines {*}[Edges [dict get $graph edges] $places $width $rise] "\}\n"
    join $lines \n
}

# Sound cables between two nodes share one line. Faulty ones come last, to lie on top.
proc ::ibis::tool::draw::Edges {edges places width rise} {
    variable faults
    lassign {} bundles lines
    foreach edge $edges {
        dict lappend bundles [list [dict get $edge a node] [dict get $edge b node] [dict get $edge fault]] $edge
    }
    lmap {key bundle} [lsort -stride 2 -index {0 2} $bundles] {
        lassign $key a b fault
        set tips [lmap edge [lrange $bundle 0 15] {
            string trim "[label [dict get $edge a]] - [label [dict get $edge b]]\
                [dict get $edge caption] [dict get $edge remark]"
        }]
        set look [list tooltip=[Tip {*}$tips]]
        if {$a ne $b} {
            dict incr lines [list $a $b]
            lappend look {*}[Curve [dict get $places $a] [dict get $places $b] \
                [dict get $lines [list $a $b]] $rise [expr {$fault ne ""}]]
        }
        if {$fault eq ""} {
            lappend look penwidth=[format %.2g [expr {sqrt([llength $bundle])}]]
        } else {
            lassign [dict get $faults $fault] colour style
            lappend look color=\"$colour\" fontcolor=\"$colour\" style=$style \
                penwidth=[expr {max(3, $width / 500)}] fontsize=[expr {max(10, $width / 150)}] \
                label=[Quote [dict get [lindex $bundle 0] caption]]
        }
        string cat "[Quote $a] -- [Quote $b] \[[join $look {, }]\]"
    }
}

# The attributes that place the NUMBERth line between two points: an arc within a tier, and
# beside an earlier line.
proc ::ibis::tool::draw::Curve {from to number rise labelled} {
    lassign [concat $from $to] x0 y0 x1 y1
    set lift [expr {$y0 == $y1 ? $rise * $number / 3 : 0}]
    set shift [expr {$y0 == $y1 ? 0 : ($number - 1) * $rise / 6}]
    set points [lmap part {1 2} {
        string cat [expr {$x0 + ($x1 - $x0) * $part / 3 + $shift}] , \
            [expr {$y0 + ($y1 - $y0) * $part / 3 + $lift}]
    }]
    set place [list "pos=\"$x0,$y0 $points $x1,$y1\""]
    if {$labelled} {
        lappend place "lp=\"[expr {($x0 + $x1) / 2 + $shift + $rise / 4}],[expr {($y0 + $y1) / 2 + $lift}]\""
    }
    return $place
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
        "[llength $faulty] faulty" {*}[lrepeat $folded "hosts folded"]]
}

ibis::verb draw ::ibis::tool::draw::Verb [list \
    summary "Draw the fabric in tiers, with faulty links in colour" \
    arguments FILE \
    options [list \
        {-format FORMAT "dot, svg, png or pdf, if not as the file's name ends"} \
        {-hosts MODE "show them, or fold them into their switch; auto folds more than 64" auto} \
        {-errors {} "also colour the links that have counted errors"} \
        {-expect RATE "as for `links`"} \
        {-strict {} "as for `links`"} \
        $ibis::fabric::option] \
    details "FILE - is standard output. All formats but DOT need Graphviz." \
    print ::ibis::tool::draw::Print \
    json {::ibis::tool::json {
        nodes number links number folded boolean
        faulty {list {dict {a {dict {port number lid number}} b {dict {port number lid number}}}}}
    }} \
    failed {::ibis::tool::failed faulty}]
