# The texts of errors, before a port is bound and after.

source [file join [file dirname [info script]] common.tcl]

each show {
    ibis_opts dump
    smNodeInfoMad getByDr 1
    smNodeInfoMad getByDr
    smNodeInfoMad cget -this
    smNodeInfoMad cget -node_type
    smNodeInfoMad configure -node_type 1
    smNodeInfo early -this [smNodeInfoMad cget -this]
    pmMultiMaxGet
    ibis_get_local_ports_info
    ibis_puts 1 text
    ibis_exit
    ibis_opts configure -log_file /dev/null
    ibis_init
    smNodeInfoMad getByDr 1
    ibis_set_verbosity 3; ibis_opts cget -log_flags
    ibis_set_port [lindex [ibis_get_local_ports_info] 0 0]

    smNodeInfoMad
    smNodeInfoMad {}
    smNodeInfoMad cget -node
    smNodeInfoMad cget node_type
    smNodeInfoMad cget -node_type -num_ports
    smNodeInfoMad c -node_type
    smNodeInfoMad co -node_type 4
    smNodeInfoMad cg -node_type
    smNodeInfoMad configurex -node_type 5
    smNodeInfoMad du
    smNodeInfoMad dump 1
    smNodeInfoMad getByD 1
    smNodeInfoMad delete
    smNodeInfoMad configure -node_type 3 -num_ports
    smNodeInfoMad configure -num_ports 3 -this 1
    smNodeInfoMad dump
    smNodeInfoMad configure -node_type { 7 }
    smNodeInfoMad configure -node_type 010
    smNodeInfoMad configure -node_type +3
    smNodeInfoMad configure -node_guid {0X12 }
    smNodeInfoMad configure -node_guid 10
    smNodeDescMad configure -description "\u0153 \{\[\$"
    smNoticeMad configure -g_or_v 1
    sacPathQuery configure -dgid { 1 : 2}
    smGuidInfoMad configure -guid {010 10}
    smGuidInfoMad dump
    smNodeInfo
    smNodeInfo name
    smNodeInfo name -this
    smNodeInfo name -this junk
    smNodeInfo puts -this [smNodeInfoMad cget -this]
    smNodeInfo -this [smNodeInfoMad cget -this]
    [smNodeInfoMad cget -this] cget -num_ports
    namespace eval inner {smNodeInfo outer -this [smNodeInfoMad cget -this]}; info commands outer
    smNodeInfo_node_type_get junk
    smNodeInfo_node_type_get smNodeInfoMad
    smNodeInfo_node_type_get [smPortInfoMad cget -this]
    smNodeInfo_node_type_get "[smNodeInfoMad cget -this] "
    smNodeInfo_node_type_get ni:1
    sacNodeRec_lid_get nr:999
    sacNodeRec_lid_get {nr:2 nr:4 }
    sacNodeRec_node_info_set nr:2 junk

    smNodeInfoMad getByLid 0
    smNodeInfoMad getByLid 0xc000
    smNodeInfoMad getByDr 2
    smNodeInfoMad getByDr {1 255}
    smNodeInfoMad getByDr {01 03}; smNodeInfoMad dump
    smMftBlockMad getByDr 1 0xc001 0
    smMftBlockMad getByDr 1 0xc000 1
    pmGetPortCounters 0 1
    pmGetPortCountersMulti 2 {0 0xc000} {1 1}
    llength [pmGetPortCountersMulti 1 {1 2} {1 1}]
    crDestroy

    rename smNodeInfoMad original
    proc smNodeInfoMad {args} {list wrapped [original {*}$args]}
    smNodeInfoMad getByDr 1

    ibis_exit
    ibis_get_port
    ibis_get_local_ports_info
    original cget -node_type
    ibis_init
    ibis_get_port
}
fails {pmGetPortCountersMulti 0 {} {}}
