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

# Those attributes, and each declared one whose Get does not act and whose instances are known.
proc ::ibis::fabric::harmless {} {
    variable harmless
    concat $harmless [lmap name [ibis attribute names] {
        set info [ibis attribute info $name]
        if {![dict get $info declared] || [dict get $info acts] || "Get" ni [dict get $info methods]
                || [dict get $info classes] in {{} 3} || $name in $harmless || ![dict get $info instances]} continue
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
    set label [ibis::files::label $path]
    if {[string first \0 $script] >= 0} {ibis::refuse "$label is not text, so it is no script; save UTF-16 as UTF-8"}
    set outer [info script]
    info script $path
    try {uplevel #0 $script} trap {TCL CANCEL} {message options} {
        return -options $options $message
    } on return {} {} on error {message options} {
        if {[lrange [dict get $options -errorcode] 0 2] eq {TCL LOOKUP COMMAND}} {
            set message "[ibis::quote [lindex [dict get $options -errorcode] 3]] is no Tcl command"
        }
        if {[regexp {.*\("uplevel" body line (\d+)\)} [dict get $options -errorinfo] - line]} {append label ", line $line"}
        ibis::refuse "$label: $message"
    } finally {
        info script $outer
    }
}
