# The capture as a file. `replay` reads it twice, so what comes through a pipe is copied first.

package require ibis::core::mad
package require ibis::fabric::files

namespace eval ::ibis::replay {}

# Runs BODY with the path of a file that holds the capture NAME in VARIABLE.
proc ::ibis::replay::withFile {name variable body} {
    upvar 1 $variable path
    if {$name eq "-"} {
        set label "standard input"
        set before [dict filter [fconfigure stdin] key -blocking -encoding -eofchar -translation]
        fconfigure stdin -translation binary -blocking 1
        try {set path [Copied stdin $label]} finally {fconfigure stdin {*}$before}
    } else {
        set label [ibis::format::text $name]
        if {[file isdirectory $name]} {ibis::refuse "[ibis::files::label $name] is a directory"}
        # Joined, so that a leading | is part of the name.
        try {set channel [open [file join . $name] rb]} trap POSIX {- options} {
            ibis::refuse "cannot read [ibis::files::label $name]: [lindex [dict get $options -errorcode] 2]"
        }
        try {
            if {[file isfile $name]} {Magic $channel $label} else {set path [Copied $channel $label]}
        } finally {
            close $channel
        }
        if {[file isfile $name]} {
            set path $name
            return [uplevel 1 $body]
        }
    }
    try {uplevel 1 $body} trap {IBIS ARGUMENT} message {
        ibis::refuse [string map [list $path $label] $message]
    } finally {
        file delete $path
    }
}

# The first bytes of the channel, which must be those of a capture.
proc ::ibis::replay::Magic {channel label} {
    set magic [read $channel 4]
    if {[ibis::mad::isCapture $magic]} {return $magic}
    if {[string match \x1f\x8b* $magic]} {ibis::refuse "$label: compressed with gzip: pipe it through zcat to `ibis replay -`"}
    ibis::refuse "$label: this is no pcap or pcapng capture, so it does not tell where its MADs went"
}

# The path of a copy that only the user can read.
proc ::ibis::replay::Copied {channel label} {
    set piece [Magic $channel $label]
    set copy [file tempfile path ibis]
    try {
        fconfigure $copy -translation binary
        while {$piece ne ""} {
            puts -nonewline $copy $piece
            set piece [read $channel 65536]
        }
        close $copy
    } on error {message options} {
        catch {close $copy}
        file delete $path
        return -options $options $message
    }
    return $path
}
