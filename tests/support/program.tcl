# For suites that run the ibis program.

support processes

proc contents {path} {
    set file [open $path]
    fconfigure $file -encoding utf-8
    try {read -nonewline $file} finally {close $file}
}

# Runs a command line, which may redirect its input. Returns {status stdout stderr}.
proc outcome {args} {
    set status 0
    if {![llength [lsearch -all $args <*]]} {lappend args < /dev/null}
    try {
        exec {*}$args > stdout.txt 2> stderr.txt
    } trap CHILDSTATUS {- options} - trap CHILDKILLED {- options} {
        set status [lindex [dict get $options -errorcode] 2]
    }
    list $status [contents stdout.txt] [contents stderr.txt]
}

proc program {args} {
    outcome $::ibisProgram {*}$args
}
