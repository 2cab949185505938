# Return codes: success, silence, refusal by the node, and caller mistakes.

source [file join [file dirname [info script]] common.tcl]

bind

set host [lidAt {} 1]
set leaf [lidAt 1 0]

# Silence gives 6 and leaves the object as it was.
show {smNodeInfoMad getByDr 1}
show {smNodeInfoMad getByDr {1 9}}
show {smNodeInfoMad getByLid 999}
show {smNodeInfoMad dump}
show {smLftBlockMad setByLid 999 0}
show {smSMInfoMad getByDr 1}
show {ccClassPortInfoMad getByLid 999}
show {ccCongestionKeyInfoMad setByLid 999}

# A refusal gives the MAD status; by directed route bit 15 is set as well.
show {smPortInfoMad getByDr 1 9}
show {smPortInfoMad getByLid $leaf 9}
show {smSwitchInfoMad getByDr {}}
show {smSwitchInfoMad getByLid $host}
show {smLftBlockMad getByDr {} 0}
show {smLftBlockMad getByDr 1 1000}
show {smLftBlockMad getByLid $leaf 1000}
show {smMftBlockMad getByDr {} 0xc000 0}
show {smVlArbTableMad getByDr 1 1 9}
show {smVlArbTableMad getByLid $leaf 1 9}
show {smPkeyTableMad getByLid $leaf 1 500}

# Spellings of one route and one LID.
foreach route [list {1 3} { 1  3 } "1\t3" {1 0 3} {1 3 0} {0 1 3}] {
    smNodeInfoMad configure -node_guid 0
    show [list smNodeInfoMad getByDr $route]
    show {smNodeInfoMad cget -node_guid}
}
show {smNodeDescMad getByLid [format 0x%04X $leaf]}
show {smNodeDescMad cget -description}

# Vendor reads that nobody answers report it in their result.
foreach call {{crRead 999 0xf0014} {crReadMulti 2 {998 999} 0} {vsI2cRead 999 1 0x50 4 0}} {
    catch $call result
    puts "$call -> mentions ERROR [string match *ERROR* $result]"
}
show {crWrite 999 1 0}

fails {smNodeInfoMad getByDr}
fails {smNodeInfoMad getByDr 1 1}
fails {smPortInfoMad getByLid $leaf}
fails {smPkeyTableMad getByDr 1 0}
fails {sacNodeQuery getTable}
fails {sacNodeRec_lid_get}
fails {pmGetPortCounters $leaf}
