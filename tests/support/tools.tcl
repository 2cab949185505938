# For the suites of the lab tools.

support program
support subnet
support rig

# Descriptions that mean something to a terminal, Tcl, DOT, XML or Prometheus. The last fills the field.
set hostile [list {a "b" [exit] $x \N \\} "<b>&amp;</b> '\}\u0153\\" "one\ntwo\x1b\[2J\r\u202e" "" \
    "\ufffe\"\] -- x; [string repeat z 52]"]

# A fresh rig and its port, in `p`.
proc freshRig {args} {
    if {[info exists ::p]} {catch {$::p close}}
    rig::build {*}$args
    set ::p [rig::open]
}

proc nameRigBadly {} {
    foreach name {h0 sw0 h1 sw1 h2} text $::hostile {
        rig::put $name NodeDescription 0 [list NodeString $text]
    }
}

# A fresh simulator and its port, in `sim` and `p`.
proc freshSim {args} {
    if {[info exists ::p]} {catch {$::p close}}
    if {[info exists ::sim]} {$::sim stop}
    set ::sim [ibis sim start {*}$args]
    set ::p [$::sim open]
}

# What an infiniband-diags tool prints there. Their exit statuses vary.
proc diag {args} {
    catch {$::sim exec -ignorestderr {*}$args > diag.txt 2> diag-errors.txt}
    contents diag.txt
}

# Runs the program on that simulator: {status stdout stderr}.
proc onSim {args} {
    set info [$::sim info]
    outcome env IBSIM_SOCKNAME=[dict get $info socket] IBIS_MODEL_SOCKET=[dict get $info socket] \
        $::ibisProgram --transport [dict get $info engine] {*}$args
}

# What the command line would make of a verb's result.
proc shown {form verb result args} {
    {*}[dict get [ibis::declaration $verb] $form] $result {*}$args
}

proc parseJson {text} {
    ibis::files::json [writeFile parsed.json [encoding convertto utf-8 $text]]
}

proc isHarmless {text} {
    expr {![regexp {[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u202e]} $text]}
}

# Rows of a result, each reduced to the values under these paths of keys.
proc columns {rows args} {
    lmap row $rows {lmap path $args {dict get $row {*}$path}}
}

proc routeTo {name} {
    set fabric [$::p discover]
    try {$fabric route -name $name} finally {$fabric destroy}
}

proc setExit {name lid exit} {
    $::p set LinearForwardingTable -dr [routeTo $name] -block [expr {$lid / 64}] \
        [list Port.[expr {$lid % 64}] $exit]
}
