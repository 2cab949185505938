# A verb's line at the prompt may be typed as in a Unix shell, so that any example can be pasted there.

namespace eval ::ibis::shell::typed {
    # A place such as "leaf-0-0"[3] or gpu[01-12] is no word of Tcl.
    variable place {^(?:"[^"]*"\[\d+\]|[\w.:/*?-]+(?:\[[\d,-]+\][\w.,:/*?-]*)+)(?=\s|$)}
}

# Returns the line as Tcl, the form of its output, and the pipe or redirection that takes that.
proc ::ibis::shell::typed::read {line} {
    variable place
    if {![regexp {^\s*(ibis|\$\w+)\s+(\S+)([^\n]*)$} $line - command verb rest]} {return [list $line table ""]}
    # `sim exec` hands its words to a program, and has pipes of its own.
    set isOurs [expr {$verb ne "sim" && $verb in [ibis::verbNames]}]
    set script "$command $verb"
    set form table
    while {[regexp {^(\s+)(\S.*)$} $rest - space rest]} {
        regexp {^\S+} $rest word
        set tcl $word
        if {![info complete $script]} {
            # Inside braces, quotes or brackets, everything is Tcl.
        } elseif {[regexp $place $rest word]} {
            set tcl [list $word]
        } elseif {!$isOurs} {
            # Only places are read specially.
        } elseif {[regexp {^'([^']*)'(?=\s|$)} $rest word text]} {
            set tcl [list $text]
        } elseif {[regexp {^(\||>)} $word]} {
            return [list $script $form $rest]
        } elseif {$word eq "#"} {
            break
        } elseif {$word eq "--help"} {
            return [list "ibis help $verb" table ""]
        } elseif {$word in {--json --csv --junit}} {
            lassign [list [string range $word 2 end]] form tcl
        }
        append script $space $tcl
        set rest [string range $rest [string length $word] end]
        if {[EndsCommand $script $tcl]} {lassign {0 table} isOurs form}
    }
    list $script $form ""
}

# Whether the script's last word holds a semicolon that starts another command.
proc ::ibis::shell::typed::EndsCommand {script word} {
    set at [string last \; $word]
    expr {$at >= 0 && [info complete [string range $script 0 end-[expr {[string length $word] - $at}]]]}
}
