# The package ibis::core: the `ibis` command, which loads each verb on first use.

package provide ibis::core $::ibis::version

namespace eval ::ibis {
    namespace export announce handle interrupts library progress redraw refuse screenHeight tidyOnSignal unrepeated warn

    # Verb -> its declaration, once loaded.
    variable verbs {}

    # Command prefixes that get a line of text. A library never prints; the shell sets these.
    variable onProgress {}
    variable onWarning {}
    variable onResult {}
    # While a verb may take over a terminal, one that gets `height`, or `draw` and a text.
    variable onScreen {}
    # One that gets the fabric of each whole walk.
    variable onDiscovery {}
    # One that gets the number of tidiers, which are to run before a signal ends the script.
    variable onTidier {}
    variable tidiers {}
    # Whether someone sits at the prompt, and has read the earlier warnings.
    variable attended 0
    variable roundWarnings {}
}

# For scripts that name a part by its file, as in `ibis::library api/verbs`.
proc ::ibis::library {name} {
    set moved {api/ibis core tools/capture core/capture tools/common tools shell/main shell}
    if {[dict exists $moved $name]} {set name [dict get $moved $name]}
    regsub {^api/} $name core/ name
    regsub {^(\w+)/\1$} $name {\1} name
    regsub {^attributes/.*} $name core/attributes name
    package require ibis::[string map {/ ::} $name]
    return
}

# ports.tcl replaces this, so that a verb which opens no port never reads it.
proc ::ibis::handle {port} {
    package require ibis::core::ports
    tailcall handle $port
}

# Raises the error for bad input.
proc ::ibis::refuse {message} {
    return -code error -errorcode {IBIS ARGUMENT} $message
}

# An empty text says that the work is done.
proc ::ibis::progress {text} {
    variable onProgress
    if {[llength $onProgress]} {uplevel #0 [list {*}$onProgress $text]}
    return
}

proc ::ibis::warn {text} {
    variable onWarning
    if {[llength $onWarning]} {uplevel #0 [list {*}$onWarning $text]}
    return
}

proc ::ibis::interrupts {} {
    c::interrupt_count
}

proc ::ibis::tidyOnSignal {prefix {wanted 1}} {
    variable onTidier
    variable tidiers
    set tidiers [list {*}[lsearch -all -inline -not -exact $tidiers $prefix] {*}[if {$wanted} {list $prefix}]]
    if {[llength $onTidier]} {uplevel #0 [list {*}$onTidier [llength $tidiers]]}
    return
}

# Runs BODY, but for the warnings that it also gave the time before, which the variable holds.
proc ::ibis::unrepeated {variable body} {
    variable onWarning
    variable roundWarnings
    upvar 1 $variable before
    if {![info exists before]} {set before {}}
    lassign [list $onWarning $roundWarnings {}] outer enclosing roundWarnings
    set onWarning [list apply {{outer before text} {
        dict set ::ibis::roundWarnings $text {}
        if {[llength $outer] && ![dict exists $before $text]} {{*}$outer $text}
    }} $outer $before]
    try {uplevel 1 $body} finally {
        lassign [list $outer $roundWarnings $enclosing] onWarning before roundWarnings
    }
}

# The number of lines on the terminal that `redraw` would fill, or 0.
proc ::ibis::screenHeight {} {
    variable onScreen
    expr {[llength $onScreen] ? [{*}$onScreen height] : 0}
}

proc ::ibis::redraw {text} {
    variable onScreen
    if {[llength $onScreen]} {{*}$onScreen draw $text}
    return
}

# A part of a result that cannot wait for its verb to end, as text and as JSON.
proc ::ibis::announce {text json} {
    variable onResult
    if {[llength $onResult]} {uplevel #0 [list {*}$onResult $text $json]}
    return
}

# Called from the event loop.
proc ::ibis::Completed {token command result} {
    c::forget $token
    uplevel #0 [list {*}$command $result]
}

# Runs a verb, and gives it the command it was called through: ::ibis, or one from `ibis open`.
proc ::ibis::Dispatch {handle {verb {}} args} {
    variable verbs
    set port [expr {$handle eq "" ? "::ibis" : [dict get $port::commands $handle]}]
    if {![dict exists $verbs $verb]} {
        package require ibis::core::ports
        declaration $verb
    }
    # No tailcall: after an error, Tcl would spell out the words, which may be a huge batch.
    {*}[dict get $verbs $verb command] $port {*}$args
}

interp alias {} ::ibis {} ::ibis::c::dispatch {}

package require ibis::core::verbs
