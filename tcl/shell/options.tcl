# The program's long options. One table gives the parsing, --help, completion and the man page.

namespace eval ::ibis::shell::options {
    namespace export rows verbs

    # Option, its value (in brackets if optional), the port option that it becomes, and its help.
    variable table {
        --model         [FABRIC] {}  "Use the built-in model of a fabric: fattree:RADIX, or a file"
        --sim           [FABRIC] {}  "Use ibsim's simulation of one, likewise"
        --no-sm         {}       {}        "With either: run no subnet manager"
        --node          NAME     {}        "With either: attach at this node"
        --from          FILE     -from     "Answer from this snapshot, with no adapter"
        --ca            NAME:N   -ca       "Use this local adapter, and port"
        --guid          GUID     -guid     "Use the local port that has this GUID"
        --transport     NAME     -transport "umad; ibsim, at IBSIM_SOCKNAME; or model, at IBIS_MODEL_SOCKET"
        --read-only     {}       -readonly "Let nothing but Gets and queries leave the port"
        --json          {}       {}        "Print a verb's result as JSON; may also follow the verb"
        --csv           {}       {}        "Print its rows as CSV, likewise"
        --junit         {}       {}        "Print its findings and gaps as JUnit's XML, likewise"
        --node-name-map FILE     {}        "Name nodes as this infiniband-diags map does"
        --timeout       MS       -timeout  "Wait this long for each try"
        --retries       N        -retries  "Try this many more times"
        --window        N        -window   "Keep this many SMPs in flight, in place of adapting"
        --max-window    N        -maxwindow "Let the window adapt up to this many SMPs, not 8"
        --pkey          N        -pkey     "Send all MADs but SMPs in this partition"
        --drop          PERCENT  -drop     "Lose this share of tries, to rehearse loss"
        --seed          N        -seed     "Seed the choice of what --drop loses"
        --capture       FILE     -capture  "Write every MAD to a pcap file"
        --trace         [FILE]   {}        "Dump every MAD to standard error, or to a file"
        --show-keys     {}       -showkeys "Leave keys readable in traces, captures and messages"
        --key-file      FILE     {}        "Read keys from OpenSM's guid2mkey, or from lines such as `mkey 0x12`"
        --mkey          KEY      -mkey     "The M_Key; other users can see a command line"
        --smkey         KEY      -smkey    "The key of SA requests"
        --bkey          KEY      -bkey     "The key of baseboard management"
        --cckey         KEY      -cckey    "The key of congestion control"
        --vskey         KEY      -vskey    "The key of vendor classes 0x09 and 0x0a"
        --help          {}       {}        "Print this help, or a verb's if it follows one"
        --version       {}       {}        "Print the version"
        --complete      {}       {}        ""
    }
    variable forms {--json --csv --junit}
}

# Option -> its value as the table has it.
proc ::ibis::shell::options::values {} {
    variable table
    concat {*}[lmap {option value - -} $table {list $option $value}]
}

# Rows of an option as it is written, and its help.
proc ::ibis::shell::options::rows {} {
    variable table
    lmap {option value - help} $table {
        if {$help eq ""} continue
        list [string trim [string map {" [" "[="} "$option $value"]] $help
    }
}

# Returns a dict of the options at the front of WORDS, and the words after them.
proc ::ibis::shell::options::parse {words} {
    set values [values]
    set given {}
    while {[regexp {^(--[^=]*)(=?)(.*)$} [lindex $words 0] - option equals value]} {
        set words [lrange $words 1 end]
        if {$option eq "--" && $equals eq ""} break
        if {![dict exists $values $option]} {
            ibis::refuse "unknown option [ibis::quote $option]; `ibis --help` lists them[ibis::suggestion $option [dict keys $values]]"
        }
        set takes [dict get $values $option]
        if {$takes eq ""} {
            if {$equals ne ""} {ibis::refuse "$option takes no value"}
            set value 1
        } elseif {$equals ne "" || ![string match {\[*} $takes]} {
            if {$equals eq "" && ![string match --* [lindex $words 0]]} {
                set words [lassign $words value]
            }
            if {$value eq ""} {ibis::refuse "$option needs a value: [string trim $takes {[]}]"}
        }
        dict [expr {$option eq "--key-file" ? "lappend" : "set"}] given $option $value
    }
    list $given $words
}

# Puts the options into effect. The simulator comes last, so that a mistake shows at once.
proc ::ibis::shell::options::apply {given} {
    set simulator [simulator $given]
    foreach option [expr {$simulator ne "" ? {--ca --guid --model --sim} : {--no-sm --node}}] {
        if {$option eq $simulator || ![dict exists $given $option]} continue
        ibis::refuse "$option [expr {$simulator ne "" ? "cannot go with $simulator" : "needs --sim or --model"}]"
    }
    foreach option [if {[dict exists $given --from]} {list --sim --model --ca --guid --transport}] {
        if {[dict exists $given $option]} {ibis::refuse "$option cannot go with --from"}
    }
    if {[dict exists $given --show-keys]} {
        package require ibis::shell::keys
        set ::ibis::shell::keys::shown 1
    }
    if {[dict exists $given --node-name-map]} {
        package require ibis::fabric::names
        ibis::names::use [dict get $given --node-name-map]
    }
    set options [PortOptions $given]
    if {[dict size $options]} {ibis defaults {*}$options}
    if {$simulator ne ""} {ibis defaults {*}[[Start $simulator $given] options]}
}

# A capture or a trace empties its file at once, so that must be none that the command also names.
proc ::ibis::shell::options::spareInputs {given words} {
    dict for {option path} [dict filter $given key --capture --trace] {
        if {$path eq "" || ![file isfile $path]} continue
        file stat $path written
        foreach word [concat $words [dict values [dict filter $given key --from --model --sim --node-name-map]] \
                {*}[dict values [dict filter $given key --key-file]]] {
            if {[catch {file stat $word read}] || $read(dev) != $written(dev) || $read(ino) != $written(ino)} continue
            ibis::refuse "$option would empty [ibis::quote $word], which the command also names"
        }
    }
}

# The option that asks for a simulated fabric, or nothing.
proc ::ibis::shell::options::simulator {given} {
    lindex [dict filter $given key --model --sim] 0
}

proc ::ibis::shell::options::PortOptions {given} {
    variable table
    set options {}
    if {[dict exists $given --key-file]} {
        package require ibis::shell::keys
        set options [dict merge {*}[lmap path [dict get $given --key-file] {ibis::shell::keys::fromFile $path}]]
    }
    foreach {option takes portOption -} $table {
        if {$portOption eq "" || ![dict exists $given $option]} continue
        set value [dict get $given $option]
        if {$takes eq "KEY"} {
            package require ibis::shell::keys
            set value [ibis::shell::keys::number $option $value]
        } elseif {$takes eq "FILE"} {
            # The port opens later, and a script may change directory first.
            set value [file normalize $value]
        }
        dict set options $portOption $value
    }
    if {[dict exists $given --from]} {dict set options -transport snapshot}
    if {[dict exists $given --trace]} {
        dict set options -trace [TraceChannel [dict get $given --trace]]
    }
    return $options
}

proc ::ibis::shell::options::TraceChannel {path} {
    if {$path eq ""} {return stderr}
    if {[catch {open [file normalize $path] w 0600} channel]} {ibis::refuse $channel}
    fconfigure $channel -buffering line -encoding utf-8
    return $channel
}

proc ::ibis::shell::options::Start {simulator given} {
    set words [list -engine [dict get {--model model --sim ibsim} $simulator]]
    if {[dict exists $given --no-sm]} {lappend words -nosm}
    if {[dict exists $given --node]} {lappend words -node [dict get $given --node]}
    if {[dict get $given $simulator] ne ""} {lappend words -- [dict get $given $simulator]}
    ibis sim start {*}$words
}

proc ::ibis::shell::options::help {} {
    set verbs [lmap {verb declared} [ibis::declarations] {list "  $verb" [dict get $declared summary]}]
    join [list \
        {Usage: ibis [OPTION]...                   the prompt, or commands from standard input} \
        {       ibis [OPTION]... SCRIPT [ARG]...   a Tcl script} \
        {       ibis [OPTION]... VERB [WORD]...    one verb, with its result printed} \
        "" Options: [ibis::format::table {} [lmap row [rows] {lset row 0 "  [lindex $row 0]"}]] \
        "" Verbs: [ibis::format::table {} $verbs] "" \
        "`ibis help VERB` gives a verb's words, and `ibis --model` a fabric to try them on." \
        "Exit status: 0; 1 for a refusal, timeout, finding or gap; 2 for bad usage or input."] \n
}
