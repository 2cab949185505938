# The loop of gets.tcl in the old ibis's commands. It reads COUNT and LIDS from the environment.

proc loop {count lids} {
    for {set i 0} {$i < $count} {incr i} {
        if {[smNodeInfoMad getByLid [expr {$i % $lids + 1}]]} {error "no answer"}
        incr ports [smNodeInfoMad cget -num_ports]
    }
    return $ports
}

ibis_opts configure -log_file ibis.log
ibis_init
ibis_set_port [lindex [ibis_get_local_ports_info] 0 0]
set microseconds [lindex [time {set ports [loop $env(COUNT) $env(LIDS)]}] 0]
puts "[expr {round($env(COUNT) * 1e6 / $microseconds)}] $ports"
