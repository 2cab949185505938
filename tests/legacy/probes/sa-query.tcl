# Subnet-administration queries. Every answer fits in one datagram, because
# the simulator does not reassemble longer ones.

source [file join [file dirname [info script]] common.tcl]

# Runs a query and prints the named fields of each record, sorted, through
# the flat accessors. A field written member/class prints the nested record,
# and member/class/field prints one field of it.
proc records {class fields script} {
    set rows {}
    foreach handle [uplevel #0 $script] {
        set row [lindex [split $handle :] 0]
        foreach field $fields {
            lassign [split $field /] member inner table
            set value [${class}_${member}_get $handle]
            if {$table ne ""} {
                set value "[lindex [split $value :] 0] [${inner}_${table}_get $value]"
            } elseif {$inner ne ""} {
                $inner nested -this $value
                set value "[lindex [split $value :] 0] [nested dump]"
                regsub -- {-act_count [0-9]+} $value {-act_count N} value
                rename nested {}
            }
            append row " $member <$value>"
        }
        lappend rows $row
    }
    puts "$script -> [llength $rows] records"
    foreach row [lsort $rows] {puts "  $row"}
}

bind

set host [lidAt {} 1]
set leaf [lidAt 1 0]
set far [lidAt {1 3 3 4 2 2} 1]

set fields {lid node_desc node_info/sacNodeInfo}
sacNodeQuery configure -lid $leaf
records sacNodeRec $fields {sacNodeQuery get 0x1}
records sacNodeRec $fields {sacNodeQuery getTable $IB_NR_COMPMASK_LID}
sacNodeInfo_node_guid_set [sacNodeQuery cget -node_info] 0x200010
records sacNodeRec $fields {sacNodeQuery getTable 0x80}
records sacNodeRec $fields {sacNodeRec_getTable [sacNodeQuery cget -this] 0x80}
sacNodeQuery configure -lid 999
show {sacNodeQuery get 0x1}
show {sacNodeQuery getTable 0x1}

sacPortQuery configure -lid $leaf -port_num 3
records sacPortRec {lid port_num port_info/sacPortInfo} {sacPortQuery get 0x3}
sacPortQuery configure -lid $far
records sacPortRec {lid port_num port_info/sacPortInfo} {sacPortQuery getTable 0x1}

records sacSmRec {lid sm_info/sacSmInfo} {sacSmQuery getTable 0}

sacSwQuery configure -lid $leaf
records sacSwRec {lid switch_info/sacSwInfo} {sacSwQuery get 0x1}

set fields {from_lid from_port_num to_port_num to_lid}
sacLinkQuery configure -from_lid $leaf -from_port_num 3
records sacLinkRec $fields {sacLinkQuery getTable 0x1}
records sacLinkRec $fields {sacLinkQuery get 0x3}

set fields {dgid sgid dlid slid hop_flow_raw num_path pkey qos_class_sl mtu rate pkt_life}
sacPathQuery configure -slid $host -dlid $far
records sacPathRec $fields {sacPathQuery get 0x30}
sacPathQuery configure -sgid 0xfe80000000000000:[ibis_get_port]
set mask [format 0x%x [expr {$IB_PR_COMPMASK_SGID | $IB_PR_COMPMASK_DLID}]]
records sacPathRec $fields {sacPathQuery getTable $mask}

sacLFTQuery configure -lid $leaf -block_num 0
records sacLFTRec {lid block_num lft} {sacLFTQuery get 0x3}

records sacMCMRec {mgid qkey mlid mtu pkey rate sl_flow_hop scope_state} {sacMCMQuery getTable 0}

records sacClassPortInfo {base_ver class_ver cap_mask cap_mask2_resp_time redir_qp redir_qkey} \
    {sacClassPortInfoQuery get}

sacSLVlQuery configure -lid $leaf -in_port_num 1 -out_port_num 2
records sacSlVlRec {lid in_port_num out_port_num slvl_tbl/sacSlVlTbl/raw_vl_by_sl} \
    {sacSLVlQuery getTable 0x7}

sacVlArbQuery configure -lid $leaf -port_num 1 -block_num 1
records sacVlArbRec {lid port_num block_num vl_arb_tbl} {sacVlArbQuery getTable 0x7}

# OpenSM gives out P_Key tables only to a requester that shows its SM_Key.
ibis_opts configure -sm_key 1
sacPKeyQuery configure -lid $far -block_num 0
records sacPKeyRec {lid block_num port_num pkey_tbl/sacPKeyTbl/pkey_entry} \
    {sacPKeyQuery getTable 0x3}
ibis_opts configure -sm_key 0

sacGuidQuery configure -lid $far -block_num 0
records sacGuidRec {lid block_num guid_info/sacGuidInfo/guid} {sacGuidQuery getTable 0x3}

# The life of a handle.
sacLinkQuery configure -from_lid $leaf -from_port_num 4
set found [sacLinkQuery get 0x3]
show {regexp {^link:[0-9]+ $} $found}
show {sacLinkRec record -this [lindex $found 0]}
show {record dump}
show {record configure -to_lid 77; sacLinkRec_to_lid_get $found}
show {sacLinkQuery dump}
show {record delete}
rename record {}
show {sacLinkRec_delete [lindex [sacLinkQuery get 0x3] 0]}
