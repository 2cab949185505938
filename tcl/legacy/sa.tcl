# The methods of the sac* records. They return new handles, each followed by a space.

namespace eval ::ibis::legacy {
    # How the latest request ended, as an -errorcode; empty for a whole answer, even of no records.
    variable saStatus {}
    variable noRecords 0x0300
    variable saData [dict get [ibis attribute class SA] offset]
}

proc ::ibis::legacy::AskSa {method class handle {mask 0}} {
    variable keys
    variable noRecords
    variable saStatus {}
    variable store
    set row [Compiled $class]
    # ClassPortInfo is asked for, not searched.
    set data [expr {$class eq "sacClassPortInfo" ? "" : $store($handle)}]
    set result [Attempt [list send -class SA -method $method -attribute [dict get $row id] \
        -components $mask -data $data {*}$keys(sm_key)]]
    set status [dict get $result status]
    if {$status eq "ok"} {return [Records $class $method [dict get $result value]]}
    if {$status eq "refused" && [dict get $result code] == $noRecords} return

    set saStatus [dict get $result errorcode]
    # ibdiagnet does not catch errors here, and must finish on a fabric that has no manager.
    if {$status eq "timeout" && [AgentAnswers SMP -lid [dict get [ibis info] smlid]]} {
        throw $saStatus [dict get $result cause]
    }
    ibis::warn [dict get $result cause]
    if {$saStatus eq {IBIS TRUNCATED}} {Records $class $method [dict get $result reply]}
}

proc ::ibis::legacy::Records {class method reply} {
    variable saData
    set first $saData
    set stride [dict get [Compiled $class] size]
    set count 1
    if {$method eq "GetTable"} {
        binary scan $reply @44Su attributeOffset
        set stride [expr {8 * $attributeOffset}]
        set count [expr {$stride ? ([string length $reply] - $first) / $stride : 0}]
    }
    set handles ""
    for {} {$count > 0} {incr count -1; incr first $stride} {
        set bytes [string range $reply $first [expr {$first + $stride - 1}]]
        append handles [Allocate $class [NewHandle $class] $bytes] " "
    }
    return $handles
}

# Reads or sets the bit where OpenSM's structure has it, which is the lowest of its byte.
proc ::ibis::legacy::ProxyJoin {class handle {value {}}} {
    set at [expr {[dict get [LayoutFields MCMemberRecord] ProxyJoin offset] / 8}]
    binary scan [Bytes $handle] @${at}cu byte
    if {$value eq ""} {return [expr {$byte & 1}]}
    Overwrite $handle $at [binary format c [expr {$byte & ~1 | $value}]]
}
