# Changes the SA's records, and shows the bytes of each kind of query.

source [file join [file dirname [info script]] common.tcl]
bind

set gid 0xfe80000000000000:[ibis_get_port]
sacMCMQuery configure -mgid 0xff12401bffff0000:0x99 -port_gid $gid -qkey 0xb1b -mtu 0x84 \
    -pkey 0xffff -rate 0x83 -scope_state 0x21
sacServiceQuery configure -service_id 0x1122 -service_gid $gid -service_pkey 0xffff \
    -service_lease 0xffffffff -service_name lab -service_data16 {1 2}
sacGuidQuery configure -lid [lidAt {} 1]
sacGuidInfo_guid_set [sacGuidQuery cget -guid_info] {0 0x77}

each show {
    set joined [sacMCMQuery set 0x130c7]
    sacMCMRec member -this $joined; member dump
    sacMCMQuery getTable 0x1
    sacMCMQuery set 0x1
    sacMCMQuery del 0x10003
    sacMCMQuery del 0x10003
    member obj_delete

    set service [sacServiceQuery set 0x57]
    string range [sacServiceRec_service_name_get $service] 0 2
    sacServiceRec_service_data16_get $service
    sacServiceQuery getTable 1
    sacServiceRec_delete $service 0x7
    sacServiceQuery delete 0x7
    sacServiceRec_obj_delete $service

    set guids [sacGuidQuery set 0x23]
    sacGuidInfo_guid_get [sacGuidRec_guid_info_get $guids]
    sacGuidQuery delete 0x23
    sacGuidRec_obj_delete $guids

    sacSmQuery getTable 0
    sacPortQuery configure -lid 2; sacPortQuery get 0x3
    sacSwQuery configure -lid 2; sacSwQuery get 0x1
    sacSLVlQuery configure -lid 2 -in_port_num 1 -out_port_num 2; sacSLVlQuery get 0x7
    sacLinkQuery getTable 0
    sacNodeQuery getTable 0
    sacLinkQuery configure -from_lid 2; sacLinkQuery get 0x1
}

# The old shell sent its own memory after a record, or after a text; only the rest is shown.
ibis_opts configure -sm_key 1
sacMCMQuery proxy_join_set 1
foreach {object size} {
    sacNodeQuery 44  sacPortQuery 68  sacSLVlQuery 16  sacSwQuery 24  sacLFTQuery 72
    sacSmQuery 25  sacLinkQuery 6  sacGuidQuery 72  sacServiceQuery 48  sacPKeyQuery 72
    sacPathQuery 64  sacVlArbQuery 72  sacMCMQuery 52
} {
    fill $object
    sends show [expr {56 + $size}] [list $object getTable 0x4000000000000001]
}
fill sacClassPortInfoQuery
sends show 256 {sacClassPortInfoQuery get}
