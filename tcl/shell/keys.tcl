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
    if {[catch {ibis::integer $what $value 0 0xffffffffffffffff} number]} {
        ibis::refuse "$what must be a number of at most 64 bits"
    }
    return $number
}

# The port options for the keys in a file of "NAME VALUE" lines, such as an opensm.conf.
proc ::ibis::shell::keys::fromFile {path} {
    variable options
    set limit [expr {1 << 20}]
    try {
        set file [open $path]
        fconfigure $file -encoding utf-8
        set text [try {read $file [expr {$limit + 1}]} finally {close $file}]
    } trap POSIX {- failure} {
        set cause [lindex [dict get $failure -errorcode] 2]
        ibis::refuse "cannot read the key file [ibis::quote $path]: $cause"
    }
    if {[string length $text] > $limit} {ibis::refuse "[ibis::quote $path] is larger than 1 MB"}

    set keys {}
    set number 0
    foreach line [split [string trimleft $text \ufeff] \n] {
        set where "[ibis::quote $path] line [incr number]"
        set line [string trim [regsub {#.*} $line ""]]
        if {[regexp {^(0[xX][[:xdigit:]]+|\d+)$} $line]} {set line "mkey $line"}
        set line [regsub -nocase {^(export\s+)?(IBIS_)?} $line ""]
        if {![regexp -nocase {^([-\w]*key)\M[\s=:]*(.*)$} $line - word value]} continue
        set option -[string map {_ "" - ""} [string tolower $word]]
        if {$option ni $options && $option ne "-sakey"} {
            ibis::refuse "$where: [ibis::quote $word] must be\
                [ibis::choices [string map {- ""} $options]]"
        }
        set value [number "$where: $word" [string trim $value {"'}]]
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
