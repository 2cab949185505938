# The history file: a command a line, appended as it is typed, so that shells can share it.

package require ibis::shell::keys

namespace eval ::ibis::shell::history {
    variable kept 1000
    # Empty if there is none.
    variable path ""
}

proc ::ibis::shell::history::load {} {
    variable kept
    variable path
    if {[info exists ::env(IBIS_HISTORY)]} {
        set path [file normalize $::env(IBIS_HISTORY)]
    } elseif {[info exists ::env(HOME)]} {
        set path [file join $::env(HOME) .ibis_history]
    }
    if {![file isfile $path] || [catch {open $path} file]} return
    fconfigure $file -encoding utf-8
    set lines [split [read -nonewline $file] \n]
    close $file
    set recent [lrange $lines end-[expr {$kept - 1}] end]
    foreach line $recent {ibis::shell::c::remember [string map {\\\\ \\ \\n \n} $line]}
    if {[llength $lines] > 2 * $kept} {Write w $recent}
}

# The arrow keys recall every command, but one that mentions a key never reaches the file.
proc ::ibis::shell::history::add {command} {
    if {[string is space $command]} return
    ibis::shell::c::remember $command
    ::history add $command
    if {![ibis::shell::keys::mentioned $command]} {
        Write a [list [string map {\\ \\\\ \n \\n} $command]]
    }
}

proc ::ibis::shell::history::Write {mode lines} {
    variable path
    if {$path eq ""} return
    try {
        set file [open $path $mode 0600]
        fconfigure $file -encoding utf-8
        try {puts $file [join $lines \n]} finally {close $file}
    } trap POSIX {- options} {
        ibis::warn "no history is kept in $path: [lindex [dict get $options -errorcode] 2]"
        set path ""
    }
}
