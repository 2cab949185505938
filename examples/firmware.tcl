# The firmware version of every adapter, grouped by device.
package require ibis::fabric
ibis::fabric::using ibis [ibis::parseWith {} [list $ibis::fabric::option] $argv firmware.tcl] fabric -needs MlnxGeneralInfo {
    $fabric collect MlnxGeneralInfo [set adapters [$fabric select nodes -type CA]]
}
