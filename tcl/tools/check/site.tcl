# The site file of `ibis check`, and the options that say the same. A site is a dict of `only`, `skip`,
# `settings` for each check, and `accepts`, each a dict of where, check, place and text.

package require ibis::checks
package require ibis::fabric::files
package require ibis::fabric::places

namespace eval ::ibis::tool::check {
    namespace path ::ibis::tool

    variable maxAccepts 100000
    variable usages {
        only "only CHECK..."  skip "skip CHECK..."  set "set CHECK.SETTING VALUE"
        accept "accept CHECK PLACE ?TEXT?"  load "load FILE"
    }
    # The options that stand for settings.
    variable shorthands {interval growth.seconds  expect link-rate.expect}
}

# The site that a verb's parsed words describe. The command line prevails over the file.
proc ::ibis::tool::check::site {given} {
    variable shorthands
    set path [if {[dict exists $given site]} {dict get $given site} else {lindex [array get ::env IBIS_SITE] 1}]
    set lines [if {$path ne ""} {Lines $path}]
    # Checks are loaded first, so that any line may name them.
    foreach {where keyword words} $lines {
        if {$keyword eq "load"} {
            ibis::files::blaming $where {ibis::checks::load [file join [file dirname $path] [lindex $words 0]]}
        }
    }
    if {[dict exists $given load]} {ibis::checks::load [dict get $given load]}
    set site [dict create only {} skip {} accepts {} settings [dict map {name definition} [ibis::checks::all] {
        concat {*}[lmap row [dict get $definition settings] {list [lindex $row 0] [lindex $row 2]}]
    }]]
    foreach {where keyword words} $lines {
        ibis::files::blaming $where {
            switch -- $keyword {
                only - skip {dict lappend site $keyword {*}[Names $words]}
                set {Set site {*}$words}
                accept {dict lappend site accepts [Accept $where {*}$words]}
            }
        }
    }
    if {[dict exists $given only]} {set site [dict replace $site only [Names [dict get $given only]] skip {}]}
    if {[dict exists $given skip]} {dict lappend site skip {*}[Names [dict get $given skip]]}
    dict for {option name} $shorthands {if {[dict exists $given $option]} {Set site $name [dict get $given $option]}}
    if {[dict get $given strict]} {foreach name {link-rate ipoib} {Set site $name.strict 1}}
    set words [if {[dict exists $given set]} {regexp -all -inline {[^\s,=]+} [dict get $given set]}]
    if {[llength $words] % 2} {ibis::refuse "-set takes settings with their values, such as ber.limit=1e-12"}
    foreach {name value} $words {Set site $name $value}
    return $site
}

# For each line that says something: the start of a message about it, its keyword, and its other words.
proc ::ibis::tool::check::Lines {path} {
    variable maxAccepts
    variable usages
    set lines {}
    foreach line [split [string map {\u00a0 " " \u201c \" \u201d \"} [ibis::files::text $path]] \n] {
        set where "[ibis::files::label $path] line [incr number]: "
        if {[string length $line] > 4096} {ibis::refuse "${where}longer than 4096 characters"}
        set words [regexp -all -inline {(?:"[^"]*"|[^\s"])+|"} $line]
        if {[set at [lsearch -glob $words #*]] >= 0} {set words [lrange $words 0 $at-1]}
        if {![llength $words]} continue
        if {{"} in $words} {ibis::refuse "${where}a quotation mark is not closed"}
        set words [lassign $words keyword]
        set keyword [string tolower [string trimright $keyword :]]
        if {![dict exists $usages $keyword]} {
            ibis::refuse "${where}bad keyword [ibis::quote $keyword]: must be [ibis::choices [dict keys $usages]]; a comment starts with #"
        }
        if {$keyword eq "set" && [regexp {^([^\s=]+)\s*=\s*(.*)$} [join $words] - name value]} {set words [list $name $value]}
        set count [llength $words]
        if {$count < ($keyword in {set accept} ? 2 : 1) || $count > [dict get {set 2 load 1 only 4096 skip 4096 accept 4096} $keyword]} {
            ibis::refuse "${where}expected: [dict get $usages $keyword]"
        }
        if {$keyword in {set load}} {lset words end [Unquoted [lindex $words end]]}
        if {[llength [lappend lines $where $keyword $words]] > 3 * $maxAccepts} {ibis::refuse "${where}more than $maxAccepts lines"}
    }
    return $lines
}

proc ::ibis::tool::check::Unquoted {word} {
    regsub {^"(.*)"$} $word {\1}
}

# The checks that a text names, with commas or spaces between them.
proc ::ibis::tool::check::Names {text} {
    set names [regexp -all -inline {[^\s,]+} [string tolower $text]]
    if {![llength $names]} {ibis::refuse "a check's name is missing: `ibis check -list` shows them"}
    foreach name $names {
        if {![dict exists $::ibis::checks::definitions $name]} {ibis::unknown check $name [dict keys [ibis::checks::all]]}
    }
    return $names
}

proc ::ibis::tool::check::Accept {where check place args} {
    regexp {^'(.+)'$} $place - place
    dict create where $where check [if {$check eq "*"} {list *} else {Names $check}] place $place \
        text [Unquoted [join $args]]
}

proc ::ibis::tool::check::Set {variable word value} {
    upvar 1 $variable site
    set known {}
    dict for {check definition} [ibis::checks::all] {
        foreach row [dict get $definition settings] {
            lassign $row name kind
            if {[string equal -nocase $check.$name $word]} {
                return [dict set site settings $check $name [Value $check.$name $kind $value]]
            }
            lappend known $check.$name
        }
    }
    ibis::refuse "bad setting [ibis::quote $word]: `ibis check -list` shows them[ibis::suggestion $word $known]"
}

proc ::ibis::tool::check::Value {name kind value} {
    switch -- $kind {
        count {expr {[string equal -nocase $value off] ? "off" : [ibis::integer $name $value 1 0xffffffffffffffff]}}
        seconds {expr {[milliseconds $name $value] / 1000.0}}
        number {
            if {[regexp {^\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$} $value]} {return [format %g [scan $value %f]]}
            ibis::refuse "$name must be a number, such as 70 or 1e-12, not [ibis::quote $value]"
        }
        boolean {
            if {[string is boolean -strict $value]} {return [string is true $value]}
            ibis::refuse "$name must be yes or no, not [ibis::quote $value]"
        }
        rate {
            package require ibis::tools::linkrules
            ibis::tool::links::parseRate $value
            return $value
        }
        text {return $value}
    }
}

# The lines of a site file that accept these findings.
proc ::ibis::tool::check::baseline {fabric findings} {
    join [lmap finding $findings {
        dict with finding {}
        if {$severity eq "note"} continue
        set place [if {$node eq ""} {list fabric} else {ibis::place::spell $fabric $node $port}]
        # A reading changes from run to run, so only the words before it are kept.
        regexp {^[^"]*?(?: is(?: at)?(?= \d)| grew|(?=")|$)} [regsub {^\d+ of \d+ } [ibis::format::text $message] ""] text
        string cat "accept $check $place \"[string trim $text]\"\n"
    }] ""
}
