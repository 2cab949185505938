# The simulator's processes. Each runs under the keeper (src/shell/keeper.c), which bars it from
# real ports and clears up after it. A service is a dict: name, channel and directory.

package require ibis::sim::players

namespace eval ::ibis::sim::process {
    namespace path ::ibis::sim
    variable keeper [file join $::ibis::directory keeper]
}

proc ::ibis::sim::fail {message} {
    return -code error -errorcode {IBIS SIMULATOR} $message
}

# The path of a program, which may be in an sbin that a user's PATH lacks; empty if there is none.
proc ::ibis::sim::process::find {program} {
    if {[string match */* $program]} {
        try {return [file normalize $program]} trap {TCL VALUE PATH} {} return
    }
    set path [expr {[info exists ::env(PATH)] ? [split $::env(PATH) :] : {/usr/bin}}]
    foreach directory [list {*}$path /usr/local/sbin /usr/sbin] {
        set file [file normalize [file join $directory ./$program]]
        if {[file isfile $file] && [file executable $file]} {return $file}
    }
}

proc ::ibis::sim::process::need {program package} {
    set file [find $program]
    if {$file eq ""} {
        ibis::sim::fail "the simulator needs $program; on Debian, install the package $package"
    }
    return $file
}

# The words that run a program with these variables, and without those that would divert it.
proc ::ibis::sim::process::Env {variables} {
    list env -u LD_PRELOAD -u SIM_SET_ISSM -u IBSIM_SERVER_NAME -u IBIS_MODEL_SOCKET \
        {*}[lmap {name value} $variables {string cat $name = $value}]
}

# Starts COMMAND in a new directory that holds FILES, a dict of names and bytes.
proc ::ibis::sim::process::start {variables command files} {
    variable keeper
    foreach word $command {
        if {[regexp {^([<>|]|2>|&$)} $word]} {ibis::refuse "bad argument [ibis::quote $word]"}
    }
    set channel [open |[list $keeper service {*}[Env $variables] {*}$command 2>@1] r+]
    try {
        fconfigure $channel -buffering none -encoding utf-8
        gets $channel directory
        if {![file isdirectory $directory]} {ibis::sim::fail $directory}
        dict for {name bytes} $files {Write $directory $name $bytes}
        puts $channel ""
        fconfigure $channel -blocking 0
    } on error {message options} {
        catch {close $channel}
        return -options $options $message
    }
    dict create name [file tail [lindex $command 0]] channel $channel directory $directory
}

proc ::ibis::sim::process::Write {directory name bytes} {
    try {
        set file [open [file join $directory $name] wb]
        try {puts -nonewline $file $bytes} finally {close $file}
    } trap POSIX {- options} {
        ibis::sim::fail "cannot write the simulator's files in [file dirname $directory]:\
            [lindex [dict get $options -errorcode] 2]; make room there, or set TMPDIR"
    }
}

# A program that cannot write its log only falls silent or ends, so this finds the cause.
# The probe is as large as the files that libumad2sim makes, and removes when it fails.
proc ::ibis::sim::process::CheckRoom {service} {
    set directory [dict get $service directory]
    if {![file isdirectory $directory]} return
    try {Write $directory room [binary format x262144]} finally {file delete $directory/room}
}

# Returns once the process and its directory are gone.
proc ::ibis::sim::process::stop {service} {
    set channel [dict get $service channel]
    fconfigure $channel -blocking 1
    # Somebody may have killed the keeper; its program is then gone too.
    catch {close $channel}
    return
}

proc ::ibis::sim::process::tell {service line} {
    puts [dict get $service channel] $line
}

# Reads a service's output until the script FINISHED, which sees it in `output`, returns true.
# Throws at the time limit; returns false if the process ends. It does not run the event loop.
proc ::ibis::sim::process::await {service seconds finished} {
    upvar 1 output output
    set channel [dict get $service channel]
    set checked [clock seconds]
    set deadline [expr {$checked + $seconds}]
    set output ""
    set pause 0
    while 1 {
        set more [read $channel]
        append output $more
        if {[uplevel 1 $finished]} {return 1}
        if {[eof $channel] || [clock seconds] > $checked + 1} {
            set checked [clock seconds]
            CheckRoom $service
        }
        if {[eof $channel]} {return 0}
        if {[clock seconds] > $deadline} {
            return -code error -errorcode {IBIS TIMEOUT} \
                "the simulator's [dict get $service name] did not answer in $seconds s"
        }
        set pause [expr {$more ne "" ? 0 : min($pause + 0.25, 20)}]
        players::pause [expr {int($pause)}]
    }
}

# The end of a file in a service's directory, as harmless lines.
proc ::ibis::sim::process::lastLines {service name} {
    set path [file join [dict get $service directory] $name]
    if {![file exists $path]} return
    set file [open $path]
    seek $file [expr {max(0, [file size $path] - 4096)}]
    set lines [split [string trim [read $file]] \n]
    close $file
    lmap line $lines {ibis::format::text $line}
}

# Tcl's exec, with its SWITCHES, for a tool that must not outlive us.
proc ::ibis::sim::process::run {switches variables program words} {
    variable keeper
    set file [find $program]
    if {$file eq "" || ![file executable $file]} {
        ibis::refuse "there is no program [ibis::quote $program]"
    }
    set command [list $keeper tool [pid] {*}[Env $variables] $file {*}$words]
    if {[players::exist] && [lindex $words end] ne "&"} {return [Serve $switches $command]}
    exec {*}$switches {*}$command
}

# As exec, but the model's handlers answer meanwhile. That takes a pipe, whose end tells when the
# program has finished, so output that COMMAND redirects passes through here.
proc ::ibis::sim::process::Serve {switches command} {
    set output [set target ""]
    set at [lsearch -glob $command >*]
    if {$at >= 0} {
        regexp {^(>>?)(&?)(@?)(.*)$} [lindex $command $at] - arrows both channel name
        set last [expr {$at + ($name eq "")}]
        if {$name eq ""} {set name [lindex $command $last]}
        set command [list {*}[lreplace $command $at $last] {*}[if {$both ne ""} {list 2>@1}]]
        set target [if {$channel ne ""} {set name} else {open $name [string map {>> a > w} $arrows]}]
    }
    if {"-ignorestderr" in $switches} {set command [linsert $command 1 2>@stderr]}
    try {
        set pipe [open |$command]
        fconfigure $pipe -blocking 0
        while {![eof $pipe]} {
            set more [read $pipe]
            if {$target eq ""} {
                append output $more
            } else {
                puts -nonewline $target $more
                flush $target
            }
            players::pause [expr {$more eq ""}]
        }
        fconfigure $pipe -blocking 1
        if {[catch {close $pipe} message options]} {return -options $options $output$message}
    } finally {
        if {[info exists pipe] && $pipe in [chan names]} {close $pipe}
        if {$target ne "" && $channel eq ""} {close $target}
    }
    if {"-keepnewline" in $switches} {set output} else {regsub {\n$} $output ""}
}

# The process id of a service's program, which is the keeper's only child.
proc ::ibis::sim::process::id {service} {
    set keeper [pid [dict get $service channel]]
    foreach path [glob -nocomplain {/proc/[0-9]*/stat}] {
        # Any process may end while we look.
        try {
            set file [open $path]
            try {set stat [read $file]} finally {close $file}
        } trap POSIX {} continue
        if {[regexp {^(\d+) .*\) . (\d+) } $stat - id parent] && $parent == $keeper} {return $id}
    }
}
