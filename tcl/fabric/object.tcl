# The fabric object. The graph is in C; this parses addresses and words the errors.

package require ibis::fabric::names

namespace eval ::ibis::fabric {
    variable count 0

    # Address option -> what it is called, and the indexes to try.
    variable addresses {
        -guid {GUID {node port}}  -portguid {{port GUID} port}  -lid {LID lid}
        -dr {route route}         -name {name name}             -id {id id}       -ref {ref {}}
    }
    # The most bytes that a tool has been seen to take for each, with a margin.
    variable weights {nodes 7000  ports 6000  links 16000  gaps 6000}
    variable whereOptions [lmap option [dict keys $addresses] {list $option VALUE}]
}

proc ::ibis::fabric::isFabric {word} {
    expr {[string match ::* $word] && [info object isa object $word]
        && [info object isa typeof $word ::ibis::Fabric]}
}

proc ::ibis::fabric::handle {fabric} {
    set [info object namespace $fabric]::handle
}

proc ::ibis::fabric::create {handle} {
    variable count
    ::ibis::Fabric create ::ibis::fabric[incr count] $handle
}

# A node as a place: its description, or its id if it has none. SUBJECT is a node's dict or a port's.
proc ::ibis::fabric::nodeLabel {subject} {
    set name [dict get $subject name]
    foreach key [if {$name eq ""} {list node id}] {
        if {[dict exists $subject $key] && [dict get $subject $key] ne ""} {return [dict get $subject $key]}
    }
    return "\"[ibis::format::text $name]\""
}

proc ::ibis::fabric::label {port} {
    return "[nodeLabel $port]\[[dict get $port port]\]"
}

# Numbers of ports as a place has them: 1,3..6.
proc ::ibis::fabric::ranges {numbers} {
    set runs {}
    foreach number [lsort -integer -unique $numbers] {
        if {[llength $runs] && [lindex $runs end end] == $number - 1} {
            lset runs end [list [lindex $runs end 0] $number]
        } else {
            lappend runs $number
        }
    }
    join [lmap run $runs {join $run ..}] ,
}

# What a lone word may be, in order.
proc ::ibis::fabric::Guesses {word} {
    set guesses {-id}
    if {[regexp {^\d+(,\d+)+$|^0$} $word]} {
        lappend guesses -dr
    } elseif {[regexp {^(\d{1,5}|0[xX][[:xdigit:]]{1,4})$} $word]} {
        lappend guesses -lid -guid
    } elseif {[regexp {^0[xX][[:xdigit:]]{1,16}$} $word] || [ibis::guidDigits $word] ne ""} {
        lappend guesses -guid
    }
    lappend guesses -name
}

proc ::ibis::fabric::Gap {gap} {
    dict with gap {}
    set subject "$attribute of [label $gap]"
    if {$node eq ""} {
        set subject [expr {$route eq "0" ? "the first node" : "the node there"}]
        if {$attribute ne "NodeInfo"} {set subject "$attribute of $subject"}
    } elseif {$cause eq "warning" && $port == 0} {
        set subject [if {$name eq ""} {set node} else {ibis::quote $name}]
    } elseif {$attribute eq "NodeInfo"} {
        set subject "the node behind [label $gap]"
    } elseif {![string match *PortInfo $attribute]} {
        set subject [expr {$name eq "" ? "$attribute of $node" : "$attribute of [ibis::quote $name]"}]
    }
    if {$cause eq "cables"} {return [dict set gap message "the file holds forwarding tables, but no cables"]}
    set placed [expr {$node ne "" || $route ne "0"}]
    set text [switch -- $cause {
        timeout {string cat "no answer for $subject"}
        refused {format "%s was refused with status 0x%04x" $subject [lindex "$status 0" 0]}
        error {string cat "the request for $subject could not be sent"}
        invalid {string cat "$subject gave an impossible NodeInfo"}
        changed {string cat "the link at [label $gap] changed during the walk"}
        ambiguous {string cat "$subject may or may not be a known switch with its GUID"}
        hops {string cat "the walk was cut short at [expr {$node eq "" ? $subject : [label $gap]}]: a route has at most 63 hops"}
        limit {string cat "the walk was cut short at $subject: it has reached its limit of nodes or ports"}
        malformed {string cat "the reply for $subject was malformed"}
        plane {string cat "[label $gap] is a plane that is up, but no route from here leads into it"}
        unsaved {string cat "the snapshot does not hold $subject"}
        interrupted {string cat "the walk was interrupted"}
        warning {string cat "ibnetdiscover gave a warning" [if {$placed} {string cat " about $subject"}]}
    }]
    # Such a warning has no route of its own.
    if {$cause eq "warning" && $route eq "0"} {return [dict set gap message $text]}
    dict set gap message "route $route: $text"
}

oo::class create ::ibis::Fabric {
    # `sender` is the port that it collects through. While `checked`, what has been confirmed of its
    # addresses stays so. The keys of `missed` are the gaps of its collections.
    variable handle source weights sender checked missed quiet

    constructor {graph} {
        set handle $graph
        lassign {{} {} 0 {} 0} weights sender checked missed quiet
        set source [dict get [my summary] source]
        if {[dict size $::ibis::names::map]} {ibis::c::fabric_rename $handle $::ibis::names::map}
    }

    destructor {
        ibis::c::fabric_free $handle
    }

    method summary {} {ibis::c::fabric_summary $handle}
    method nodes {{type {}}} {my Afford nodes [ibis::c::fabric_nodes $handle $type]}
    method links {} {my Afford links [ibis::c::fabric_links $handle]}
    method gaps {} {lmap gap [my Afford gaps [ibis::c::fabric_gaps $handle]] {ibis::fabric::Gap $gap}}
    method duplicates {} {ibis::c::fabric_duplicates $handle}
    method text {} {ibis::c::fabric_write $handle 0}
    method json {} {ibis::c::fabric_write $handle 1}

    method ports {args} {
        if {![llength $args]} {return [my Afford ports [ibis::c::fabric_ports $handle 0 0xffffffff]]}
        lassign [my Find [my Parse ports $args]] position
        ibis::c::fabric_ports $handle $position $position
    }

    method node {args} {
        ibis::c::fabric_node_dict $handle [lindex [my Find [my Parse node $args]] 0]
    }

    method port {args} {
        ibis::c::fabric_port $handle {*}[my Find [my Parse port $args {{-port N}}]]
    }

    method route {args} {
        set port [my port {*}$args]
        if {[dict get $port route] eq "none"} {
            ibis::refuse "no route to [ibis::fabric::label $port] is known"
        }
        dict get $port route
    }

    method exists {args} {
        expr {[llength [lindex [my Search [my Parse exists $args]] 1]] > 0}
    }

    method reroute {args} {
        ibis::c::fabric_reroute $handle {*}[my Find [my Parse reroute $args {{-port N}}]]
    }

    method get {attribute args} {
        lassign [ibis::c::fabric_subject $handle $attribute] name - layout
        set given [my Parse "get ATTRIBUTE" $args {{-port N} {-modifier M {} {}} {-fields NAMES} {-numeric} {-raw}}]
        lassign [my Find $given] position number
        set port [ibis::fabric::label [ibis::c::fabric_port $handle $position $number]]
        lassign [dict values [my columns [list $name@bytes $name@cause] [expr {$position * 256 + $number}] \
            -modifier [dict get $given modifier]]] bytes cause
        set bytes [lindex $bytes 0]
        if {$bytes eq ""} {
            ibis::refuse "this fabric has no $name of $port: [expr {
                $cause eq "unsupported" && $source eq "walk" ? "that port has none"
                : $source eq "walk" || $sender ne "" ? "it was not read" : "text files hold no attributes"}]"
        }
        if {[dict get $given raw]} {return $bytes}
        set options [lrepeat [dict get $given numeric] -numeric]
        if {[dict exists $given fields]} {lappend options -fields [dict get $given fields]}
        ibis attribute decode $layout $bytes {*}$options
    }

    # A node without a system image GUID is a chassis of its own.
    method chassis {} {
        set chassis {}
        foreach node [my nodes] {
            set key [expr {[dict get $node systemguid] != 0 ? "systemguid" : "id"}]
            dict lappend chassis [dict get $node $key] [dict get $node id]
        }
        return $chassis
    }

    method save {args} {
        set given [ibis::parseWith FILE {{-format FORMAT {} json}} $args \
            {$fabric save FILE ?-format json|text?}]
        set format [string tolower [dict get $given format]]
        if {$format ni {json text}} {
            ibis::refuse "-format must be json or text, not [ibis::quote $format]"
        }
        set path [dict get $given file]
        if {$format eq "text"} {return [ibis::files::save $path [my text]\n]}
        if {$path ne "-" && [dict get [my summary] nodes] > 500} {ibis::progress "Saving [ibis::files::label $path]"}
        try {ibis::files::saving $path {ibis::c::fabric_save $handle $path}} finally {ibis::progress ""}
        return
    }

    # Returns ROWS. Once for each KIND of a file's, it first asks for the memory that a tool needs.
    method Afford {kind rows} {
        if {[dict exists $weights $kind]} {
            ibis::files::blaming "a fabric of [llength $rows] $kind is " {
                ibis::files::need [expr {[llength $rows] * [dict get $weights $kind]}]
            }
            if {[llength $rows] > 1000} {dict unset weights $kind}
        }
        return $rows
    }

    method Parse {method words {options {}}} {
        set usage "\$fabric $method WHERE"
        foreach option $options {append usage " ?[lrange $option 0 1]?"}
        ibis::parseWith ?WHERE? [concat $::ibis::fabric::whereOptions $options] $words $usage
    }

    # Returns what was looked for, in words, and the {position port} pairs that match.
    method Search {given} {
        set keys [dict keys [dict filter $given key where guid portguid lid dr name id ref]]
        if {[llength $keys] != 1} {
            ibis::refuse "name one node: by one word, or by\
                [ibis::choices [dict keys $::ibis::fabric::addresses]]"
        }
        set value [dict get $given $keys]
        if {$keys ne "where"} {
            set what [lindex [dict get $::ibis::fabric::addresses -$keys] 0]
            set found [my Lookup -$keys $value]
            if {$keys eq "name" && ![llength $found] && [string trim $value] ne ""} {set found [my AsPlace \"$value\"]}
            return [list "the $what [ibis::quote $value]" $found]
        }
        foreach option [ibis::fabric::Guesses $value] {
            set found [try {my Lookup $option $value} trap {IBIS ARGUMENT} {} continue]
            if {[llength $found]} break
        }
        if {![llength $found] && [string trim $value] ne ""} {set found [my AsPlace $value]}
        list "the name or address [ibis::quote $value]" $found
    }

    # The same pairs for what only a place can say, such as a switch's hostname or leaf/3.
    method AsPlace {place} {
        package require ibis::fabric::places
        set found {}
        dict for {id numbers} [try {ibis::place::Matches [self] $place} trap {IBIS ARGUMENT} {} list] {
            lassign [lindex [my Lookup -id $id] 0] position main
            foreach number [expr {[llength $numbers] ? $numbers : $main}] {
                if {[llength $found] == 12} {return [lappend found more]}
                lappend found [list $position $number]
            }
        }
        return $found
    }

    # A ref's position and port.
    method Place {ref} {
        set number [lindex [ibis::c::fabric_column $handle port [list $ref] {} 0] 0]
        if {$number eq ""} {ibis::refuse "the ref is empty"}
        list [expr {$ref / 256}] $number
    }

    method Lookup {option value} {
        if {$option eq "-ref"} {return [list [my Place $value]]}
        set indexes [lindex [dict get $::ibis::fabric::addresses $option] 1]
        if {$option in {-guid -portguid} && ![string match 0x* $value]} {
            set value [ibis::guid $option $value]
        }
        # The --ports form has port GUIDs; its node GUIDs are guesses.
        if {$source eq "ports"} {set indexes [lreverse $indexes]}
        foreach index $indexes {
            set found [ibis::c::fabric_find $handle $index $value]
            if {[llength $found]} break
        }
        return $found
    }

    # The one {position port} that matches.
    method Find {given} {
        lassign [my Search $given] wanted found
        if {![llength $found]} {ibis::refuse "no node in the fabric has $wanted"}
        if {[llength $found] > 1} {
            set candidates [lmap place $found {
                if {$place eq "more"} {string cat "and more"} else {
                    set port [ibis::c::fabric_port $handle {*}$place]
                    string cat [dict get $port node] " " [ibis::fabric::label $port] \
                        " at route " [dict get $port route]
                }
            }]
            ibis::refuse "several nodes have $wanted:\n  [join $candidates "\n  "]"
        }
        lassign [lindex $found 0] position number
        if {[dict exists $given port]} {
            set number [ibis::integer -port [dict get $given port] 0 255]
        }
        list $position $number
    }
}
