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
    join [lmap {verb declared} [ibis::shell::options::verbs] {
        item $verb [dict get $declared summary]
    }] \n
}

proc verb {verb declared} {
    set lines [list ".SS \"[roff [ibis::usage $verb]]\"" [roff [dict get $declared summary]]]
    foreach row [dict get $declared options] {
        lassign $row option value help default
        if {$default ne ""} {append help " (default $default)"}
        lappend lines [item [string trim "$option $value"] $help]
    }
    set details [string trim [dict get $declared details] \n]
    if {[string trim $details] ne ""} {lappend lines .PP .nf [roff $details] .fi}
    join $lines \n
}

proc reference {} {
    join [lmap {verb declared} [ibis::shell::options::verbs] {verb $verb $declared}] \n
}

set file [open [lindex $argv 0]]
fconfigure $file -encoding utf-8
fconfigure stdout -encoding utf-8
puts -nonewline [string map [list @VERSION@ [package present ibis] @OPTIONS@ [options] \
    @SUMMARIES@ [summaries] @REFERENCE@ [reference]] [read $file]]
