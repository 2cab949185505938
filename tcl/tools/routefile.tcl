# Forwarding tables as JSON: saving, loading and comparing them.

package require ibis::tools::routes

namespace eval ::ibis::tool::routes {
    variable format ibis-routes
    variable version 1
    variable maxBytes [expr {256 << 20}]
}

proc ::ibis::tool::routes::encode {result} {
    variable format
    variable version
    set end {dict {port number planes {list number}}}
    set shape [list dict [list ports number links [list dict [list * $end]] unicast json lft bytes \
        multicast {dict {* {list number}}}]]
    set switches [dict map {id switch} [dict get $result switches] {
        if {[dict exists $switch unicast]} {
            dict set switch unicast "\[[join [dict get $switch unicast] ,]\]"
        }
        string cat \n [ibis::json::encode $shape [dict remove $switch exits]]
    }]
    json [list version number lids [list dict [list * $end]] switches {dict {* json}} \
        findings [list list [list dict [list lids {list number} path [list list $end]]]] \
        changes {list {dict {lid number oldlid number old {list number} new {list number}}}}] \
        [dict merge [list format $format version $version] $result [list switches $switches]]
}

# A table is one string, as the entries of a large fabric are more values than `load` takes.
proc ::ibis::tool::routes::save {path tables} {
    variable maxBytes
    dict for {id switch} [dict get $tables switches] {
        if {![dict exists $switch unicast]} continue
        dict set tables switches $id lft [binary format c* [dict get $switch unicast]]
        dict unset tables switches $id unicast
    }
    set text [encode $tables]\n
    ibis::files::blaming "[ibis::files::label $path] could not be loaded again: " {
        if {[string length $text] > $maxBytes} {ibis::refuse "larger than [expr {$maxBytes >> 20}] MiB"}
        ibis::json::decode $text
    }
    ibis::files::save $path $text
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
        list role [expr {[IsInner $link] ? "aggregation" : "host"}]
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
        binary scan [string range [binary decode hex -strict $hex] 0 0xc000] cu* table
        dict set saved unicast $table
    }
    if {[dict exists $saved unicast]} {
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

# For each destination: its LID before and after, and its name. A destination is a port, and the
# place of the LID in that port's range, so that giving out new LIDs changes no route.
proc ::ibis::tool::routes::Destinations {old new} {
    set destinations {}
    foreach tables [list $old $new] side {0 1} {
        set seen {}
        foreach {lid owner} [lsort -stride 2 -integer [dict get $tables lids]] {
            set port [list [dict get $owner node] [dict get $owner port]]
            dict incr seen $port
            set key [list $port [dict get $seen $port]]
            set row [expr {[dict exists $destinations $key] ? [dict get $destinations $key] : {{} {}}}]
            dict set destinations $key [list {*}[lreplace [lrange $row 0 1] $side $side $lid] \
                [dict get $owner name]]
        }
    }
    dict values $destinations
}

proc ::ibis::tool::routes::Entry {table lid} {
    if {$lid ne "" && [lindex $table $lid] != $ibis::tool::noRoute} {lindex $table $lid}
}

# The changes from one set of tables to another. A table that one side did not read has none.
proc ::ibis::tool::routes::compare {old new} {
    set destinations [Destinations $old $new]
    set sameLids [expr {![llength [lmap row $destinations {
        if {[lindex $row 0] eq [lindex $row 1]} continue
    }]]}]
    set changes {}
    dict for {id switch} [dict merge [dict get $old switches] [dict get $new switches]] {
        set subject [list node $id name [dict get $switch name]]
        if {![dict exists $old switches $id] || ![dict exists $new switches $id]} {
            set change [expr {[dict exists $old switches $id] ? "switch-lost" : "switch-added"}]
            lappend changes [list change $change {*}$subject]
            continue
        }
        if {[dict exists $old switches $id unicast] && [dict exists $switch unicast]} {
            set before [dict get $old switches $id unicast]
            set after [dict get $switch unicast]
            ibis::files::blaming "the tables differ in [llength $changes] entries or more: " {
                ibis::files::need [expr {([llength $changes] + [llength $destinations]) * 2000}]
            }
            foreach row [expr {$sameLids && $before eq $after ? {} : $destinations}] {
                lassign $row oldLid lid name
                if {[Entry $before $oldLid] eq [Entry $after $lid]} continue
                lappend changes [list change unicast {*}$subject \
                    lid [expr {$lid eq "" ? $oldLid : $lid}] destination $name \
                    old [Entry $before $oldLid] new [Entry $after $lid]]
            }
        }
        if {[dict exists $old switches $id multicast] && [dict exists $switch multicast]} {
            set sides [list [dict get $old switches $id multicast] [dict get $switch multicast]]
            foreach mlid [lsort -integer [dict keys [dict merge {*}$sides]]] {
                lassign [lmap side $sides {if {[dict exists $side $mlid]} {dict get $side $mlid}}] \
                    before after
                if {$before eq $after} continue
                lappend changes [list change multicast {*}$subject lid $mlid old $before new $after]
            }
        }
    }
    return $changes
}

# One line for all LIDs that moved between the same ports of a switch.
proc ::ibis::tool::routes::PrintChanges {result} {
    set groups {}
    foreach change [dict get $result changes] {
        dict lappend groups [dict remove $change lid destination] \
            [if {[dict exists $change lid]} {dict get $change lid}]
    }
    table {} [lmap {change lids} $groups {
        set row [list [string map {- " "} [dict get $change change]] [nodeLabel $change]]
        if {[dict exists $change old]} {
            set sides [lmap side {old new} {
                set exits [dict get $change $side]
                expr {[llength $exits] ? "port [join $exits ,]" : "no route"}
            }]
            lappend row [join $sides " -> "] [Some $result $lids]
        } else {
            lappend row [dict get $change node] ""
        }
    }]
}
