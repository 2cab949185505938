# Keeps what became of each test, for JUnit, and the MADs of those that fail. tcltest has no hooks
# for this, so its commands are traced.

package require tcltest 2.5
package require ibis::core::junit
package require ibis::fabric::files

namespace eval ::ibis::test {
    variable cases {}
    # The test that is running, and how deep in other tests the present one is.
    variable running {}
    variable depth 0
    # From keepCaptures: the `directory`, the `source` that all MADs go to, and whether it is our `own`.
    variable captures {}
    variable pcapHeaderSize 24
}

# Each test that fails from now on leaves its MADs in DIRECTORY.
proc ::ibis::test::keepCaptures {directory} {
    variable captures
    EndCaptures
    set directory [file normalize $directory]
    set port [DefaultPort]
    set source [if {$port ne ""} {$port configure -capture} else {ibis defaults -capture}]
    set own [expr {$source eq ""}]
    if {!$own && [file exists $source] && ![file isfile $source]} {
        ibis::refuse "keepCaptures cannot read the capture [ibis::files::label $source] back: it is no file"
    }
    file mkdir $directory
    if {$own} {
        set source [file join $directory .all-[pid].pcap]
        if {$port ne ""} {$port configure -capture $source}
        ibis defaults -capture $source
    }
    set captures [dict create directory $directory source [file normalize $source] own $own]
    return
}

proc ::ibis::test::EndCaptures {} {
    variable captures
    lassign [list $captures {}] ended captures
    if {![dict size $ended] || ![dict get $ended own]} return
    set source [dict get $ended source]
    ibis defaults -capture {}
    set port [DefaultPort]
    try {
        if {$port ne "" && [$port configure -capture] eq $source} {$port configure -capture {}}
    } finally {
        file delete $source
    }
}

# Where the next packet will be in the capture of all MADs.
proc ::ibis::test::CaptureEnd {} {
    variable captures
    variable pcapHeaderSize
    if {![dict size $captures] || ![file exists [dict get $captures source]]} {return $pcapHeaderSize}
    file size [dict get $captures source]
}

# Tests of one name, or whose names differ only in odd characters, get a file each.
proc ::ibis::test::CapturePath {name} {
    variable captures
    set stem [string range [regsub -all {^[-.]|[^-.A-Za-z0-9_]} $name _] 0 199]
    set path $stem.pcap
    for {set number 2} {[dict exists $captures taken $path]} {incr number} {set path $stem-$number.pcap}
    dict set captures taken $path {}
    file join [dict get $captures directory] $path
}

# Copies the packets from byte START on. Returns the file, or nothing if no MAD has passed.
proc ::ibis::test::KeepCapture {path start} {
    variable captures
    variable pcapHeaderSize
    if {[CaptureEnd] <= $start} return
    set from [open [dict get $captures source] rb]
    try {
        set to [open $path {WRONLY CREAT EXCL BINARY} 0o600]
        try {
            chan copy $from $to -size $pcapHeaderSize
            seek $from $start
            chan copy $from $to
        } finally {
            close $to
        }
    } finally {
        close $from
    }
    return $path
}

proc ::ibis::test::TestBegins {command -} {
    variable depth
    variable running
    if {[incr depth] > 1} return
    set running [dict create name [lindex $command 1] began [clock microseconds] start [CaptureEnd] \
        counts [array get ::tcltest::numTests] printed {} thrown {} reason "it was not chosen" \
        interrupts [ibis::interrupts]]
}

# Notes the reason for a skip, or the error that a body threw.
proc ::ibis::test::Note {key command args} {
    variable depth
    variable running
    if {$depth != 1} return
    if {$key eq "reason"} {
        dict set running reason "it needs [lindex $command 1]"
    } elseif {[lindex $args 1 1] == 1} {
        dict set running thrown [lindex $args 1 0]
    }
}

# tcltest counts a failure just before it prints the cause.
proc ::ibis::test::FailureCounted {args} {
    variable depth
    if {$depth == 1} {trace add execution ::puts enter ::ibis::test::Printed}
}

proc ::ibis::test::Printed {command -} {
    variable running
    dict lappend running printed [lindex $command end]
}

proc ::ibis::test::Counted {kind} {
    variable running
    expr {$::tcltest::numTests($kind) > [dict get $running counts $kind]}
}

# One line that says why the test failed.
proc ::ibis::test::FailureMessage {} {
    variable running
    set causes {}
    foreach text [dict get $running printed] {
        if {[string match "---- Test generated error*" $text]} {
            lappend causes [dict get $running thrown]
        } elseif {[regexp {^---- (?!errorInfo|errorCode|Return code)(.*)} $text - cause]} {
            lappend causes $cause
        }
    }
    set message [regsub -all {\s*\n\s*} [string trim [join $causes "; "]] " "]
    if {[string length $message] > 1000} {string cat [string range $message 0 996] ...} else {set message}
}

proc ::ibis::test::TestEnds {args} {
    variable captures
    variable cases
    variable depth
    variable running
    # The package may have been loaded from within a test.
    if {$depth == 0 || [incr depth -1] > 0} return
    trace remove execution ::puts enter ::ibis::test::Printed
    # tcltest takes Ctrl-C for the test's own error, and would go on to the next.
    if {[ibis::interrupts] != [dict get $running interrupts]} {throw {TCL CANCEL ICANCEL} interrupted}
    set case [dict create name [dict get $running name] outcome {} lines {} notes {} \
        seconds [expr {([clock microseconds] - [dict get $running began]) / 1e6}]]
    if {[Counted Failed]} {
        set case [dict replace $case outcome failure message [FailureMessage] \
            lines [split [string trim [join [dict get $running printed] \n]] \n]]
    } elseif {[Counted Skipped]} {
        set case [dict replace $case outcome skipped lines [list [dict get $running reason]]]
    } elseif {![Counted Passed]} {
        set case [dict replace $case outcome error lines [split [lindex $args 2] \n]]
    }
    lappend cases $case
    if {![dict size $captures] || [Counted Skipped]} return
    set path [CapturePath [dict get $case name]]
    file delete $path
    if {[Counted Failed] && [KeepCapture $path [dict get $running start]] ne ""} {
        puts [tcltest::outputChannel] "Its MADs are in [ibis::files::label $path].\n"
        # As Jenkins and GitLab take a test's attachment.
        lset cases end [dict replace $case notes [list "\[\[ATTACHMENT|$path\]\]"]]
    }
}

# PROBLEMS are the suite's own, outside any test.
proc ::ibis::test::EndRecord {given problems} {
    variable cases
    lassign [list $cases {}] ended cases
    try {
        EndCaptures
    } on error message {
        ibis::warn $message
    }
    if {![dict exists $given junit]} return
    if {[llength $problems]} {
        lappend ended [dict create name complete outcome error lines [split [join $problems \n] \n] notes {}]
    }
    set suite [file rootname [file tail [info script]]]
    if {$suite eq ""} {set suite tests}
    ibis::files::save [dict get $given junit] [ibis::report::junit $suite $suite $ended]
}

trace add execution ::tcltest::test enter ::ibis::test::TestBegins
trace add execution ::tcltest::test leave ::ibis::test::TestEnds
trace add execution ::tcltest::RunTest leave {::ibis::test::Note thrown}
trace add execution ::tcltest::AddToSkippedBecause enter {::ibis::test::Note reason}
trace add variable ::tcltest::numTests(Failed) write ::ibis::test::FailureCounted
