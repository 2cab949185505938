# Package, options, constants and the order of start-up calls.

source [file join [file dirname [info script]] common.tcl]

show {catch {package present ibis}}
foreach option {single_thread force_log_flush log_flags sm_key m_key v_key} {
    show [list ibis_opts cget -$option]
}
foreach name {
    IBIS_LOG_NONE IBIS_LOG_ERROR IBIS_LOG_INFO IBIS_LOG_VERBOSE IBIS_LOG_DEBUG
    IBIS_LOG_FUNCS IBIS_LOG_FRAMES
} {
    puts "$name [set $name]"
}
foreach name {
    IB_NR_COMPMASK_LID IB_NR_COMPMASK_NODEGUID IB_PIR_COMPMASK_PORTNUM
    IB_PR_COMPMASK_SGID IB_PR_COMPMASK_DLID IB_MCR_COMPMASK_JOIN_STATE
    IB_SR_COMPMASK_SID IB_GIR_COMPMASK_GID7
} {
    puts "$name [format 0x%llx [set $name]]"
}
fails {set IBIS_LOG_ERROR 7}

show {ibis_opts configure -log_file /dev/null}
show {ibis_opts configure -m_key 0x1122334455667788 -v_key abc -sm_key 0xffffffffffffffff}
show {ibis_opts configure -force_log_flush FALSE}
show {ibis_set_verbosity 3}
show {ibis_opts dump}
show {ibis_opt_t_m_key_get [ibis_opts cget -this]}
show {ibis_opt_t_m_key_set [ibis_opts cget -this] 0}
show {ibis_opt_t alias -this [ibis_opts cget -this]}
show {alias configure -v_key 0 -sm_key 0 -force_log_flush TRUE -log_flags 1}
show {ibis_opts dump}
fails {ibis_opts cget -no_such_option}
fails {ibis_opts configure -no_such_option 1}
fails {ibis_opts configure -m_key}

show {ibis_get_port}
show {ibis_set_transaction_timeout 1000}
fails {ibis_get_local_ports_info}
fails {smNodeInfoMad getByDr 1}
fails {pmGetPortCounters 1 1}
show {ibis_init}
show {ibis_get_local_ports_info}
fails {smNodeInfoMad getByDr 1}
fails {sacNodeQuery get 0x1}
show {ibis_set_port [lindex [ibis_get_local_ports_info] 0 0]}
show {ibis_get_port}
show {smNodeInfoMad getByDr 1}
show {ibis_puts $IBIS_LOG_ERROR {a line for the log}}
show {list [pmMultiMaxGet] [vsMultiMaxGet] [crMultiMaxGet]}
show {ibis_exit}
fails {smNodeInfoMad getByDr 1}
