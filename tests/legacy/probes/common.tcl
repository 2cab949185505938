# What the probes share. A probe prints what it sees, and must print the same under both shells.

# Prints a script with its completion code and its exact result.
proc show {script} {
    set code [catch {uplevel #0 $script} result]
    # Only the address in a pointer's handle may differ.
    regsub -all {_[0-9a-f]{12}(_\w+_p)} $result {_ADDRESS\1} result
    puts "$script -> $code <$result>"
}

# Prints only whether a script raised an error; the wording is free.
proc fails {script} {
    puts "$script -> error [catch {uplevel #0 $script}]"
}

# Calls COMMAND with each line of LINES.
proc each {command lines} {
    foreach line [split $lines \n] {
        if {[string trim $line] ne ""} {{*}$command [string trim $line]}
    }
}

proc bind {} {
    ibis_opts configure -log_file /dev/null
    ibis_init
    ibis_set_port [lindex [ibis_get_local_ports_info] 0 0]
}

# The LID of the node at the end of a directed route.
proc lidAt {route port} {
    smPortInfoMad getByDr $route $port
    return [smPortInfoMad cget -base_lid]
}

# Runs COMMAND on a script, then prints the first SIZE bytes of each MAD that stub-agent.c saw it
# send, but for the transaction id. Retries are left out: the old shell left them to the kernel.
proc sends {command size script} {
    close [open $::env(STUB_AGENT_LOG) w]
    $command $script
    set log [open $::env(STUB_AGENT_LOG)]
    set lines [lmap {lid qp bytes} [read $log] {
        list $lid $qp [string range $bytes 0 15] [string range $bytes 32 [expr {2 * $size - 1}]]
    }]
    foreach line [lsort -unique $lines] {puts "    $line"}
    close $log
}

proc quietly {script} {
    puts $script
    catch {uplevel #0 $script}
}

# The options that an object lists when `cget` or `configure` has no arguments.
proc options {object method} {
    catch {$object $method} message
    lsearch -all -inline -not [lindex $message 0] -this
}

# Gives each field of an object that can be set a value of its own, as wide as the field.
proc fill {object} {
    set byte 16
    foreach option [options $object configure] {
        set digits [format %02x [incr byte]]
        set wide 0x[string repeat $digits 8]
        switch -regexp -- [set value [$object cget $option]] {
            {^[0-9]+$} {
                # The old shell cuts a value to the field's width, and ours refuses it.
                foreach size {4 3 2 1} {
                    if {![catch {$object configure $option 0x[string repeat $digits $size]}]} break
                }
            }
            {^0x\w+$} {$object configure $option $wide}
            {^0x\w+:} {$object configure $option $wide:$digits}
            {^0x} {$object configure $option [lrepeat [llength $value] $byte]}
        }
    }
}
