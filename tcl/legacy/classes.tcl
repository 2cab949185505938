# The old classes. Each field has its old name, then where it is: the field of our layout in whose
# first byte it starts, "+" for just after the one before, or an offset in bytes. A type (see
# values.tcl) follows where it is not that layout field's own, widened to whole bytes.
#   -layout    our attribute, which also gives the id to send
#   -when      the variant of that layout
#   -object    the global object, and for the SA its number
#   -prefix    of SA handles
#   -modifier  the arguments of its methods, and their shifts in the attribute modifier
#   -dump      "bare" leaves out the field's name
#   -mask      0 if its SA methods take no component mask

apply {{} {
    Class ibis_opt_t -object ibis_opts {
        single_thread {+ boolean}  force_log_flush {+ boolean}  log_flags {+ u8}
        log_file {+ {path 4096 /var/cache/ibutils/ibis.log}}
        sm_key {+ u64}  m_key {+ u64}  v_key {+ u64}
    }

    # Subnet management

    set smp {getByDr setByDr getByLid setByLid}
    Class smNodeDesc -layout NodeDescription -object smNodeDescMad -methods $smp {
        description NodeString
    }
    Class smNodeInfo -layout NodeInfo -object smNodeInfoMad -methods $smp {
        base_version BaseVersion  class_version ClassVersion  node_type NodeType
        num_ports NumPorts  sys_guid SystemImageGUID  node_guid NodeGUID  port_guid PortGUID
        partition_cap PartitionCap  device_id DeviceID  revision Revision
        port_num_vendor_id {LocalPortNum u32}
    }
    Class smSwInfo -layout SwitchInfo -object smSwitchInfoMad -methods $smp {
        lin_cap LinearFDBCap  rand_cap RandomFDBCap  mcast_cap MulticastFDBCap
        lin_top LinearFDBTop  def_port DefaultPort  def_mcast_pri_port DefaultMulticastPrimaryPort
        def_mcast_not_port DefaultMulticastNotPrimaryPort  life_state LifeTimeValue
        lids_per_port LIDsPerPort  enforce_cap PartitionEnforcementCap  flags InboundEnforcementCap
    }
    Class smGuidInfo -layout GUIDInfo -object smGuidInfoMad -methods $smp -modifier {blockNum 0} {
        guid GUID
    }
    Class smPortInfo -layout PortInfo -object smPortInfoMad -methods $smp -modifier {portNum 0} {
        m_key M_Key  subnet_prefix GIDPrefix  base_lid LID  master_sm_base_lid MasterSMLID
        capability_mask CapabilityMask  diag_code DiagCode  m_key_lease_period M_KeyLeasePeriod
        local_port_num LocalPortNum  link_width_enabled LinkWidthEnabled
        link_width_supported LinkWidthSupported  link_width_active LinkWidthActive
        state_info1 PortState  state_info2 PortPhysicalState  mkey_lmc LMC
        link_speed LinkSpeedActive  mtu_smsl NeighborMTU  vl_cap VLCap  vl_high_limit VLHighLimit
        vl_arb_high_cap VLArbitrationHighCap  vl_arb_low_cap VLArbitrationLowCap  mtu_cap MTUCap
        vl_stall_life VLStallCount  vl_enforce OperationalVLs  m_key_violations M_KeyViolations
        p_key_violations P_KeyViolations  q_key_violations Q_KeyViolations  guid_cap GUIDCap
        subnet_timeout SubnetTimeOut  resp_time_value RespTimeValue  error_threshold LocalPhyErrors
    }
    Class smPkeyTable -layout P_KeyTable -object smPkeyTableMad -methods $smp -dump bare \
        -modifier {portNum 16 blockNum 0} {pkey_entry P_Key}
    Class smSlVlTable -layout SLtoVLMappingTable -object smSlVlTableMad -methods $smp -dump bare \
        -modifier {inPortNum 8 outPortNum 0} {raw_vl_by_sl {VL {array 1 8}}}
    Class smVlArbTable -layout VLArbitrationTable -object smVlArbTableMad -methods $smp -dump bare \
        -modifier {portNum 0 block 16} {vl_entry {VL {arbitration x}}}
    Class smLftBlock -layout LinearForwardingTable -object smLftBlockMad -methods $smp -dump bare \
        -modifier {blockNum 0} {lft Port}
    Class smMftBlock -layout MulticastForwardingTable -object smMftBlockMad -methods $smp \
        -dump bare -modifier {startLid 0 startPort 28} {mft PortMask}
    Class smSMInfo -layout SMInfo -object smSMInfoMad -methods $smp {
        guid GUID  sm_key SM_Key  act_count ActCount  pri_state Priority
    }

    # The arms of a union are placed from the start of the object that holds it.

    Class smNotice -layout Notice -object smNoticeMad -methods {trapByDr trapByLid} {
        generic_type Type  issuer_lid IssuerLID  toggle_count NoticeCount  issuer_gid {64 gid}
        g_or_v {0 {union smNotice_g_or_v}}  data_details {0 {union smNotice_data_details}}
    }
    Class smNotice_g_or_v {
        generic {0 {union smNotice_g_or_v_generic}}  vend {0 {union smNotice_g_or_v_vend}}
    }
    Class smNotice_g_or_v_generic -layout Notice {
        prod_type_msb {ProducerType u8}  prod_type_lsb {+ u16}  trap_num TrapNumber
    }
    Class smNotice_g_or_v_vend -layout Notice {
        vend_id_msb {VendorID u8}  vend_id_lsb {+ u16}  dev_id DeviceID
    }
    foreach {arm trap fields} {
        raw_data    128 {details DataDetails}
        ntc_64_67   64  {res {DataDetails {array 1 6}}  gid GIDADDR}
        ntc_128     128 {sw_lid LIDADDR}
        ntc_129_131 129 {pad {DataDetails u16}  lid LIDADDR  port_num PORTNO}
        ntc_144     144 {
            pad1 {DataDetails u16}  lid LIDADDR  pad2 {+ u16}  new_cap_mask CAPABILITYMASK
        }
        ntc_145     145 {
            pad1 {DataDetails u16}  lid LIDADDR  pad2 {+ u16}  new_sys_guid SYSTEMIMAGEGUID
        }
        ntc_256     256 {
            pad1 {DataDetails u16}  lid LIDADDR  pad2 DRSLID  method METHOD  pad3 {+ u8}
            attr_id ATTRIBUTEID  attr_mod ATTRIBUTEMODIFIER  mkey MKEY  dr_slid {+ u8}
            dr_trunc_hop DRHopCount  dr_rtn_path DRNoticeReturnPath
        }
        ntc_257_258 257 {
            pad1 {DataDetails u16}  lid1 LIDADDR1  lid2 LIDADDR2  key KEY  sl SL  qp1 QP1  qp2 QP2
            gid1 GIDADDR1  gid2 GIDADDR2
        }
        ntc_259     259 {
            data_valid DataValid  lid1 LIDADDR1  lid2 LIDADDR2  key PKEY  sl SL  qp1 QP1
            qp2_msb {QP2 u8}  qp2_lsb {+ u16}  gid1 GIDADDR1  gid2 GIDADDR2
            sw_lid SWLIDADDR  port_no PORTNO
        }
    } {
        Class smNotice_data_details_$arm -layout Notice -when [list TrapNumber $trap] $fields
        lappend arms $arm [list 0 [list union smNotice_data_details_$arm]]
    }
    Class smNotice_data_details $arms

    # Subnet administration

    Class sacNodeInfo -layout NodeInfo -prefix ni -methods delete [FieldsOf smNodeInfo]
    Class sacPortInfo -layout PortInfo -prefix pi -methods delete [FieldsOf smPortInfo]
    Class sacSmInfo -layout SMInfo -prefix smi -methods delete [FieldsOf smSMInfo]
    Class sacSwInfo -layout SwitchInfo -prefix swi -methods delete [FieldsOf smSwInfo]
    Class sacGuidInfo -layout GUIDInfo -prefix gi -methods delete [FieldsOf smGuidInfo]
    Class sacSlVlTbl -layout SLtoVLMappingTable -prefix slvt [FieldsOf smSlVlTable]
    Class sacPKeyTbl -layout P_KeyTable -prefix pkt [FieldsOf smPkeyTable]

    set query {get getTable delete}
    set change {get set getTable delete obj_delete}
    Class sacNodeRec -layout NodeRecord -prefix nr -object {sacNodeQuery 2} -methods $query {
        lid LID  node_info {BaseVersion {nested sacNodeInfo}}  node_desc NodeString
    }
    Class sacPortRec -layout PortInfoRecord -prefix pir -object {sacPortQuery 4} -methods $query {
        lid EndportLID  port_num PortNum  port_info {M_Key {nested sacPortInfo}}
    }
    Class sacSmRec -layout SMInfoRecord -prefix smir -object {sacSmQuery 6} -methods $query {
        lid LID  sm_info {GUID {nested sacSmInfo}}
    }
    Class sacSwRec -layout SwitchInfoRecord -prefix swir -object {sacSwQuery 8} -methods $query {
        lid LID  switch_info {LinearFDBCap {nested sacSwInfo}}
    }
    Class sacPathRec -layout PathRecord -prefix path -object {sacPathQuery 9} -methods $query {
        service_id ServiceID  dgid DGID  sgid SGID  dlid DLID  slid SLID
        hop_flow_raw {RawTraffic u32}  tclass TClass  num_path NumbPath  pkey P_Key
        qos_class_sl QoSClass  mtu MTU  rate Rate  pkt_life PacketLifeTime  preference Preference
    }
    Class sacLinkRec -layout LinkRecord -prefix link -object {sacLinkQuery 10} -methods $query {
        from_lid FromLID  from_port_num FromPort  to_port_num ToPort  to_lid ToLID
    }
    Class sacLFTRec -layout LinearForwardingTableRecord -prefix lft -object {sacLFTQuery 11} \
        -methods $query {lid LID  block_num BlockNum  lft {Port routes}}
    Class sacMCMRec -layout MCMemberRecord -prefix mcm -object {sacMCMQuery 12} \
        -methods {get getTable set del proxy_join_get proxy_join_set obj_delete} {
        mgid MGID  port_gid PortGID  qkey Q_Key  mlid MLID  mtu MTU  tclass TClass  pkey P_Key
        rate Rate  pkt_life PacketLifeTime  sl_flow_hop {SL u32}  scope_state Scope
    }
    Class sacClassPortInfo -layout ClassPortInfo -prefix cpi -object {sacClassPortInfoQuery 13} \
        -methods {get delete} -mask 0 {
        base_ver BaseVersion  class_ver ClassVersion  cap_mask CapabilityMask
        cap_mask2_resp_time CapabilityMask2  redir_gid RedirectGID
        redir_tc_sl_fl {RedirectTC u32}  redir_lid RedirectLID  redir_pkey RedirectP_Key
        redir_qp {+ u32}  redir_qkey RedirectQ_Key  trap_gid TrapGID
        trap_tc_sl_fl {TrapTC u32}  trap_lid TrapLID  trap_pkey TrapP_Key
        trap_hop_qp {TrapHL u32}  trap_qkey TrapQ_Key
    }
    Class sacInformInfo -layout InformInfo -prefix info -object {sacInformInfoQuery 14} \
        -methods {set delete} -mask 0 {
        gid GID  lid_range_begin LIDRangeBegin  lid_range_end LIDRangeEnd  reserved1 {+ u16}
        is_generic IsGeneric  subscribe Subscribe  trap_type Type
        g_or_v {0 {union sacInformInfo_g_or_v}}
    }
    Class sacInformInfo_g_or_v {
        generic {0 {union sacInformInfo_g_or_v_generic}}  vend {0 {union sacInformInfo_g_or_v_vend}}
    }
    Class sacInformInfo_g_or_v_generic -layout InformInfo {
        trap_num TrapNumber  qpn_resp_time_val {QPN u32}  reserved2 {+ u8}
        node_type_msb {ProducerType u8}  node_type_lsb {+ u16}
    }
    Class sacInformInfo_g_or_v_vend -layout InformInfo {
        dev_id DeviceID  qpn_resp_time_val {QPN u32}  reserved2 {+ u8}
        vendor_id_msb {VendorID u8}  vendor_id_lsb {+ u16}
    }
    Class sacServiceRec -layout ServiceRecord -prefix svc -object {sacServiceQuery 15} \
        -methods $change {
        service_id ServiceID  service_gid ServiceGID  service_pkey ServiceP_Key
        resv {+ u16}  service_lease ServiceLease  service_key {ServiceKey {array 1 16}}
        service_name ServiceName  service_data8 ServiceData8  service_data16 ServiceData16
        service_data32 ServiceData32  service_data64 ServiceData64
    }
    Class sacSlVlRec -layout SLtoVLMappingTableRecord -prefix slvr -object {sacSLVlQuery 17} \
        -methods $query {
        lid LID  in_port_num InputPortNum  out_port_num OutputPortNum  resv {+ u32}
        slvl_tbl {VL {nested sacSlVlTbl}}
    }
    Class sacVlArbRec -layout VLArbitrationTableRecord -prefix vlarb -object {sacVlArbQuery 18} \
        -methods $query {
        lid LID  port_num OutputPortNum  block_num BlockNum  reserved {+ u32}
        vl_arb_tbl {VL {arbitration X}}
    }
    Class sacPKeyRec -layout P_KeyTableRecord -prefix pkr -object {sacPKeyQuery 20} \
        -methods $query {
        lid LID  block_num BlockNum  port_num PortNum  reserved1 {+ u8}
        reserved2 {+ u16}  pkey_tbl {P_Key {nested sacPKeyTbl}}
    }
    Class sacGuidRec -layout GUIDInfoRecord -prefix gr -object {sacGuidQuery 22} -methods $change {
        lid LID  block_num BlockNum  resv {+ u8}  reserved {+ u32}
        guid_info {GUID {nested sacGuidInfo}}
    }

    # Congestion control. The ib_* classes are the rows of its tables.

    Class ib_cong_log_event_sw_t -layout CongestionLogEventSwitch {
        slid SLID  dlid DLID  sl {SL u32}  time_stamp Timestamp
    }
    Class ib_cong_log_event_ca_t -layout CongestionLogEventCA {
        local_qp_resv0 {+ u32}  remote_qp_sl_service_type {+ u32}
        remote_lid {+ u16}  resv1 {+ u16}  time_stamp Timestamp_CN_Entry
    }
    Class ib_sw_port_cong_setting_element_t {
        valid_ctrl_type_res_threshold {+ u8}  packet_size {+ u8}
        cong_param {+ u16}
    }
    Class ib_ca_cong_entry_t {
        ccti_timer {+ u16}  ccti_increase {+ u8}  trigger_threshold {+ u8}
        ccti_min {+ u8}  resv0 {+ u8}  resv1 {+ u16}
    }
    Class ib_cc_tbl_entry_t {shift_multiplier {+ u16}}

    set both {getByLid setByLid}
    Class ccClassPortInfo -layout ClassPortInfo -object ccClassPortInfoMad -methods $both \
        [FieldsOf sacClassPortInfo]
    Class ccNotice -layout CCNotice -object ccNoticeMad -methods trapByLid {
        generic_type Type  generic__prod_type_msb {ProducerType u8}
        generic__prod_type_lsb {+ u16}  generic__trap_num TrapNumber  issuer_lid IssuerLID
        toggle_count NoticeCount  ntc0__source_lid LIDADDR  ntc0__method METHOD
        ntc0__resv0 {+ u8}  ntc0__attr_id ATTRIBUTEID  ntc0__resv1 {+ u16}
        ntc0__attr_mod ATTRIBUTEMODIFIER  ntc0__qp {+ u32}  ntc0__cc_key CC_KEY
        ntc0__source_gid GIDADDR  ntc0__padding {+ {array 1 14}}  issuer_gid IssuerGID
    }
    Class ccCongestionInfo -layout CongestionInfo -object ccCongestionInfoMad -methods getByLid {
        cong_info {CongestionInfo u8}  resv {+ u8}  ctrl_table_cap ControlTableCap
    }
    Class ccCongestionKeyInfo -layout CongestionKeyInfo -object ccCongestionKeyInfoMad \
        -methods $both {
        cc_key CC_Key  protect_bit {CC_KeyProtectBit u16}  lease_period CC_KeyLeasePeriod
        violations CC_KeyViolations
    }
    Class ccSWCongestionLog -layout CongestionLog -when {LogType 1} -object ccSWCongestionLogMad \
        -methods getByLid {
        log_type LogType  cong_flags CongestionFlags  event_counter LogEventsCounter
        time_stamp CurrentTimeStamp  port_map PortMap
        entry_list {CongestionEntryList {rows ib_cong_log_event_sw_t 15 #}}
    }
    Class ccCACongestionLog -layout CongestionLog -when {LogType 2} -object ccCACongestionLogMad \
        -methods getByLid {
        log_type LogType  cong_flags CongestionFlags  event_counter ThresholdEventCounter
        event_map ThresholdCongestionEventMap  resv {+ u16}  time_stamp CurrentTimeStamp
        log_event {CongestionLogEvent {rows ib_cong_log_event_ca_t 13 #}}
    }
    Class ccSWCongestionSetting -layout SwitchCongestionSetting -object ccSWCongestionSettingMad \
        -methods $both {
        control_map Control_Map  victim_mask Victim_Mask  credit_mask Credit_Mask
        threshold_resv Threshold  packet_size Packet_Size
        cs_threshold_resv {CS_Threshold u16}  cs_return_delay CS_ReturnDelay
        marking_rate Marking_Rate
    }
    Class ccSWPortCongestionSetting -layout SwitchPortCongestionSetting \
        -object ccSWPortCongestionSettingMad -methods $both -modifier {block 0} {
        block {Valid {rows ib_sw_port_cong_setting_element_t 32 #}}
    }
    Class ccCACongestionSetting -layout CACongestionSetting -object ccCACongestionSettingMad \
        -methods $both {
        port_control Port_Control  control_map Control_Map
        entry_list {CCTI_Timer {rows ib_ca_cong_entry_t 16 SL}}
    }
    Class ccTable -layout CongestionControlTable -object ccTableMad -methods $both \
        -modifier {sn 0} {
        ccti_limit CCTI_Limit  resv {+ u16}
        entry_list {CCT_Shift {rows ib_cc_tbl_entry_t 64 #}}
    }
    Class ccTimeStamp -layout TimeStamp -object ccTimeStampMad -methods getByLid {value TimeStamp}
} ::ibis::legacy}
