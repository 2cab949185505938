# The prompt: read a command, run it, show its result.

package require ibis::shell::history
package require ibis::shell::show
package require ibis::shell::typed

namespace eval ::ibis::shell::prompt {
    namespace path ::ibis::shell
    # The lines of a command that is not complete yet.
    variable pending ""
    # The words of the command that gave the last result, if they are known.
    variable lastCall {}
    # The form in which the line has asked for its result, and the pipe or redirection after it.
    variable form table
    variable sink ""
    # The programs of infiniband-diags, ibutils and OpenSM.
    variable fabricTools {^(ib|smp|sminfo$|saquery$|perfquery$|vendstat$|dump_|opensm$|osmtest$)}
}

proc ::ibis::shell::prompt::job {} {
    c::catchSignals prompt
    set ::tcl_interactive 1
    interp alias {} ::help {} ::ibis::shell::prompt::Call ::ibis help
    interp alias {} ::quit {} ::exit
    set ::ibis::attended 1
    set ::ibis::onDiscovery ::ibis::shell::places::learn
    history::load
    set banner "ibis [package present ibis]"
    if {[IsSimulated]} {
        set info [ibis sim info]
        append banner ", on a simulated fabric of [dict get $info nodes] nodes"
    }
    output::print "$banner.\nTry `check`, `links` or `help`. Tab completes."
    if {[llength $::argv] && "-port_num" ni $::argv} {
        ibis::warn "words after a single-dash option are only left in \$argv; see `ibis --help`"
    }
    if {[info exists ::env(HOME)] && [file isfile [set startup $::env(HOME)/.ibisrc]]} {
        return [list file $startup [list ::ibis::shell::prompt::Ran 0]]
    }
    ReadJob
}

proc ::ibis::shell::prompt::ReadJob {} {
    variable pending
    output::progress ""
    catch output::flush
    catch {trace add execution ::puts enter ::ibis::shell::prompt::MakeWay}
    list script [list ::ibis::shell::c::readLine [expr {$pending eq "" ? "ibis> " : "  ... "}]] \
        ::ibis::shell::prompt::LineRead
}

# What a timer or a callback prints appears above the line being typed.
proc ::ibis::shell::prompt::MakeWay {command -} {
    if {[llength $command] == 2 || [lindex $command 1] in {stdout stderr}} c::hideLine
}

proc ::ibis::shell::prompt::LineRead {outcome} {
    variable pending
    variable lastCall
    variable form
    variable sink
    catch {trace remove execution ::puts enter ::ibis::shell::prompt::MakeWay}
    set line [dict get $outcome -result]
    if {[dict get $outcome -signal]} {
        output::print ^C
        set pending ""
        return [ReadJob]
    }
    if {[dict get $outcome -code]} {abandon $outcome}
    if {$line eq ""} {
        # The terminal may be gone.
        catch {output::print \n}
        exit 0
    }
    if {![info complete [append pending $line]]} {return [ReadJob]}
    set command [string trimright $pending \n]
    set pending ""
    set lastCall {}
    history::add $command
    if {[IsBareVerb $command]} {set command "ibis [string trimleft $command]"}
    if {[set hint [Misread $command]] ne ""} {
        output::complain $hint
        return [ReadJob]
    }
    lassign [typed::read $command] command form sink
    list script [Watched $command] [list ::ibis::shell::prompt::Ran 1]
}

# `clear` alone is the program, and `info` alone is no command of Tcl.
proc ::ibis::shell::prompt::IsBareVerb {command} {
    if {![regexp {^\s*(\w+)(?:\s+(\S+)|\s*$)} $command - word next]} {return 0}
    if {$word eq "help"} {return [expr {[interp alias {} ::help] ne ""}]}
    if {$next eq "" && $word in {clear info}} {return [expr {$word eq "info"}]}
    complete::isBareVerb $word $next
}

# A hint, if Tcl's guess at an unknown first word would not be what was meant.
proc ::ibis::shell::prompt::Misread {command} {
    variable fabricTools
    if {[regexp {^\s*set +(\w+) +[-\w./,]+ +[-\w\{]} $command - name]} {
        package require ibis::core::shorthand
        if {![catch {ibis attribute info [ibis::shorthand::attribute $name]}]} {
            return "`set` is Tcl's own: to write to the fabric, type `ibis set $name ...`"
        }
    }
    if {![regexp {^\s*(\w+)(?:\s|$)} $command - word] || [namespace which ::$word] ne ""} return
    package require ibis::core::equivalents
    set ours [if {[llength [ibis::equivalents::of $word]]} {string cat "`help $word` shows how ibis does that"}]
    if {[auto_execok $word] ne ""} {
        if {![regexp $fabricTools $word] || ![IsSimulated]} return
        return "\"$word\" would use this host's own adapter: [if {$ours ne ""} {string cat $ours "; "}]for the\
            simulator, type `ibis sim exec $word`"
    }
    if {$ours ne ""} {return "\"$word\" is not installed: $ours"}
    set hint [ibis::suggestion $word [ibis::verbNames]]
    if {$hint ne "" && ![auto_load $word] && ![llength [info commands ::$word*]]} {
        return "invalid command name \"$word\"$hint"
    }
}

proc ::ibis::shell::prompt::IsSimulated {} {
    expr {[info exists ::ibis::sim::running] && [dict size $::ibis::sim::running]}
}

# The script, with Call in front of its last command if that may be a verb's.
proc ::ibis::shell::prompt::Watched {script} {
    set start [set last 0]
    foreach place [regexp -all -inline -indices {\\.|[;\n]} $script\n] {
        lassign $place from to
        set command [string range $script $start $to]
        set comment [regexp {^\s*#} $command]
        if {$from != $to || ![info complete $command]} continue
        if {$comment && [string index $command end] eq ";"} continue
        if {!$comment && ![regexp {^[\s;]*$} $command]} {set last $start}
        set start [expr {$to + 1}]
    }
    set tail [string range $script $last end]
    if {![regexp {^\s*([$\[]|(::)?ibis)} $tail]} {return $script}
    return "[string range $script 0 $last-1]::ibis::shell::prompt::Call [string trimleft $tail]"
}

proc ::ibis::shell::prompt::Call {args} {
    variable lastCall
    variable form
    if {$form ne "table" && [complete::isPort [lindex $args 0]]} {ibis::report::check $form [lindex $args 1]}
    # Help is text before it is shown, and `top` draws as it goes.
    set draws [expr {[lindex $args 1] eq "help" || [lindex $args 1] eq "top" && $form eq "table"}]
    set result [if {$draws} {output::fitted {uplevel 1 $args}} else {uplevel 1 $args}]
    set lastCall $args
    return $result
}

proc ::ibis::shell::prompt::Ran {show outcome} {
    variable lastCall
    set result [dict get $outcome -result]
    if {[dict get $outcome -code]} {
        if {[dict get $outcome -signal]} {set result "\ninterrupted"}
        output::complain $result
    } elseif {$show} {
        if {$result ne "" && ![array exists ::_]} {set ::_ $result}
        # A job, so that Ctrl-C can stop a long listing.
        return [list script [list ::ibis::shell::prompt::Show $lastCall $result] \
            [list ::ibis::shell::prompt::Ran 0]]
    }
    ReadJob
}

proc ::ibis::shell::prompt::Show {call result} {
    variable form
    variable sink
    if {$sink eq ""} {
        output::print [if {$form eq "table"} {output::fitted {show::text $call $result}} else {show::text $call $result $form}]
        return
    }
    # The shell has said what went wrong, and grep's finding nothing is no error.
    try {
        exec sh -c "cat $sink" << [string trimright [show::text $call $result $form] \n]\n >@ stdout 2>@ stderr
    } trap CHILDSTATUS {} {} trap CHILDKILLED {} {}
}
