# A fabric that was written by hand in ibsim's form, as ibnetdiscover would have printed it.

package require ibis::sim::native

namespace eval ::ibis::sim::sketch {
    namespace path ::ibis::sim

    # ibsim's word -> ibnetdiscover's, the letter of an id, the name of the GUID, and the first GUID.
    variable kinds {
        Hca {Ca H caguid 0x100000}  Ca {Ca H caguid 0x100000}
        Switch {Switch S switchguid 0x200000}  Rt {Rt R rtguid 0x300000}
    }
    # The values that each bit of a link's option stands for, the best first.
    variable options {
        w {8 12x 4 8x 2 4x 16 2x 1 1x}  s {4 QDR 2 DDR 1 SDR}  e {8 NDR 4 HDR 2 EDR 1 FDR}
    }
}

# It has nodes, and none of them has a GUID for its id.
proc ::ibis::sim::sketch::recognizes {bytes} {
    set start [string range $bytes 0 65535]
    expr {[regexp -nocase -line {^\s*(Switch|Hca|Ca|Rt)\s*\d+\s*"[^"]*"} $start]
        && ![regexp -nocase {"[SHR]-[[:xdigit:]]{16}} $start]}
}

proc ::ibis::sim::sketch::discoveredText {path bytes} {
    set input [native::read $path $bytes]
    set nodes {}
    set cables {}
    foreach line [split [ibis::c::file_text [dict get $input files fabric]] \n] {
        incr number
        if {[regexp {^(Switch|Hca|Ca|Rt) (\d+) "([^"]*)"(?:[^#]*#\s*"([^"]*)")?} $line - type ports id description]} {
            dict set nodes $id [Node next $type $ports [if {$description eq ""} {set id} else {set description}]]
        } elseif {[regexp {^\[(\d+)\][^"]*"([^"@]*)"(?:\[(\d+)\])?(.*)} $line - port peer far rest]} {
            if {[regexp {^[^#]*\[\d+\]\s*"} $rest]} {ibis::refuse "[native::origin $input $number]each cable needs a line of its own"}
            lappend cables [native::origin $input $number] $id $port $peer [expr {$far eq "" ? 1 : $far}] [Rate $rest]
        } elseif {$line ne ""} {
            ibis::refuse "[native::origin $input $number]of ibsim's lines, the model takes only nodes and\
                cables: use --sim=FILE, or the model's actions"
        }
    }
    native::report $input ""
    Text $nodes [Ends $nodes $cables]
}

# NEXTVARIABLE holds the next GUID of each kind. Adapters and switches get those that ibsim would give.
proc ::ibis::sim::sketch::Node {nextVariable type ports description} {
    variable kinds
    upvar 1 $nextVariable next
    lassign [dict get $kinds $type] word letter guidName first
    set step [expr {$word eq "Switch" ? 1 : $ports + 1}]
    set guid [expr {$first + [incr next($letter) $step] - $step}]
    dict create word $word ports $ports guid $guid guidName $guidName \
        id [format {"%s-%016llx"} $letter $guid] description \"$description\"
}

# The width and the speed that the rest of a cable's line asks for. Either may be empty.
proc ::ibis::sim::sketch::Rate {rest} {
    variable options
    regexp {^([^#]*)(.*)} $rest - settings comment
    regexp -nocase {\m(?:(\d+x) ?)?([SDQFEHNX]DR(?:10)?)\M[^"]*$} $comment - w s
    dict for {option names} $options {
        if {![regexp "\\m$option=(\\d{1,2})\\M" $settings - bits]} continue
        foreach {bit name} $names {
            if {[scan $bits %d] & $bit} {
                set [string map {e s} $option] $name
                break
            }
        }
    }
    list [if {[info exists w]} {string tolower $w}] [if {[info exists s]} {string toupper $s}]
}

# Node -> port -> {peer port width speed}. One end's line is enough for a cable.
proc ::ibis::sim::sketch::Ends {nodes cables} {
    set ends {}
    foreach {where a aPort b bPort rate} $cables {
        if {$a eq $b && $aPort == $bPort} {ibis::refuse "${where}a cable needs two ports"}
        foreach {node port peer far} [list $a $aPort $b $bPort $b $bPort $a $aPort] {
            if {$port < 1 || $port > [dict get $nodes $node ports]} {
                ibis::refuse "$where[ibis::quote $node] has no port $port"
            }
            set end [list $peer $far {*}$rate]
            if {[dict exists $ends $node $port]} {
                set end [lmap new $end old [dict get $ends $node $port] {
                    if {$new ne "" && $old ne "" && $new ne $old} {
                        ibis::refuse "${where}an earlier line gives port $port of [ibis::quote $node]\
                            another peer or rate"
                    }
                    if {$new eq ""} {set old} else {set new}
                }]
            }
            dict set ends $node $port $end
        }
    }
    return $ends
}

proc ::ibis::sim::sketch::PortGuid {node port} {
    if {[dict get $node word] ne "Switch"} {format (%llx) [expr {[dict get $node guid] + $port}]}
}

proc ::ibis::sim::sketch::Text {nodes ends} {
    set text ""
    dict for {name node} $nodes {
        dict with node {}
        set cabled [if {[dict exists $ends $name]} {lsort -integer -stride 2 [dict get $ends $name]}]
        if {$text eq ""} {
            set port [expr {$word eq "Switch" ? 0 : [lindex [list {*}$cabled 1] 0]}]
            set text [format "# Initiated from node %016llx port %016llx\n" $guid [expr {$guid + $port}]]
        }
        append text [format "\n%s=0x%llx\n" $guidName $guid] "$word $ports $id # $description"
        append text [if {$word eq "Switch"} {string cat " base port 0 lid 0 lmc 0"}] \n
        foreach {port end} $cabled {
            lassign $end peer far width speed
            set other [dict get $nodes $peer]
            append text "\[$port\][PortGuid $node $port] [dict get $other id]\[$far\][PortGuid $other $far] # " \
                [if {$word ne "Switch"} {string cat "lid 0 lmc 0 "}] "[dict get $other description] lid 0 " \
                [lindex [list {*}$width 4x] 0] [lindex [list {*}$speed NDR] 0] \n
        }
    }
    encoding convertto utf-8 $text
}
