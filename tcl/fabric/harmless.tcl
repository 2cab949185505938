# What can be read of any node without harm.

package require ibis::fabric

namespace eval ::ibis::fabric {
    namespace export declareFrom harmless isAnswered isOptional

    # The counters come first, so that they do not show the snapshot's own traffic.
    variable harmless {
        Perf:ClassPortInfo PortCounters PortCountersExtended
        SMInfo MlnxGeneralInfo MlnxExtPortInfo PortInfoExtended GUIDInfo LedInfo P_KeyTable VLArbitrationTable
        LinearForwardingTable MulticastForwardingTable MlnxAdaptiveRoutingInfo SLtoVLMappingTable
    }
}

# Those attributes, and each declared one whose Get does not act and needs no more than a port.
proc ::ibis::fabric::harmless {} {
    variable harmless
    concat $harmless [lmap name [ibis attribute names] {
        set info [ibis attribute info $name]
        if {![dict get $info declared] || [dict get $info acts] || "Get" ni [dict get $info methods]
                || [dict get $info classes] in {{} 3} || $name in $harmless
                || 1 in [lmap modifier [dict get $info modifiers] {
                    expr {[dict get $modifier required] && [dict get $modifier name] ne "port"}
                }]} continue
        set name
    }]
}

# A node without an agent for a vendor's class is silent. Where all are, nothing is missing.
proc ::ibis::fabric::isOptional {attribute} {
    expr {$attribute in {MlnxGeneralInfo MlnxAdaptiveRoutingInfo}
        || [catch {ibis attribute info [regsub {^.*:} $attribute ""]} info] || [dict get $info declared]}
}

proc ::ibis::fabric::isAnswered {fabric attribute} {
    expr {$attribute in [$fabric attributes] && [llength [$fabric select -where [list $attribute@cause eq ""]]]}
}

# Runs a script of declarations.
proc ::ibis::fabric::declareFrom {path} {
    set script [ibis::files::text $path]
    set outer [info script]
    info script $path
    try {uplevel #0 $script} trap {TCL CANCEL} {message options} {
        return -options $options $message
    } on return {} {} on error message {
        ibis::refuse "[ibis::files::label $path]: $message"
    } finally {
        info script $outer
    }
}
