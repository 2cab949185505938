# The verb `diff`: what changed from one fabric to another. Each comparison is a procedure of the
# two fabrics that returns changes, and adds to `gaps` what it could not compare.

package require ibis::fabric
package require ibis::fabric::diffprint

namespace eval ::ibis::fabric::diff {
    namespace path ::ibis::fabric

    # Of the latest comparison. They stand apart because the verb's result is a list of changes.
    variable gaps {}
    variable walked {NodeInfo NodeDescription SwitchInfo PortInfo MlnxExtPortInfo}
    variable chunk 2048
    variable bytesPerChange 3000
}

proc ::ibis::fabric::diff::Verb {port args} {
    variable gaps {}
    set given [ibis::parse diff $args]
    foreach option {ignore place newplace fabric source} {
        if {[dict exists $given $option] && ![dict get $given fields]} {ibis::refuse "-$option needs -fields"}
    }
    if {[dict get $given fields]} {
        package require ibis::fabric::difffields
        set changes [FieldsVerb $port $given]
    } else {
        Both $port $given old new {
            if {[IsSnapshot $old] || [IsSnapshot $new]} {
                package require ibis::fabric::diffreadings
                ReadAsIn $old $new [Compared]
            }
            set changes [compare $old $new]
        }
    }
    if {![dict get $given gaps]} {return $changes}
    concat $changes [lmap message $gaps {list change gap message $message}]
}

# Runs BODY with the two fabrics in the variables OLD and NEW.
proc ::ibis::fabric::diff::Both {port given oldVariable newVariable body} {
    upvar 1 $oldVariable old $newVariable new
    set newer [if {[dict exists $given new]} {dict create fabric [dict get $given new]}]
    using $port [dict create fabric [dict get $given old]] old {
        using $port $newer new {
            variable fresh [expr {$newer eq ""}]
            uplevel 1 $body
        }
    }
}

# Reads from a new walk those of the attributes that the old fabric holds.
proc ::ibis::fabric::diff::ReadAsIn {old new attributes {refs {}}} {
    variable fresh
    set wanted [lmap name $attributes {if {[Holds $old $name] || $name eq "SMInfo" && [IsSnapshot $old]} {set name} else continue}]
    if {!$fresh || ![llength $wanted]} return
    if {[llength $refs] || ![IsPartial $old $wanted]} {
        $new collect $wanted {*}[if {[llength $refs]} {list $refs}] -optional
        return
    }
    foreach name $wanted {
        set asked [$old select -where [list $name@cause ne unread]]
        $new collect $name [lmap id [$old column node $asked] number [$old column port $asked] {
            if {[set ref [RefOf $new $id $number]] eq ""} continue
            set ref
        }] -optional
    }
}

# Nothing if the fabric lacks the node, or has not reached that port of an adapter.
proc ::ibis::fabric::diff::RefOf {fabric id number} {
    try {$fabric column ref [$fabric ref -id $id -port $number]} trap {IBIS ARGUMENT} {} {}
}

# Whether a snapshot was of some places only, so that a node was asked for none of the attributes.
proc ::ibis::fabric::diff::IsPartial {fabric attributes} {
    set refs [$fabric select]
    set asked [concat {*}[lmap name $attributes {$fabric filter $refs [list $name@cause ni {unread unsupported}]}]]
    expr {[llength [$fabric select nodes -of $asked]] < [llength [$fabric select nodes]]}
}

proc ::ibis::fabric::diff::compare {old new} {
    variable gaps {}
    WalkGaps $old $new
    set changes [GraphChanges $old $new]
    if {[IsSnapshot $old] || [IsSnapshot $new]} {
        package require ibis::fabric::diffreadings
        lappend changes {*}[ReadingChanges $old $new]
    }
    return $changes
}

# `using` has warned of these. Two files of tables lack the same cables, and so lack nothing.
proc ::ibis::fabric::diff::WalkGaps {old new} {
    variable gaps
    if {[Source $old] eq "tables" && [Source $new] eq "tables"} return
    foreach side {old new} {
        foreach gap [[set $side] gaps] {lappend gaps "$side: [dict get $gap message]"}
    }
}

# ARGS are more gaps like it, which share its warning.
proc ::ibis::fabric::diff::Gap {message args} {
    variable gaps
    if {[llength $gaps] < [maxWarnings]} {
        ibis::warn $message[if {[llength $args]} {string cat ", nor of [llength $args] more nodes"}]
    }
    lappend gaps $message {*}$args
}

# Whether it holds more than a walk does.
proc ::ibis::fabric::diff::IsSnapshot {fabric} {
    variable walked
    expr {[llength [Without [$fabric attributes] $walked]] > 0}
}

proc ::ibis::fabric::diff::Source {fabric} {
    dict get [$fabric summary] source
}

# A flat list of KIND OLDREF NEWREF NUMBERS. WHAT is -graph, -routes or an attribute.
proc ::ibis::fabric::diff::Differences {old new what {mask {}}} {
    variable bytesPerChange
    set found [ibis::c::differences [handle $old] [handle $new] $what $mask]
    ibis::files::blaming "the difference is " {ibis::files::need [expr {[llength $found] / 4 * $bytesPerChange}]}
    return $found
}

# For each ref, a list of its cells in those columns.
proc ::ibis::fabric::diff::Rows {fabric columns refs} {
    set cells [dict values [$fabric columns $columns $refs]]
    set row -1
    lmap - $refs {
        incr row
        lmap column $cells {lindex $column $row}
    }
}

proc ::ibis::fabric::diff::GraphChanges {old new} {
    variable chunk
    set sources [list [Source $old] [Source $new]]
    set columns {
        node name port peer.node peer.name peer.port type node.description lid lmc link.width link.speed link.state
    }
    set found [Differences $old $new -graph]
    set changes {}
    for {set first 0} {$first < [llength $found]} {incr first [expr {4 * $chunk}]} {
        set part [lrange $found $first [expr {$first + 4 * $chunk - 1}]]
        foreach {kind - - -} $part \
                before [Rows $old $columns [lmap {- ref - -} $part {set ref}]] \
                after [Rows $new $columns [lmap {- - ref -} $part {set ref}]] {
            set change [GraphChange $kind $before $after $sources]
            if {[llength $change]} {lappend changes $change}
        }
    }
    return $changes
}

proc ::ibis::fabric::diff::GraphChange {kind before after sources} {
    set subject [expr {$kind in {node-lost link-lost recabled} ? $before : $after}]
    lassign $subject node name port peer peerName - type
    set change [list change $kind node $node name $name]
    switch -- $kind {
        node-lost - node-added {lappend change type $type peer $peer peername $peerName}
        link-lost - link-added {lappend change port $port ends [Ends $subject]}
        recabled {lappend change port $port ends [Ends $before] newends [Ends $after]}
        rate {lappend change port $port ends [Ends $after] old [Rate $before] new [Rate $after]}
        state {lappend change port $port ends [Ends $after] old [lindex $before 12] new [lindex $after 12]}
        lid {lappend change port $port old [Lids $before $sources] new [Lids $after $sources]}
        name {
            if {![IsRenamed $before $after $sources]} return
            lappend change old [lindex $before 7] new [lindex $after 7]
        }
    }
}

proc ::ibis::fabric::diff::Ends {cells} {
    lmap {node name port} [lrange $cells 0 5] {list node $node name $name port $port}
}

proc ::ibis::fabric::diff::Rate {cells} {
    string cat [lindex $cells 10] [lindex $cells 11]
}

proc ::ibis::fabric::diff::Lids {cells sources} {
    lassign [lrange $cells 8 9] lid lmc
    if {$lmc in {0 {}} || "ports" in $sources || "lst" in $sources} {return $lid}
    return $lid-[expr {$lid + (1 << $lmc) - 1}]
}

# Text has a space for each byte that is not printable ASCII, and pasting changes spaces. Text that
# was written with a name map holds the mapped names.
proc ::ibis::fabric::diff::IsRenamed {before after sources} {
    if {$sources eq {walk walk}} {return 1}
    lassign [lmap name [list [lindex $before 7] [lindex $before 1] [lindex $after 7] [lindex $after 1]] {
        regexp -all -inline {[!-~]+} [regsub -all {\\x[89a-f][0-9a-f]} $name " "]
    }] was oldName now newName
    expr {$was ne $now && $was ne $newName && $oldName ne $now}
}

proc ::ibis::fabric::diff::Failed {changes args} {
    variable gaps
    expr {[llength $changes] || [llength $gaps]}
}

ibis::verb diff ::ibis::fabric::diff::Verb {
    summary "List what changed between two fabrics"
    group files
    arguments {OLD ?NEW?}
    options {
        {-all {} "print each change, and group none"}
        {-gaps {} "also list what could not be compared, as entries whose change is gap"}
        {-fields {} "compare every field; OLD and NEW may then be two places"}
        {-ignore NAMES "with -fields: leave out moving, identity, or patterns of ATTRIBUTE.FIELD"}
        {-place PLACE "with -fields: only these nodes of the two files"}
        {-newplace PLACE "with -fields: the node of NEW to hold against that of -place"}
        {-fabric FABRIC "with -fields: take the two places from this snapshot"}
        {-source FILE "with -fields: a script that declares attributes"}
    }
    details "Each is a saved file or, in Tcl, a fabric. Without NEW, the live fabric is read.\nTwo\
        snapshots are also compared in routes, partitions, firmware, the master and error counters."
    examples {
        {ibis diff week51.json.gz week52.json.gz}
        {ibis diff leaf-0-0 leaf-0-1 -fields -ignore moving,identity}
    }
    report {
        tables {changes {
            {change - string} {node - string} {name - string} {port - number} {old - string} {new - string}
            {detail - string}
        }}
        findings findings
        gaps gaps
        checks unchanged
        fill ::ibis::fabric::diff::Report
    }
    print ::ibis::fabric::diff::Print
    json ::ibis::fabric::diff::Json
    failed ::ibis::fabric::diff::Failed
}
