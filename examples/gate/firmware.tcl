# Plays the switch's firmware on leaf-0-0 of the model. good.tcl and bad.tcl choose the build.

source [file join [file dirname [info script]] device.tcl]

set fan {Mode Auto Limit 85}
set speeds {Off 0 Auto 4000 Full 9000}
set highestLimit 105

# Status 0x0c refuses a method, and 0x1c a value or a modifier.
proc sensor {request} {
    set index [dict get $request modifiers sensor]
    if {[dict get $request method] ne "Get"} {return {status 0x0c}}
    if {$index > 1} {return {status 0x1c}}
    list fields [lindex {{Label inlet Celsius 24} {Label asic Celsius 71}} $index]
}

proc fan {request} {
    if {[dict get $request method] eq "Set"} {
        set wanted [dict filter [dict get $request fields] key Mode Limit]
        dict with wanted {}
        if {![dict exists $::speeds $Mode] || $Limit < 40 || $Limit > $::highestLimit} {return {status 0x1c}}
        set ::fan $wanted
    }
    list fields [dict replace $::fan Rpm [dict get $::speeds [dict get $::fan Mode]]]
}

ibis sim on leaf-0-0 0x30 Sensor -methods {Get Set} sensor
ibis sim on leaf-0-0 0x30 Fan fan

# Every build has this fault, so waivers.txt lists it.
ibis sim defect leaf-0-0 trap-sent-once
