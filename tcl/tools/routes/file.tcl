# The file `ibis-routes`: forwarding tables, with as much of the fabric as their checks need.

package require ibis::tools::routes::tables

namespace eval ::ibis::tool::routes {
    variable maxBytes [expr {256 << 20}]
    # What a credit loop's verdict rests on.
    variable laneAttributes {SLtoVLMappingTable PathSLs}
}

# A table is one string, as the entries of a large fabric are more values than `load` takes.
proc ::ibis::tool::routes::save {path tables} {
    variable maxBytes
    variable format
    variable version
    variable endType
    variable switchType
    set switches [dict map {id switch} [dict get $tables switches] {
        if {[dict exists $switch unicast]} {dict set switch lft [binary format c* [dict get $switch unicast]]}
        string cat \n [ibis::json::encode $switchType [dict remove $switch unicast exits]]
    }]
    set text [json [list version number lids [list dict [list * $endType]] switches {dict {* json}} \
        lanes {list {list string}}] [dict merge [list format $format version $version] $tables [list switches $switches]]]\n
    ibis::files::blaming "[ibis::files::label $path] could not be loaded again: " {
        if {[string length $text] > $maxBytes} {ibis::refuse "larger than [expr {$maxBytes >> 20}] MiB"}
        ibis::json::decode $text
    }
    ibis::files::save $path $text
}

# For each port that holds some: the attribute, the port, and each modifier with its bytes.
proc ::ibis::tool::routes::lanes {fabric} {
    variable laneAttributes
    set lanes {}
    foreach attribute $laneAttributes {
        if {$attribute ni [$fabric attributes]} continue
        foreach ref [$fabric select -where {peer ne {}}] {
            set held [concat {*}[lmap reading [$fabric readings $attribute $ref] {
                if {[dict get $reading cause] ne ""} continue
                list [dict get $reading modifier] [binary encode hex [dict get $reading bytes]]
            }]]
            if {[llength $held]} {lappend lanes [list $attribute [lindex [$fabric column node $ref] 0] [expr {$ref & 255}] [join $held]]}
        }
    }
    return $lanes
}

proc ::ibis::tool::routes::isRouteFile {path} {
    if {$path eq "-" || ![file isfile $path]} {return [expr {![file isdirectory $path]}]}
    set bytes [ibis::files::read $path]
    for {set at 0} {[set at [string first {"format"} $bytes $at]] >= 0} {incr at} {
        if {[regexp {^"format"\s*:\s*"([^"]*)"} [string range $bytes $at $at+200] - format]} {
            return [expr {$format ne "ibis-fabric"}]
        }
    }
    regexp {^\s*[[\{]} [string range $bytes 0 200]
}

proc ::ibis::tool::routes::load {path} {
    variable format
    variable version
    set file [ibis::files::json $path]
    set label [ibis::files::label $path]
    if {![dict exists $file format] || [dict get $file format] ne $format} {
        ibis::refuse "$label holds no routes: `ibis routes -save FILE` makes such a file"
    }
    if {![dict exists $file version] || [dict get $file version] ne $version} {
        ibis::refuse "$label is in another version of the format; this ibis reads version $version"
    }
    ibis::files::blaming "$label: " {ibis::files::need [Weight $file]}
    try {
        set tables [dict create \
            lids [dict map {lid owner} [dict get $file lids] {
                set lid [ibis::integer "a LID" $lid 1 0xbfff]
                End $owner
            }] \
            switches [dict map {id switch} [dict get $file switches] {Switch $id $switch}] \
            lanes [if {[dict exists $file lanes]} {lrange [dict get $file lanes] 0 end}] \
            gaps [lrange [dict get $file gaps] 0 end]]
    } on error message {
        ibis::refuse "$label is damaged: [string range [ibis::format::text $message] 0 199]"
    }
    foreach message [lrange [dict get $tables gaps] 0 [ibis::fabric::maxWarnings]-1] {
        ibis::warn "$label: [ibis::format::text $message]"
    }
    return $tables
}

# The memory that a file's tables take as lists, and while they are checked.
proc ::ibis::tool::routes::Weight {file} {
    set bytes 0
    # What is damaged is refused later.
    catch {
        set lids [dict size [dict get $file lids]]
        dict for {- switch} [dict get $file switches] {
            set digits [if {[dict exists $switch lft]} {string bytelength [dict get $switch lft]} {list 0}]
            # Each LID past the end of a table is a dead end.
            incr bytes [expr {4000 + 48 * max($digits / 2, $lids)}]
        }
    }
    return $bytes
}

proc ::ibis::tool::routes::Name {id name} {
    if {[regexp {^0x[[:xdigit:]]{16}$} $id]} {ibis::names::of $id $name} else {set name}
}

proc ::ibis::tool::routes::End {end} {
    set id [dict get $end node]
    dict create node $id name [Name $id [dict get $end name]] \
        port [ibis::integer "a port" [dict get $end port] 0 254] \
        {*}[if {[dict exists $end planes]} {list planes [Ports [dict get $end planes]]}]
}

# Files from before there were roles have only the name that was saved.
proc ::ibis::tool::routes::Role {link} {
    if {[dict exists $link role]} {
        list role [expr {[dict get $link role] eq "aggregation" ? "aggregation" : "host"}]
    } elseif {[dict get $link name] eq "Mellanox Technologies Aggregation Node"} {
        list role aggregation
    }
}

proc ::ibis::tool::routes::Ports {ports} {
    lmap port $ports {ibis::integer "an exit port" $port 0 255}
}

proc ::ibis::tool::routes::Switch {id saved} {
    if {![regexp {^0x[[:xdigit:]]{16}(#\d+)?$} $id]} {ibis::refuse "[ibis::quote $id] is no GUID"}
    set switch [dict create name [Name $id [dict get $saved name]] \
        ports [ibis::integer "the number of ports" [dict get $saved ports] 0 255] \
        links [dict map {exit link} [dict get $saved links] {
            set exit [ibis::integer "a port" $exit 1 254]
            dict replace [End $link] state [ibis::format::text [dict get $link state]] {*}[Role $link]
        }]]
    if {[dict exists $saved lft]} {
        set hex [dict get $saved lft]
        if {[string length $hex] % 2} {ibis::refuse "a table has half an entry"}
        if {[string length $hex] > 2 * 0xc000} {ibis::refuse "a table has at most 49152 entries"}
        binary scan [binary decode hex -strict $hex] cu* table
        dict set switch unicast $table
    } elseif {[dict exists $saved unicast]} {
        set table [dict get $saved unicast]
        if {[llength $table] > 0xc000} {ibis::refuse "a table has at most 49152 entries"}
        # A table has few distinct values, so those stand for all.
        set used [lsort -unique $table]
        dict set switch unicast [expr {[Ports $used] eq $used ? $table : [Ports $table]}]
    }
    if {[dict exists $saved multicast]} {
        dict set switch multicast [dict map {mlid exits} [dict get $saved multicast] {
            set mlid [ibis::integer "a multicast LID" $mlid 0xc000 0xfffe]
            lsort -integer -unique [Ports $exits]
        }]
    }
    return $switch
}

# A new fabric of what `load` returned. A link's state is known to it only if that is not Active.
proc ::ibis::tool::routes::fabricOf {path tables} {
    variable laneAttributes
    set nodes [lmap {id node} [Nodes $tables] {
        ibis::json::encode {dict {portcount number device number ports {list {dict {peer string * number}}}}} \
            [dict replace $node id $id ports [lmap {number port} [dict get $node ports] {list port $number {*}$port}]]
    }]
    set fabric [ibis::fabric::parse $path [ibis::json::encode {dict {version number gaps {list json} nodes {list json}}} \
        [list format ibis-fabric version 1 source text gaps {} nodes $nodes]]]
    try {
        dict for {id switch} [dict get $tables switches] {Fill $fabric [$fabric ref -id $id] $switch}
        foreach lane [dict get $tables lanes] {
            lassign $lane attribute id number held
            if {$attribute ni $laneAttributes} {ibis::refuse "lanes cannot hold [ibis::quote $attribute]"}
            foreach {modifier hex} $held {
                $fabric put $attribute [$fabric ref -id $id -port $number] [binary decode hex -strict $hex] -modifier $modifier
            }
        }
    } on error message {
        $fabric destroy
        ibis::refuse "[ibis::files::label $path] is damaged: [string range [ibis::format::text $message] 0 199]"
    }
    return $fabric
}

# Node id -> the members of its object in a fabric's file, with its ports by number.
proc ::ibis::tool::routes::Nodes {tables} {
    set switches [dict get $tables switches]
    set nodes [dict map {id switch} $switches {
        dict create type Switch description [dict get $switch name] ports {0 {}} \
            portcount [tcl::mathfunc::max 1 [dict get $switch ports] {*}[dict keys [dict get $switch links]]]
    }]
    dict for {id switch} $switches {
        dict for {exit link} [dict get $switch links] {
            dict set nodes $id ports $exit {}
            set peer [dict get $link node]
            set entry [dict get $link port]
            if {$peer eq "" || [dict exists $switches $peer] && ![dict exists $switches $peer links $entry]} continue
            dict set nodes $id ports $exit [list peer $peer peerport $entry]
            if {[dict exists $switches $peer]} continue
            AddAdapter nodes $link $entry
            dict set nodes $peer ports $entry [list lid 0 peer $id peerport $exit]
            if {[dict exists $link role] && [dict get $link role] eq "aggregation"} {dict set nodes $peer device 53001}
        }
    }
    foreach {lid owner} [lsort -stride 2 -integer [dict get $tables lids]] {
        set id [dict get $owner node]
        foreach number [planes $owner] {
            if {![dict exists $switches $id]} {AddAdapter nodes $owner $number}
            if {![info exists bases($id,$number)]} {set bases($id,$number) $lid}
            set span [expr {$lid - $bases($id,$number)}]
            dict set nodes $id ports $number lid $bases($id,$number)
            dict set nodes $id ports $number lmc [expr {$span ? [string length [format %b $span]] : 0}]
        }
    }
    return $nodes
}

proc ::ibis::tool::routes::AddAdapter {variable end number} {
    upvar 1 $variable nodes
    set id [dict get $end node]
    if {![dict exists $nodes $id]} {dict set nodes $id [list type CA description [dict get $end name] portcount 1 ports {}]}
    dict set nodes $id portcount [expr {max($number, [dict get $nodes $id portcount])}]
}

proc ::ibis::tool::routes::Fill {fabric ref switch} {
    dict for {exit link} [dict get $switch links] {
        set state [dict get $link state]
        # A port that is up, and has no peer, leads to a node that was not read.
        if {[lindex [$fabric column peer [expr {$ref + $exit}]] 0] eq ""} {set state Init} elseif {$state in {Active {}}} continue
        $fabric put PortInfo [expr {$ref + $exit}] \
            [ibis attribute encode PortInfo [list PortState $state PortPhysicalState LinkUp]]
    }
    if {[dict exists $switch unicast]} {
        set bytes [binary format c* [dict get $switch unicast]][binary format c64 [lrepeat 64 255]]
        for {set block 0} {$block < min([string length $bytes] / 64, 768)} {incr block} {
            $fabric put LinearForwardingTable $ref [string range $bytes [expr {$block * 64}] [expr {$block * 64 + 63}]] \
                -modifier $block
        }
    }
    if {![dict exists $switch multicast]} return
    set blocks [dict create 0 [lrepeat 32 0]]
    dict for {mlid exits} [dict get $switch multicast] {
        foreach exit $exits {
            set modifier [expr {$exit / 16 << 28 | ($mlid - 0xc000) / 32}]
            set masks [if {[dict exists $blocks $modifier]} {dict get $blocks $modifier} else {lrepeat 32 0}]
            lset masks [expr {$mlid % 32}] [expr {[lindex $masks [expr {$mlid % 32}]] | 1 << $exit % 16}]
            dict set blocks $modifier $masks
        }
    }
    dict for {modifier masks} $blocks {
        $fabric put MulticastForwardingTable $ref [binary format S* $masks] -modifier $modifier
    }
}
