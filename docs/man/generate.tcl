# ibis generate.tcl TEMPLATE: prints a man page, with what the program declares filled in.

# Text that stays text in roff.
proc roff {text} {
    regsub -all -line {^[.']} [string map {\\ \\e - \\- ` \\(ga ' \\(aq} $text] {\\\&&}
}

proc item {tag text} {
    return ".TP\n\\fB[roff $tag]\\fR\n[roff $text]"
}

proc options {} {
    join [lmap row [ibis::shell::options::rows] {item {*}$row}] \n
}

proc summaries {} {
    join [lmap {verb declared} [ibis::declarations] {
        item $verb [dict get $declared summary]
    }] \n
}

# The rows that the verb does not share with an earlier one, and a line for those that it does.
proc ownOptions {verb rows} {
    foreach {earlier theirs} $::described {
        set shared [lmap row $rows {if {$row in $theirs} {lindex $row 0} continue}]
        if {[llength $shared] < 8} continue
        set own [lmap row $rows {if {$row in $theirs} continue {set row}}]
        return [list {*}$own [list "As for $earlier:" {} [join $shared]]]
    }
    lappend ::described $verb $rows
    return $rows
}

proc verb {verb declared} {
    set lines [list ".SS \"[roff [ibis::usage $verb]]\"" [roff [dict get $declared summary]]]
    foreach row [ownOptions $verb [dict get $declared options]] {
        lassign $row option value help default
        if {$default ne ""} {append help " (default $default)"}
        lappend lines [item [string trim "$option $value"] $help]
    }
    set details [string trim [dict get $declared details] \n]
    if {[string trim $details] ne ""} {
        lappend lines .PP [string map {\n\n \n.PP\n \n \n.br\n} [roff $details]]
    }
    join $lines \n
}

proc reference {} {
    set verbs [ibis::declarations]
    # The verbs whose options others share come first.
    join [lmap {verb declared} [dict merge {open {} get {}} $verbs] {verb $verb $declared}] \n
}

set described {}
set file [open [lindex $argv 0]]
fconfigure $file -encoding utf-8
fconfigure stdout -encoding utf-8
puts -nonewline [string map [list @VERSION@ [package present ibis] @OPTIONS@ [options] \
    @SUMMARIES@ [summaries] @REFERENCE@ [reference]] [read $file]]
