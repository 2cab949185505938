# The result of `conform` for the printer, and as the JUnit file of -junit.

package require ibis::tools::conform::words
package require ibis::core::report
package require ibis::core::junit

namespace eval ::ibis::tool::conform {

# The tables `lines`, `evidence` and `totals` are for people, and the others for programs.
variable report {
    tables {
        checks {
            {name - string} {status - string} {message - string} {request - string} {mad - bytes json}
            {summary - string} {source - string} {place - string} {guid - string} {waiver - string}
        }
        places {
            {route - string json} {name - string json} {guid - string json} {passed - number json}
            {failed - number json} {skipped - number json} {waived - number json}
        }
        lines {{result "" string table} {check "" string table} {text "" string table}}
        evidence {{text "" string table}}
        totals {
            {place Place string table} {guid GUID string table} {passed Passed number table} {failed Failed number table}
            {skipped Skipped number table} {waived Waived number table}
        }
    }
    findings {findings json csv}
    gaps gaps
    values {passed number failed number skipped number waived number unrun {dict {* string}}}
    skipped unrun
    fill ::ibis::tool::conform::Fill
}

proc subject {place} {
    expr {[dict get $place guid] eq "" ? "the node at [dict get $place route]" : [nodeLabel $place]}
}

# The rows of 32 bytes that are not all zeros, each after its offset.
proc Hex {mad} {
    set offset -32
    lmap row [regexp -all -inline {.{1,64}} [binary encode hex $mad]] {
        incr offset 32
        if {[string trim $row 0] eq ""} continue
        format "%3d: %s" $offset [regexp -all -inline {.{1,8}} $row]
    }
}

proc Text {row} {
    switch -- [dict get $row status] {
        pass {dict get $row summary}
        waived {join [lsearch -all -inline [list [dict get $row message] [dict get $row waiver]] ?*] "; waived: "}
        default {dict get $row message}
    }
}

proc Rule {row} {
    list "rule: [dict get $row summary]" "source: [dict get $row source]" "ibis [dict get $row request]"
}

# One node shows every check. Several show their failures, the evidence of the first of each kind,
# and a line of totals each.
proc Fill {report result args} {
    dict with result {}
    set several [expr {[llength $places] > 1}]
    set hidden [if {$several || [dict get [ibis::parse conform $args] brief]} {list pass skip}]
    lassign {} names unrun lines evidence explained
    foreach row $checks {
        set check [dict get $row name]
        set status [dict get $row status]
        if {$status in {pass fail}} {dict set names $check {}} {dict set unrun $check [Text $row]}
        if {$status in $hidden} continue
        set prefix [if {$several} {string cat [dict get $row place] ": "}]
        lappend lines [list [expr {$status eq "fail" ? "FAIL" : $status}] $check $prefix[Text $row]]
        if {$status ne "fail" || [dict exists $explained $check]} continue
        dict set explained $check {}
        if {[llength $evidence]} {lappend evidence {{}}}
        lappend evidence [list $prefix$check] {*}[lmap text [concat [Rule $row] [Hex [dict get $row mad]]] {list "  $text"}]
    }
    foreach finding $findings {
        if {[dict get $finding check] ni {restore waiver}} continue
        set prefix [if {$several && [dict get $finding name] ne ""} {string cat [nodeLabel $finding] ": "}]
        lappend lines [list [dict get $finding severity] [dict get $finding check] $prefix[dict get $finding message]]
    }
    $report adapt [list checks [dict keys $names]]
    foreach {table rows} [list checks $checks places $places findings $findings] {$report add $table -dicts $rows}
    $report add lines -lists $lines
    $report add evidence -lists $evidence
    if {$several} {$report add totals -dicts [lmap place $places {dict replace $place place [subject $place]}]}
    $report set {*}[dict remove $result checks places findings] unrun [dict remove $unrun {*}[dict keys $names]]
    $report adapt [list summary [list [namespace current]::Summary [llength $places] $findings]]
}

proc Summary {count findings result args} {
    dict with result {}
    set subject [expr {$count != 1 ? [count $count place] : $guid eq "" ? [subject $result] : "[subject $result] $guid at $route"}]
    set phrases [list "$subject: $passed passed, $failed failed, $skipped skipped[if {$waived} {string cat ", $waived waived"}]"]
    foreach {check severity noun} {waiver warning "stale waiver" restore error "unrestored change"} {
        set found [llength [lmap finding $findings {
            if {[dict get $finding check] ne $check || [dict get $finding severity] ne $severity} continue
        }]]
        if {$found} {lappend phrases [count $found $noun]}
    }
    return $phrases
}

# A test case for each check at each node.
proc junit {result} {
    set several [expr {[llength [dict get $result places]] > 1}]
    set cases [lmap row [dict get $result checks] {
        regexp {^([^.]*)\.(.*)$} [dict get $row name] - group name
        set status [dict get $row status]
        dict create class conform.$group name $name[if {$several} {string cat " at " [dict get $row place] " " [dict get $row guid]}] \
            outcome [dict get {pass {} fail failure skip skipped waived skipped} $status] notes {} message [Text $row] \
            lines [if {$status eq "fail"} {
                concat [Rule $row] [if {[dict get $row mad] ne ""} {split [ibis dump [dict get $row mad]] \n}]
            }]
    }]
    foreach {check outcome} {waiver failure restore error} {
        lassign {} lines notes
        foreach finding [dict get $result findings] {
            if {[dict get $finding check] ne $check} continue
            lappend [expr {[dict get $finding severity] eq "note" ? "notes" : "lines"}] \
                [if {[dict get $finding name] ne ""} {string cat [nodeLabel $finding] ": "}][dict get $finding message]
        }
        if {[llength $lines] || [llength $notes]} {
            lappend cases [dict create name $check outcome [if {[llength $lines]} {set outcome}] lines $lines notes $notes]
        }
    }
    if {[llength [dict get $result gaps]]} {
        lappend cases [dict create name complete outcome error lines [dict get $result gaps] notes {}]
    }
    set subject [expr {$several ? [count [llength [dict get $result places]] place]
        : "[dict get $result name] [dict get $result guid] at [dict get $result route]"}]
    ibis::report::junit "ibis conform: $subject" conform $cases
}

}
