# The verb `probe`: which classes, attributes and modifiers a device answers, beside what it claims.

package require ibis::core::mad
package require ibis::fabric::places
package require ibis::tools
package require ibis::tools::dump
package require ibis::tools::probe::claims
package require ibis::tools::probe::survey

ibis::verb probe ::ibis::probe::Verb {
    summary "Map the classes, attributes and modifiers that a device answers"
    group lab
    arguments ?PLACE...?
    options {
        {-class CLASSES "only these classes, which may be any"}
        {-ids RANGE "also Get these undeclared ids of that class, such as 0xff00..0xff1f"}
        {-oui N "the vendor of classes 0x30 to 0x4f"}
        {-also ATTRIBUTES "also Get these, although that is not known to be harmless"}
        {-all {} "let -ids and -also go to every match of a place"}
        {-source SCRIPT "first run this Tcl file, which declares attributes"}
    }
    examples {
        {ibis probe leaf-1-0}
        {ibis probe host-1-0-0 -class Perf  # one agent}
        {ibis probe leaf-1-0 -class SMP -ids 0xff80..0xff9f  # on a bench only}
    }
    details "It sends only Gets, and only those that are known to be harmless, unless -ids or -also ask for more."
    report {
        tables {
            capabilities {{node - string} {name - string} {port - number} {mask - string} {bits - {list string}}}
            lines {{place Place string table} {mask "Mask of" string table} {words Capabilities string table}}
            attributes {{node - string} {name - string} {port - number} {place Place string table}
                {class Class string} {oui - number} {attribute Attribute string} {id - number}
                {result - string} {status - number} {answer Answer string table}
                {claimed - boolean} {claim - string} {says Claimed string table}
                {ranges "Modifiers answered" string table}}
            modifiers {{node - string} {name - string} {port - number} {class - string} {oui - number}
                {attribute - string} {id - number} {modifier - string} {first - number} {last - number}
                {result - string} {status - number} {claimed - boolean} {claim - string}}
        }
        findings findings
        gaps gaps
        values {devices number requests number}
        checks {claimed unclaimed beyond silent malformed}
        fill ::ibis::probe::Fill
        summary ::ibis::probe::Summary
    }
}

proc ::ibis::probe::Words {text} {
    regexp -all -inline {[^\s,]+} $text
}

proc ::ibis::probe::Given {words} {
    set given [dict merge {class {} ids {} oui 0 also {}} [ibis::parse probe $words]]
    if {![llength [dict get $given place]]} {ibis::refuse "PLACE is missing: usage: [ibis::usage probe]"}
    ibis::dump::declare $given
    dict with given {
        set oui [ibis::integer -oui $oui 0 0xffffff]
        set class [lmap word [Words $class] {dict get [ibis attribute class $word] number}]
        set also [lmap word [Words $also] {
            set info [ibis attribute info $word]
            if {"Get" ni [dict get $info methods] || ![llength [dict get $info classes]]} {
                ibis::refuse "[dict get $info name] has no Get"
            }
            dict get $info name
        }]
        set ids [concat {*}[lmap range [Words $ids] {
            regexp {^(.*?)(?:\.\.(.*))?$} $range - first last
            set first [ibis::integer "an id" $first 0 0xffff]
            dict keys [Span $first [ibis::integer "the last id" [expr {$last eq "" ? $first : $last}] $first 0xffff] {}]
        }]]
        if {[llength $ids] && [llength $class] != 1} {ibis::refuse "-ids needs one class, in -class"}
    }
    dict replace $given classes [Classes $given]
}

proc ::ibis::probe::Verb {port args} {
    set given [Given $args]
    dict with given {}
    foreach name $also {
        if {[dict get [ibis attribute info $name] acts] && [$port configure -readonly]} {
            throw {IBIS READONLY} "the port is read-only, and a Get of $name acts"
        }
    }
    set everywhere [expr {$all || ![llength $ids] && ![llength $also]}]
    if {!$everywhere && [llength $place] > 1} {ibis::refuse "-ids and -also take one place, unless -all is given"}
    set result {capabilities {} attributes {} modifiers {} findings {} gaps {} devices 0 requests 0}
    try {
        foreach target [ibis::place::locate $port $place -write $everywhere] {
            if {[dict exists $target cause]} {
                Gap result [dict get $target cause]
            } elseif {![info exists done([dict get $target address])]} {
                set done([dict get $target address]) {}
                ibis::progress "Probing [dict get $target label]"
                Survey $port $given $target result
            }
        }
    } finally {
        ibis::progress ""
    }
    return $result
}

proc ::ibis::probe::Gap {resultName message} {
    upvar 1 $resultName result
    dict update result gaps gaps {ibis::tool::gap gaps $message}
}

# A device's own map needs no column for its name.
proc ::ibis::probe::Fill {report result args} {
    if {[dict get $result devices] < 2} {
        $report adapt [list tables [dict map {- columns} [dict get [ibis::declaration probe] report tables] {
            lsearch -all -inline -not -index 0 $columns place
        }]]
    }
    $report add capabilities -dicts [dict get $result capabilities]
    foreach row [dict get $result capabilities] {
        set words [expr {[llength [dict get $row bits]] ? [join [dict get $row bits]] : "none"}]
        $report add lines -dicts [lmap {- line} [regexp -all -inline {(\S.{0,89})(?: |$)} $words] {
            dict replace $row place [ibis::tool::label $row] words $line
        }]
    }
    set answered {}
    foreach row [dict get $result modifiers] {
        if {[dict get $row result] ne "answers"} continue
        dict update answered [Subject $row] runs {dict lappend runs [dict get $row modifier] [dict get $row first] [dict get $row last]}
        unset runs
    }
    $report add attributes -dicts [lmap row [dict get $result attributes] {
        dict replace $row place [ibis::tool::label $row] answer [Answer $row] says [Says $row] \
            ranges [if {[dict exists $answered [Subject $row]]} {Ranges [dict get $answered [Subject $row]]}]
    }]
    $report add modifiers -dicts [dict get $result modifiers]
    $report add findings -dicts [dict get $result findings]
    $report set {*}[dict remove $result capabilities attributes modifiers findings]
}

proc ::ibis::probe::Subject {row} {
    dict filter $row key node port class oui attribute
}

# RUNS has, for each modifier, the first and the last of each run of values.
proc ::ibis::probe::Ranges {runs} {
    join [lmap {modifier ends} $runs {
        set merged [lrange $ends 0 1]
        foreach {first last} [lrange $ends 2 end] {
            if {$first == [lindex $merged end] + 1} {lset merged end $last} {lappend merged $first $last}
        }
        string cat - $modifier " " [join [lmap {first last} $merged {expr {$first == $last ? $first : "$first..$last"}}] ,]
    }]
}

proc ::ibis::probe::Says {row} {
    dict with row {}
    if {$claimed ne ""} {string cat [expr {$claimed ? "yes" : "no"}] ": " $claim}
}

proc ::ibis::probe::Range {row} {
    dict with row {}
    if {$modifier ne ""} {string cat - $modifier " " $first [if {$last != $first} {string cat .. $last}]}
}

proc ::ibis::probe::Answer {row} {
    dict with row {}
    if {$result ne "refused"} {return $result}
    format "0x%04x %s" $status [dict get [dict merge [list $status refused] {
        4 "bad version" 8 "no such method" 12 unsupported 28 "bad value" 1 busy
    }] $status]
}

proc ::ibis::probe::Summary {result args} {
    list "[ibis::tool::count [dict get $result devices] port] probed with\
        [ibis::tool::count [dict get $result requests] Get]"
}
