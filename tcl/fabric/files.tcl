# Whole files, for every verb that keeps something: read within a limit, and saved atomically.

package require ibis::core

namespace eval ::ibis::files {
    namespace export blaming checkSize decode json label need read remark save stream text unixLines

    # Text that Tcl parses takes many times its size in memory, and Tcl aborts when that runs out.
    variable maxText [expr {32 << 20}]
    variable maxLines 1000000
    variable maxNotes 20
}

# Refuses unless the process may still take that many bytes of memory.
proc ::ibis::files::need {bytes} {
    ibis::c::memory_need $bytes
}

# Runs SCRIPT, and puts PREFIX before the message of any error.
proc ::ibis::files::blaming {prefix script} {
    try {
        uplevel 1 $script
    } on error {message options} {
        return -code error -errorcode [dict get $options -errorcode] $prefix$message
    }
}

# A file's name for a message: whole, since its end matters most.
proc ::ibis::files::label {path} {
    return "\"[ibis::format::text $path]\""
}

# Warns of a file's lines. NOTES are the first of COUNT, and each begins with "line N: ".
proc ::ibis::files::remark {path notes count} {
    variable maxNotes
    set notes [lrange $notes 0 $maxNotes-1]
    foreach note $notes {ibis::warn "[label $path]: [ibis::format::text $note]"}
    if {$count > [llength $notes]} {
        ibis::warn "[label $path]: and [expr {$count - [llength $notes]}] more such lines"
    }
}

proc ::ibis::files::read {path} {
    set bytes [blaming "cannot read [label $path]: " {ibis::c::file_read $path}]
    if {[string range $bytes 0 2] eq "\xef\xbb\xbf"} {return [string range $bytes 3 end]}
    return $bytes
}

proc ::ibis::files::text {path} {
    decode $path [read $path]
}

# The text in a file's BYTES, with each line end as a newline.
proc ::ibis::files::decode {path bytes} {
    blaming "[label $path]: " {
        checkSize [string length $bytes]
        unixLines [ibis::c::file_text $bytes]
    }
}

proc ::ibis::files::checkSize {size} {
    variable maxText
    if {$size > $maxText} {ibis::refuse "larger than [expr {$maxText >> 20}] MiB"}
    need [expr {16 * $size}]
}

proc ::ibis::files::unixLines {text} {
    variable maxLines
    set text [string map {\r\n \n \r \n} $text]
    set lines [expr {[string length $text] - [string length [string map {\n {}} $text]]}]
    if {$lines > $maxLines} {ibis::refuse "more than $maxLines lines"}
    need [expr {600 * $lines + 10 * [string length $text]}]
    return $text
}

proc ::ibis::files::json {path} {
    set bytes [read $path]
    blaming "[label $path]: " {ibis::c::json_parse $bytes}
}

proc ::ibis::files::save {path content {flag {}}} {
    if {$flag ne "-binary"} {set content [encoding convertto utf-8 $content]}
    saving $path {ibis::c::file_save $path $content}
}

# Runs a SCRIPT that writes the file. What a script has put to standard output comes before "-".
proc ::ibis::files::saving {path script} {
    if {$path in {- /dev/stdout} && "stdout" in [chan names stdout]} {flush stdout}
    blaming "cannot save [label $path]: " {uplevel 1 $script}
}

# Saves the text that the prefix PRODUCER hands, piece by piece, to the writer that it is given.
proc ::ibis::files::stream {path producer} {
    set bytes [binary format {}]
    {*}$producer [list apply {{level piece} {
        upvar #$level bytes bytes
        append bytes [encoding convertto utf-8 $piece]
    }} [info level]]
    save $path $bytes -binary
}
