# A verb on the command line. All that the shell knows of it is in its declaration.

package require ibis::core::report

namespace eval ::ibis::shell::verb {}

# Applies the program's options, and returns the job that runs the verb.
proc ::ibis::shell::verb::job {given verb words} {
    set forms [dict keys [dict filter $given key {*}$ibis::shell::options::forms]]
    set end [lsearch -exact [list {*}$words --] --]
    set own {}
    foreach word [lrange $words 0 $end-1] {
        set option [lindex [split $word =] 0]
        if {$word in $ibis::shell::options::forms} {
            if {$word ni $forms} {lappend forms $word}
        } elseif {$word eq "--help"} {
            return [job {} help [list $verb]]
        } elseif {[dict exists [ibis::shell::options::values] $option]} {
            ibis::refuse "$option goes before the verb, as in `ibis $option ... $verb`"
        } else {
            lappend own $word
        }
    }
    if {[llength $forms] > 1} {ibis::refuse "[join $forms { and }] exclude each other"}
    set form [string trimleft [lindex [list {*}$forms table] 0] -]
    ibis::report::check $form $verb
    set own [list {*}[Unbraced $verb $own] {*}[lrange $words $end end]]

    if {[llength [set places [ibis::byteWords $verb $own]]]} {
        package require ibis::shell::bytes
        set own [ibis::shell::bytes::convert $own $places]
    }

    set ::ibis::onTidier {}
    ibis::shell::c::catchSignals verb
    # A failed callback, such as a trace's on a full disk, is the verb's failure.
    interp bgerror {} {apply {{message options} {
        if {[ibis::shell::passedOn $message [dict get $options -errorcode]]} return
        if {[dict exists $options -handler]} {set message "the handler of [dict get $options -handler] failed: $message"}
        ibis::shell::abandon [dict replace $options -result $message -signal 0]
    }}}
    # Whatever the locale: a saved fabric must hold its names unchanged.
    fconfigure stdout -encoding utf-8
    if {$form eq "json"} {set ::ibis::onResult {apply {{text json} {ibis::shell::output::print $json}}}}
    ibis::shell::options::apply $given
    list script [list ::ibis::shell::verb::Run $form $verb $own] \
        [list ::ibis::shell::verb::Done $form $verb $own]
}

# Lists typed as in Tcl. A Unix shell splits {LID 2} in two, and leaves the braces in '{LID 2}'.
# Commas between the names of -fields spare the quotes.
proc ::ibis::shell::verb::Unbraced {verb words} {
    set result {}
    set action [expr {$verb in {await attribute soak} ? [lindex $words 0] : $verb}]
    while {[llength $words]} {
        set words [lassign $words word]
        set isRequest [expr {$action in {get set clear query delete trap inject encode decode}}]
        # A brace that nothing closes may start a node's name, and must not swallow the options after it.
        if {[string index $word 0] eq "\{" && ($isRequest || [string first \} $word[join $words]] >= 0)} {
            # Other verbs take lists of lists, where one pair of braces has a meaning.
            set extra [expr {![info complete $word] || $isRequest}]
            while {![info complete $word] && [llength $words]} {
                set words [lassign $words next]
                append word " " $next
            }
            if {$extra && [string is list $word] && [llength $word] == 1} {lassign $word word}
        }
        if {$verb ne "diff" && [string equal -nocase [lindex $result end] -fields]} {set word [string map {, " "} $word]}
        if {$action eq "batch" && [string match -nocase {*-fields *,*} $word]} {
            set word [RequestsWithoutCommas $word]
        }
        lappend result $word
    }
    return $result
}

proc ::ibis::shell::verb::RequestsWithoutCommas {requests} {
    if {![string is list $requests]} {return $requests}
    lmap request $requests {
        if {[string is list $request] && [set at [lsearch -exact -nocase $request -fields]] >= 0
                && $at + 1 < [llength $request]} {
            lset request $at+1 [string map {, " "} [lindex $request $at+1]]
        }
        set request
    }
}

# Returns the exit status.
proc ::ibis::shell::verb::Run {form verb words} {
    set run [list ibis::report::run ::ibis $form ::ibis::shell::output::write $verb {*}$words]
    set status [if {$form eq "table"} {ibis::shell::output::fitted $run} else $run]
    update idletasks
    if {[namespace exists ::ibis::capture]} {ibis::capture::check}
    return $status
}

proc ::ibis::shell::verb::Done {form verb words outcome} {
    if {[dict get $outcome -code]} {
        if {[dict get $outcome -signal] && [info exists ::ibis::interrupted]} {
            # What a tool's own batch left there need not be anything that the verb can print.
            if {$verb in {batch discover ping soak}} {
                catch {ibis::shell::output::print [ibis::report::text $form $verb $::ibis::interrupted {*}$words]}
            }
        }
        ibis::shell::abandon $outcome
    }
    # The verb got to its end, but a loop in the calling shell must stop all the same.
    if {[dict get $outcome -signal]} {ibis::shell::abandon $outcome}
    exit [dict get $outcome -result]
}
