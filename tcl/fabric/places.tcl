# Places: one word for some nodes and their ports. docs/places.md has the rules.

package require ibis::fabric
package require ibis::fabric::hostnames
package require ibis::fabric::portlabels

namespace eval ::ibis::place {
    namespace export ends given locate nodes one ports route spell using

    variable allOption {-all {} "write to every match, where a place has several"}
    variable maxListed 8
}

# The places among a verb's parsed words: its `place` list, and what -lid, -dr, -guid, -name and -node
# name. -port applies to each.
proc ::ibis::place::given {given} {
    set places [if {[dict exists $given place]} {dict get $given place}]
    dict for {key value} [dict filter $given key lid dr guid name node] {
        lappend places [switch -- $key {
            lid {ibis::integer -lid $value 1 0xbfff}
            dr {ibis::route $value}
            guid {ibis::guid -guid $value 1}
            name {string cat \" $value \"}
            node {set value}
        }]
    }
    if {![dict exists $given port]} {return $places}
    set number [ibis::integer -port [dict get $given port] 0 255]
    lmap place $places {string cat $place / $number}
}

# Node id -> the numbers of its ports that the places name; none if they name the whole node.
proc ::ibis::place::nodes {fabric places args} {
    set all [dict get [dict merge {-write 1} $args] -write]
    if {![llength $places]} {
        if {!$all} {ibis::refuse "a place is missing: name one, or give -all to write to every node"}
        return [concat {*}[lmap node [$fabric nodes] {list [dict get $node id] {}}]]
    }
    set nodes {}
    foreach place $places {
        set matches [Resolve $fabric $place]
        if {!$all} {MustBeOne $fabric $place $matches "give -all to write to them all"}
        dict for {id numbers} $matches {
            if {[dict exists $nodes $id]} {
                set earlier [dict get $nodes $id]
                set numbers [if {[llength $earlier] && [llength $numbers]} {
                    lsort -unique -integer [concat $earlier $numbers]
                }]
            }
            dict set nodes $id $numbers
        }
    }
    return $nodes
}

# The same, with a whole node's ports listed.
proc ::ibis::place::ports {fabric places args} {
    dict map {id numbers} [nodes $fabric $places {*}$args] {
        expr {[llength $numbers] ? $numbers : [lsearch -all -inline -not [Present $fabric $id] 0]}
    }
}

# The dicts of the ports that have a LID and a route: a switch's port 0, and an adapter's own.
proc ::ibis::place::ends {fabric places args} {
    concat {*}[lmap {id numbers} [nodes $fabric $places {*}$args] {Ends $fabric $id $numbers}]
}

proc ::ibis::place::Ends {fabric id numbers} {
    set main [$fabric port -id $id]
    if {[dict get $main type] eq "Switch"} {return [list $main]}
    if {![llength $numbers]} {return [$fabric ports -id $id]}
    lmap number $numbers {$fabric port -id $id -port $number}
}

# The dict of the one port that a place names, or of its one node's first end.
proc ::ibis::place::one {fabric place} {
    set matches [Resolve $fabric $place]
    MustBeOne $fabric $place $matches "name one"
    lassign $matches id number
    $fabric port -id $id {*}[if {$number ne ""} {list -port [lindex $number 0]}]
}

# The shortest word that names only this node or port, and needs no quotes in any shell.
proc ::ibis::place::spell {fabric id {number {}}} {
    set name [string trim [dict get [Index $fabric] nodes $id]]
    set words [lsort -command {apply {{a b} {expr {[string length $a] - [string length $b]}}}} [ShortNames $name]]
    set tail [if {$number ne ""} {string cat / $number}]
    foreach word $words {
        if {![regexp {^\w[-\w./]*$} $word] || ![string is ascii $word] || [regexp {^(0x|[\d/]+$)} $word]} continue
        set matches [try {Resolve $fabric $word$tail} trap IBIS {} continue]
        if {[dict keys $matches] eq [list $id]} {return $word$tail}
    }
    return $id$tail
}

# As ibis::fabric::using, but a lone LID or route costs only a walk of its node and the neighbours.
proc ::ibis::place::using {port given places variable args} {
    lassign [if {[llength $places] == 1 && ![dict exists $given fabric]} {Address [lindex $places 0]}] \
        option value
    if {$option eq "-lid"} {
        package require ibis::fabric::discover
        # Where the forwarding tables do not lead, a whole walk still may.
        try {
            dict set given walk [list route [ibis::fabric::routeToLid $port $value] hops 1]
        } trap {IBIS TIMEOUT} {} - trap {IBIS STATUS} {} {}
    } elseif {$option eq "-dr"} {
        dict set given walk [list route $value hops 1]
    }
    tailcall ibis::fabric::using $port $given $variable {*}$args
}

# The live nodes that the places name; see locate.tcl.
proc ::ibis::place::locate {port places args} {
    package require ibis::fabric::locate
    Locate $port $places {*}$args
}

# The directed route to the one live node that a place names. ARGS are options of `get`.
proc ::ibis::place::route {port place args} {
    set targets [locate $port [list $place] -options $args]
    foreach target $targets {
        if {[dict exists $target cause]} {throw [dict get $target errorcode] [dict get $target cause]}
    }
    if {[llength [lsort -unique [lmap target $targets {dict get $target node}]]] > 1} {
        one [ibis::fabric::latest $port] $place
    }
    lassign [dict get [lindex $targets 0] address] option value
    if {$option eq "-dr"} {return $value}
    package require ibis::fabric::discover
    ibis::fabric::routeToLid $port $value {*}$args
}

# The option, value and ports of a place that is a LID or a route; else nothing.
proc ::ibis::place::Address {place} {
    if {![regexp {^(\d+(?:,\d+)+|\d{1,5}|0[xX][[:xdigit:]]{1,4})(?:/(.+)|\[(\d+)\])?$} $place - word ports port]
            || $ports ne "" && ![IsPorts $ports]} return
    if {$word eq "0" || [string first , $word] >= 0} {return [list -dr [ibis::route $word] $ports$port]}
    list -lid [ibis::integer "a LID" $word 1 0xbfff] $ports$port
}

# The ways to part a place into a name and ports. A name may itself hold slashes and brackets.
proc ::ibis::place::Readings {place} {
    set readings [list $place {}]
    if {[regexp {^(.*)\[(\d{1,3})\]$} $place - name number]} {lappend readings $name $number}
    set at [string length $place]
    while {[set at [string last / $place $at-1]] > 0 && [string length $place] - $at < 2048} {
        set ports [string range $place $at+1 end]
        if {[IsPorts $ports]} {lappend readings [string range $place 0 $at-1] $ports}
    }
    return $readings
}

# Node id -> ports, for one place, in the order of the names.
proc ::ibis::place::Resolve {fabric place} {
    set matches [Matches $fabric $place]
    if {![dict size $matches]} {NoMatch $fabric $place}
    return $matches
}

proc ::ibis::place::Matches {fabric place} {
    set readings [Readings $place]
    foreach {name ports} $readings {
        if {[dict size [set matches [Exactly $fabric $name]]]} break
    }
    # In `leaf*/3` the 3 is a port, but in `leaf-[12]` the brackets are the pattern's.
    if {![dict size $matches] && ![string match {"*"*} $place]} {
        set readings [lreverse $readings]
        if {[regexp {^[^*?[]*\[\d+\]$} $place]} {set readings [list {} $place]}
        foreach {ports name} $readings {
            if {[IsPattern $name] && [dict size [set matches [Whole [Matching $fabric $name]]]]} break
        }
    }
    if {![dict size $matches]} return
    if {$ports ne ""} {set matches [WithPorts $fabric $matches $ports]}
    if {[dict size $matches] == 1} {return $matches}
    set names [dict get [Index $fabric] nodes]
    concat {*}[lmap pair [lsort -dictionary -index 0 [lmap id [dict keys $matches] {
        list [dict get $names $id] $id
    }]] {list [lindex $pair 1] [dict get $matches [lindex $pair 1]]}]
}

proc ::ibis::place::Whole {ids} {
    concat {*}[lmap id $ids {list $id {}}]
}

# What a word names as an address, or else as a name. In quotes it is a name.
proc ::ibis::place::Exactly {fabric word} {
    if {[regexp {^"(.*)"$} $word - name]} {
        set ids [Named $fabric $name]
        return [Whole [if {[llength $ids]} {set ids} else {Named $fabric $word}]]
    }
    if {[regexp {^\d+(,\d+)+$|^0$} $word]} {
        set options -dr
    } elseif {[regexp {^(\d{1,5}|0[xX][[:xdigit:]]{1,4})$} $word]} {
        set options -lid
    } elseif {[regexp {^0x[[:xdigit:]]{16}#\d+$} $word]} {
        set options -id
    } elseif {[regexp {^(0[xX][[:xdigit:]]{1,16}|\d{6,20})$} $word] || [ibis::guidDigits $word] ne ""} {
        set options {-id -portguid -guid}
    } else {
        set options {}
    }
    foreach option $options {
        if {[dict size [set matches [At $fabric $option $word]]]} {return $matches}
    }
    Whole [Named $fabric $word]
}

# The nodes at an address. An adapter's LID, route or port GUID names that port, with its planes.
proc ::ibis::place::At {fabric option word} {
    try {
        if {$option eq "-id" && [string first # $word] < 0} {set word [ibis::guid "a GUID" $word]}
        if {![$fabric exists $option $word]} return
    } trap {IBIS ARGUMENT} {} return
    try {
        set ports [list [$fabric port $option $word]]
    } trap {IBIS ARGUMENT} {} {
        set ports [Claimants $fabric $option $word]
    }
    set matches {}
    foreach port $ports {
        set numbers {}
        if {[dict get $port type] ne "Switch" && $option ni {-id -guid}} {
            set numbers [dict get $port planes]
            if {![llength $numbers] || $option eq "-dr"} {set numbers [dict get $port port]}
        }
        dict lappend matches [dict get $port node] {*}$numbers
    }
    return $matches
}

# The ports that share a LID or a GUID.
proc ::ibis::place::Claimants {fabric option word} {
    set value [if {$option eq "-lid"} {ibis::integer "a LID" $word 0 0xffff} {ibis::guid "a GUID" $word}]
    concat {*}[lmap node [$fabric nodes] {
        set id [dict get $node id]
        if {$option eq "-guid" && [dict get $node guid] != $value} continue
        lmap port [if {[dict get $node type] eq "Switch"} {list [$fabric port -id $id]} {$fabric ports -id $id}] {
            lassign [dict values [dict filter $port key guid lid lmc]] guid lid lmc
            if {$option eq "-portguid" && $guid != $value} continue
            if {$option eq "-lid" && ($lid eq "" || $value < $lid || $value >= $lid + (1 << $lmc))} continue
            set port
        }
    }]
}

proc ::ibis::place::Present {fabric id} {
    set node [$fabric node -id $id]
    if {[dict get $node type] ne "Switch"} {return [lmap port [$fabric ports -id $id] {dict get $port port}]}
    for {set number 0} {$number <= [dict get $node ports]} {incr number} {lappend numbers $number}
    return $numbers
}

# One node must have all of the ports. Of several, each has those that it has.
proc ::ibis::place::WithPorts {fabric matches ports} {
    set result {}
    foreach id [dict keys $matches] {
        set node [$fabric node -id $id]
        set present [Present $fabric $id]
        set who [ibis::quote [dict get $node name]]
        foreach number [try {PortNumbers $ports $node} trap {IBIS ARGUMENT} message {
            lappend problems "$who: $message"
            list
        }] {
            if {$number in $present} {
                dict lappend result $id $number
            } elseif {$number > 0 && $number <= [dict get $node ports]} {
                lappend problems "port $number of $who is not in this fabric"
            } else {
                lappend problems "$who has no port $number: its last is [dict get $node ports]"
            }
        }
    }
    if {[info exists problems] && ([dict size $matches] == 1 || ![dict size $result])} {
        ibis::refuse [lindex $problems 0]
    }
    return $result
}

proc ::ibis::place::NoMatch {fabric place} {
    set index [Index $fabric]
    set name [regsub {^"(.*)"$} [lindex [Readings $place] end-1] {\1}]
    if {[IsPattern $place] && ![regexp {^[^*?[]*\[\d+\]$} $place]} {
        set what "a name like [ibis::quote $place]"
        set wider *[string trim [lindex [Readings $place] end-1] *]*
        set hint [if {[string length $wider] < 60 && [llength [Matching $fabric $wider]]} {string cat "; try '$wider'"}]
    } else {
        set what "the name or address [ibis::quote $name]"
        set hint [if {![regexp {^(0x[[:xdigit:]]+|[\d,]+)$} $name]} {
            set names [dict keys [dict get $index [expr {[regexp {[\s;]} $name] ? "whole" : "short"}]]]
            ibis::suggestion $name [if {[regexp {[\s;/]} $name]} {set names} else {lsearch -all -inline -not $names */*}]
        }]
        if {[regexp {^(.+)/([^/]*)$} $place - node ports] && [dict size [Exactly $fabric $node]] && ![string match */* $hint]} {
            ibis::refuse "[ibis::quote $ports] is no port of [ibis::quote $node]: write /3, /1..4 or /1,5"
        }
    }
    set summary [$fabric summary]
    if {[dict get $summary gaps] && [dict get $summary source] eq "walk"} {
        throw {IBIS TIMEOUT} "no node that answers has $what, and `ibis discover` lists what is silent$hint"
    }
    ibis::refuse "no node in the fabric has $what$hint"
}

proc ::ibis::place::MustBeOne {fabric place matches advice} {
    variable maxListed
    lassign $matches id numbers
    if {[dict size $matches] == 1} {
        if {[llength $numbers] < 2
            || $numbers eq [dict get [$fabric port -id $id -port [lindex $numbers 0]] planes]} return
        ibis::refuse "[ibis::quote $place] names [llength $numbers] ports: $advice"
    }
    set lines [lmap id [lrange [dict keys $matches] 0 $maxListed-1] {
        format "%s  %s" [spell $fabric $id] [ibis::quote [dict get [Index $fabric] nodes $id]]
    }]
    if {[dict size $matches] > $maxListed} {lappend lines "and [expr {[dict size $matches] - $maxListed}] more"}
    ibis::refuse "[ibis::quote $place] names [dict size $matches] nodes: $advice\n  [join $lines "\n  "]"
}
