# Verbs declare their arguments once; parsing, help, completion and output follow from that.

package require ibis::core::format
package require ibis::core::json
package require ibis::core::nearest

namespace eval ::ibis {
    namespace export byteWords choices declaration declarations guid guidDigits integer isVerb pairs parse parseWith \
        quote requestByteWords route usage verb verbHint verbNames

    # The auto_path that was last searched for tools.
    variable searched {}

    # The tasks by which `ibis help` lists the verbs.
    variable groups {
        look     "See what is there"
        faults   "Find faults"
        change   "Change the fabric"
        files    "Save and compare"
        requests "Send requests"
        traffic  "Watch traffic"
        lab      "Test and simulate"
        scripts  "For scripts"
        other    "Other"
    }
}

# Declares a verb. docs/writing-tools.md describes the keys, but for two that only core uses:
#   trace      of the verb `dump`: a prefix that writes a MAD to a channel, for the port option -trace
#   bytes      a prefix called with the words, returning what ibis::byteWords does; or "none". Without
#              it, the words that `arguments` and `options` call BYTES or MAD are bytes.
proc ::ibis::verb {name command declaration} {
    variable verbs
    variable groups
    set defaults {
        summary {} group other examples {} arguments {} options {} details {} report {} print {} json {}
        failed {} stream {} complete {} bytes {}
    }
    if {[dict exists $declaration group] && ![dict exists $groups [dict get $declaration group]]} {
        refuse "bad group [quote [dict get $declaration group]]: must be [choices [dict keys $groups]]"
    }
    if {[dict exists $declaration report]} {
        package require ibis::core::report
        dict set defaults print [list ::ibis::report::text table $name]
        dict set defaults json [list ::ibis::report::text json $name]
        if {[dict size [dict filter [dict get $declaration report] key findings gaps adapt]]} {
            dict set defaults failed [list ::ibis::report::Failed $name]
        }
    }
    dict set verbs $name [dict merge $defaults $declaration [list command $command]]
    return
}

# The verbs that are declared, and those that a package ibis::verb::NAME would declare.
proc ::ibis::verbNames {} {
    variable verbs
    FindPackages
    set names [lmap package [lsearch -all -inline [package names] ibis::verb::*] {
        if {![llength [package versions $package]]} continue
        string range $package [string length ibis::verb::] end
    }]
    lsort -unique [concat $names [dict keys $verbs]]
}

# Searching auto_path takes milliseconds, so it comes last, and not at all with -known.
proc ::ibis::isVerb {name {flag {}}} {
    variable verbs
    expr {[dict exists $verbs $name] || [llength [package versions ibis::verb::$name]]
        || ($flag ne "-known" && $name in [verbNames])}
}

# Has Tcl read the package indexes on auto_path, as it does for a package that it does not know.
proc ::ibis::FindPackages {} {
    variable searched
    if {![info exists ::auto_path] || $searched eq $::auto_path || [package unknown] eq ""} return
    uplevel #0 [list {*}[package unknown] ibis::verb::* 0-]
    set searched $::auto_path
}

proc ::ibis::declaration {name} {
    variable verbs
    if {![dict exists $verbs $name]} {
        if {$name eq ""} {refuse "a verb is missing: `ibis help` lists them"}
        if {![isVerb $name]} {refuse "unknown verb [quote $name]: [verbHint $name]"}
        package require ibis::verb::$name
        if {![dict exists $verbs $name]} {refuse "the package ibis::verb::$name declares no verb $name"}
    }
    dict get $verbs $name
}

# Verb -> its declaration. A user's package that does not load gets a warning, and hides no other.
proc ::ibis::declarations {} {
    concat {*}[lmap name [verbNames] {
        try {list $name [declaration $name]} trap {TCL CANCEL} {message options} {
            return -options $options $message
        } on error message {
            warn "the package ibis::verb::$name does not load: $message"
        }
    }]
}

# What to say of a word that is no verb. It may be another tool's name.
proc ::ibis::verbHint {word} {
    package require ibis::core::equivalents
    if {[llength [equivalents::of $word]]} {return "`ibis help [string tolower $word]` shows how ibis does that"}
    return "`ibis help` lists the verbs[suggestion $word [verbNames]]"
}

proc ::ibis::usage {name} {
    set declared [declaration $name]
    set options [expr {[llength [dict get $declared options]] ? "?-option ...?" : ""}]
    join [concat ibis $name [dict get $declared arguments] $options]
}

# Which of a verb's words are bytes, so that the command line can give them in hexadecimal. Returns
# for each a path for lindex, a name for messages, and its kind: mad, data or {attribute NAME}.
proc ::ibis::byteWords {name words} {
    set declared [declaration $name]
    set finder [dict get $declared bytes]
    if {$finder eq "none"} return
    if {$finder ne ""} {return [{*}$finder {*}$words]}
    set kinds {BYTES data MAD mad}
    set takes [concat {*}[lmap row [dict get $declared options] {list [string tolower [lindex $row 0]] [lindex $row 1]}]]
    set arguments [dict get $declared arguments]
    set places {}
    for {set i 0} {$i < [llength $words]} {incr i} {
        set what [string tolower [lindex $words $i]]
        if {$what eq "--"} {
            set takes {}
            continue
        } elseif {![dict exists $takes $what]} {
            set what [lindex $arguments 0]
            if {![string match *...* $what]} {set arguments [lrange $arguments 1 end]}
            set value [set what [string trim $what ?.]]
        } elseif {[set value [dict get $takes $what]] ne "" && [incr i] == [llength $words]} {
            break
        }
        if {[dict exists $kinds $value]} {lappend places $i $what [dict get $kinds $value]}
    }
    return $places
}

# The same for a request, which is a verb and its words, with PATH before each path.
proc ::ibis::requestByteWords {request {path {}}} {
    if {![string is list $request] || ![isVerb [string tolower [lindex $request 0]]]} return
    set places [byteWords [string tolower [lindex $request 0]] [lrange $request 1 end]]
    concat {*}[lmap {inner what kind} $places {
        list [list {*}$path [expr {[lindex $inner 0] + 1}] {*}[lrange $inner 1 end]] $what $kind
    }]
}

# Parses a verb's words into a dict. Options lose their dash and positional words are named in
# lower case. A flag is always there, as 0 or 1; the rest only if given or defaulted.
proc ::ibis::parse {name words} {
    set declared [declaration $name]
    parseWith [dict get $declared arguments] [dict get $declared options] $words [usage $name]
}

proc ::ibis::parseWith {arguments options words usage} {
    set parsed {}
    set takes {}
    foreach row $options {
        lassign $row option value - default
        dict set takes $option $value
        if {$value eq ""} {
            dict set parsed [string range $option 1 end] 0
        } elseif {[llength $row] > 3} {
            dict set parsed [string range $option 1 end] $default
        }
    }
    set positional {}
    for {set i 0} {$i < [llength $words]} {incr i} {
        set word [lindex $words $i]
        if {$word eq "--"} {
            lappend positional {*}[lrange $words $i+1 end]
            break
        } elseif {[regexp {^--[[:alpha:]]} $word] && [regexp {PLACE|FROM} $arguments]} {
            # It would otherwise start a search for a node of that name.
            unknown option $word [dict keys $takes]
        } elseif {![regexp {^-[[:alpha:]][-[:alnum:]_]*$} $word]} {
            lappend positional $word
            continue
        }
        set option [lsearch -inline -exact -nocase [dict keys $takes] $word]
        if {$option eq ""} {
            if {![dict size $takes]} {refuse "bad option [quote $word]: usage: $usage"}
            unknown option $word [dict keys $takes]
        } elseif {[dict get $takes $option] eq ""} {
            dict set parsed [string range $option 1 end] 1
        } elseif {[incr i] < [llength $words]} {
            dict set parsed [string range $option 1 end] [lindex $words $i]
        } else {
            refuse "$option needs a value: [dict get $takes $option]"
        }
    }
    foreach argument $arguments {
        set key [string tolower [string trim $argument ?.]]
        if {[string match *...* $argument]} {
            dict set parsed $key $positional
            set positional {}
        } elseif {[llength $positional]} {
            set positional [lassign $positional value]
            dict set parsed $key $value
        } elseif {[string index $argument 0] ne "?"} {
            refuse "$argument is missing: usage: $usage"
        }
    }
    if {[llength $positional]} {
        refuse "unexpected [quote [lindex $positional 0]]: usage: $usage"
    }
    return $parsed
}

# Returns VALUE as a decimal integer, or refuses it. "010" is ten.
proc ::ibis::integer {what value min max} {
    c::number $what $value $min $max
}

# Returns a GUID as 0x and 16 digits. It may be spelt as ibnetdiscover and sysfs do.
proc ::ibis::guid {what value {min 0}} {
    set digits [guidDigits $value]
    set number [if {$digits ne ""} {string cat 0x$digits} else {set value}]
    try {
        format 0x%016llx [integer $what $number $min 0xffffffffffffffff]
    } trap {IBIS ARGUMENT} {} {
        refuse "$what must be a GUID such as 0x0002c90300000001, not [quote $value]"
    }
}

# The digits of a GUID that is written without 0x, unless it could be a decimal integer.
proc ::ibis::guidDigits {word} {
    if {[regexp {^\s*((?:[[:xdigit:]]{4}:){3}[[:xdigit:]]{4})\s*$} $word - digits]} {
        return [string map {: ""} $digits]
    }
    if {[regexp {^\s*(?:[SHR]-|(?![1-9]\d*\s*$))([[:xdigit:]]{12,16})\s*$} $word - digits]} {
        return $digits
    }
}

# Returns a directed route as it is printed: 0,1,3.
proc ::ibis::route {value} {
    c::route $value
}

# Returns VALUE if it is a well-formed list of keys and values.
proc ::ibis::pairs {what value} {
    if {![string is list $value] || [llength $value] % 2} {
        refuse "$what must be names and values in pairs, not [quote $value]"
    }
    return $value
}

# A user's word, made safe and short for a message.
proc ::ibis::quote {word} {
    # A port as ibis prints it has its own quotes.
    if {[string length $word] <= 72 && [regexp {^"[^"]*"\[\d+\]$} $word]} {return [format::text $word]}
    if {[string length $word] > 60} {set word [string range $word 0 56]...}
    return "\"[format::text $word]\""
}

proc ::ibis::choices {names} {
    if {[llength $names] < 2} {return [join $names]}
    return "[join [lrange $names 0 end-1] {, }] or [lindex $names end]"
}
