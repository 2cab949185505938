# The file of waivers, which turns known failures into expected ones.

package require ibis::tools::conform::words
package require ibis::fabric::places

namespace eval ::ibis::tool::conform {

# A dict of `line`, `word`, `checks`, `node` and `reason` for each waiver. NAMES are all checks.
proc readWaivers {file names} {
    set waivers {}
    set label [ibis::files::label $file]
    set whole [ibis::files::text $file]
    if {[string first \0 $whole] >= 0} {ibis::refuse "$label is not text; save UTF-16 as UTF-8"}
    foreach text [split $whole \n] {
        incr line
        set text [string trim $text " \t\u00a0\ufeff,;\""]
        if {$text eq "" || [string index $text 0] eq "#"} continue
        if {[llength $waivers] == 10000} {ibis::refuse "$label has more than 10,000 waivers"}
        lassign [SplitWaiver $text] pattern node reason
        set checks [if {[string length $pattern] < 200 && [regexp -all {\*} $pattern] < 6} {
            lsearch -all -inline -nocase $names $pattern
        }]
        # A spreadsheet has the names of its columns in the first row.
        if {![llength $waivers] && [string tolower $pattern] in {check checks name test}} {
            if {![regexp -nocase {\m(nodes?|places?|guids?)\M} $reason]} continue
            ibis::refuse "$label, line $line: a node has no column of its own; write CHECK@NODE"
        }
        if {$node eq "@"} {ibis::refuse "$label, line $line: no node follows the @"}
        if {![llength $checks]} {
            ibis::refuse "$label, line $line: no check matches [ibis::quote $pattern][ibis::suggestion $pattern $names].\
                A line starts with a check's name, or with # for a comment"
        }
        lappend waivers [dict create line $line word $pattern[if {$node ne ""} {string cat @ $node}] checks $checks \
            node $node reason [regsub -all {\s+} $reason " "] file $label]
    }
    return $waivers
}

# The pattern, the node and the reason in a line. The node is empty if there is no @, and @ if that leads nowhere.
proc SplitWaiver {text} {
    regexp {^([^\s\u00a0,;:@#"]*)[\s\u00a0,;:"]*(.*)$} $text - pattern rest
    set node {}
    if {[string index $rest 0] eq "@"} {
        set node @
        # A route has commas, and a switch's description a semicolon. Anywhere else they end a cell.
        foreach form {{"+([^"]+)} {'([^']+)'} {(\d+(?:,[\d*]+)+)(?![^\s\u00a0,;:"])} {((?:MF0;)?[^\s\u00a0,;"]*[^\s\u00a0,;:"])}} {
            if {[regexp -nocase "^@\\s*${form}(.*)\$" $rest - node rest]} break
        }
    }
    list $pattern $node [string trimleft $rest " \t\u00a0,;:#\""]
}

proc Covers {waiver place} {
    set pattern [dict get $waiver node]
    set words [list {*}[dict values [dict filter $place key name guid route]] [ibis::place::hostname [dict get $place name]]]
    expr {$pattern eq "" || [lsearch -nocase $words $pattern] >= 0 || [lsearch -exact $words $pattern] >= 0}
}

# Marks the failures that are expected. For each waiver, SEEN gathers the statuses of its checks.
proc waive {rows waivers place seenVariable} {
    upvar 1 $seenVariable seen
    set covering {}
    foreach waiver $waivers {
        if {![Covers $waiver $place]} continue
        foreach name [dict get $waiver checks] {dict lappend covering $name $waiver}
    }
    lmap row $rows {
        set status [dict get $row status]
        foreach waiver [dig $covering [list [dict get $row name]]] {
            dict set seen [dict get $waiver line] $status {}
            if {$status eq "fail"} {set row [dict replace $row status waived waiver [dict get $waiver reason]]}
        }
        set row
    }
}

# A finding for each waiver whose checks have passed and never failed. It would hide the fault's return.
proc staleWaivers {waivers seen} {
    lmap waiver $waivers {
        dict with waiver {}
        if {![dict exists $seen $line pass] || [dict exists $seen $line fail]} continue
        ibis::report::finding waiver warning "$file, line $line: $word no longer fails" advice "remove that waiver"
    }
}

}
