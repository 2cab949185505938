# Completion, for the prompt and for bash.

package require ibis::shell::places

namespace eval ::ibis::shell::complete {
    variable maxListed 400
}

# Whether a command takes verbs.
proc ::ibis::shell::complete::isPort {command} {
    expr {[lindex [Target $command] 0] eq "::ibis::c::dispatch"}
}

proc ::ibis::shell::complete::isSimulator {command} {
    string equal [lindex [Target $command] 0] ::ibis::sim::Act
}

proc ::ibis::shell::complete::Target {command} {
    foreach name [list $command ::[string trimleft $command :]] {
        if {![catch {interp alias {} $name} target] && [llength $target]} {return $target}
    }
}

proc ::ibis::shell::complete::Starting {partial candidates} {
    set length [string length $partial]
    lsort -unique -dictionary [lmap candidate $candidates {
        if {![string equal -nocase -length $length $partial $candidate]} continue
        # Some are names from the fabric.
        if {![string is print $candidate]} continue
        set candidate
    }]
}

# What may follow `ibis WORDS` and starts with PARTIAL.
proc ::ibis::shell::complete::AfterPort {words partial} {
    if {![llength $words]} {return [Starting $partial [ibis::verbNames]]}
    set words [lassign $words verb]
    if {$verb ni [ibis::verbNames]} return
    set declared [ibis::declaration $verb]
    set candidates {}
    # Half-typed words may be nonsense to the verb.
    if {[dict get $declared complete] ne ""} {
        catch {set candidates [{*}[dict get $declared complete] {*}$words]}
    }
    set value [lindex [lsearch -inline -exact -index 0 [dict get $declared options] \
        [lindex $words end]] 1]
    if {[regexp {^[a-z]+(\|[a-z]+)+$} $value]} {return [Starting $partial [split $value |]]}
    set options [lmap row [dict get $declared options] {lindex $row 0}]
    if {[ibis::shell::places::wanted $verb $words $value $partial]} {
        set places [Starting $partial [ibis::shell::places::known $words $partial]]
        if {[llength $places]} {return [concat [if {$partial ne "" || ![llength $words]} {Starting $partial $candidates}] $places]}
    }
    set named [lsearch -all -inline -not $candidates -*]
    # Fields belong in a list, or after the option that takes them.
    if {$verb in {get set clear query delete} && [llength $words] && "" ni $words} {
        if {$value ni {{} NAMES}} return
        if {$value eq "" && $partial eq ""} {set named {}}
        if {![llength $named]} {set candidates [lsearch -all -inline $candidates -*]}
    }
    if {[string match -* $partial]} {return [Starting $partial [concat $candidates $options]]}
    if {$value ne "" || [llength $named] || [WantsFile $verb $words]} {
        return [Starting $partial $named]
    }
    Starting $partial [concat $candidates $options]
}

proc ::ibis::shell::complete::WantsFile {verb words} {
    set declared [ibis::declaration $verb]
    set option [lsearch -inline -exact -index 0 [dict get $declared options] [lindex $words end]]
    set takes [lindex $option 1]
    if {$takes eq ""} {set takes [dict get $declared arguments]}
    regexp {FILE|FABRIC|OLD|NEW|PLAN} $takes
}

proc ::ibis::shell::complete::Files {partial} {
    set pattern [regsub -all {[][*?{}\\]} $partial {\\&}]*
    if {[catch {glob -nocomplain -- $pattern} paths]} return
    lsort [lmap path $paths {
        if {![string is print $path]} continue
        string cat $path [expr {[file isdirectory $path] ? "/" : ""}]
    }]
}

# For bash: the candidates for the last of WORDS. With none, bash offers file names.
proc ::ibis::shell::complete::commandLine {words} {
    set partial [lindex $words end]
    set options [lmap row [ibis::shell::options::rows] {regsub {[ \[].*} [lindex $row 0] ""}]
    if {[catch {ibis::shell::options::parse [lrange $words 0 end-1]} parsed]} return
    lassign $parsed given rest
    ibis::shell::places::offer $given
    if {![string match --* $partial]} {
        if {![llength $rest] && $partial eq "-"} {return $options}
        # Inside a quoted list of fields, only the last one is being typed.
        regexp {^["']?(.*\s)?(\S*)$} $partial - before partial
        if {$before ne ""} {lappend rest {} {*}[regexp -all -inline {\S+} $before]}
        return [lmap word [AfterPort $rest $partial] {string cat $before $word}]
    }
    Starting $partial [expr {[llength $rest] ? [list --help {*}$ibis::shell::options::forms] : $options}]
}

# Splits TEXT into the whole words of the innermost command, and the word being typed. Inside an
# open list, such as `-fields {LID Po`, an empty word stands for the brace.
proc ::ibis::shell::complete::Words {text} {
    regexp {[^][\s{}";]*$} $text partial
    set text [string range $text 0 end-[string length $partial]]
    while {[regsub -all {\[[^][]*\]|\{[^{}]*\}|"[^"]*"} $text ? text]} continue
    regexp {[^[;\n]*$} $text command
    set levels [lmap level [split $command \{\"] {regexp -all -inline {\S+} $level}]
    # Braces after a port's verb hold a list; anywhere else, a script or a request of a batch.
    set words {}
    while {[llength $levels]} {
        set levels [lassign $levels words]
        if {[lindex $words 0] eq "list" && [IsRequest [lrange $words 1 end]]} {lset words 0 ibis}
        if {[IsRequest $words] || [isBareVerb {*}[lrange $words 0 1]]} {set words [linsert $words 0 ibis]}
        if {[isPort [Command [lindex $words 0]]] && [lindex $words 1] ne "batch"} break
    }
    foreach level $levels {lappend words {} {*}$level}
    list $words $partial
}

# A verb needs no `ibis` before it, unless Tcl has a command of that name. Tcl's `trace` has its actions.
proc ::ibis::shell::complete::isBareVerb {{word {}} {next {}}} {
    if {$word ni [ibis::verbNames]} {return 0}
    if {$word eq "trace" && [info procs ::trace] eq ""} {
        return [expr {$next eq "" || ![llength [tcl::prefix all {add info remove variable vdelete vinfo} $next]]}]
    }
    expr {[namespace which ::$word] eq ""}
}

# A Tcl `set` has a variable's name where a request has an attribute's.
proc ::ibis::shell::complete::IsRequest {words} {
    expr {[lindex $words 0] in {get query delete send clear}
        || [lindex $words 0] eq "set" && ![catch {ibis attribute info [lindex $words 1]}]}
}

# The command that a first word stands for.
proc ::ibis::shell::complete::Command {word} {
    if {[regexp {^\$([\w:]+)$} $word - name] && [info exists ::$name] && ![array exists ::$name]} {
        return [set ::$name]
    }
    return $word
}

proc ::ibis::shell::complete::Commands {partial} {
    set names [info commands ::[regsub -all {[][*?\\]} [string trimleft $partial :] {\\&}]*]
    set hidden {}
    if {[namespace which ::ibis::legacy::commands] ne ""} {
        foreach name [ibis::legacy::commands] {dict set hidden [string trimleft $name :] {}}
    }
    set prefix [expr {[string match ::* $partial] ? "::" : ""}]
    lsort [lmap name $names {
        set name [string trimleft $name :]
        if {[dict exists $hidden $name]} continue
        string cat $prefix $name
    }]
}

# The names in a fabric, or in a port's latest discovery. Tab itself sends nothing.
proc ::ibis::shell::complete::NodeNames {command} {
    package require ibis::fabric
    if {[isPort $command]} {
        package require ibis::core::ports
        set port [uplevel #0 [list namespace which $command]]
        if {$port eq "::ibis" && ![ibis::port::hasDefault]} return
        set command [ibis::fabric::latest $port]
    }
    if {[ibis::fabric::isFabric $command]} {lmap node [$command nodes] {dict get $node name}}
}

proc ::ibis::shell::complete::Candidates {words partial} {
    if {[lindex $words 0] eq "help"} {set words [linsert $words 0 ibis]}
    set command [Command [lindex $words 0]]
    set words [lrange $words 1 end]
    if {[string match {$*} $partial]} {
        return [Starting $partial [lmap name [info globals] {string cat $ $name}]]
    }
    if {$command eq ""} {
        return [lsort -unique [concat [Commands $partial] [Starting $partial [ibis::verbNames]]]]
    }
    if {[lindex $words end] eq "-name"} {return [Starting $partial [NodeNames $command]]}
    switch -- [lindex [Target $command] 0] {
        ::ibis::c::dispatch {}
        ::ibis::sim::Act {set words [linsert $words 0 sim]}
        ::ibis {set words [linsert $words 0 {*}[lrange [Target $command] 1 end]]}
        default {
            if {![info object isa object $command]} {return [Files $partial]}
            if {![llength $words]} {return [Starting $partial [info object methods $command -all]]}
            if {$words in {exists node port ports reroute route}} {
                return [Starting $partial [NodeNames $command]]
            }
            return [Files $partial]
        }
    }
    if {[string match --* $partial]} {return [Starting $partial [list --help {*}$ibis::shell::options::forms]]}
    set candidates [AfterPort $words $partial]
    if {![llength $candidates] && [lindex $words 0] in [ibis::verbNames]
            && [WantsFile [lindex $words 0] [lrange $words 1 end]]} {
        return [Files $partial]
    }
    return $candidates
}

# For the line editor: how many characters to delete, the text to insert, and a listing to show.
proc ::ibis::shell::complete::line {text} {
    # A pasted script may be indented with tabs.
    if {[string is space $text] && $::ibis::shell::prompt::pending ne ""} {return {0 {    } {}}}
    lassign [Words $text] words partial
    ibis::shell::places::offer {}
    set candidates [Candidates $words $partial]
    if {![llength $candidates]} {return [list 0 {} [ibis::shell::places::excuse]]}
    set common [lindex $candidates 0]
    foreach candidate $candidates {
        while {![string equal -nocase -length [string length $common] $common $candidate]} {
            set common [string range $common 0 end-1]
        }
    }
    set typed [string length $partial]
    if {[llength $candidates] == 1} {
        if {![string match {$*} $common]} {set common [list $common]}
        return [list $typed $common[expr {[string match */ $common] ? "" : " "}] {}]
    }
    if {[string length $common] > $typed && [regexp {^\$?[-\w:./]+$} $common]} {
        return [list $typed $common {}]
    }
    list 0 {} [Listing $candidates]
}

proc ::ibis::shell::complete::Listing {candidates} {
    variable maxListed
    if {[llength $candidates] > $maxListed} {return "([llength $candidates] possibilities)"}
    set width [tcl::mathfunc::max {*}[lmap word $candidates {string length $word}]]
    set across [expr {max(1, [ibis::shell::c::columns 0] / ($width + 2))}]
    set rows {}
    for {set i 0} {$i < [llength $candidates]} {incr i $across} {
        lappend rows [lrange $candidates $i [expr {$i + $across - 1}]]
    }
    ibis::format::table {} $rows
}
