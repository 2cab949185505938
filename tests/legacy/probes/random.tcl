# Seeded random calls: values in every spelling, reads at good and bad addresses, and SA queries.

source [file join [file dirname [info script]] common.tcl]
bind
expr {srand([expr {[info exists env(PROBE_SEED)] ? $env(PROBE_SEED) : 1}])}

proc below {limit} {expr {int(rand() * $limit)}}
proc pick {choices} {lindex $choices [below [llength $choices]]}
proc spelt {value} {format [pick {%lu 0x%lx 0X%lX 0%lo}] $value}
proc wide {} {format [pick {0x%x%08x %x%08x 0x%08X%08X}] [below 0x100000000] [below 0x100000000]}

proc route {} {
    lrange [pick {{1 3 3 4 2 2} {1 4 4 2 1 1} {1 4 3 3 2 1}}] 0 [below 7]-1
}

# A random value for a field, which is first tried to learn its width.
proc valueFor {object option} {
    switch -regexp -- [set value [$object cget $option]] {
        {^[0-9]+$} {
            foreach max {0xffffffff 0xffffff 0xffff 0xff} {
                if {![catch {$object configure $option $max} stored] && $stored == $max} break
            }
            spelt [below [expr {$max + 1}]]
        }
        {^0x\w+$} wide
        {^0x\w+:} {string cat [wide] : [wide]}
        {^0x} {
            set limit [expr {1 << min(4 * [string length [lindex $value 0]] - 8, 32)}]
            lmap - [lrange $value 0 [below [llength $value]]] {spelt [below $limit]}
        }
    }
}

foreach object [lsort [concat [info commands *Mad] [info commands sac*Query]]] {
    foreach option [options $object configure] {
        set value [valueFor $object $option]
        if {$value ne ""} {show [list $object configure $option $value]}
    }
    # The old shell repeated text in the dump of an array.
    if {![regexp {0x\w+ 0x|\{|InformInfo} "$object [$object dump]"]} {show [list $object dump]}
}

# ibsim and OpenSM crash on some tables of ports that do not exist.
for {set i 0} {$i < 600} {incr i} {
    lassign [pick {
        smNodeInfoMad smNodeDescMad smSwitchInfoMad {smPortInfoMad 7} {smGuidInfoMad 1}
        {smLftBlockMad 3} {smPkeyTableMad 2 1} {smSlVlTableMad 2 2} {smVlArbTableMad 2 6}
    }] object first second
    set arguments [lmap limit [concat $first $second] {spelt [below $limit]}]
    show [concat $object [pick [list [list getByDr [route]] "getByLid [spelt [below 40]]"]] \
        $arguments]
    puts [lmap option [options $object cget] {$object cget $option}]
}

for {set i 0} {$i < 300} {incr i} {
    lassign [pick {
        {sacNodeQuery 0x1 -lid 40}
        {sacPortQuery 0x3 -lid 40 -port_num 6}
        {sacSwQuery 0x1 -lid 40}
        {sacLinkQuery 0x1 -from_lid 40}
        {sacLinkQuery 0xc -to_lid 40 -to_port_num 6}
        {sacPathQuery 0x30 -slid 40 -dlid 40}
        {sacLFTQuery 0x3 -lid 40 -block_num 2}
        {sacSLVlQuery 0x7 -lid 40 -in_port_num 2 -out_port_num 2}
        {sacVlArbQuery 0x7 -lid 40 -port_num 6 -block_num 5}
        {sacGuidQuery 0x3 -lid 40 -block_num 2}
    }] object mask a b c d e f
    foreach {option limit} [concat $a $b $c $d $e $f] {$object configure $option [below $limit]}
    show "set found \[$object [pick {get getTable}] $mask\]"
    catch $object usage
    foreach handle $found {
        [lindex $usage 0] record -this $handle
        puts [lmap option [options record cget] {record cget $option}]
        rename record {}
    }
}
