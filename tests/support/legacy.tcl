# For the suites of the old commands.

# ibutils' ibis, which the tools' wrappers also name by this path.
set oldProgram /usr/bin/ibis

# Runs a program through libibumad on SIM, with dr-agent.c and stub-agent.c; returns its output.
proc runOn {sim program args} {
    set variables [$sim environment]
    set preload [lmap name {stub-agent dr-agent} {
        file join $::buildDir tests support .libs $name.so
    }]
    dict set variables LD_PRELOAD [join [list {*}$preload [dict get $variables LD_PRELOAD]] :]
    dict set variables STUB_AGENT_LOG [file normalize sent.log]
    set assignments [lmap {name value} $variables {string cat $name = $value}]
    try {
        exec timeout 300 env {*}$assignments $program {*}$args 2> stderr.log
    } trap CHILDSTATUS output {
        error "$program failed: $output\n[contents stderr.log]"
    }
}

proc contents {path} {
    set file [open $path]
    try {read $file} finally {close $file}
}

# Binds the old commands to PORT.
proc bindTo {port} {
    ibis use $port
    ibis_init
    ibis_set_port [dict get [$port info] guid]
    return $port
}

# A far end for the loop transport, at the LIDs of stub-agent.c: it counts at 900, refuses at 901
# and echoes at 902. It keeps what it is sent in ::sent.
proc stubAgent {port mad address} {
    lappend ::sent $mad
    set lid [dict get $address lid]
    if {$lid ni {900 901 902}} {return [$port inject $mad -undelivered]}
    for {set i 24} {$lid != 902 && $i < 256} {incr i} {set mad [binary format a*@${i}c $mad $i]}
    $port inject [binary format a*@3cS $mad 0x81 [expr {$lid == 901 ? 0x0c : 0}]]
}

# The bytes FIRST to LAST of the latest MAD in ::sent, in hexadecimal.
proc sentBytes {first last} {
    binary encode hex [string range [lindex $::sent end] $first $last]
}

# The errorcode of each of the scripts in LINES, without repeats.
proc errorCodes {lines} {
    lsort -unique [lmap line [split [string trim $lines] \n] {
        set failure [uplevel 1 [list failure $line]]
        expr {[lindex $failure 0] eq "no error" ? "no error in $line" : [lindex $failure 0]}
    }]
}
