# The old start-up commands, options and log.

namespace eval ::ibis::legacy {
    # new, then ready after ibis_init, then bound after ibis_set_port
    variable stage new
    variable guid 0
    variable opened {}
    variable timeout 800
    variable log {}
    variable verbosity 0
    variable options [dict get $globals ibis_opt_t]
}

proc ::ibis::legacy::Option {name} {
    variable options
    Object_ibis_opt_t $options cget -$name
}

proc ::ibis::legacy::SetOption {name value} {
    variable options
    Object_ibis_opt_t $options configure -$name $value
}

proc ::ibis::legacy::Require {needed} {
    variable stage
    if {$stage eq "bound" || $stage eq $needed || $needed eq "new"} return
    set message "ibis was not yet initialized. please use"
    if {$stage eq "ready"} {
        set message " $message ibis_set_port"
    } elseif {$needed eq "ready"} {
        append message " ibis_init"
    } else {
        append message " ibis_init and then ibis_set_port"
    }
    throw {IBIS CLOSED} "$message before."
}

# The default file is shared by all users, so it is written only when a script names it.
proc ::ibis::legacy::OpenLog {} {
    variable options
    set first [lindex [dict get [Compiled ibis_opt_t] fields log_file] 0]
    if {[string index [Bytes $options] $first] eq "\0"} return
    switch -- [set path [Option log_file]] {
        - - stdout {return stdout}
        stderr {return stderr}
    }
    # A name that starts with | would be run.
    set channel [open [file join . $path] w]
    chan configure $channel -encoding utf-8 \
        -buffering [expr {[Option force_log_flush] ? "none" : "full"}]
    return $channel
}

proc ::ibis::legacy::Log {level text} {
    variable log
    variable verbosity
    if {$log ne "" && $level & $verbosity} {
        set now [clock microseconds]
        puts -nonewline $log [format {%s %06d [%X] 0x%02x -> %s} \
            [clock format [expr {$now / 1000000}] -format {%b %d %T}] [expr {$now % 1000000}] \
            [pid] $level $text]
    }
    return 0
}

proc ::ibis::legacy::Init {} {
    variable guid
    variable log
    variable stage
    variable verbosity
    if {$stage ne "new"} {return 0}
    set log [OpenLog]
    set verbosity [Option log_flags]
    set guid 0
    set stage ready
    return 0
}

# The port stays open, since new commands share it.
proc ::ibis::legacy::Exit {} {
    variable log
    variable stage new
    set channel $log
    set log {}
    if {$channel ni {{} stdout stderr}} {close $channel}
    return 0
}

proc ::ibis::legacy::SetVerbosity {level} {
    variable stage
    variable verbosity $level
    if {$stage eq "new"} {SetOption log_flags $level}
    return 0
}

proc ::ibis::legacy::SetTimeout {milliseconds} {
    variable timeout $milliseconds
    UpdateRequests
    return 0
}

proc ::ibis::legacy::LocalPorts {} {
    lmap port [ibis ports] {
        if {[dict get $port linklayer] eq "Ethernet"} continue
        format "0x%016llx 0x%04X %s %d" [dict get $port guid] [dict get $port lid] \
            [string toupper [dict get $port state]] [dict get $port port]
    }
}

# Makes the port with this GUID the default. The one before it is closed if it was opened here, and
# a script that was read-only stays so.
proc ::ibis::legacy::BindPort {wanted} {
    variable guid
    variable opened
    variable stage
    if {$wanted == 0} {ibis::refuse "no port has GUID 0"}
    set former [expr {[ibis::port::hasDefault] ? [ibis use] : ""}]
    if {$former eq "" || [dict get [ibis info] guid] != $wanted} {
        set options [list -ca {} -guid [format 0x%016llx $wanted]]
        if {$former ne "" && [ibis configure -readonly]} {lappend options -readonly 1}
        set port [ibis use [ibis open {*}$options]]
        if {$former ne "" && $former eq $opened} {$former close}
        set opened $port
    }
    set guid $wanted
    set stage bound
    return 0
}

proc ::ibis::legacy::BoundPort {} {
    variable guid
    format 0x%016llx $guid
}
