# `ibis help`: text made from the declarations of verbs and attributes.

package require ibis::core::attributes

package require ibis::core::equivalents
package require ibis::core::shorthand
package require ibis::core::terminal

namespace eval ::ibis::help {
    variable topics {verbs Verbs  attributes Attributes  places Places  tools Tools}
    variable width 80
    variable places {
        {leaf-1-0             "a switch, or all the adapters of a host, by hostname"}
        {gpu7/mlx5_0          "one adapter of a host"}
        {{'gpu7 mlx5_0'}      "a whole description, or a name from --node-name-map"}
        {'leaf-1-*'           "a pattern: *, ?, or numbers as in gpu[01-12,20]"}
        {2                    "a LID"}
        {0,1,3                "a directed route; 0 is the local node"}
        {0x0002c90300000001   "the GUID of a node or a port"}
        {leaf-1-0/3           "a port, after any of the above"}
        {leaf-1-0/1..4,7      "several ports"}
        {leaf-1-0/1/3/2       "a port by its label on the panel"}
        {{'"leaf-1-0"[3]'}    "a port as ibis prints it"}
    }
}

ibis::verb help ibis::help::Run {
    summary "List the verbs, or describe a verb or an attribute"
    group look
    examples {{ibis help links} {ibis help PortInfo} {ibis help perfquery  # how ibis does that tool's work}}
    arguments ?TOPIC?
    details "TOPIC is a verb, an attribute, a field, a tool of infiniband-diags, or one of the words\
        verbs, attributes, places and tools."
    print {apply {{text args} {set text}}}
    json {apply {{text args} {ibis::json::encode string $text}}}
    complete {apply {args {if {![llength $args]} ibis::help::Topics}}}
}

proc ::ibis::help::Topics {} {
    variable topics
    concat [dict keys $topics] [ibis::verbNames] [ibis::equivalents::tools] [ibis attribute names]
}

proc ::ibis::help::Run {port args} {
    variable topics
    set given [ibis::parse help $args]
    if {![dict exists $given topic]} {return [Overview]}
    set topic [dict get $given topic]
    set lower [string tolower $topic]
    if {$lower in [ibis::verbNames]} {return [Verb $lower]}
    if {[dict exists $topics $lower]} {return [[dict get $topics $lower]]}
    # The tool sminfo and the attribute SMInfo differ only in letter case.
    set isTool [llength [ibis::equivalents::of $topic]]
    if {!($isTool && $topic eq $lower) && ![catch {ibis attribute info [ibis::shorthand::attribute $topic]} info]} {
        return [Attribute $info]
    }
    if {$isTool} {return [Tools $topic]}
    set rows [FieldsNamed $topic]
    if {![llength $rows]} {
        ibis::refuse "no help on [ibis::quote $topic]: `ibis help` lists the verbs,\
            and `ibis help attributes` the attributes[ibis::suggestion $topic [Topics]]"
    }
    ibis::format::table {Attribute Field Bit Width Values} $rows
}

proc ::ibis::help::FieldsNamed {topic} {
    concat {*}[lmap name [ibis attribute names] {
        lmap field [dict get [ibis attribute info $name] fields] {
            if {![string equal -nocase [dict get $field name] $topic]} continue
            list $name {*}[FieldRow $field]
        }
    }]
}

proc ::ibis::help::Indented {headings rows} {
    set rows [lmap row [list $headings {*}$rows] {if {[llength $row]} {lset row 0 "  [lindex $row 0]"}}]
    ibis::format::table [lindex $rows 0] [lrange $rows 1 end]
}

# On a terminal, each line that is too long is broken.
proc ::ibis::help::Wrapped {text} {
    if {!$::ibis::format::columns} {return $text}
    join [lmap line [split $text \n] {
        regexp {^ *} $line indent
        join [ibis::terminal::wrap $line [expr {$::ibis::format::columns - [string length $indent]}]] \n$indent
    }] \n
}

# The title of each group -> its verbs.
proc ::ibis::help::Groups {} {
    set verbs [dict map {group -} $::ibis::groups {}]
    dict for {verb declared} [ibis::declarations] {dict lappend verbs [dict get $declared group] $verb}
    concat {*}[lmap {group title} $::ibis::groups {
        if {[llength [dict get $verbs $group]]} {list $title [dict get $verbs $group]}
    }]
}

proc ::ibis::help::Overview {} {
    variable width
    set groups [Groups]
    set room [expr {$width - 4 - [tcl::mathfunc::max {*}[lmap title [dict keys $groups] {string length $title}]]}]
    set rows {}
    dict for {title verbs} $groups {
        foreach line [ibis::terminal::wrap [join $verbs] $room] {
            lappend rows [list $title $line]
            set title ""
        }
    }
    join [list "ibis VERB ...    for example: ibis check, ibis links leaf-1-0, ibis get pi 2/3" [Indented {} $rows] \
        [Indented {} {
            {"ibis help VERB" "its examples and options; `ibis help verbs`"}
            {"ibis help places" "how to name nodes and ports"}
            {"ibis help attributes" "what `get` and `set` take; `ibis help ATTRIBUTE`"}
            {"ibis help perfquery" "ours in place of another tool; `ibis help tools`"}
        }]] \n\n
}

proc ::ibis::help::Verbs {} {
    join [lmap {title verbs} [Groups] {
        string cat $title \n [Indented {} [lmap verb $verbs {
            list [format %-10s $verb] [dict get [ibis::declaration $verb] summary]
        }]]
    }] \n\n
}

proc ::ibis::help::Places {} {
    variable places
    join [list "A place is one word for some nodes and their ports." [Indented {} $places] \
        "A verb that reads takes every match. A verb that writes takes exactly one,\nunless -all is given."] \n\n
}

proc ::ibis::help::Tools {args} {
    set rows [ibis::equivalents::of {*}$args]
    set verbs [lsort -unique [lmap row $rows {string cat "`ibis help " [lindex $row 1 1] `}]]
    string cat [Indented {"In place of" Type For} $rows] \
        [if {[llength $args]} {Wrapped "\n\nSee [ibis::choices $verbs]."}]
}

proc ::ibis::help::Verb {name} {
    set declared [ibis::declaration $name]
    set examples [lmap line [dict get $declared examples] {
        regexp {^(.*?)(?:\s+(# .*))?$} $line - command comment
        list $command $comment
    }]
    set parts [if {[llength $examples]} {list [Indented {} $examples]}]
    lappend parts [ibis::usage $name] [Wrapped [dict get $declared summary].]
    set rows [lmap row [dict get $declared options] {
        lassign $row option value help default
        if {$default ne ""} {append help " (default $default)"}
        list [string trim "$option $value"] $help
    }]
    if {[llength $rows]} {lappend parts [Indented {} $rows]}
    if {[dict get $declared details] ne ""} {lappend parts [Wrapped [string trim [dict get $declared details]]]}
    join $parts \n\n
}

proc ::ibis::help::ClassNames {info} {
    lmap class [dict get $info classes] {
        set name [dict get [ibis attribute class $class] name]
        if {[string is digit $name]} {format 0x%02x $name} else {set name}
    }
}

proc ::ibis::help::Attributes {} {
    set shorts [lreverse [concat $::ibis::shorthand::attributes $::ibis::shorthand::records]]
    ibis::format::table {Attribute Short Class Id {}} [lmap name [ibis attribute names] {
        set info [ibis attribute info $name]
        list $name [if {[dict exists $shorts $name]} {dict get $shorts $name}] [lindex [ClassNames $info] 0] [format 0x%04x [dict get $info id]] \
            [dict get $info summary]
    }]
}

proc ::ibis::help::Attribute {info} {
    dict with info {}
    set parts [list [ibis::format::text [string trimright "$name: $summary" ": "]]]
    if {[llength $classes]} {
        set vendor [if {$oui} {format ", OUI 0x%06x" $oui}]
        lappend parts "Class [join [ClassNames $info] {, }]$vendor; attribute [format 0x%04x $id];\
            $size bytes; [join $methods {, }]."
    }
    if {[dict exists $info register]} {lappend parts "Access register [format 0x%04x $id]; $size bytes."}
    if {[llength $modifiers]} {
        lappend parts [Indented {} [lmap modifier $modifiers {ModifierRow $modifier}]]
    }
    lappend parts [Indented {Field Bit Width Values} [lmap field $fields {FieldRow $field}]]
    join $parts \n\n
}

proc ::ibis::help::ModifierRow {modifier} {
    dict with modifier {}
    set note [expr {$required ? "required" : "default $default"}]
    if {$setif ne ""} {set note "`set` uses 1 if $setif is not 0"}
    list "-$name N" "$min to $max; $note"
}

proc ::ibis::help::FieldRow {field} {
    dict with field {}
    set notes {}
    if {$type ni {integer hex}} {lappend notes [expr {$layout ne "" ? $layout : $type}]}
    if {[llength $enum]} {lappend notes [join [dict keys $enum]]}
    if {[llength $flags]} {lappend notes "any of [join [dict keys $flags]]"}
    dict for {other values} $when {lappend notes "if $other is [ibis::choices $values]"}
    if {$nochange} {lappend notes "acts when written"}
    if {$readonly} {lappend notes read-only}
    list $name $offset [expr {$count ? "$count x $width" : $width}] [join $notes "; "]
}
