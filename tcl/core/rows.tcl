# The report that a verb fills. This one gathers a dict for each row, for a script; a printer is
# a report that writes its rows out instead.

package require ibis::core::report

namespace eval ::ibis::report {
    # Rows are handled this many at a time, column by column.
    variable chunk 2048

    variable findingColumns {
        {check Check string} {severity Severity string} {node - string} {name Name string}
        {port Port number} {peer Peer string} {message Message string} {advice Advice string}
    }
}

# Returns a column as {KEY HEADING TYPE FORMS}.
proc ::ibis::report::Column {column} {
    if {![string is list $column] || [llength $column] ni {3 4}} {
        ibis::refuse "a column is {KEY HEADING TYPE ?FORMS?}, not [ibis::quote $column]"
    }
    lassign $column key heading type forms
    if {[llength $column] == 3} {set forms [expr {$heading eq "-" ? "json csv" : "table json csv"}]}
    foreach form $forms {
        if {$form ni {table json csv}} {
            ibis::refuse "bad form [ibis::quote $form] of column $key: must be table, json or csv"
        }
    }
    ibis::json::encode $type ""
    list $key $heading $type $forms
}

# For each row, the command COMMAND on the cells of COLUMNS, each after its word of WORDS. The last
# of WORDS may stand alone. A loop that is compiled for its number of columns is several times faster.
proc ::ibis::report::Weave {command words columns} {
    variable loops
    set id [list $command [llength $words] [llength $columns]]
    if {![info exists loops($id)]} {
        lassign {} wordNames columnNames lists
        for {set i 0} {$i < max([llength $words], [llength $columns])} {incr i} {
            if {$i < [llength $words]} {
                lappend wordNames word$i
                append command " \$word$i"
            }
            if {$i < [llength $columns]} {
                lappend columnNames column$i
                append lists " cell$i \$column$i"
                append command " \$cell$i"
            }
        }
        set loops($id) [list [concat $wordNames $columnNames] "lmap $lists {$command}"]
    }
    apply $loops($id) {*}$words {*}$columns
}

# Makes one value of each row of CELLS, a dict of columns. The prefix JOINER does so for a dict of
# plain keys. Keys such as a.name and a.port become one value under a, or NOTHING if all of their
# columns in RAW are empty in that row.
proc ::ibis::report::Nest {joiner nothing cells raw {path {}}} {
    set members {}
    set groups {}
    dict for {key column} $cells {
        if {[regexp {^([^.]+)\.(.+)$} $key - key inner]} {dict set groups $key $inner $column}
        dict set members $key $column
    }
    dict for {key group} $groups {
        set values [Nest $joiner $nothing $group $raw $path$key.]
        set sources [lmap inner [dict keys $group] {dict get $raw $path$key.$inner}]
        foreach row [lsearch -all -exact [lindex $sources 0] ""] {
            if {[join [lmap source $sources {lindex $source $row}] ""] eq ""} {lset values $row $nothing}
        }
        dict set members $key $values
    }
    {*}$joiner $members
}

proc ::ibis::report::Dicts {members} {
    Weave list [dict keys $members] [dict values $members]
}

oo::class create ::ibis::report::Report {
    # `tables` has the columns of each table, and of the findings.
    variable verb words layout tables result

    constructor {name given} {
        namespace path [list {*}[namespace path] ::ibis::report]
        set verb $name
        set words $given
        set result {}
        set layout {tables {} findings {} details {} gaps {} values {} checks {} skipped {} summary {} adapt {} fill {} text {}}
        my adapt [dict get [ibis::declaration $verb] report]
        if {[dict get $layout adapt] ne ""} {my adapt [{*}[dict get $layout adapt] {*}$words]}
    }

    # Replaces keys of the declaration. It comes before the first row.
    method adapt {changes} {
        foreach {key value} [ibis::pairs "the report of $verb" $changes] {
            if {![dict exists $layout $key]} {
                ibis::refuse "bad key [ibis::quote $key] in the report of $verb:\
                    must be [ibis::choices [dict keys $layout]]"
            }
            dict set layout $key $value
        }
        set tables [dict map {table columns} [dict get $layout tables] {
            lmap column $columns {Column $column}
        }]
        if {[my FindingsKey] eq ""} return
        set forms [lrange [dict get $layout findings] 1 end]
        if {![llength $forms]} {set forms [list table json {*}[if {![dict size $tables]} {list csv}]]}
        dict set tables [my FindingsKey] [lmap column [linsert $::ibis::report::findingColumns end-2 {*}[dict get $layout details]] {
            set column [Column $column]
            lset column 3 [lmap form [lindex $column 3] {if {$form ni $forms} continue; set form}]
        }]
    }

    method set {args} {
        set result [dict merge $result [ibis::pairs "a report's values" $args]]
        return
    }

    method gap {message} {
        if {[dict get $layout gaps] eq ""} {ibis::refuse "the report of $verb declares no gaps"}
        dict lappend result [dict get $layout gaps] $message
        return
    }

    method text {piece} {
        if {[dict get $layout text] eq ""} {ibis::refuse "the report of $verb declares no text"}
        dict append result [dict get $layout text] $piece
        return
    }

    method finding {args} {
        if {[my FindingsKey] eq ""} {ibis::refuse "the report of $verb declares no findings"}
        my add [my FindingsKey] -dicts [list [ibis::report::finding {*}$args]]
    }

    # The form in which it is being printed, if it is.
    method form {} {}

    # Whether anything will read that column.
    method wants {table key} {
        expr {$key in [my Wanted $table]}
    }

    method add {table shape rows} {
        if {![dict exists $tables $table]} {ibis::refuse "the report of $verb has no table [ibis::quote $table]"}
        if {$shape ni {-columns -dicts -lists}} {
            ibis::refuse "bad option [ibis::quote $shape]: must be -columns, -dicts or -lists"
        }
        set keys [lmap column [dict get $tables $table] {lindex $column 0}]
        set count [my Count $table $keys $shape $rows]
        set wanted [my Wanted $table]
        if {![llength $wanted]} return
        for {set first 0} {$first < $count} {set first [expr {$last + 1}]} {
            set last [expr {min($first + $::ibis::report::chunk, $count) - 1}]
            set some [if {$shape ne "-columns"} {lrange $rows $first $last}]
            set cells {}
            foreach key $wanted {
                dict set cells $key [switch -- $shape {
                    -columns {
                        if {[dict exists $rows $key]} {
                            lrange [dict get $rows $key] $first $last
                        } else {
                            lrepeat [expr {$last - $first + 1}] {}
                        }
                    }
                    -lists {
                        set at [lsearch -exact $keys $key]
                        lmap row $some {lindex $row $at}
                    }
                    -dicts {
                        set path [split $key .]
                        lmap row $some {if {[dict exists $row {*}$path]} {dict get $row {*}$path}}
                    }
                }]
            }
            my Take $table $cells
        }
    }

    method result {} {
        set empty [dict map {table -} $tables {}]
        if {[dict get $layout gaps] ne ""} {dict set empty [dict get $layout gaps] {}}
        dict merge $empty $result
    }

    method FindingsKey {} {lindex [dict get $layout findings] 0}

    method Wanted {table} {
        lmap column [dict get $tables $table] {lindex $column 0}
    }

    # The number of rows. A short row or column would put cells under the wrong heading.
    method Count {table keys shape rows} {
        if {$shape eq "-columns"} {
            set counts [lmap {key column} $rows {
                if {$key ni $keys} {ibis::refuse "the table $table has no column [ibis::quote $key]"}
                llength $column
            }]
            if {[llength [lsort -unique $counts]] > 1} {ibis::refuse "the columns of $table differ in length"}
            return [lindex "$counts 0" 0]
        }
        if {$shape eq "-lists"} {
            set width [llength $keys]
            foreach row $rows {
                if {[llength $row] != $width} {ibis::refuse "a row of $table has [llength $row] cells, not $width"}
            }
        }
        llength $rows
    }

    # Tcl ends the process when memory runs out, so the room for many rows is asked for first.
    method Take {table cells} {
        set count [llength [lindex $cells 1]]
        if {$count == $::ibis::report::chunk} {
            try {ibis::c::memory_need [expr {$count * [dict size $cells] * 1000}]} trap IBIS {message options} {
                return -options $options "the result of $verb is $message"
            }
        }
        dict lappend result $table {*}[Nest ::ibis::report::Dicts {} $cells $cells]
    }
}
