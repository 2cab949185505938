# A fabric by the names that plans use. A port is a ref: its node's position times 256, plus its number.

package require ibis::tools::verify::labels

# Whether a node has only the description that it left the factory with.
proc ::ibis::tool::verify::isFactoryName {name} {
    regexp -nocase {^\s*$|mellanox technologies\s*$|^localhost\M|^MT\d{4,5}\M} $name
}

# The device that a node belongs to, and its part there, in the node's own spelling.
proc ::ibis::tool::verify::deviceOf {node} {
    set name [string trim [dict get $node name]]
    if {[isFactoryName $name]} return
    if {[regexp {^MF0;([^:]+):[^/]*(?:/(.*))?$} $name - device part]} {return [list $device $part]}
    if {[dict get $node type] eq "Switch"} {
        if {[regexp {^(.+)/([LS]\d+/U\d+)$} $name - device part]} {return [list $device $part]}
    } elseif {[regexp {^(\S+)\s+(.+)$} $name - device part]} {
        return [list $device $part]
    }
    list $name ""
}

oo::class create ::ibis::tool::verify::Directory {
    # `named` has the nodes of each whole name or GUID, and `devices` the {NODE PART} pairs of each
    # host or chassis. `taken` has the switches that are known by their cables.
    variable nodes peers dark undescribed hasGaps named devices parts taken

    constructor {fabric} {
        namespace path [list {*}[namespace path] ::ibis::tool::verify ::ibis::tool]
        set nodes [$fabric nodes]
        lassign {} peers dark undescribed named devices parts taken positions
        foreach node $nodes {
            set position [dict size $positions]
            dict set positions [dict get $node id] $position
            lappend parts [deviceOf $node]
            if {[dict get $node role] ne "aggregation"} {my Enter $node $position}
        }
        set refs [$fabric select endports -where {type ne Switch}]
        foreach at $refs guid [$fabric column guid $refs] {
            if {$guid ne [dict get [my node $at] guid]} {dict lappend named $guid $at}
        }
        set refs [$fabric select -where {peer ne {} node.role ne aggregation peer.node.role ne aggregation}]
        foreach at $refs far [$fabric column peer.ref $refs] {dict set peers $at $far}
        set hasGaps [expr {[dict get [$fabric summary] gaps] > 0}]
        foreach gap [$fabric gaps] {
            if {[dict get $gap attribute] eq "NodeDescription"} {dict set undescribed [dict get $gap node] {}}
            if {![dict exists $positions [dict get $gap node]] || [dict get $gap port] in {{} 0}} continue
            dict set dark [expr {[dict get $positions [dict get $gap node]] << 8 | [dict get $gap port]}] {}
        }
    }

    method Enter {node position} {
        set at [expr {$position << 8}]
        foreach name [lsort -unique [lmap key {name description id guid} {fold [dict get $node $key]}]] {
            dict lappend named $name $at
        }
        set owners [list [lindex $parts $position] [deviceOf [dict replace $node name [dict get $node description]]]]
        set entries {}
        foreach owner $owners {
            lassign $owner device part
            if {$device eq ""} continue
            set device [fold $device]
            foreach name [list $device [regsub {^([^.]*[a-z][^.]*)\.[a-z].*} $device {\1}]] {
                dict set entries [list $name [foldPart $part]] {}
            }
        }
        dict set entries [list system[dict get $node systemguid] [foldPart [lindex $owners 0 1]]] {}
        foreach entry [dict keys $entries] {dict lappend devices [lindex $entry 0] $at [lindex $entry 1]}
    }

    method node {port} {lindex $nodes [expr {$port >> 8}]}
    method owner {port} {lindex $parts [expr {$port >> 8}]}
    method isSwitch {port} {expr {[dict get [lindex $nodes [expr {$port >> 8}]] type] eq "Switch"}}

    # Port -> the port at the other end, without the links to aggregation nodes.
    method peers {} {return $peers}

    # Whether something that was not read may be cabled there.
    method isDark {port} {expr {[dict exists $dark $port] && ![dict exists $peers $port]}}

    # Whether its description was not read, and no name map stands in.
    method isUndescribed {port} {
        expr {[dict exists $undescribed [dict get [my node $port] id]] && [dict get [my node $port] name] eq ""}
    }

    method hasGaps {} {return $hasGaps}

    # Whether its name does not tell which node this is.
    method isNameless {port} {
        set name [dict get [my node $port] name]
        expr {[isFactoryName $name] || [llength [dict get $named [fold $name]]] > 1}
    }

    # Whether a link joins two chips of one director.
    method isInside {a b} {
        lassign [my owner $a] device part
        lassign [my owner $b] farDevice farPart
        expr {$a >> 8 != $b >> 8 && $device eq $farDevice && $part ne $farPart
            && [my isSwitch $a] && [my isSwitch $b]}
    }

    # From now on that part of the plan's DEVICE is the node of PORT.
    method take {device part port} {dict set taken $device $part [expr {$port & ~255}]}

    # The nodes of a device, as {NODE PART} pairs.
    method Members {device} {
        if {[regexp {^(?:0x|[shrn]-?)?([[:xdigit:]]{16})$|^0x([[:xdigit:]]{1,15})$} \
                [string map {: ""} $device] - long short] && ![dict exists $named $device]} {
            set guid [format 0x%016llx 0x$long$short]
            set isSystem [expr {[dict exists $devices system$guid]
                && ([regexp {^s[^-]} $device] || ![dict exists $named $guid])}]
            set device [if {$isSystem} {string cat system}]$guid
        }
        if {[dict exists $named $device]} {
            return [concat {*}[lmap at [dict get $named $device] {list $at *}]]
        }
        foreach name [list $device [regsub {\.[a-z].*} $device ""]] {
            if {[dict exists $devices $name]} {return [dict get $devices $name]}
        }
    }

    method has {device} {expr {[llength [my Members $device]] > 0}}

    # The ports that a folded DEVICE and a parsed label may mean. There are several where nodes share
    # a name, or the label leaves the choice. HABITS tell how the plan numbers this device's ports:
    # `cages` on a split-ready switch, and `adapters` if a number counts a host's adapters.
    method find {device part numbers habits} {
        if {[dict exists $taken $device $part]} {
            return [my OnSwitches [dict get $taken $device $part] $numbers $habits]
        }
        set members [my Members $device]
        if {![llength $members]} return
        if {[regexp {^n([[:xdigit:]]{16})$} $part - guid] && [dict exists $named 0x$guid]} {
            lassign [list [list [lindex [dict get $named 0x$guid] 0] *] ""] members part
        }
        if {[my isSwitch [lindex $members 0]]} {
            my FindOnSwitch $members $part $numbers $habits
        } else {
            my FindOnHost $device $members $part $numbers $habits
        }
    }

    method FindOnSwitch {members part numbers habits} {
        set blades [lsearch -all -regexp $members {^[ls]\d+/}]
        if {![llength $blades]} {
            # Of chips that only share a system GUID, any may be meant.
            if {[lindex $members 1] ne "*" && ![regexp {^(u\d+)?$} $part]} return
            if {[set at [lsearch -exact $members $part]] > 0 && $part ne ""} {set members [lrange $members $at-1 $at]}
            return [my OnSwitches [dict keys $members] $numbers $habits]
        }
        if {$part eq "" && [llength $numbers] > 1} {
            set numbers [lassign $numbers blade]
            set part l$blade
            if {[llength $numbers] > 1} {
                set numbers [lassign $numbers chip]
                append part /u$chip
            }
        }
        set chips [lsort -stride 2 -index 1 -dictionary [dict filter $members script {- own} {
            expr {$own eq $part || [string first $part/ $own] == 0}
        }]]
        # A blade's panel counts through its chips, each of which has half its ports facing out.
        if {[dict size $chips] > 1 && [llength $numbers]} {
            set share [expr {max(1, [dict get [my node [lindex $chips 0]] ports] / 2)}]
            set at [expr {([lindex $numbers 0] - 1) / $share * 2}]
            lset numbers 0 [expr {([lindex $numbers 0] - 1) % $share + 1}]
            set chips [lrange $chips $at $at+1]
        }
        my OnSwitches [dict keys $chips] $numbers $habits
    }

    method OnSwitches {switches numbers habits} {
        set ports {}
        foreach at $switches {
            set node [my node $at]
            if {![llength $numbers]} {
                for {set port 1} {$port <= [dict get $node ports]} {incr port} {lappend ports [expr {$at | $port}]}
                continue
            }
            set port [portOfNumbers $node $numbers [expr {"cages" in $habits}]]
            if {$port ne "" && $port >= 1 && $port <= [dict get $node ports]} {lappend ports [expr {$at | $port}]}
        }
        return $ports
    }

    method FindOnHost {device members part numbers habits} {
        if {[llength $numbers] > 1} return
        set isWhole [expr {[lindex $members 1] eq "*"}]
        # An NDT file repeats the host's name in the port.
        if {[string first "$device " $part] == 0} {set part [string range $part [string length $device]+1 end]}
        if {$part eq "" && !$isWhole && $numbers ne "" && "adapters" in $habits
                && ([llength $members] > 2 || $numbers > [dict get [my node [lindex $members 0]] ports])} {
            lassign [list u$numbers 1] part numbers
        } elseif {$part eq "" && !$isWhole && "first" in $habits && [llength $members] > 2} {
            set part u1
        }
        if {$part ne "" && (!$isWhole || ![regexp {^u\d+$} $part] && [lindex [my owner [lindex $members 0]] 1] ne "")} {
            set members [dict filter $members script {at own} {
                if {$isWhole} {set own [foldPart [lindex [my owner $at] 1]]}
                expr {$own eq $part || [my Ordinal $own] eq $part
                    || $own eq "" && [regexp {^u\d+$} $part]}
            }]
        }
        set ports {}
        foreach at [dict keys $members] {
            set count [dict get [my node $at] ports]
            if {$at & 255} {
                lappend ports $at
            } elseif {$numbers eq ""} {
                for {set port 1} {$port <= $count} {incr port} {lappend ports [expr {$at | $port}]}
            } elseif {$numbers >= 1 && $numbers <= $count} {
                lappend ports [expr {$at | $numbers}]
            }
        }
        return $ports
    }

    # ibdm calls a host's second adapter U2.
    method Ordinal {part} {
        if {[regexp {^hca-(\d{1,3})$} $part - number]} {return u[scan $number %d]}
        if {[regexp {^(?:mlx\d_|mthca|qib)(\d{1,3})$} $part - number]} {return u[expr {[scan $number %d] + 1}]}
    }

    # A port for a message, with the label of its panel if that is not its number.
    method label {port} {
        set node [my node $port]
        set text [exactLabel [dict create node [dict get $node id] name [dict get $node name] port [expr {$port & 255}]]]
        if {[my isSwitch $port] && [set panel [ibis::place::labelOfPort $node [expr {$port & 255}]]] ne ($port & 255)} {
            append text " (panel $panel)"
        }
        return $text
    }

    # The keys of a finding or a row that say where a port is.
    method place {port} {
        set node [my node $port]
        dict create node [dict get $node id] name [dict get $node name] port [expr {$port & 255}]
    }
}

proc ::ibis::tool::verify::WithDirectory {fabric variable body} {
    upvar 1 $variable directory
    set directory [Directory new $fabric]
    try {uplevel 1 $body} finally {$directory destroy}
}
