# Runs programs in turn on one simulated fabric, and reports their medians.

namespace eval ::bench {
    variable build [file dirname [info nameofexecutable]]
    variable source [file dirname [file normalize [info script]]]
    variable ibis [info nameofexecutable]
    variable sim {}
    variable fabric {}
    variable disagreements 0
}

proc ::bench::contents {path} {
    set file [open $path]
    try {read $file} finally {close $file}
}

# Keeps the running simulator if it is the one asked for.
proc ::bench::fabric {args} {
    variable sim
    variable fabric
    if {$args eq $fabric} {return $sim}
    if {$sim ne ""} {$sim stop}
    set fabric $args
    set sim [ibis sim start {*}$args]
}

# The variables that put a libibumad program on the fabric. LAYERS may hold `wire` and `old`.
proc ::bench::through {args} {
    variable build
    variable sim
    set libraries {wire bench/.libs/wire.so old tests/support/.libs/dr-agent.so}
    set variables [$sim environment]
    set preload [lmap layer $args {file join $build [dict get $libraries $layer]}]
    dict set variables LD_PRELOAD [join [lappend preload [dict get $variables LD_PRELOAD]] :]
    lmap {name value} $variables {string cat $name = $value}
}

# Our program on the fabric with no libibumad.
proc ::bench::direct {} {
    variable sim
    variable ibis
    list IBSIM_SOCKNAME=[dict get [$sim info] socket] $ibis --transport ibsim
}

# A dict of status, seconds, cpu, memory and output; behind the wire also sent and overflowed.
proc ::bench::once {command} {
    variable build
    file delete wire.txt
    set input [expr {"<" in $command ? {} : {< /dev/null}}]
    set run [exec $build/bench/measure output.txt WIRE_STATS=wire.txt {*}$command {*}$input 2> errors.txt]
    if {[dict get $run status] > 1} {error "$command failed:\n[contents errors.txt]"}
    if {[file exists wire.txt]} {set run [dict merge $run [contents wire.txt]]}
    dict replace $run output [contents output.txt]
}

proc ::bench::median {numbers} {
    lindex [lsort -real $numbers] [expr {[llength $numbers] / 2}]
}

# COMMANDS maps names to command lines. Returns, for each name, the median of every figure, and
# under `outputs` what each run printed. A line of output that starts with a number is a `rate`.
proc ::bench::race {commands {factor 1}} {
    set runs {}
    for {set round 0} {$round < $::runs * $factor} {incr round} {
        dict for {name command} $commands {
            ibis::progress "run [expr {$round + 1}] of [expr {$::runs * $factor}]: $name"
            set run [once $command]
            if {[regexp {^(\d+)\s} [dict get $run output] - rate]} {dict set run rate $rate}
            dict lappend runs $name $run
        }
    }
    ibis::progress ""
    dict map {name list} $runs {
        set medians [dict map {figure -} [dict remove [lindex $list 0] output] {
            median [lmap run $list {dict get $run $figure}]
        }]
        dict replace $medians outputs [lmap run $list {dict get $run output}]
    }
}

# Every run of the named contestants must give one and the same DIGEST of its output.
proc ::bench::agree {results names digest} {
    variable disagreements
    set digests {}
    foreach name $names {
        foreach output [dict get $results $name outputs] {dict set digests [{*}$digest $output] $name}
    }
    if {[dict size $digests] == 1 && [lindex $digests 0] ne ""} {
        line "results" agree
    } else {
        line "results" "DIFFER: [lsort -unique [dict values $digests]]"
        incr disagreements
    }
}

proc ::bench::heading {text} {
    puts \n$text
}

proc ::bench::line {label figure {remark {}}} {
    puts [string trimright [format "  %-44s %12s   %s" $label $figure $remark]]
    flush stdout
}

# TARGET is a comparison such as {>= 5}.
proc ::bench::verdict {value target} {
    expr {[tcl::mathop::[lindex $target 0] $value [lindex $target 1]]
        ? "target $target" : "target $target: MISSED"}
}

proc ::bench::ratio {label numerator denominator {target {}}} {
    set value [expr {double($numerator) / $denominator}]
    line $label [format %.2fx $value] [expr {$target eq "" ? "" : [verdict $value $target]}]
}

proc ::bench::rates {results} {
    dict for {name result} $results {line $name [dict get $result rate]/s}
}

proc ::bench::times {results} {
    dict for {name result} $results {
        set remark [format "%.1f MB" [expr {[dict get $result memory] / 1024.0}]]
        if {[dict exists $result sent]} {
            set remark "[dict get $result sent] MADs, [dict get $result overflowed] overflowed"
        }
        line $name [format "%.4g s" [dict get $result seconds]] $remark
    }
}

# How many times as fast as PEER ours is, by the whole process.
proc ::bench::faster {results peer {target {}} {ours ibis}} {
    ratio "$ours against $peer" [dict get $results $peer seconds] [dict get $results $ours seconds] $target
}
