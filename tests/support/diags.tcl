# For suites that compare with infiniband-diags on the simulator in ::sim.

# The "name.....value" lines of a tool's output, as a dict.
proc dotted {text} {
    set values {}
    foreach {- name value} [regexp -all -inline -line {^\s*([^#.\s][^.]*?):?\.\.+(.*)$} $text] {
        dict set values $name [plainNumber $value]
    }
    return $values
}

proc plainNumber {value} {
    if {[regexp {^0x[[:xdigit:]]+$} $value]} {return [expr {$value}]}
    return $value
}

# Node records, which ibnetdiscover gives in no fixed order.
proc nodeRecords {text} {
    set text [string range $text [string first vendid $text] end]
    lsort [split [string map {\n\n \0} [string trimright $text]] \0]
}

# Runs SCRIPT with $p as a port of that transport, and returns its result.
proc through {transport script} {
    if {$transport eq "umad"} {
        set file [makeFile [list apply {script {puts [apply [list p $script] [ibis open]]}} $script] \
            through.tcl]
        return [$::sim exec $::ibisProgram $file]
    }
    set p [$::sim open]
    try {apply [list p $script] $p} finally {$p close}
}
