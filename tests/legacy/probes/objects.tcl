# Objects without traffic: initial state, value formats, wrappers, flat accessors.

source [file join [file dirname [info script]] common.tcl]

bind

foreach object {
    smNodeInfoMad smNodeDescMad smPortInfoMad smSwitchInfoMad smSMInfoMad
    sacLinkQuery sacPathQuery sacMCMQuery sacClassPortInfoQuery
    ccClassPortInfoMad ccCongestionInfoMad ccCongestionKeyInfoMad ccTimeStampMad
} {
    show [list $object dump]
}
foreach {object field} {
    smLftBlockMad -lft smMftBlockMad -mft smGuidInfoMad -guid
    smPkeyTableMad -pkey_entry smSlVlTableMad -raw_vl_by_sl smVlArbTableMad -vl_entry
} {
    show [list $object cget $field]
}

# Scalars, strings, GIDs and arrays.
show {smNodeInfoMad configure -node_type 0x2 -device_id 0xc738 -revision 4294967295}
show {smNodeInfoMad configure -node_guid 0xfedcba9876543210 -port_guid 2c9000100d051}
show {smNodeInfoMad dump}
show {smNodeDescMad configure -description {rack 7 leaf}}
show {smNodeDescMad cget -description}
show {smNodeDescMad dump}
show {sacPathQuery configure -dgid 0xfe80000000000000:0x2c9000100d051 -sgid fe80:1}
show {list [sacPathQuery cget -dgid] [sacPathQuery cget -sgid]}
show {smLftBlockMad configure -lft {1 0x2 255}}
show {smLftBlockMad cget -lft}
show {smPkeyTableMad configure -pkey_entry {0xffff 32769}}
show {smPkeyTableMad cget -pkey_entry}
show {smGuidInfoMad configure -guid {0x0002c9000100d051 0x7}}
show {smGuidInfoMad cget -guid}
show {sacServiceQuery configure -service_data32 {1 0xffffffff}}
show {sacServiceQuery cget -service_data32}
show {sacVlArbQuery configure -vl_arb_tbl {{1 10} {0xe 0xfe}}}
show {sacVlArbQuery cget -vl_arb_tbl}
show {sacLFTQuery cget -lft}

# Congestion-control tables accept plain rows or rows led by an index.
show {ccTableMad configure -entry_list {1 2 0x4003}; ccTableMad cget -entry_list}
show {ccTableMad configure -entry_list {{63 7}}; ccTableMad cget -entry_list}
show {ccCACongestionSettingMad configure -entry_list {{2 100 1 2 3}}}
show {ccSWPortCongestionSettingMad configure -block {{0x81 4 500}}}
show {ccSWCongestionSettingMad configure -victim_mask {0xff 1}}

# A class command gives a second name to existing storage.
show {smNodeInfo view -this [smNodeInfoMad cget -this]}
show {view configure -num_ports 36}
show {smNodeInfoMad cget -num_ports}
show {expr {[view cget -this] eq [smNodeInfoMad cget -this]}}
fails {smNodeInfo view -this [smNodeInfoMad cget -this]}
fails {smNodeInfo other -this junk}
fails {smPortInfo other -this [smNodeInfoMad cget -this]}
show {rename view {}; smNodeInfoMad cget -num_ports}

# Flat accessors.
set info [smNodeInfoMad cget -this]
show {smNodeInfo_partition_cap_set $info 0x80}
show {smNodeInfo_partition_cap_get $info}
show {smNodeInfo_node_guid_get $info}
show {smSwInfo_lin_top_set [smSwitchInfoMad cget -this] 49151; smSwitchInfoMad cget -lin_top}
fails {smPortInfo_base_lid_get $info}
fails {smNodeInfo_node_guid_get}

# Nested members; the arms of a union share their bytes.
set generic [smNotice_g_or_v_generic_get [smNoticeMad cget -g_or_v]]
set vendor [smNotice_g_or_v_vend_get [smNoticeMad cget -g_or_v]]
show {smNotice_g_or_v_generic_trap_num_set $generic 128}
show {smNotice_g_or_v_vend_dev_id_get $vendor}
set details [smNoticeMad cget -data_details]
show {smNotice_data_details_ntc_128_sw_lid_set [smNotice_data_details_ntc_128_get $details] 0x1234}
show {smNotice_data_details_raw_data_details_get [smNotice_data_details_raw_data_get $details]}
show {sacNodeInfo inner -this [sacNodeQuery cget -node_info]}
show {inner configure -node_type 2}
show {sacNodeInfo_node_type_get [sacNodeRec_node_info_get [sacNodeQuery cget -this]]}
show {sacMCMQuery proxy_join_set 1; sacMCMQuery proxy_join_get}

# ibdiagnet learns the fields of a record from the error of a bare cget.
foreach object {sacMCMQuery smPortInfoMad sacNodeQuery} {
    puts "$object cget -> [catch {$object cget} fields] <[list {*}[lindex $fields 0]]>"
}

fails {smNodeInfoMad}
fails {smNodeInfoMad no_such_method}
fails {smNodeInfoMad cget -no_such_field}
fails {smNodeInfoMad configure -no_such_field 1}
fails {smNodeInfoMad configure -node_type}
