# The answers of several places to one request, as text for people, as JSON and as rows.

package require ibis::core::results
package require ibis::core::terminal

namespace eval ::ibis::several {
    # More fields than this do not fit in a row, and more places not side by side.
    variable mostFields 6
    variable mostPlaces 4
    # Nor does a longer value, such as a line of a table.
    variable mostText 30
}

# A row for each place if the fields are few, else a column for each, else one below the other.
proc ::ibis::several::print {verb rows words} {
    variable mostFields
    variable mostPlaces
    variable mostText
    set answers [lmap row $rows {
        if {![dict exists $row value]} {
            list
        } elseif {[ibis::result::Kind $verb $words] eq "fields"} {
            concat {*}[ibis::attribute::Rows [lindex $words 0] [dict get $row value] ""]
        } else {
            list Bytes [binary encode hex [if {$verb eq "send"} {ibis::result::Masked [dict get $row value]} {
                dict get $row value
            }]]
        }
    }]
    set keys [dict keys [dict merge {*}$answers]]
    set places [lmap row $rows {dict get $row place}]
    set cells [lmap answer $answers {lmap key $keys {if {[dict exists $answer $key]} {dict get $answer $key} {list ?}}}]
    set longest [tcl::mathfunc::max 0 {*}[lmap cell [concat {*}$cells] {string length $cell}]]
    set at -1
    set across [list [list Place {*}$keys] [lmap place $places row $cells {list $place {*}$row}]]
    set down [list [list {} {*}$places] [if {[llength $rows] <= $mostPlaces} {
        lmap key $keys {
            incr at
            list $key {*}[lmap row $cells {lindex $row $at}]
        }
    }]]
    if {![llength $keys]} {
        set parts {}
    } elseif {[llength $keys] == 1 || [llength $keys] <= $mostFields && $longest <= $mostText} {
        set parts [list [ibis::format::table {*}$across]]
    } elseif {[llength $rows] <= $mostPlaces && $longest <= $mostText
            && (!$::ibis::format::columns || [ibis::terminal::fits {*}$down])} {
        set parts [list [ibis::format::table {*}$down]]
    } else {
        set parts [lmap place $places answer $answers {
            if {![dict size $answer]} continue
            string cat [ibis::format::text $place] \n [ibis::format::table {} [lmap {key value} $answer {list "  $key" $value}]]
        }]
    }
    set gaps [lmap gap [Gaps $rows] {ibis::format::text $gap}]
    join [list {*}$parts {*}[if {[llength $gaps]} {list [join $gaps \n]}]] \n\n
}

proc ::ibis::several::Gaps {rows} {
    lmap row $rows {
        if {![dict exists $row cause]} continue
        string cat [dict get $row place] ": " [dict get $row cause]
    }
}

proc ::ibis::several::json {verb rows words} {
    ibis::json::encode {list json} [lmap row $rows {
        set value [if {[dict exists $row value]} {dict get $row value}]
        foreach part [list reply {*}[if {$verb eq "send"} {list value}]] {
            if {[dict exists $row $part]} {dict set row $part [ibis::result::Masked [dict get $row $part]]}
        }
        ibis::json::encode [list dict [list port number code number tries number latency number reply bytes \
            errorcode {list name} value [ibis::result::Shape $verb $words $value]]] $row
    }]
}

# The fields of `get`, with the place before them.
proc ::ibis::several::report {report rows words} {
    set rows [lassign [list [Gaps $rows] {*}[lmap row $rows {if {![dict exists $row value]} continue; set row}]] gaps]
    set values [lmap row $rows {dict get $row value}]
    if {[ibis::result::Kind get $words] eq "fields"} {
        set shapes [lindex [ibis::attribute::shape [lindex $words 0] [dict keys [lindex $values 0]]] 1]
        set values [lmap fields $values {ibis::result::Flat $shapes $fields ""}]
    } else {
        set values [lmap bytes $values {list bytes [list bytes $bytes]}]
    }
    $report adapt [list gaps gaps tables [list records [list {place - string} {node - string} {name - string} {port - number} \
        {*}[lmap {key cell} [lindex $values 0] {list $key - [lindex $cell 0]}]]]]
    $report add records -lists [lmap row $rows cells $values {
        list {*}[dict values [dict filter $row key place node name port]] {*}[lmap {- cell} $cells {lindex $cell 1}]
    }]
    foreach gap $gaps {$report gap $gap}
}
