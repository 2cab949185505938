# The package's entry point: the `ibis` command, which loads each library on first use.

namespace eval ::ibis {
    variable scripts [file dirname [file dirname [file normalize [info script]]]]
    variable loaded {}

    # Where each verb is defined.
    variable homes {
        attribute api/attributes  await api/requests     batch api/requests
        bringup tools/bringup     cancel api/requests    clear api/requests
        close api/ports           configure api/ports    conform tools/conform
        counters tools/counters   defaults api/ports     delete api/requests
        diff fabric/diff          discover fabric/discover
        draw tools/draw           dump tools/dump        get api/requests
        help api/help             info api/ports         inject api/ports
        link tools/link           links tools/links      load fabric/load
        on api/handlers           open api/ports         ports api/ports
        query api/requests        routes tools/routes    send api/requests
        set api/requests          sim sim/sim            stats api/ports
        trace tools/trace         trap api/traps         use api/ports
        watch api/watch
    }

    # Verb -> its declaration, once loaded.
    variable verbs {}

    # Command prefixes that get a line of text. A library never prints; the shell sets these.
    variable onProgress {}
    variable onWarning {}
    variable onResult {}
}

# Sources tcl/NAME.tcl once.
proc ::ibis::library {name} {
    variable scripts
    variable loaded
    if {[dict exists $loaded $name]} return
    dict set loaded $name {}
    try {
        uplevel #0 [list source -encoding utf-8 [file join $scripts $name.tcl]]
    } on error {message options} {
        dict unset loaded $name
        return -options $options $message
    }
    return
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
        library api/ports
        declaration $verb
    }
    # No tailcall: after an error, Tcl would spell out the words, which may be a huge batch.
    {*}[dict get $verbs $verb command] $port {*}$args
}

interp alias {} ::ibis {} ::ibis::c::dispatch {}

# The program loads these itself, since a verb on the command line starts sooner without them.
if {![namespace exists ::ibis::shell]} {ibis::library legacy/legacy}
