# The build that was accepted.

source [file join [file dirname [info script]] firmware.tcl]
