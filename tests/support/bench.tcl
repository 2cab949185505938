# For the suites of `conform` on the model: a bench with no subnet manager.

support model
support tools

# `leaf` is the route to the switch leaf-0-0, and `host` that to host-0-0-1 at its port 2.
set leaf 0,1
set host 0,1,2

proc freshBench {{up 1}} {
    freshModel fattree:4 -nosm
    if {$up} {$::p bringup}
}

proc having {status result} {
    lmap check [dict get $result checks] {
        if {[dict get $check status] ne $status} continue
        dict get $check name
    }
}

proc rowOf {name result} {
    lsearch -inline -exact -index 1 [dict get $result checks] $name
}

# The messages of the findings of a check that have this severity.
proc said {check severity result} {
    lmap finding [dict get $result findings] {
        if {[dict get $finding check] ne $check || [dict get $finding severity] ne $severity} continue
        dict get $finding message
    }
}

# All that the two nodes and their neighbours hold, but for their counters. No MAD is sent.
proc benchState {} {
    set state {}
    foreach {node ports} {leaf-0-0 {0 1 2 3 4} spine-0-0 {0 1} spine-0-1 {0 1} host-0-0-0 1 host-0-0-1 1} {
        foreach number $ports {
            foreach {attribute modifiers} {
                PortInfo 0  P_KeyTable {0 1 3}  SLtoVLMappingTable {0 0x100 0x400}  VLArbitrationTable {0x10000 0x30000}
                GUIDInfo {0 3}  LedInfo 0  NodeDescription 0  SwitchInfo 0  LinearForwardingTable {0 767}
                MulticastForwardingTable {0 127}  MlnxExtPortInfo 0  PortInfoExtended 0
            } {
                foreach modifier $modifiers {
                    if {[catch {$::sim get $node $number $attribute $modifier} fields]} continue
                    dict for {name value} $fields {dict set state [list $node $number $attribute $modifier $name] $value}
                }
            }
        }
    }
    return $state
}

proc changedSince {before} {
    set now [benchState]
    dict keys [dict filter $before script {key value} {expr {[dict get $now $key] ne $value}}]
}

proc xpath {file expression} {
    exec xmllint --nonet --xpath $expression $file
}
