# The input is a file for `ibis dump`: a capture, or else a MAD as bytes or hexadecimal text.

set views {{} -full -list -brief}

# A word of the answer that is also in our scripts stands for a branch taken.
foreach path [glob -directory $ibis::scripts tools/dump.tcl tools/dump/*.tcl attributes/*.tcl] {
    set file [open $path]
    foreach word [regexp -all -inline {[A-Za-z]{5,}} [read $file]] {set known($word) {}}
    close $file
}

proc fuzz {input} {
    set channel [file tempfile path]
    try {
        chan configure $channel -translation binary
        puts -nonewline $channel $input
        close $channel
        set text [ibis dump $path {*}[lindex $::views [expr {[string length $input] % 4}]]]
    } trap {IBIS ARGUMENT} text {} finally {
        file delete $path
    }
    lmap word [lsort -unique [split $text " \n,;:."]] {
        if {![info exists ::known($word)]} continue
        set word
    }
}
