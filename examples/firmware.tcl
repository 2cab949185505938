package require ibis::fabric
ibis::fabric::using ibis {} fabric {
    $fabric collect MlnxGeneralInfo [set adapters [$fabric select nodes -type CA]]
    set columns {node.device MlnxGeneralInfo.FWExtMajor MlnxGeneralInfo.FWExtMinor MlnxGeneralInfo.FWExtSubMinor}
    dict for {kind refs} [$fabric group $columns $adapters] {
        puts [format "device 0x%04x  %-12s %d" [lindex $kind 0] [string map {.. unknown} [join [lrange $kind 1 3] .]] [llength $refs]]
    }
    exit [expr {[llength [ibis::fabric::gaps $fabric]] > 0}]
}
