# The methods of the sm*Mad and cc*Mad objects. They return 0, 6 for silence, or the MAD status.

namespace eval ::ibis::legacy {
    variable silence 6
}

# What Exchange needs to know of a class's method. ROUTING is -dr or -lid.
proc ::ibis::legacy::Plan {method routing class} {
    set row [Compiled $class]
    set size [dict get $row size]
    if {[string match cc* $class]} {
        lassign [list CC none [expr {$method eq "Get" ? 0 : $size}]] kind key sent
    } else {
        # A notice's GID lies beyond the 64 bytes of an SMP.
        lassign [list SMP m_key [expr {min($size, 64)}]] kind key sent
    }
    list $routing $kind $method [dict get $row id] $key [expr {$sent - 1}] \
        [dict get $row start] a$size
}

# Sends the object, and overwrites it with any answer. An empty MODIFIER names no block.
proc ::ibis::legacy::Exchange {plan handle address modifier args} {
    variable oneTry
    variable store
    lassign $plan routing class method id key last start size
    if {$modifier eq ""} {
        if {$routing eq "-dr"} {Hops $address}
        return 1
    }
    set code 0
    try {
        set reply [::ibis send -class $class -method $method \
            -attribute $id -modifier $modifier $routing $address \
            -data [string range $store($handle) 0 $last] {*}$oneTry($key) {*}$args]
    } on error {cause options} {
        if {$routing eq "-dr" && 0 in [set hops [Hops $address]]} {
            # Port 0 of a switch leads to that switch. An adapter has no such port.
            if {[lindex $hops 0] != 0 || [dict get [ibis info] port] == 0} {
                set address [lsearch -all -inline -not -exact $hops 0]
                return [Exchange $plan $handle $address $modifier {*}$args]
            }
        }
        set result [Failure $cause $options]
        if {[dict get $result status] ne "refused"} {return $::ibis::legacy::silence}
        set reply [dict get $result reply]
        # ibdiagpath expects the direction bit.
        set code [expr {[dict get $result code] | ($routing eq "-dr" ? 0x8000 : 0)}]
    }
    set store($handle) [binary format $size [string range $reply $start end]]
    return $code
}

# A trap need not be answered. So it is given little time, and then counts as delivered if the
# agent that it was for answers a Get.
proc ::ibis::legacy::Trap {plan handle address modifier} {
    variable oneTry
    variable silence
    lassign $plan routing class
    set wait [expr {([dict get $oneTry(none) -timeout] + 7) / 8}]
    set code [Exchange $plan $handle $address $modifier -timeout $wait]
    expr {$code == $silence && [AgentAnswers $class $routing $address] ? 0 : $code}
}

proc ::ibis::legacy::MulticastModifier {lid port} {
    if {$lid % 32 == 0 && $port % 16 == 0} {expr {$port / 16 << 28 | ($lid - 0xc000) / 32}}
}
