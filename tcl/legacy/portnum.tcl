# The old program's only option.

# Takes "-port_num N" out of argv and binds the N-th local port, counted from 1.
# Returns the text for the program to print.
proc ::ibis::legacy::portNumOption {} {
    set at [lsearch -exact $::argv -port_num]
    if {$at < 0} return
    if {$at + 1 == [llength $::argv]} {
        return "ibis given -port_num with no actual port number argument"
    }
    ibis_init
    set number [Integer -port_num [lindex $::argv $at+1] 0xffff]
    set ::argv [lreplace $::argv $at $at+1]
    set port [lindex [ibis_get_local_ports_info] $number-1]
    if {$port eq ""} {throw {IBIS CLOSED} "Port $number is not ACTIVE: there is no such port"}
    ibis_set_port [lindex $port 0]
    return "Port set to:[lindex $port 0]"
}
