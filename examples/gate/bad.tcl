# A later build, with three new faults.

source [file join [file dirname [info script]] firmware.tcl]

set highestLimit 255
dict set speeds Auto 9000
ibis sim defect leaf-0-0 last-block-lost LinearForwardingTable
