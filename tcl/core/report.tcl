# What a verb's result is printed as. docs/writing-tools.md describes the declaration `report`.

package require ibis::core::verbs

namespace eval ::ibis::report {
    namespace export build check finding run text

    variable forms {table json csv junit}
    variable severities {error warning note}
    variable findingKeys {check severity node name port peer message advice}

    # The verb that `run` is running and its printer, until `build` takes them.
    variable waiting {}
}

# Refuses a form that the verb cannot be printed in.
proc ::ibis::report::check {form verb} {
    variable forms
    if {$form ni $forms} {ibis::refuse "bad form [ibis::quote $form]: must be [ibis::choices $forms]"}
    if {[dict get [ibis::declaration $verb] report] eq "" && $form in {csv junit}} {
        ibis::refuse "`ibis $verb` has no rows or findings to print with --$form; it has --json"
    }
}

# Runs a verb, hands its text to the prefix WRITER piece by piece, and returns its exit status.
proc ::ibis::report::run {port form writer verb args} {
    variable waiting
    check $form $verb
    set failed [dict get [ibis::declaration $verb] failed]
    set stream [dict get [ibis::declaration $verb] stream]
    if {$stream ne ""} {
        {*}$stream $form $writer {*}$args
        return 0
    }
    if {[IsOwn $form $verb]} {
        set result [$port $verb {*}$args]
        set text [text $form $verb $result {*}$args]
        if {$text ne ""} {
            if {[string index $text end] ne "\n"} {append text \n}
            {*}$writer $text
        }
        return [expr {$failed ne "" && [{*}$failed $result {*}$args]}]
    }
    set printer [NewPrinter $form $writer $verb $args]
    try {
        set waiting [list $verb $printer]
        try {
            set result [$port $verb {*}$args]
        } trap {IBIS ARGUMENT} {message options} {
            return -options $options $message
        } trap IBIS {message options} {
            $printer abandon $message
            return -options $options $message
        } finally {
            set waiting {}
        }
        $printer finish $result
    } finally {
        $printer destroy
    }
}

# The text of a result that the verb has returned for the words ARGS.
proc ::ibis::report::text {form verb result args} {
    check $form $verb
    if {![IsOwn $form $verb]} {
        set text ""
        set printer [NewPrinter $form [list apply {{level piece} {
            upvar #$level text text
            append text $piece
        }} [info level]] $verb $args]
        try {$printer finish $result} finally {$printer destroy}
        return [string trimright $text \n]
    }
    set prefix [OwnPrefix $form $verb]
    if {$prefix ne ""} {return [{*}$prefix $result {*}$args]}
    if {$form eq "table"} {return [ibis::format::lines $result]}
    expr {$result eq "" ? "null" : [ibis::json::encode string $result]}
}

# Runs BODY with a report in VARIABLE, and returns the verb's result. If the verb is being printed,
# its rows go to the printer and not into the result.
proc ::ibis::report::build {verb words variable body} {
    variable waiting
    upvar 1 $variable report
    set printing [expr {[lindex $waiting 0] eq $verb}]
    if {$printing} {
        set made [lindex $waiting 1]
        set waiting {}
    } else {
        package require ibis::core::rows
        set made [Report new $verb $words]
    }
    set report $made
    try {
        uplevel 1 $body
        $made result
    } finally {
        if {!$printing} {$made destroy}
    }
}

# ARGS may give node, name, port, peer and advice.
proc ::ibis::report::finding {check severity message args} {
    variable severities
    variable findingKeys
    if {$severity ni $severities} {
        ibis::refuse "bad severity [ibis::quote $severity]: must be [ibis::choices $severities]"
    }
    foreach {key -} [ibis::pairs "a finding" $args] {
        if {$key ni $findingKeys} {
            ibis::refuse "bad key [ibis::quote $key]: must be [ibis::choices $findingKeys]"
        }
    }
    dict create check $check severity $severity node {} name {} port {} peer {} message $message {*}$args
}

# Whether a result has a gap, or a finding that is more than a note.
proc ::ibis::report::Failed {verb result args} {
    set printer [NewPrinter status {} $verb $args]
    try {$printer finish $result} finally {$printer destroy}
}

proc ::ibis::report::NewPrinter {form writer verb words} {
    package require ibis::core::printers
    [dict get {table Table json Json csv Csv junit Junit status Printer} $form] new $verb $words $form $writer
}

# The `print`, `json` or `failed` that the verb has declared for itself, if any.
proc ::ibis::report::OwnPrefix {form verb} {
    set prefix [dict get [ibis::declaration $verb] [string map {table print} $form]]
    if {![string match ::ibis::report::* [lindex $prefix 0]]} {return $prefix}
}

proc ::ibis::report::IsOwn {form verb} {
    expr {$form in {table json}
        && ([dict get [ibis::declaration $verb] report] eq "" || [OwnPrefix $form $verb] ne "")}
}
