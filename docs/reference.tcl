# ibis reference.tcl: prints docs/reference.md from the declarations in src/attributes.

proc row {args} {
    return "| [join $args { | }] |"
}

proc table {headings rows} {
    join [list [row {*}$headings] |[string repeat ---| [llength $headings]] {*}$rows] \n
}

proc link {name} {
    return "\[$name\](#[string tolower $name])"
}

proc constants {pairs} {
    join [lmap {name value} $pairs {string cat $name = $value}] ", "
}

proc fieldRow {field} {
    dict with field {}
    set notes {}
    if {$layout ne ""} {
        lappend notes [link $layout]
    } elseif {$type ni {integer hex}} {
        lappend notes $type
    }
    if {[llength $enum]} {lappend notes [constants $enum]}
    if {[llength $flags]} {lappend notes "any of [constants $flags]"}
    dict for {other values} $when {lappend notes "if $other is [ibis::choices $values]"}
    if {$nochange} {lappend notes "acts when written"}
    if {$readonly} {lappend notes read-only}
    row $name $offset [if {$count} {string cat $count " x " $width} {set width}] [join $notes "; "]
}

proc section {name} {
    set info [ibis attribute info $name]
    set parts [list "## $name" "[dict get $info summary]. [dict get $info size] bytes."]
    set modifiers [lmap modifier [dict get $info modifiers] {
        dict with modifier {}
        string cat `-$name` " " $min " to " $max [if {$required} {string cat ", required"}]
    }]
    if {[llength $modifiers]} {lappend parts "Modifiers: [join $modifiers {; }]."}
    set rows [lmap field [dict get $info fields] {fieldRow $field}]
    if {[llength $rows]} {lappend parts [table {Field Bit Width Values} $rows]}
    join $parts \n\n
}

proc indexRow {name} {
    set info [ibis attribute info $name]
    row [link $name] [join [ibis::help::ClassNames $info] ", "] \
        [format 0x%04x [dict get $info id]] [join [dict get $info methods] ", "]
}

package require ibis::core::help
set names [ibis attribute names]
set parts [concat {*}[lmap name {MAD SMP Directed Perf RMPP SA Vendor} {list ${name}Header {}}]]
set registers [lmap row [ibis register] {dict get $row name}]
foreach name $names {
    foreach field [dict get [ibis attribute info $name] fields] {
        if {[dict get $field layout] ne ""} {dict set parts [dict get $field layout] {}}
    }
}

puts [join [list "# The built-in attributes" \
    "`make reference` writes this page from `src/attributes/`. Bits count from the start of the attribute." \
    [table {Attribute Class Id Methods} [lmap name $names {indexRow $name}]] \
    "These are NVIDIA's \[access registers\](cables.md#registers)." \
    [table {Register Id} [lmap name $registers {row [link $name] [format 0x%04x [dict get [ibis attribute info $name] id]]}]] \
    {*}[lmap name [concat $names $registers [dict keys $parts]] {section $name}]] \n\n]
