# The methods of the sm*Mad and cc*Mad objects. They return 0, 6 for silence, or the MAD status.

namespace eval ::ibis::legacy {
    variable silence 6
}

# The attribute modifier for a method's arguments, or empty if they name no block.
proc ::ibis::legacy::Modifier {class values} {
    if {$class eq "smMftBlock"} {
        lassign $values lid port
        if {$lid % 32 || $port % 16} return
        set values [list [expr {($lid - 0xc000) / 32}] [expr {$port / 16}]]
    }
    set modifier 0
    foreach shift [dict values [dict get [Compiled $class] -modifier]] value $values {
        incr modifier [expr {$value << $shift}]
    }
    return $modifier
}

# Sends the object, and overwrites it with any answer. ROUTING is -dr or -lid.
proc ::ibis::legacy::Exchange {method routing class handle address args} {
    variable silence
    variable store
    set modifier [Modifier $class $args]
    if {$modifier eq ""} {return 1}
    set row [Compiled $class]
    if {[string match cc* $class]} {
        set words {-class CC}
        if {$method ne "Get"} {lappend words -data $store($handle)}
    } else {
        # A notice's GID lies beyond the 64 bytes of an SMP.
        set words [list -class SMP -data [string range $store($handle) 0 63] {*}[Key m_key]]
    }
    lappend words -method $method -attribute [dict get $row id] -modifier $modifier \
        $routing $address {*}[Patience 1]
    set result [Attempt $words]
    switch -- [dict get $result status] {
        ok {
            set reply [dict get $result value]
            set code 0
        }
        refused {
            set reply [dict get $result reply]
            # ibdiagpath expects the direction bit.
            set code [expr {[dict get $result code] | ($routing eq "-dr" ? 0x8000 : 0)}]
        }
        default {return $silence}
    }
    set store($handle) [binary format a[dict get $row size] \
        [string range $reply [dict get $row start] end]]
    return $code
}

# A trap need not be answered, so silence counts as delivery if the node itself answers.
proc ::ibis::legacy::Trap {routing class handle address} {
    variable silence
    set code [Exchange Trap $routing $class $handle $address]
    if {$code != $silence} {return $code}
    set probe [Attempt [list {*}[Words NodeInfo Get] $routing $address {*}[Key m_key] \
        {*}[Patience 1]]]
    expr {[dict get $probe status] eq "ok" ? 0 : $silence}
}
