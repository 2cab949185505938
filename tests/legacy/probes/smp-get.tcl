# Reads every subnet-management attribute by directed route and by LID.

source [file join [file dirname [info script]] common.tcl]

bind

# Tables are printed with cget, all other objects with dump.
proc contents {object} {
    set tables {
        smLftBlockMad -lft smMftBlockMad -mft smGuidInfoMad -guid
        smPkeyTableMad -pkey_entry smSlVlTableMad -raw_vl_by_sl smVlArbTableMad -vl_entry
    }
    if {[dict exists $tables $object]} {
        show [list $object cget [dict get $tables $object]]
    } else {
        show [list $object dump]
    }
}

foreach {route port isSwitch} {{} 1 0 {1} 0 1 {1 3 3} 0 1 {1 3 3 4 2 2} 1 0} {
    set lid [lidAt $route $port]
    puts "route {$route} is LID $lid"
    set reads {
        smNodeInfoMad {} smNodeDescMad {} smPortInfoMad 1 smGuidInfoMad 0
        smPkeyTableMad {0 0} smVlArbTableMad {1 1} smVlArbTableMad {1 3}
    }
    if {$isSwitch} {
        lappend reads smPortInfoMad 0 smPortInfoMad 4 smSwitchInfoMad {} \
            smLftBlockMad 0 smMftBlockMad {0xc000 0} smPkeyTableMad {2 0} \
            smSlVlTableMad {1 2}
    } else {
        lappend reads smSlVlTableMad {0 0}
    }
    foreach {object arguments} $reads {
        show [list $object getByDr $route {*}$arguments]
        contents $object
        show [list $object getByLid $lid {*}$arguments]
        contents $object
    }
}

foreach call [list {getByDr {}} [list getByLid [lidAt {} 1]]] {
    smSMInfoMad configure -guid 0 -sm_key 0 -pri_state 0
    show "smSMInfoMad $call"
    show {list [smSMInfoMad cget -guid] [smSMInfoMad cget -pri_state]}
}

# The same through flat commands.
set info [smNodeInfoMad cget -this]
show {smNodeInfo_getByDr $info {1 4}}
show {smNodeInfo_node_guid_get $info}
show {smNodeInfo_getByLid $info [lidAt 1 0]}
show {smNodeInfo_node_guid_get $info}

# A breadth-first walk of the whole fabric, in the manner of ibdiagnet.
set queue [list 1]
set seen {}
while {[llength $queue]} {
    set queue [lassign $queue route]
    if {[smNodeInfoMad getByDr $route]} {
        puts "no answer at {$route}"
        continue
    }
    set node [smNodeInfoMad dump]
    if {[dict get $node -node_guid] in $seen} continue
    lappend seen [dict get $node -node_guid]
    set isSwitch [expr {[dict get $node -node_type] == 2}]
    smNodeDescMad getByDr $route
    puts [list [smNodeDescMad cget -description] [dict get $node -port_guid] \
        [lidAt $route [expr {!$isSwitch}]] $route]
    for {set port 1} {$isSwitch && $port <= [dict get $node -num_ports]} {incr port} {
        lappend queue [concat $route $port]
    }
}
puts "[llength $seen] nodes"
