# A report as a table, JSON, CSV or JUnit's XML. Each hands its text to a writer.

package require ibis::core::rows
package require ibis::core::cells
package require ibis::core::junit

proc ::ibis::report::Counted {count noun} {
    return "$count $noun[expr {$count == 1 ? "" : "s"}]"
}

proc ::ibis::report::Objects {members} {
    set words [lmap key [dict keys $members] {string cat ", " [ibis::json::quote $key] ": "}]
    lset words 0 \{[string range [lindex $words 0] 2 end]
    Weave {string cat} [list {*}$words \}] [dict values $members]
}

# What all forms share. By itself it prints nothing, and finds the exit status.
oo::class create ::ibis::report::Printer {
    superclass ::ibis::report::Report
    # `faults` counts the findings that are more than notes.
    variable verb words layout tables result form writer faults

    constructor {name given as to} {
        set form $as
        set writer $to
        set faults 0
        next $name $given
    }

    # Prints what is left, given what the verb returned, and returns the exit status.
    method finish {returned} {
        if {[dict get $layout fill] ne ""} {
            {*}[dict get $layout fill] [self] $returned {*}$words
        } else {
            set result $returned
        }
        set result [dict merge $result [dict remove [my result] {*}[dict keys $result]]]
        foreach table [dict keys $tables] {my add $table -dicts [dict get $result $table]}
        set failed [OwnPrefix failed $verb]
        set status [expr {$failed ne "" ? !![{*}$failed $returned {*}$words] : $faults || [llength [my Gaps]]}]
        my End $status
        return $status
    }

    method form {} {return $form}

    # The verb has failed with this message.
    method abandon {message} {}

    method Gaps {} {
        if {[dict get $layout gaps] ne ""} {dict get $result [dict get $layout gaps]}
    }

    # The columns that this form shows.
    method Shown {table} {
        lmap column [dict get $tables $table] {
            if {$form ni [lindex $column 3]} continue
            set column
        }
    }

    method Wanted {table} {
        if {$table eq [my FindingsKey]} {return [next $table]}
        lmap column [my Shown $table] {lindex $column 0}
    }

    method Take {table cells} {
        if {$table eq [my FindingsKey]} {
            incr faults [llength [lsearch -all -exact -not [dict get $cells severity] note]]
        }
        set spelt {}
        foreach column [my Shown $table] {
            lassign $column key - type
            dict set spelt $key [ibis::cells::$form $type [dict get $cells $key]]
        }
        if {[dict size $spelt]} {my Rows $table $spelt $cells}
    }

    method End {status} {}
}

# The widths are known only at the end, so the cells wait, each chunk of a column as one string.
oo::class create ::ibis::report::Table {
    superclass ::ibis::report::Printer
    variable words layout tables result writer faults chunks widths

    method Headings {table} {
        lmap column [my Shown $table] {lindex $column 1}
    }

    # A row whose only word for its node is a description that tells nothing gets the node's id in its place.
    method NeedsIds {table} {
        set shown [lmap column [my Shown $table] {lindex $column 0}]
        expr {"name" in $shown && "guid" ni $shown && "node" ni $shown && [lsearch -exact -index 0 [dict get $tables $table] node] >= 0}
    }

    method Wanted {table} {
        set keys [next $table]
        if {"node" ni $keys && [my NeedsIds $table]} {lappend keys node}
        return $keys
    }

    method Take {table cells} {
        if {[my NeedsIds $table]} {
            dict set cells name [lmap name [dict get $cells name] id [dict get $cells node] {
                if {![info exists isAnonymous($name)]} {set isAnonymous($name) [ibis::format::isAnonymous $name]}
                if {$id ne "" && $isAnonymous($name)} {set id} else {set name}
            }]
        }
        next $table $cells
    }

    method Rows {table spelt cells} {
        set headings [my Headings $table]
        if {![info exists widths($headings)]} {set widths($headings) [lrepeat [llength $headings] 0]}
        set widths($headings) [lmap column [dict values $spelt] width $widths($headings) {
            foreach cell $column {
                if {[string length $cell] > $width} {set width [string length $cell]}
            }
            set width
        }]
        lappend chunks($table) [lmap column [dict values $spelt] {join $column \n}]
    }

    method text {piece} {{*}$writer $piece}

    # Tables that follow each other with the same headings are printed as one.
    method End {status} {
        if {[set key [dict get $layout text]] ne ""} {
            if {[dict exists $result $key]} {my text [dict get $result $key]}
            return
        }
        set gap [if {$::ibis::format::columns} {my Fitted} else {my Aligned}]
        set parts [if {[dict get $layout summary] ne ""} {
            {*}[dict get $layout summary] $result {*}$words
        } elseif {[my FindingsKey] ne "" && [llength [my Shown [my FindingsKey]]]} {
            list [Counted $faults finding]
        }]
        if {[llength [my Gaps]]} {lappend parts "incomplete: [Counted [llength [my Gaps]] gap]"}
        if {![llength $parts]} return
        set line [ibis::format::text [join $parts "; "]]
        if {$::ibis::format::columns} {
            set line [join [lmap text [ibis::terminal::wrap $line $::ibis::format::columns] {
                ibis::terminal::paint [if {$status} {list red}] $text
            }] \n]
        }
        {*}$writer $gap$line\n
    }

    # Each of these two writes the tables, and returns the empty line that is to follow them.
    method Fitted {} {
        package require ibis::core::terminal
        set gap ""
        set rows {}
        set names [lmap table [dict keys $tables] {if {![info exists chunks($table)]} continue; set table}]
        foreach table $names next [lrange $names 1 end] {
            foreach chunk $chunks($table) {
                lappend rows {*}[Weave list {} [lmap column $chunk declared [my Shown $table] {
                    ibis::terminal::withUnits [lindex $declared 0] [lindex $declared 2] [split $column \n]
                }]]
            }
            set headings [my Headings $table]
            if {$next ne "" && [my Headings $next] eq $headings} continue
            set keys [lmap column [my Shown $table] {lindex $column 0}]
            if {$table eq [my FindingsKey]} {
                set headings [lmap heading $headings width $widths($headings) {if {$width} {set heading}}]
            }
            {*}$writer $gap[join [ibis::terminal::table $headings $rows $keys] \n]\n
            lassign {\n} gap rows
        }
        return $gap
    }

    method Aligned {} {
        set gap ""
        set current {}
        foreach table [dict keys $tables] {
            if {![info exists chunks($table)]} continue
            set headings [my Headings $table]
            set pattern [join [lmap heading $headings width $widths($headings) {
                # Most findings leave some of their keys empty.
                if {!$width && $table eq [my FindingsKey]} {string cat %.0s} else {
                    string cat %- [expr {max($width, [string length $heading])}] "s  "
                }
            }] ""]
            regsub {%-\d+s  $} $pattern %s pattern
            if {$headings ne $current} {
                set line [string trimright [format $pattern {*}[ibis::cells::table string $headings]]]
                {*}$writer $gap[if {$line ne ""} {string cat $line \n}]
            }
            foreach chunk $chunks($table) {
                set lines [Weave format [list $pattern] [lmap column $chunk {split $column \n}]]
                {*}$writer [join [lmap line $lines {string trimright $line " "}] \n]\n
            }
            set gap \n
            set current $headings
        }
        return $gap
    }
}

# The first table to get a row is written at once. Others wait, as text.
oo::class create ::ibis::report::Json {
    superclass ::ibis::report::Printer
    variable layout tables result writer streaming held

    method Rows {table spelt cells} {
        set text [join [Nest ::ibis::report::Objects null $spelt $cells] ", "]
        if {![info exists streaming]} {
            set streaming $table
            {*}$writer "\{[ibis::json::quote $table]: \[$text"
        } elseif {$table eq $streaming} {
            {*}$writer ", $text"
        } else {
            lappend held($table) $text
        }
    }

    method End {status} {
        set shapes [dict merge [list [dict get $layout gaps] {list string}] [dict get $layout values]]
        set members [if {[info exists streaming]} {list \]}]
        dict for {key value} $result {
            if {![dict exists $tables $key]} {
                set text [ibis::json::encode [dict get [dict merge [list $key string] $shapes] $key] $value]
            } elseif {[info exists streaming] && $key eq $streaming || ![llength [my Shown $key]]} {
                continue
            } else {
                set text \[[if {[info exists held($key)]} {join $held($key) ", "}]\]
            }
            lappend members "[ibis::json::quote $key]: $text"
        }
        {*}$writer "[if {![info exists streaming]} {string cat \{}][join $members {, }]\}\n"
    }
}

# One sheet: the columns of all tables, by their keys. A gap is a row with only its last cell.
oo::class create ::ibis::report::Csv {
    superclass ::ibis::report::Printer
    variable layout tables writer keys

    method Begin {} {
        if {[info exists keys]} return
        set sheets [lmap table [dict keys $tables] {
            if {![llength [my Shown $table]]} continue
            concat {*}[lmap column [my Shown $table] {list [lindex $column 0] {}}]
        }]
        set keys [dict keys [dict merge [if {[llength $sheets] > 1} {list table {}}] {*}$sheets \
            [if {[dict get $layout gaps] ne ""} {list gap {}}]]]
        if {![llength $keys]} return
        {*}$writer [join [lmap key $keys {
            if {[regexp {^\w[\w.]*$} $key]} {set key} else {ibis::cells::Csv string $key}
        }] ,]\n
    }

    method Rows {table spelt cells} {
        my Begin
        set words {}
        set columns {}
        set word ""
        foreach key $keys {
            if {[dict exists $spelt $key]} {
                lappend words $word
                lappend columns [dict get $spelt $key]
                set word ""
            } elseif {$key eq "table"} {
                append word [ibis::cells::Csv string $table]
            }
            append word ,
        }
        {*}$writer [join [Weave {string cat} [list {*}$words [string range $word 0 end-1]\n] $columns] ""]
    }

    method End {status} {
        my Begin
        if {[llength [my Gaps]]} {my Rows [dict get $layout gaps] [list gap [ibis::cells::csv string [my Gaps]]] {}}
    }
}

# A test case for each check, and one that fails if there is a gap.
oo::class create ::ibis::report::Junit {
    superclass ::ibis::report::Printer
    variable verb layout result writer faults found

    constructor {args} {
        set found {}
        next {*}$args
    }

    method Take {table cells} {
        next $table $cells
        dict with cells {}
        foreach which $check level $severity id $node called $name number $port other $peer \
                text $message remedy $advice {
            set place [if {$called eq "" || $id ne "" && [ibis::format::isAnonymous $called]} {set id} else {string cat \" $called \"}]
            if {$number ne ""} {append place \[$number\]}
            if {$other ne ""} {append place " to $other"}
            set line [join [lsearch -all -inline [list $level $place $text] ?*] ": "]
            if {$remedy ne ""} {append line " ($remedy)"}
            dict lappend found [list $which [expr {$level eq "note" ? "notes" : "faults"}]] $line
        }
    }

    method abandon {message} {
        my Write [list [list complete error [list $message] {}]]
    }

    method Found {check kind} {
        if {[dict exists $found [list $check $kind]]} {dict get $found [list $check $kind]}
    }

    method End {status} {
        set gaps [my Gaps]
        set skipped [dict merge {*}[lmap key [dict get $layout skipped] {
            if {[dict exists $result $key]} {dict get $result $key}
        }]]
        set checks {}
        foreach check [concat [dict get $layout checks] [dict keys $skipped] \
            [lmap key [dict keys $found] {lindex $key 0}]] {dict set checks $check {}}
        set cases [lmap check [dict keys $checks] {
            set lines [my Found $check faults]
            if {[llength $lines]} {
                set outcome failure
            } elseif {[dict exists $skipped $check]} {
                lassign [list skipped [list [dict get $skipped $check]]] outcome lines
            } elseif {[llength $gaps]} {
                lassign {skipped {{nothing was found, but not all was read}}} outcome lines
            } else {
                set outcome {}
            }
            list $check $outcome $lines [my Found $check notes]
        }]
        if {$status && !$faults && ![llength $gaps]} {
            lappend cases [list $verb failure [list "`ibis $verb` is not clean"] {}]
        }
        if {[dict get $layout gaps] ne "" || ![llength $cases]} {
            lappend cases [list complete [if {[llength $gaps]} {string cat error}] $gaps {}]
        }
        my Write $cases
    }

    # Each case is its name, its element or nothing for a pass, the element's lines, and notes.
    method Write {cases} {
        {*}$writer [ibis::report::junit "ibis $verb" ibis.$verb [lmap case $cases {
            lassign $case name outcome lines notes
            dict create name $name outcome $outcome lines $lines notes $notes
        }]]
    }
}
