# Writes a fabric's cables as a plan.

package require ibis::tools::verify::directory

# For each cable its two devices and labels, and then its two ports.
proc ::ibis::tool::verify::Cables {directory form} {
    set cables [lmap {a b} [$directory peers] {
        if {$a > $b || [$directory isInside $a $b]} continue
        list {*}[Spell $directory $a $form] {*}[Spell $directory $b $form] $a $b
    }]
    lsort -dictionary -index 0 [lsort -dictionary -index 1 $cables]
}

# Returns the number of cables.
proc ::ibis::tool::verify::writePlan {directory path} {
    set form [expr {[string equal -nocase [file extension $path] .topo] ? "topo" : "csv"}]
    set cables [Cables $directory $form]
    if {$form eq "csv"} {
        set lines [list StartDevice,StartPort,EndDevice,EndPort {*}[lmap cable $cables {
            join [lmap cell [lrange $cable 0 3] {
                if {[regexp {[,;"]} $cell]} {string cat \" [string map {\" \"\"} $cell] \"} else {set cell}
            }] ,
        }]]
    } else {
        lassign {} lines system
        foreach cable $cables {
            lassign $cable a aLabel b bLabel aPort bPort
            if {$a ne $system} {lappend lines "" "[TopoType $directory $aPort] [set system $a]"}
            lappend lines "    $aLabel -> [TopoType $directory $bPort] $b $bLabel"
        }
    }
    ibis::files::save $path [string trimleft [join $lines \n]]\n
    llength $cables
}

proc ::ibis::tool::verify::TopoType {directory port} {
    if {![$directory isSwitch $port]} {return HCA}
    return SW[dict get [$directory node $port] ports]
}

# A port's device and label: the most readable that lead back to it alone, and that stay text in a
# spreadsheet. A GUID does where no name will.
proc ::ibis::tool::verify::Spell {directory port form} {
    set node [$directory node $port]
    set number [expr {$port & 255}]
    set panel [expr {[$directory isSwitch $port] ? [ibis::place::labelOfPort $node $number] : $number}]
    lassign [$directory owner $port] device part
    set plain [expr {$form eq "topo" ? "P$panel" : "Port $panel"}]
    set choices [list $device [expr {$part in {{} U1} ? $plain : "$part/P$panel"}] [string trim [dict get $node name]] $plain]
    foreach {device label} [if {![$directory isNameless $port]} {set choices}] {
        if {![regexp {^[[:alpha:]]} $device] || [regexp {;\s*[-=+@]|^[-=+@]} $device$label]
            || [ibis::format::text $device$label] ne "$device$label" || [regexp {^\W} $label]
            || $form eq "topo" && [regexp {[\s>]} $device$label] || [catch {parseLabel $label} parsed]} continue
        if {[$directory find [fold $device] {*}$parsed {}] eq $port} {return [list $device $label]}
    }
    list [dict get $node id] $plain
}
