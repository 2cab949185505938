# What the ibis program does with its command line. src/shell/main.c says what a job is.

package provide ibis::shell $::ibis::version
package require ibis::shell::output
package require ibis::shell::options

namespace eval ::ibis::shell {
    namespace export main
}

# Returns the first job. Setting up is a job too, so that Ctrl-C can stop a slow simulator.
proc ::ibis::shell::main {words} {
    rename ::exit ::ibis::shell::TclExit
    interp alias {} ::exit {} ::ibis::shell::exit
    output::attach
    MendExtremes
    c::catchSignals script
    set ::ibis::onTidier {apply {count {ibis::shell::c::catchSignals [expr {$count ? "verb" : "script"}]}}}
    set ::argv0 [lindex $words 0]
    set ::tcl_interactive 0
    list script [list ::ibis::shell::SetUp [lrange $words 1 end]] ::ibis::shell::Begin
}

# Tcl's own min() and max() catch a Ctrl-C that lands in them, and raise it again as an ordinary error.
proc ::ibis::shell::MendExtremes {} {
    foreach {name beats} {min < max >} {
        proc ::tcl::mathfunc::$name args [string map [list NAME $name BEATS $beats] {
            if {![llength $args]} {return -code error {not enough arguments to math function "NAME"}}
            set best [lindex $args 0]
            foreach number $args {
                expr {double($number)}
                if {$number BEATS $best} {set best $number}
            }
            return $best
        }]
    }
}

# Applies the options, and returns the job that the rest of the words ask for.
proc ::ibis::shell::SetUp {words} {
    lassign [options::parse $words] given words
    set ::argv $words
    set ::argc [llength $words]
    set first [lindex $words 0]
    # A script keeps its name, whatever tools are installed later.
    set isVerb [ibis::isVerb $first {*}[if {$first eq "" || [IsScript $first]} {list -known}]]
    # A script's own arguments may well name the capture that it is to read back.
    options::spareInputs $given [lrange $words 0 [expr {$isVerb ? "end" : 0}]]
    if {!$isVerb && ![dict exists $given --version] || [dict exists $given --complete]} {package require ibis}

    if {[dict exists $given --help]} {
        output::print [options::help]
        exit 0
    } elseif {[dict exists $given --version]} {
        output::print "ibis [package present ibis::core]"
        exit 0
    } elseif {[dict exists $given --complete]} {
        package require ibis::shell::complete
        output::print [join [complete::commandLine $words] \n]
        exit 0
    } elseif {$isVerb} {
        if {$first eq "sim"} {
            package require ibis::shell::program
            set at [program::position $given [lrange $words 1 end]]
            if {$at ne ""} {return [program::job $given [lrange $words 1 end] $at]}
        }
        package require ibis::shell::verb
        return [verb::job $given $first [lrange $words 1 end]]
    } elseif {[set form [lindex [dict filter $given key {*}$options::forms] 0]] ne ""} {
        ibis::refuse "$form goes with a verb, as in `ibis ports $form`"
    } elseif {[llength $words] && ![string match -* $first]} {
        return [ScriptJob $given $first [lrange $words 1 end]]
    }

    options::apply $given
    if {"-port_num" in $words && [file tail $::argv0] eq "ibis"} BindPortNumber
    if {[c::columns 0] && ([c::columns 1] || [c::columns 2])} {
        package require ibis::shell::prompt
        set ::ibis::onTidier {}
        return [prompt::job]
    }
    InputJob
}

proc ::ibis::shell::IsScript {word} {
    expr {[regexp {^[-~]|[./]} $word] || [file isfile $word]}
}

proc ::ibis::shell::Begin {outcome} {
    if {[dict get $outcome -code] || [dict get $outcome -signal]} {abandon $outcome}
    dict get $outcome -result
}

proc ::ibis::shell::BindPortNumber {} {
    package require ibis::legacy::portnum
    try {
        output::print [ibis::legacy::portNumOption]
    } trap {IBIS CLOSED} message {
        # Old wrappers look for this on standard output.
        output::print $message
        exit 1
    }
}

proc ::ibis::shell::ScriptJob {given path arguments} {
    set simulator [options::simulator $given]
    if {$simulator ne "" && [regexp {^fattree(:|$)|\.(topo|json|json\.gz)$} $path]} {
        ibis::refuse "a fabric follows an equals sign: $simulator=$path"
    } elseif {![file exists ./$path] && ![file exists $path]} {
        set hint ""
        if {![regexp {[./]} $path]} {set hint ": [ibis::verbHint $path]"}
        ibis::refuse "[ibis::quote $path] is neither a verb nor a file$hint"
    } elseif {[file isdirectory $path] || ![file readable $path]} {
        ibis::refuse "cannot read the script [ibis::quote $path]"
    }
    options::apply $given
    set ::argv0 $path
    set ::argv $arguments
    set ::argc [llength $arguments]
    list file $path ::ibis::shell::ScriptDone
}

proc ::ibis::shell::ScriptDone {outcome} {
    if {[dict get $outcome -signal] && [dict get $outcome -code]} {abandon $outcome}
    if {![dict get $outcome -code]} {exit 0}
    output::complain [dict get [dict merge [list -errorinfo [dict get $outcome -result]] $outcome] \
        -errorinfo]
    exit 1
}

# Commands from a pipe or a file, as tclsh takes them: an error is shown and the next one runs,
# unless the output is lost.
proc ::ibis::shell::InputJob {} {
    list script ::ibis::shell::ReadCommand ::ibis::shell::CommandRead
}

proc ::ibis::shell::ReadCommand {} {
    set command ""
    while {"stdin" in [chan names stdin]} {
        # A script may have made it non-blocking.
        set blocking [fconfigure stdin -blocking]
        fconfigure stdin -blocking 1
        set length [gets stdin line]
        fconfigure stdin -blocking $blocking
        if {$length < 0 || [info complete [append command $line \n]]} break
    }
    return $command
}

proc ::ibis::shell::CommandRead {outcome} {
    set command [Begin $outcome]
    if {$command eq ""} {exit 0}
    list script $command ::ibis::shell::CommandDone
}

proc ::ibis::shell::CommandDone {outcome} {
    if {[dict get $outcome -code]} {
        set message [dict get $outcome -result]
        if {[dict get $outcome -signal] || [string match {error * "stdout": *} $message]} {
            abandon $outcome
        }
        output::complain $message
    }
    InputJob
}

# Whether a background error is a Ctrl-C that landed in a timer's or a channel's script. It then
# goes on to the wait around that. A script that raises an error again may keep its message, but not its code.
proc ::ibis::shell::passedOn {message code} {
    expr {([lrange $code 0 1] eq {TCL CANCEL} || $message eq "interrupted") && [c::passOnSignal]}
}

# Ends the program after an error or a signal.
proc ::ibis::shell::abandon {outcome} {
    if {[dict get $outcome -signal]} {
        output::complain "ibis: interrupted"
        foreach prefix $::ibis::tidiers {
            if {[catch {uplevel #0 $prefix} message]} {output::complain "ibis: $message"}
        }
        c::dieOfSignal
        exit 1
    }
    output::complain "ibis: [dict get $outcome -result]"
    exit [expr {[lrange [dict get $outcome -errorcode] 0 1] eq {IBIS ARGUMENT} ? 2 : 1}]
}

# Takes the place of Tcl's exit, which says nothing when the last of the output is lost.
proc ::ibis::shell::exit {{status 0}} {
    if {![string is entier -strict $status]} {
        return -code error -errorcode {TCL VALUE INTEGER} "expected integer but got \"$status\""
    }
    output::progress ""
    if {[catch Flush message] && $status == 0} {
        output::complain "ibis: $message"
        set status 1
    }
    if {[namespace which ::ibis::sim::stopAll] ne ""} ::ibis::sim::stopAll
    TclExit $status
}

# A script that never enters the event loop has not heard of a failed trace or capture.
proc ::ibis::shell::Flush {} {
    output::flush
    if {[namespace exists ::ibis::capture]} {ibis::capture::check}
    if {[namespace exists ::ibis::options]} {
        dict for {- message} $::ibis::options::lostTraces {error $message}
    }
}
