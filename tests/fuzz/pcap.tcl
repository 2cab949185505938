# The input is a file for `ibis dump`: a capture, or else a MAD as bytes or hexadecimal text.

set views {{} -full -list -brief}

proc fuzz {input} {
    set channel [file tempfile path]
    try {
        chan configure $channel -translation binary
        puts -nonewline $channel $input
        close $channel
        set text [ibis dump $path {*}[lindex $::views [expr {[string length $input] % 4}]]]
    } trap {IBIS ARGUMENT} text {
        set text [string map [list $path {}] $text]
    } finally {
        file delete $path
    }
    # The words of the answer stand for the branches taken.
    lsort -unique [regexp -all -inline {\m[[:alpha:]]*[g-wyz][[:alpha:]]{3,}\M} $text]
}
