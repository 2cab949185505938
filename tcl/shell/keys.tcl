# Management keys: read from a file, and kept out of the history and of messages.

namespace eval ::ibis::shell::keys {
    variable options {-mkey -smkey -bkey -cckey -vskey}
    # Any spelling of a key's option, field or variable. P_Keys and Q_Keys are no secrets.
    variable name {(?:\m|_)(?:(?:m|sm|sa|b|cc|vs|v)_?)?key(?:_set)?\M}
    # Whether to leave them in messages.
    variable shown 0
}

proc ::ibis::shell::keys::mentioned {text} {
    variable name
    regexp -nocase $name [WithoutPublic $text]
}

proc ::ibis::shell::keys::mask {text} {
    variable name
    variable shown
    if {$shown} {return $text}
    # A mistyped key is still secret.
    set number {(?:\d\w*|[[:xdigit:]]{6,})\M}
    set text [regsub -all -nocase "($name\[)=\\s\\\\\"\{]+)$number" [WithoutPublic $text] {\1****}]
    string map {\ufffe k \uffff K} $text
}

# Hides "key" in P_Key and Q_Key from the pattern, which cannot look behind.
proc ::ibis::shell::keys::WithoutPublic {text} {
    regsub -all {([pqPQ]_)K} [regsub -all {([pqPQ]_)k} $text \\1\ufffe] \\1\uffff
}

# A key as a number. The message does not repeat a bad one, which may be nearly right.
proc ::ibis::shell::keys::number {what value} {
    if {[regexp {^0\d{15}$} $value] && [scan $value %lld] > 9} {
        ibis::warn "$what is read as a decimal number; put 0x before it if it is hexadecimal"
    }
    if {[catch {ibis::integer $what $value 0 0xffffffffffffffff} number]} {
        ibis::refuse "$what must be a number of at most 64 bits"
    }
    return $number
}

# A line that gives no key. Only a title and OpenSM's other settings pass in silence. The messages
# do not repeat the line, which may hold a key.
proc ::ibis::shell::keys::LeaveOut {where line isOpenSm isTop} {
    if {$isOpenSm && [regexp {^(?![a-z]{0,3}_?k[eay]+\s)[a-z]\w{2,}(?:\s|$)} $line]} return
    if {$isTop && ![regexp {\d|[[:xdigit:]]{8}} $line]} return
    if {[regexp -nocase {0x[[:xdigit:]]|[[:xdigit:]]{8}|^\S+[\s=:]+\d+$|key\M.*\d} $line]} {
        ibis::refuse "$where names no key: a line reads `mkey NUMBER`, and a comment starts with #"
    }
    ibis::warn "$where names no key, and is left out: a comment starts with #"
}

# The port options for the keys in a file of "NAME VALUE" lines, such as an opensm.conf. A file with a
# key for each port is the port's own to read.
proc ::ibis::shell::keys::fromFile {path} {
    variable options
    if {[regexp -nocase {guid2(\w*key|lid)|^neighbors$} [file tail $path]]
        || [llength [glob -nocomplain -directory $path guid2*key]]} {return [ForEachPort $path]}
    set limit [expr {1 << 20}]
    try {
        set file [open $path]
        fconfigure $file -encoding utf-8
        set text [try {read $file [expr {$limit + 1}]} finally {close $file}]
    } trap POSIX {- failure} {
        set cause [lindex [dict get $failure -errorcode] 2]
        ibis::refuse "cannot read the key file [ibis::quote $path]: $cause"
    }
    if {[regexp -line -nocase {^\ufeff?\s*0x[[:xdigit:]]+[ \t,]+0x[[:xdigit:]]} $text]} {return [ForEachPort $path]}
    if {[string length $text] > $limit} {ibis::refuse "[ibis::quote $path] is larger than 1 MB"}

    set keys {}
    set number 0
    set isOpenSm [regexp -line {^\s*(?:m_key_\w+|\w*sm_priority|subnet_prefix|routing_engine|sweep_interval)\s} $text]
    foreach line [split [string map {\ufeff "" \u00a0 " "} $text] \n] {
        set where "[ibis::quote $path] line [incr number]"
        set line [string trim [regsub {#.*} $line ""]]
        if {$line eq ""} continue
        if {[regexp {^(0[xX][[:xdigit:]]+|\d+)$} $line]} {set line "mkey $line"}
        set line [regsub -nocase {^(export\s+)?(IBIS_)?} $line ""]
        # As people spell it: "M Key", and the quotes and commas of JSON, YAML and CSV.
        regsub -nocase {^["']?(m|sm|sa|b|cc|vs)\s+key\M} $line {\1key} line
        if {![regexp -nocase {^["']?([-\w]*key)\M["']?[\s=:,]*(.*)$} $line - word value]} {
            LeaveOut $where $line $isOpenSm [expr {![dict size $keys]}]
            continue
        }
        set option -[string map {_ "" - ""} [string tolower $word]]
        if {$option ni $options && $option ne "-sakey"} {
            ibis::refuse "$where: [ibis::quote $word] must be\
                [ibis::choices [string map {- ""} $options]]"
        }
        set value [number "$where: $word" [string trim $value {"',;}]]
        if {[dict exists $keys $option] && [dict get $keys $option] != $value} {
            ibis::refuse "$where: $word is given twice"
        }
        dict set keys $option $value
    }
    # What OpenSM expects in a request to the SA is its sa_key.
    if {[dict exists $keys -sakey]} {dict set keys -smkey [dict get $keys -sakey]}
    if {![dict size $keys]} {
        ibis::refuse "[ibis::quote $path] holds no key; a line reads `mkey NUMBER`"
    }
    dict remove $keys -sakey
}

# The files are tried at once, so that a mistake shows before a simulator starts or a script runs.
proc ::ibis::shell::keys::ForEachPort {path} {
    if {[file exists $path] && ![file isfile $path] && ![file isdirectory $path]} {
        ibis::refuse "a guid2mkey is read with the files beside it, so [ibis::quote $path] cannot be a pipe"
    }
    [ibis open -transport loop -keyfile $path] close
    list -keyfile $path
}
