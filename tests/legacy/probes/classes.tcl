# Every field of every class that has an object, through cget, configure and the flat accessors.

source [file join [file dirname [info script]] common.tcl]
bind

set nested {
    ni sacNodeInfo pi sacPortInfo smi sacSmInfo swi sacSwInfo slvt sacSlVlTbl pkt sacPKeyTbl
    gi sacGuidInfo
}

proc visit {object} {
    catch $object usage
    set class [lindex $usage 0]
    puts "$usage\n[options $object configure]"
    show "$object cget -this"
    # These were not packed, or were out of reach; see defects.test.
    if {[string match *_ntc_25* $class]} return
    fill $object
    foreach option [options $object cget] {
        if {"$class $option" eq "sacInformInfo -g_or_v"} continue
        show "$object cget $option"
        show "${class}_[string range $option 1 end]_get \[$object cget -this\]"
        set value [$object cget $option]
        if {[regexp {^([a-z]+):[0-9]+$} $value -> prefix]} {
            set inner [dict get $::nested $prefix]
        } elseif {![regexp {^_[0-9a-f]+_(\w+)_p$} $value -> inner]} {
            continue
        }
        visit [$inner the_$inner -this $value]
    }
}

foreach object [lsort [concat [info commands *Mad] [info commands sac*Query]]] {visit $object}

# A structure is set by copying another.
sacNodeQuery configure -lid [lidAt 1 0]
each show {
    set found [sacNodeQuery get 1]
    sacNodeRec record -this $found; record dump
    sacNodeQuery configure -node_info [record cget -node_info]
    the_sacNodeInfo dump
    record get 1
    set inner [record cget -node_info]; record delete
    sacNodeRec_lid_get $found
    sacNodeInfo_node_type_get $inner
    sacNodeQuery get 1

    ccSWCongestionLogMad configure -entry_list {{1 2 3 4}}
    ccSWCongestionLogMad configure -entry_list {{14 1 2 3 4} {0 5 6 7 8}}
    ccCACongestionLogMad configure -log_event {{1 2 3 4} {5 6 7 8}}
    ccCACongestionSettingMad configure -entry_list {}
    ccSWPortCongestionSettingMad configure -block {{31 1 2 3}}
    ccTableMad configure -entry_list {{1 2} {0 010}}
    sacServiceQuery configure -service_name {a b}
    sacVlArbQuery configure -vl_arb_tbl {}
}
each fails {
    ccCACongestionSettingMad configure -entry_list {{1 2 3}}
    ccCACongestionSettingMad configure -entry_list {{1 2 3 4} {1 1 2 3 4}}
    sacVlArbQuery configure -vl_arb_tbl {{0x1f 1}}
    sacVlArbQuery configure -vl_arb_tbl {1}
    sacLFTQuery configure -lft {1 2}
}
