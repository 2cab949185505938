# ibsim's own form of file. It is tidied, because ibsim passes over an indented line, other letter
# case and whatever follows a node's ports without a word. Lines stay bytes, as descriptions must.

package require ibis::fabric::files
package require ibis::sim::fabrics

namespace eval ::ibis::sim::native {
    variable maxLine 4096
    variable ibsimLine 254
    variable maxDepth 8
    variable maxFiles 1000
    variable settings [join {
        switchguid hcaguids caguid rtguid vendid devid sysimgguid width speed extspeed module pdebug
    } |]
    variable rates {width {1 31}  speed {1 7}  extspeed {0 15}}

    # A console command -> why it is left out of a file, or nothing if it is run.
    variable commands {
        link {}  relink {}  unlink {}  clear {}  guid {}  error {}  baselid {}  performanceset {}
        start {}  x {}
        dump "only prints"  route "only prints"  attached "only prints"  help "only prints"
        ? "only prints"  verbose "only prints"  wait "only delays the start"
        quit "would end the simulator"
    }

    # The reading under way: see `read`.
    variable state
}

# Whether a file is for ibsim alone: it names nodes freely, or has options, settings or commands.
proc ::ibis::sim::native::recognizes {path bytes} {
    variable commands
    set bytes [string range $bytes 0 [expr {
        [string length $bytes] > $ibis::files::maxText ? 65535 : "end"}]]
    ibis::files::blaming "[ibis::files::label $path]: " {ibis::files::checkSize [string length $bytes]}
    set names [join [dict keys [dict remove $commands ?]] |]
    regexp -line -nocase -expanded [string map [list NAMES $names] {
        ^[\ \t]*(?:
            (?:Switch|Hca|Ca|Rt)[\ \t]*\d+[\ \t]*"(?![SHR]-[[:xdigit:]]{16}(?:-\d+)?")[^"]*"
            | \[[^\#]*[\ \t][wse]=\d
            | (?:width|speed|extspeed|module|hcaguids)[\ \t]*= | \w+guids?[\ \t]*\+
            | include[\ \t]*" | do[\ \t]*(?:!|(?:NAMES)\M))
    }] $bytes
}

# Returns ibsim's input: `files`, the `origins` of the lines of `fabric`, and `notes` for `report`.
proc ::ibis::sim::native::read {path bytes} {
    variable state
    array set state {
        lines {} origins {} scripts {} notes {} counts {} defined {} cabledTo {} listed {}
        module {} size 0 read 0 depth 0 begun 0 inNode 0
    }
    try {
        EachLine $path $bytes Line
        if {![dict size $state(defined)]} {ibis::refuse "[ibis::files::label $path] describes no node"}
        dict for {peer where} $state(cabledTo) {
            if {![dict exists $state(defined) $peer]} {
                ibis::refuse "[Where {*}$where]there is no node [ibis::quote $peer]"
            }
        }
        list files [list fabric [join $state(lines) \n]\n {*}$state(scripts)] \
            origins $state(origins) notes $state(notes) counts $state(counts)
    } finally {
        unset state
    }
}

# The start of a message about line NUMBER of what ibsim was given.
proc ::ibis::sim::native::origin {input number} {
    if {![dict exists $input origins]} return
    set where [lindex [dict get $input origins] $number-1]
    if {$where ne ""} {Where {*}$where}
}

# What ibsim's OUTPUT has against the commands that it ran.
proc ::ibis::sim::native::complaints {output} {
    lmap {- complaint} [regexp -all -inline -line {^# (.*)} $output] {ibis::format::text $complaint}
}

# Warns, once ibsim has loaded INPUT, of all that has no effect.
proc ::ibis::sim::native::report {input output} {
    if {![dict exists $input notes]} return
    if {[dict exists $input refusal]} {
        ibis::warn "[dict get $input refusal]; it runs all the same, as a file of ibsim's own"
    }
    dict for {path notes} [dict get $input notes] {
        ibis::files::remark $path $notes [dict get $input counts $path]
    }
    foreach complaint [lrange [complaints $output] 0 $ibis::files::maxNotes] {
        ibis::warn "ibsim: $complaint"
    }
}

# ibsim puts the module before an id, and keeps 64 bytes of the two.
proc ::ibis::sim::native::fullId {module id} {
    if {$module ne "" && [string first # $id] < 0} {set id $module#$id}
    string range $id 0 63
}

proc ::ibis::sim::native::Where {path number} {
    return "[ibis::files::label $path] line $number: "
}

proc ::ibis::sim::native::Text {bytes} {
    if {[string is ascii $bytes]} {return $bytes}
    ibis::c::file_text $bytes
}

# An id passes through the console and the environment, so it must be UTF-8.
proc ::ibis::sim::native::Utf8 {bytes} {
    encoding convertto utf-8 [Text $bytes]
}

proc ::ibis::sim::native::Refuse {problem} {
    variable state
    ibis::refuse [Where {*}$state(where)]$problem
}

proc ::ibis::sim::native::Note {text} {
    variable state
    lassign $state(where) path number
    dict incr state(counts) $path
    if {[dict get $state(counts) $path] <= $ibis::files::maxNotes} {
        dict lappend state(notes) $path "line $number: $text"
    }
}

proc ::ibis::sim::native::Put {args} {
    variable state
    variable ibsimLine
    set state(begun) 1
    foreach line $args {
        if {[string length $line] > $ibsimLine} {Note "ibsim reads only its first $ibsimLine bytes"}
        lappend state(lines) [string range $line 0 $ibsimLine-1]
        lappend state(origins) $state(where)
    }
}

# Calls HANDLER with each line that is no comment. The limits hold for all files together.
proc ::ibis::sim::native::EachLine {path bytes handler} {
    variable state
    variable maxLine
    ibis::files::blaming "[ibis::files::label $path]: " {
        ibis::files::checkSize [incr state(size) [string length $bytes]]
        if {[string first \0 $bytes] >= 0} {ibis::refuse "not text; save UTF-16 as UTF-8"}
        set lines [split [ibis::files::unixLines $bytes] \n]
        if {[incr state(lineCount) [llength $lines]] > $ibis::files::maxLines + 1} {
            ibis::refuse "more than $ibis::files::maxLines lines"
        }
        ibis::files::need [expr {$state(lineCount) * 800}]
    }
    foreach line $lines {
        set state(where) [list $path [incr number]]
        if {[string first \xc2\xa0 $line] >= 0} {
            regexp {^([^#]*)(.*)} $line - words comment
            set line [string map {\xc2\xa0 " "} $words]$comment
        }
        set line [string trim $line " \t\f\v"]
        if {$line eq "" || [string index $line 0] eq "#"} continue
        if {[string length $line] > $maxLine} {Refuse "longer than $maxLine characters"}
        $handler $line
    }
}

# ibsim looks for a file in the current directory. We also look beside the file that names it.
proc ::ibis::sim::native::Include {name handler} {
    variable state
    variable maxDepth
    variable maxFiles
    set where $state(where)
    set name [Text $name]
    set path [file join . [regsub {^~} $name ./~]]
    if {![file exists $path]} {set path [file join [file dirname [lindex $where 0]] $path]}
    if {![file isfile $path]} {Refuse "there is no file [ibis::quote $name]"}
    if {[incr state(depth)] > $maxDepth} {Refuse "files include each other more than $maxDepth deep"}
    if {[incr state(read)] > $maxFiles} {Refuse "more than $maxFiles files are included"}
    EachLine $path [ibis::files::read $path] $handler
    incr state(depth) -1
    set state(where) $where
}

proc ::ibis::sim::native::Line {line} {
    variable state
    variable settings
    if {[regexp {^(@?)\[\s*(\d+)\s*\]([^"]*)"([^"]*)"(?:\s*\[\s*(\d+)\s*\])?(.*)$} $line \
            - alias port guid peer peerPort rest]} {
        Port $alias [scan $port %d] $guid [Utf8 $peer] [scan $peerPort %d] $rest
    } elseif {[regexp -nocase {^(Switch|Hca|Ca|Rt)\s*(\d+)\s*"([^"]*)"(.*)$} $line - type ports id rest]
            || [regexp {^(Switch|Hca|Ca|Rt)[^\d"]*(0x[[:xdigit:]]+|\d{1,3})(?!\d)[^"]*"([^"]*)"(.*)$} \
                $line - type ports id rest]} {
        Node [string totitle $type] $ports [Utf8 $id] $rest
    } elseif {[regexp -nocase "^($settings)(\\w*\\s*\[=+\].*)" $line - key value]
            || [regexp "^($settings)(\[^=\]*=.*)" $line - key value]} {
        Setting [string tolower $key] $value
    } elseif {[regexp -nocase {^include[^"]*"([^"]*)"} $line - name]} {
        Directive ""
        Include $name Line
        Directive ""
    } elseif {[regexp -nocase {^do\s*!\s*(.+)} $line - name]} {
        # Unlike `do`, such a file may have commands that fail.
        set state(script) ""
        Include $name ScriptLine
        set script script[llength $state(scripts)]
        lappend state(scripts) $script $state(script)
        Directive "do !$script"
    } elseif {[regexp -nocase {^do\s*(\S+)(.*)} $line - command rest] && [IsCommand $command]} {
        if {[IsWanted $command]} {Directive "do $command[Utf8 $rest]"}
    } elseif {[regexp {^(Switch|Hca|Ca|Rt)\s+\d} $line]} {
        Refuse "expected a node, such as Switch 8 \"name\", not [ibis::quote [Text $line]]"
    } elseif {$state(begun) || [regexp -nocase {^\w+\s*=|^(Switch|Hca|Ca|Rt)\s+\d} $line]} {
        Note "not understood, and left out: [string range [Text $line] 0 99]"
    }
}

proc ::ibis::sim::native::Setting {key assignment} {
    variable state
    variable rates
    if {$key eq "module"} {regexp {"([^"]*)"} [Text $assignment] - state(module)}
    # ibsim would end without saying where.
    if {[dict exists $rates $key]} {
        lassign [dict get $rates $key] least most
        set bits 0
        scan [lindex [split $assignment =] 1] %lli bits
        if {$bits < $least || $bits > $most} {Refuse "$key is a set of bits, from $least to $most"}
    }
    Directive $key[Utf8 $assignment]
}

proc ::ibis::sim::native::Directive {line} {
    variable state
    set state(inNode) 0
    Put "" $line
}

proc ::ibis::sim::native::IsCommand {word} {
    variable commands
    dict exists $commands [string tolower $word]
}

proc ::ibis::sim::native::IsWanted {command} {
    variable commands
    set objection [dict get $commands [string tolower $command]]
    if {$objection ne ""} {Note "$command $objection, so it is left out"}
    expr {$objection eq ""}
}

proc ::ibis::sim::native::ScriptLine {line} {
    variable state
    regexp {^\S*} $line command
    if {[regexp {^!\s*(.+)} $line - name]} {
        Include $name ScriptLine
    } elseif {![IsCommand $command]} {
        Note "not understood, and left out: [string range [Text $line] 0 99]"
    } elseif {[IsWanted $command]} {
        append state(script) [Utf8 $line] \n
    }
}

proc ::ibis::sim::native::Node {type ports id rest} {
    variable state
    set ports [scan $ports [expr {[regexp {^0\d*[89]} $ports] ? "%lld" : "%lli"}]]
    if {$ports < 1 || $ports > 255} {Refuse "a node has 1 to 255 ports"}
    set fullId [fullId $state(module) [Text $id]]
    if {[dict exists $state(defined) $fullId]} {Refuse "[ibis::quote $fullId] is defined twice"}
    dict set state(defined) $fullId {}
    if {[dict size $state(defined)] > $::ibis::sim::fabrics::maxNodes} {
        Refuse "a subnet holds at most $::ibis::sim::fabrics::maxNodes nodes"
    }
    array set state [list inNode 1 ports $ports listed {} portLines 0]
    Put "" "$type $ports \"$id\"$rest"
}

# With ALIAS, which is @, PEER is a name for this port, by which another's line may refer to it.
proc ::ibis::sim::native::Port {alias port guid peer peerPort rest} {
    variable state
    if {!$state(inNode) || [incr state(portLines)] > $state(ports)} {
        return [Note "no node above has room for this port, so it is left out"]
    }
    if {[dict exists $state(listed) $alias$port]} {Note "port $port is listed again, which prevails"}
    dict set state(listed) $alias$port {}
    if {$alias eq "" && [string first @ $peer] < 0} {
        dict set state(cabledTo) [fullId $state(module) [Text $peer]] $state(where)
    }
    Put "$alias\[$port\]$guid\"$peer\"[if {[string is digit -strict $peerPort]} {string cat \[$peerPort\]}]$rest"
}
