# A saved fabric as ibsim's topology, with what ibsim cannot reproduce left out and named.

package require ibis::fabric

namespace eval ::ibis::fabric::twin {
    variable words {
        Switch {Switch S switchguid}  CA {Hca H caguid}  Router {Rt R rtguid}
    }
    variable widthOptions {1x 1 2x 16 4x 2 8x 4 12x 8}
    variable speedOptions {
        SDR s=1  DDR s=3  QDR s=7  FDR10 s=7  FDR {s=7 e=1}  EDR {s=7 e=3}  HDR {s=7 e=7}
    }
    variable limits {
        fast "links at NDR or XDR run at HDR"
        unknown "links of an unknown rate run at 4xSDR"
        uneven "links whose ends disagree run at the lesser rate"
        slow "all ports support every rate, so `links` takes those below the fastest for faults"
        fdr10 "FDR10 links show as QDR, at a router or a device of an unknown kind"
        portguid "ports have their node's GUID plus their number, not their own GUID"
        name "descriptions that are empty, odd or 64 bytes long are changed"
        duplicate "nodes whose GUID is 0 or shared have a new one"
        unnumbered "ports past 254 are left out"
        gaps "gaps in the saved fabric are not filled"
    }
}

# Returns the text for ibsim, and warns once of each kind of difference.
proc ::ibis::fabric::twin::topology {fabric} {
    variable limits
    set counts [dict create gaps [dict get [$fabric summary] gaps]]
    set nodes [Nodes $fabric]
    set cables {}
    set speeds {}
    foreach link [$fabric links] {
        dict incr speeds [dict get $link speed]
        lassign [dict values $link] a b
        if {[dict get $a port] > 254 || [dict get $b port] > 254} continue
        set rate [Rate $link $nodes]
        dict append cables [dict get $a node] [Cable $a $b $rate $nodes]
        if {$a ne $b} {dict append cables [dict get $b node] [Cable $b $a $rate $nodes]}
    }
    dict set counts slow [Outrun $speeds]
    set text ""
    foreach id [list [set first [Attachment $fabric]] {*}[dict keys [dict remove $nodes $first]]] {
        append text [Header $fabric [dict get $nodes $id]]
        if {[dict exists $cables $id]} {append text [dict get $cables $id]}
    }
    dict for {kind message} $limits {
        if {[dict exists $counts $kind] && [dict get $counts $kind]} {
            ibis::warn "in ibsim's twin, $message ([dict get $counts $kind])"
        }
    }
    return $text
}

# How many links are slower than others whose ports, in ibsim, support the same. SPEEDS counts each.
proc ::ibis::fabric::twin::Outrun {speeds} {
    set outrun 0
    foreach family {{SDR DDR QDR} {FDR EDR HDR NDR XDR}} {
        set present [lmap speed $family {if {[dict exists $speeds $speed]} {set speed} else continue}]
        foreach speed [lrange $present 0 end-1] {
            if {$speed ni {HDR NDR}} {incr outrun [dict get $speeds $speed]}
        }
    }
    return $outrun
}

# Counts a difference in the `counts` of topology, LEVEL calls up.
proc ::ibis::fabric::twin::Note {kind {level 2}} {
    upvar $level counts counts
    dict incr counts $kind
}

# Id -> the node's dict, with ibsim's name for it and a GUID of its own.
proc ::ibis::fabric::twin::Nodes {fabric} {
    variable words
    set nodes {}
    set guessed [expr {[dict get [$fabric summary] source] eq "ports"}]
    set spare 0xfe00000000000000
    foreach node [$fabric nodes] {
        set id [dict get $node id]
        if {[string match *#* $id] && ([dict get $node guid] == 0 || ![string match *#1 $id])} {
            while {[$fabric exists -guid [incr spare 256]]} {}
            dict set node guid [format 0x%016llx $spare]
            Note duplicate
        }
        if {$guessed && [dict get $node type] ne "Switch"} {
            dict set node guid [MappedGuid $fabric $node]
        }
        set prefix [lindex [dict get $words [dict get $node type]] 1]
        dict set node alias $prefix-[string range [dict get $node guid] 2 end]
        dict set nodes $id $node
    }
    return $nodes
}

# The --ports form only guesses an adapter's GUID. The twin's must lead to the same mapped name.
proc ::ibis::fabric::twin::MappedGuid {fabric node} {
    set guid [dict get $node guid]
    if {![dict size $::ibis::names::map]} {return $guid}
    set owns [lmap port [$fabric ports -id [dict get $node id]] {dict get $port guid}]
    foreach own $owns {
        if {[ibis::names::of $own ""] ne ""} {return $own}
    }
    if {[$fabric exists -portguid $guid]} {lindex $owns 0} else {set guid}
}

# Clients attach at the first node, and at an adapter's port 1 only.
proc ::ibis::fabric::twin::Attachment {fabric} {
    set summary [$fabric summary]
    set origin [dict get $summary origin]
    if {$origin ne "" && [dict get $summary originport] <= 1} {return $origin}
    foreach node [$fabric nodes CA] {
        set id [dict get $node id]
        if {[dict get [$fabric port -id $id -port 1] peer] ne ""} {return $id}
    }
    dict get [lindex [$fabric nodes] 0] id
}

proc ::ibis::fabric::twin::Header {fabric node} {
    variable words
    dict with node {}
    lassign [dict get $words $type] keyword - guidKey
    set text "\nvendid=[format 0x%x $vendor]\ndevid=[format 0x%x $device]\n"
    if {$systemguid != 0} {append text sysimgguid=$systemguid\n}
    if {$ports > 254} {Note unnumbered}
    append text "$guidKey=$guid\n$keyword [expr {min($ports, 254)}] \"$alias\" # "
    append text [Description $description]
    if {$type eq "Switch"} {
        set port [$fabric port -id $id]
        set kind [expr {$enhanced ? "enhanced" : "base"}]
        append text " $kind port 0 [Lids $port]"
    }
    return $text\n
}

# ibsim ends a quoted description at the next quote, and a bare one at certain words.
proc ::ibis::fabric::twin::Description {description} {
    set text [regsub -all {[^[:print:]]} $description " "]
    while {[string length [encoding convertto utf-8 $text]] > 63} {
        set text [string range $text 0 end-1]
    }
    set bare [expr {[string first \" $text] > 0
        && ![regexp {^\s|\s$| (lid|lmc|base|enhanced)( |$)} $text]}]
    if {!$bare} {set text [string map {\" '} $text]}
    if {$text ne $description || $text eq ""} {Note name 3}
    if {$bare} {return $text}
    return \"$text\"
}

proc ::ibis::fabric::twin::Lids {port} {
    set lid [dict get $port lid]
    if {$lid eq "" || $lid > 0xbfff} {return "lid 0 lmc 0"}
    return "lid $lid lmc [dict get $port lmc]"
}

# The link's options and its comment. ibsim reads a router's rate only from the first, and FDR10
# only from the second.
proc ::ibis::fabric::twin::Rate {link nodes} {
    variable widthOptions
    variable speedOptions
    dict with link {}
    if {$speed in {NDR XDR}} {
        Note fast
        set speed HDR
    }
    if {![dict exists $widthOptions $width] || ![dict exists $speedOptions $speed]} {
        Note unknown
        lassign {4x SDR} width speed
    } elseif {[dict get $a gbps] ne [dict get $b gbps]} {
        Note uneven
    }
    set routed [expr {"Router" in [list [dict get $a type] [dict get $b type]]}]
    if {$speed eq "FDR10" && ($routed || [dict get $nodes [dict get $a node] device] == 0)} {
        Note fdr10
    }
    if {!$routed} {return [list "" $width$speed]}
    list "w=[dict get $widthOptions $width] [dict get $speedOptions $speed] " $width$speed
}

proc ::ibis::fabric::twin::Cable {port peer rate nodes} {
    lassign $rate options comment
    set number [dict get $port port]
    set own ""
    if {[dict get $port type] ne "Switch"} {
        set own "[Lids $port] "
        # By its id, since a node with a new GUID has been warned of.
        if {[dict get $port guid] != [lindex [split [dict get $port node] #] 0] + $number} {
            Note portguid
        }
    }
    set far "\"[dict get $nodes [dict get $peer node] alias]\"\[[dict get $peer port]\]"
    return "\[$number\] $far $options# $own\"\" lid 0 $comment\n"
}
