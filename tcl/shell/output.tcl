# The program's streams: results on standard output, all else on standard error.

package require ibis::core

namespace eval ::ibis::shell::output {
    # The length of the progress line now showing.
    variable showing 0
}

proc ::ibis::shell::output::attach {} {
    # Tcl would add a carriage return on a terminal, which adds its own.
    foreach channel {stdout stderr} {fconfigure $channel -translation lf}
    set ::ibis::onWarning ::ibis::shell::output::warning
    set ::ibis::onResult {apply {{text json} {ibis::shell::output::print $text}}}
    # As Tcl's own, but for the keys in the trace.
    proc ::bgerror {message} {
        if {![ibis::shell::passedOn $message $::errorCode]} {
            ibis::shell::output::complain [regsub {(\(the handler of [^\n]*\))\n.*} $::errorInfo {\1}]
        }
    }
    if {[ibis::shell::c::columns 2]} {set ::ibis::onProgress ::ibis::shell::output::progress}
}

# Runs a script whose tables are for standard output, so that they suit a terminal there.
proc ::ibis::shell::output::fitted {script} {
    set ::ibis::format::columns [ibis::shell::c::columns 1]
    set ::ibis::format::colour [HasColour 1]
    if {$::ibis::format::columns && [info exists ::env(TERM)] && $::env(TERM) ne "dumb"} {
        set ::ibis::onScreen ::ibis::shell::output::Screen
    }
    try {uplevel 1 $script} finally {lassign {0 0 {}} ::ibis::format::columns ::ibis::format::colour ::ibis::onScreen}
}

# Each line is erased as it is replaced, so that nothing flickers. The terminal may have been resized.
proc ::ibis::shell::output::Screen {action {text {}}} {
    set ::ibis::format::columns [ibis::shell::c::columns 1]
    set height [ibis::shell::c::rows 1]
    if {$action eq "height"} {return $height}
    write \x1b\[H[join [lmap line [lrange [split $text \n] 0 $height-2] {string cat \x1b\[2K $line \n}] ""]\x1b\[J
}

proc ::ibis::shell::output::HasColour {descriptor} {
    set environment [dict merge {NO_COLOR {} TERM dumb} [array get ::env NO_COLOR] [array get ::env TERM]]
    expr {[ibis::shell::c::columns $descriptor] && [dict get $environment NO_COLOR] eq ""
        && [dict get $environment TERM] ne "dumb"}
}

# Prints a result as whole lines, and an empty one not at all.
proc ::ibis::shell::output::print {text} {
    if {$text ne "" && [string index $text end] ne "\n"} {append text \n}
    write $text
}

proc ::ibis::shell::output::write {text} {
    progress ""
    if {$text eq ""} return
    Writing {
        # Tcl would otherwise make a system call of each line.
        set before [list -buffering [fconfigure stdout -buffering] -encoding [fconfigure stdout -encoding]]
        fconfigure stdout -buffering full
        # ASCII is UTF-8 as it stands, and converting it would take longer than making it.
        if {[dict get $before -encoding] eq "utf-8" && [string bytelength $text] == [string length $text]} {
            fconfigure stdout -encoding identity
        }
        try {puts -nonewline stdout $text} finally {fconfigure stdout {*}$before}
        ::flush stdout
    }
}

proc ::ibis::shell::output::flush {} {
    if {"stdout" in [chan names stdout]} {Writing {::flush stdout}}
}

proc ::ibis::shell::output::Writing {script} {
    try {
        uplevel 1 $script
    } trap POSIX {- options} {
        set code [dict get $options -errorcode]
        throw $code "cannot write the output: [lindex $code 2]"
    }
}

# A message may quote a script, so what looks like a key is masked.
proc ::ibis::shell::output::complain {message} {
    package require ibis::shell::keys
    progress ""
    set message [ibis::format::lines [ibis::shell::keys::mask $message]]
    if {[HasColour 2]} {
        regsub {^ibis: warning:} $message "\x1b\[33m&\x1b\[0m" message
        regsub {^ibis:} $message "\x1b\[31m&\x1b\[0m" message
    }
    Aside $message\n
    return
}

proc ::ibis::shell::output::warning {text} {
    if {[ibis::shell::c::columns 2]} {
        package require ibis::core::terminal
        set text [ibis::terminal::shortened [ibis::format::lines $text]]
    }
    complain "ibis: warning: $text"
}

proc ::ibis::shell::output::progress {text} {
    variable showing
    if {$text eq "" && !$showing} return
    set text [string range [ibis::format::text $text] 0 [ibis::shell::c::columns 2]-2]
    Aside [format "\r%-*s\r" $showing $text]
    set showing [string length $text]
    return
}

# Standard error may be gone. A `catch` would also swallow a Ctrl-C that comes meanwhile.
proc ::ibis::shell::output::Aside {text} {
    try {puts -nonewline stderr $text} trap POSIX {} {} trap {TCL LOOKUP CHANNEL} {} {}
}
