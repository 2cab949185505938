# The results of requests and batches, as text for people and as JSON.

package require ibis::core::mad

namespace eval ::ibis::result {}

# What a request returns: token, mad, bytes or fields.
proc ::ibis::result::Kind {verb words} {
    foreach {option kind} {-command token -raw bytes} {
        if {[lsearch -exact -nocase $words $option] >= 0} {return $kind}
    }
    expr {$verb eq "send" ? "mad" : "fields"}
}

# WORDS with the attribute's whole name.
proc ::ibis::result::Spelt {verb words} {
    if {$verb eq "send" || [lindex $words 0] in [ibis::attribute::Names]} {return $words}
    package require ibis::core::shorthand
    lreplace $words 0 0 [ibis::shorthand::attribute [lindex $words 0] $verb]
}

# Whether a request's value has a row for each of several places.
proc ::ibis::result::IsSeveral {value} {
    if {![string is list $value] || [lindex $value 0] eq "" || ![string is list [lindex $value 0]]
        || [lmap at {0 2 4 6 8} {lindex $value 0 $at}] ne {place node name port status}} {return 0}
    package require ibis::core::several
    return 1
}

proc ::ibis::result::failed {value args} {
    expr {[IsSeveral $value] && [llength [ibis::several::Gaps $value]]}
}

proc ::ibis::result::print {verb value args} {
    set args [Spelt $verb $args]
    if {[IsSeveral $value]} {return [ibis::several::print $verb $value $args]}
    set values [expr {$verb eq "query" ? $value : [list $value]}]
    switch -- [Kind $verb $args] {
        token {return $value}
        mad {if {$value ne ""} {ibis dump $value {*}[if {[ibis defaults -showkeys]} {list -showkeys}]}}
        bytes {join [lmap bytes $values {binary encode hex $bytes}] \n}
        fields {
            if {![llength $values]} {return "no record matches"}
            if {$::ibis::format::columns && [llength $values] > 1} {
                package require ibis::core::terminal
                set rows [lmap fields $values {concat {*}[ibis::attribute::Rows [lindex $args 0] $fields ""]}]
                set table [list [dict keys [lindex $rows 0]] [lmap row $rows {dict values $row}]]
                if {[ibis::terminal::fits {*}$table]} {return [ibis::format::table {*}$table]}
            }
            join [lmap fields $values {ibis::attribute::describe [lindex $args 0] $fields}] \n\n
        }
    }
}

proc ::ibis::result::Shape {verb words value} {
    set words [Spelt $verb $words]
    switch -- [Kind $verb $words] {
        token {return string}
        mad - bytes {set shape bytes}
        fields {set shape [ibis::attribute::shape [lindex $words 0] \
            [dict keys [expr {$verb eq "query" ? [lindex $value 0] : $value}]]]}
    }
    expr {$verb eq "query" ? [list list $shape] : $shape}
}

proc ::ibis::result::json {verb value args} {
    if {[IsSeveral $value]} {return [ibis::several::json $verb $value $args]}
    ibis::json::encode [Shape $verb $args $value] [if {[Kind $verb $args] eq "mad"} {Masked $value} {set value}]
}

# A row for each record, and a column for each field.
proc ::ibis::result::report {verb report value args} {
    set args [Spelt $verb $args]
    if {[IsSeveral $value]} {return [ibis::several::report $report $value $args]}
    set kind [Kind $verb $args]
    set values [expr {$verb eq "query" && $kind ne "token" ? $value : [list $value]}]
    if {$kind ne "fields"} {
        $report adapt [list tables [list records [list [list $kind - [string map {token string} $kind]]]]]
        return [$report add records -columns [list $kind $values]]
    }
    set keys [dict keys [lindex $values 0]]
    set shapes [lindex [ibis::attribute::shape [lindex $args 0] $keys] 1]
    if {![llength $values]} {set keys [dict keys $shapes]}
    set rows [lmap fields [expr {[llength $values] ? $values : [list [dict map {key -} $shapes {}]]}] {
        Flat $shapes $fields ""
    }]
    $report adapt [list tables [list records [lmap {key cell} [lindex $rows 0] {list $key - [lindex $cell 0]}]]]
    if {![llength $values]} return
    $report add records -lists [lmap row $rows {lmap {- cell} $row {lindex $cell 1}}]
}

# Key -> its type and value. The fields of a nested attribute have keys such as NodeInfo.NodeGUID.
proc ::ibis::result::Flat {shapes fields prefix} {
    concat {*}[lmap {key value} $fields {
        lassign [dict get $shapes $key] kind inner
        if {$kind eq "dict"} {
            Flat $inner [expr {$value eq "" ? [dict map {name -} $inner {}] : $value}] $prefix$key.
        } else {
            list $prefix$key [list [dict get $shapes $key] $value]
        }
    }]
}

# A reply repeats the key of its request, which nobody has asked to see.
proc ::ibis::result::Masked {mad} {
    if {[ibis defaults -showkeys]} {return $mad}
    lindex [ibis::c::mask_keys $mad] 0
}

# The requests whose results a batch returned: none if they went to a callback.
proc ::ibis::result::Requests {words} {
    set given [ibis::request::ParseBatch $words]
    if {[dict get $given command] eq "" && [dict get $given each] eq ""} {dict get $given requests}
}

proc ::ibis::result::printBatch {results args} {
    set requests [Requests $args]
    if {![llength $requests]} {return $results}
    set rows {}
    set index -1
    foreach request $requests result $results {
        set head [list [incr index] [Label $request] [dict get $result status]]
        foreach line [Lines $request $result] {
            lappend rows [list {*}$head $line]
            set head {{} {} {}}
        }
    }
    ibis::format::table {# Request Status Result} $rows
}

# A row for each field of each result. A request that failed is a finding.
proc ::ibis::result::reportBatch {report results args} {
    $report adapt {
        tables {results {
            {index - number} {request - string} {status - string} {record - number} {field - string} {value - name}
        }}
        findings findings
        checks requests
    }
    set requests [Requests $args]
    if {![llength $requests]} return
    set index -1
    set rows {}
    foreach request $requests result $results {
        set head [list [incr index] [Label $request] [dict get $result status]]
        foreach cells [Cells $request $result] {lappend rows [list {*}$head {*}$cells]}
        if {[dict get $result status] ne "ok"} {$report finding requests error [dict get $result cause]}
        if {[llength $rows] > 1000} {
            $report add results -lists $rows
            set rows {}
        }
    }
    $report add results -lists $rows
}

# The record, field and value of each row.
proc ::ibis::result::Cells {request result} {
    set verb [string tolower [lindex $request 0]]
    set value [if {[dict exists $result value]} {dict get $result value}]
    if {$value eq "" || [Kind $verb $request] ne "fields"} {
        return [lmap line [Lines $request $result] {list {} {} $line}]
    }
    set record -1
    concat {*}[lmap fields [expr {$verb eq "query" ? $value : [list $value]}] {
        incr record
        lmap row [ibis::attribute::Rows [lindex [Spelt $verb [lrange $request 1 1]] 0] $fields ""] {list $record {*}$row}
    }]
}

# What a request asks, and of whom; never its keys or data.
proc ::ibis::result::Label {request} {
    set label [lrange $request 0 [expr {![string match -* [lindex $request 1]]}]]
    set place [lindex $request [llength $label]]
    if {[regexp {^[^-\s]\S*$} $place]} {lappend label $place}
    foreach at [lsearch -all -regexp $request {(?i)^-(lid|dr|guid|name|port|block|modifier)$}] {
        lappend label {*}[lrange $request $at $at+1]
    }
    return $label
}

proc ::ibis::result::Lines {request result} {
    if {[dict exists $result cause]} {return [list [dict get $result cause]]}
    set words [lassign $request verb]
    set verb [string tolower $verb]
    set value [dict get $result value]
    set text [expr {$verb eq "send" ? [binary encode hex [Masked $value]] : [print $verb $value {*}$words]}]
    if {[dict exists $result warning]} {append text \n [dict get $result warning]}
    expr {$text eq "" ? {{}} : [split $text \n]}
}

proc ::ibis::result::batchJson {results args} {
    set requests [Requests $args]
    if {![llength $requests] && $results ne ""} {return [ibis::json::encode string $results]}
    set shapes {}
    ibis::json::encode {list json} [lmap request $requests result $results {
        set verb [string tolower [lindex $request 0]]
        set value [if {[dict exists $result value]} {dict get $result value}]
        set key [list $verb [lindex $request 1] [Kind $verb $request] [expr {$value eq ""}] \
            [lsearch -all -inline $request *.*]]
        if {![dict exists $shapes $key]} {
            dict set shapes $key [list dict [list code number reply bytes errorcode {list name} \
                latency number tries number header json \
                value [Shape $verb [lrange $request 1 end] $value]]]
        }
        foreach part [list reply {*}[if {$verb eq "send"} {list value}]] {
            if {[dict exists $result $part]} {dict set result $part [Masked [dict get $result $part]]}
        }
        if {[dict exists $result header]} {dict set result header [ibis::mad::HeaderJson [dict get $result header]]}
        ibis::json::encode [dict get $shapes $key] $result
    }]
}

proc ::ibis::result::batchFailed {results args} {
    if {![llength [Requests $args]]} {return 0}
    foreach result $results {
        if {[dict get $result status] ne "ok"} {return 1}
    }
    return 0
}
