# With -write: each table keeps its first and its last block, and refuses the one after that.

package require ibis::tools::conform::writes

namespace eval ::ibis::tool::conform {

# BLOCKS holds, for each, its site, the index of its first entry in the table, and the range of its
# entries that may be written. PATTERN gives the fields of an entry for a number.
# All blocks are written before any is read again, which shows two that share their memory.
proc keepsBlocks {blocks pattern} {
    foreach round {0 1} {
        set expected {}
        foreach block [lsort -unique -index 0 $blocks] {
            lassign $block site base first last
            remember $site
            set fields [saved $site]
            foreach entry [range $first $last] {
                dict for {name value} [apply [list n $pattern] [expr {$base + $entry + $round * 7}]] {
                    dict set fields $name [lreplace [dict get $fields $name] $entry $entry $value]
                }
            }
            dict set expected $site [keeps $site $fields]
        }
        dict for {site fields} $expected {
            dict for {name value} [get {*}$site -numeric] {
                expectEqual "after a Set of another block, $name of [describeSite $site]" [dict get $fields $name] $value
            }
        }
    }
}

# The first and last block of a table of CAPACITY entries. Its first KEPT entries stay as they are.
proc endBlocks {words capacity size {kept 0}} {
    if {$capacity <= $kept} {skip "the table has no entry to write"}
    lmap block [list 0 [expr {($capacity - 1) / $size}]] {
        list [site {*}$words -block $block] [expr {$block * ($size + 1)}] [expr {$block ? 0 : $kept}] \
            [expr {min($size, $capacity - $block * $size) - 1}]
    }
}

proc laneCount {number} {
    expr {min(15, 1 << [dict get [fields PortInfo $number] VLCap] - 1)}
}

check table.GUIDInfo "GUIDInfo keeps its first and last block" "IBA 14.2.5.5; $qib, subn_set_guidinfo" -write {
    keepsBlocks [endBlocks GUIDInfo [dict get [fields PortInfo $own] GUIDCap] 8 1] {
        list GUID [expr {0x0200c0ff00000001 + $n}]
    }
}

# The first P_Key is that of management. An agent may refuse a P_Key that its table has already.
check table.P_KeyTable "P_KeyTable keeps its first and last block" "IBA 14.2.5.7; $qib, subn_set_pkeytable" -write {
    set tables [list P_KeyTable [dict get $node PartitionCap]]
    if {$isSwitch && [switchHas PartitionEnforcementCap] > 1 && [set last [lindex [chosen $numbers] end]]} {
        lappend tables [list P_KeyTable -port $last] [switchHas PartitionEnforcementCap]
    }
    foreach {words capacity} $tables {
        keepsBlocks [endBlocks $words $capacity 32 1] {list P_Key [expr {($n & 1) << 15 | 0x2b00 + $n % 0x4000}]}
    }
}

check table.SLtoVLMappingTable "the SL-to-VL maps of the first and last port are kept" \
        "IBA 14.2.5.8; $qib, subn_set_sl_to_vl" -write {
    if {!$isSwitch && ![claims IsSLMappingSupported]} {skip "IsSLMappingSupported is not set"}
    set ports [withLanes [chosen $numbers]]
    set ends [list [lindex $ports 0] [dict get $node NumPorts] [lindex $ports end] 1 [lindex $ports end] [dict get $node NumPorts]]
    keepsBlocks [lmap {out in} $ends {
        list [site SLtoVLMappingTable {*}[if {$isSwitch} {list -port $out -inport $in}]] [expr {$out + ($in > 1)}] 0 15
    }] "list VL \[expr {\$n % [expr {min([laneCount [lindex $ports 0]], [laneCount [lindex $ports end]])}]}\]"
}

check table.VLArbitrationTable "both arbitration tables keep their first and last block" \
        "IBA 14.2.5.9; $qib, subn_set_vl_arb" -write {
    set number [lindex [withLanes [chosen $numbers]] end]
    set blocks {}
    foreach {first field} {1 VLArbitrationLowCap 3 VLArbitrationHighCap} {
        set capacity [expr {min(64, [dict get [fields PortInfo $number] $field])}]
        for {set done 0} {$done < $capacity} {incr done 32} {
            set block [expr {$first + $done / 32}]
            lappend blocks [list [site VLArbitrationTable -port [expr {$isSwitch * $number}] -block $block] \
                [expr {$block * 33}] 0 [expr {min(32, $capacity - $done) - 1}]]
        }
    }
    if {![llength $blocks]} {skip "both tables are empty"}
    keepsBlocks $blocks "list VL \[expr {\$n % [laneCount $number]}\] Weight \[expr {1 + \$n * 5 % 255}\]"
}

# A switch need not keep entries above LinearFDBTop, and LID 0 has none.
check table.LinearForwardingTable "the linear table keeps its first and last block" "IBA 14.2.5.10" -write {
    lastBlock $isSwitch LinearFDBCap 64
    change [site SwitchInfo] [list LinearFDBTop [highestLid]]
    keepsBlocks [endBlocks LinearForwardingTable [expr {[highestLid] + 1}] 64 1] \
        "list Port \[expr {1 + \$n % 61 % [dict get $node NumPorts]}\]"
}

check table.MulticastForwardingTable "the multicast table keeps its first and last block" "IBA 14.2.5.12" -write {
    lastBlock $isSwitch MulticastFDBCap 32
    set count [dict get $node NumPorts]
    foreach position [lsort -unique [list 0 [expr {$count / 16}]]] {
        set ports [expr {(1 << min(16, $count + 1 - 16 * $position)) - 1 & ~!$position}]
        keepsBlocks [endBlocks [list MulticastForwardingTable -position $position] \
            [expr {min(0x3fff, [switchHas MulticastFDBCap])}] 32] "list PortMask \[expr {\$n * 0x9e37 & $ports}\]"
    }
}

# An agent that drops the modifier's high bits would write the first block, and one that clamps it the last.
proc rejectsBlock {attribute capacity size {most 0xffff}} {
    set block [expr {(max(1, $capacity) + $size - 1) / $size}]
    if {$block > $most} {skip "it has every block"}
    set sites [lsort -unique [list [site $attribute -block 0] [site $attribute -block [expr {$block - 1}]]]]
    foreach site $sites {remember $site}
    expectStatus 0x1c [request send -class SMP -method Set -attribute $attribute -modifier $block \
        -data [binary format S* [lrepeat 32 [expr {$attribute eq "MulticastForwardingTable" ? 2 : 0x0101}]]]] \
        "a Set of block $block"
    foreach site $sites {
        dict for {name value} [get {*}$site -numeric] {
            expectEqual "after a Set of block $block, $name of [describeSite $site]" [dict get [saved $site] $name] $value
        }
    }
}

generate {
    foreach {attribute source body} [list \
        GUIDInfo "IBA 14.2.5.5; $qib, subn_set_guidinfo" {
            rejectsBlock GUIDInfo [dict get [fields PortInfo $own] GUIDCap] 8
        } \
        P_KeyTable "IBA 14.2.5.7; $qib, subn_set_pkeytable" {rejectsBlock P_KeyTable [dict get $node PartitionCap] 32} \
        LinearForwardingTable "IBA 14.2.5.10" {
            lastBlock $isSwitch LinearFDBCap 64
            rejectsBlock LinearForwardingTable [expr {[highestLid] + 1}] 64
        } \
        MulticastForwardingTable "IBA 14.2.5.12" {
            lastBlock $isSwitch MulticastFDBCap 32
            rejectsBlock MulticastForwardingTable [switchHas MulticastFDBCap] 32 511
        } \
    ] {
        check illegal.$attribute "a Set beyond the table gets status 0x001c and changes nothing" $source -write $body
    }
}

}
