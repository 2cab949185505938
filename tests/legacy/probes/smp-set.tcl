# Changes the fabric by directed route and by LID, and reads the changes back.

source [file join [file dirname [info script]] common.tcl]
bind

set route {1 4 4}
set lid [lidAt $route 0]

foreach {object option value arguments} {
    smLftBlockMad  -lft          {1 2 3 4 255}    3
    smMftBlockMad  -mft          {0x6 0 0x18}     {0xc020 0}
    smPkeyTableMad -pkey_entry   {0xffff 0x8001}  {2 0}
    smSlVlTableMad -raw_vl_by_sl {0x10 0x32 0x54} {1 2}
} {
    foreach {way address other second} [list Dr $route Lid $lid Lid $lid Dr $route] {
        show [list $object configure $option [set value [lreverse $value]]]
        show [list $object setBy$way $address {*}$arguments]
        $object configure $option {}
        show [list $object getBy$other $second {*}$arguments]
        show [list $object cget $option]
    }
}

each show {
    smVlArbTableMad getByDr $route 1 1
    smVlArbTableMad setByLid $lid 2 3
    smVlArbTableMad getByDr $route 2 3; smVlArbTableMad cget -vl_entry
    smSwitchInfoMad getByLid $lid
    smSwitchInfoMad configure -lin_top 200
    smSwitchInfoMad setByDr $route
    smSwitchInfoMad getByLid $lid; smSwitchInfoMad dump
    smPortInfoMad getByDr $route 2
    smPortInfoMad configure -state_info1 0 -state_info2 0 -link_width_enabled 1
    smPortInfo_setByLid [smPortInfoMad cget -this] $lid 2
    smPortInfoMad dump
    smNodeDescMad configure -description renamed
    smNodeDescMad setByDr $route
    smNodeDescMad dump
    smGuidInfoMad setByLid $lid 0
    smNodeInfoMad setByDr $route
}
