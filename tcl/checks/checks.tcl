# The checks of `ibis check`. Each other file here defines one; docs/check.md describes the commands.

package provide ibis::checks $::ibis::version
package require ibis::tools

namespace eval ::ibis::checks {
    namespace path ::ibis::tool
    namespace export addressable adopt all define found load managed run skip trunks

    variable definitions {}
    variable kinds {count number boolean seconds rate text}
    # The fabric and the name of the check that is running, and its findings so far.
    variable current
}

proc ::ibis::checks::define {name declaration body} {
    variable definitions
    variable kinds
    if {![regexp {^[a-z][-a-z0-9]*$} $name]} {
        ibis::refuse "a check's name has small letters, digits and dashes, unlike [ibis::quote $name]"
    }
    set defaults {summary {} order 1000 needs {} live 0 routed 0 local 0 cable 0 gather 9 settings {} first {}}
    foreach {key -} [ibis::pairs "the check $name" $declaration] {
        if {![dict exists $defaults $key]} {ibis::unknown key $key [dict keys $defaults]}
    }
    set definition [dict merge $defaults $declaration [list body $body]]
    foreach key {order gather} {ibis::integer $key [dict get $definition $key] 0 1000000}
    foreach row [dict get $definition settings] {
        if {[llength $row] != 4 || [lindex $row 1] ni $kinds} {
            ibis::refuse "a setting is {NAME KIND DEFAULT HELP}, and KIND is [ibis::choices $kinds]"
        }
    }
    dict set definitions $name $definition
    return
}

# Name -> definition, in the order of the report.
proc ::ibis::checks::all {} {
    variable definitions
    concat {*}[lmap row [lsort -integer -index 0 [lmap {name definition} $definitions {
        list [dict get $definition order] $name $definition
    }]] {lrange $row 1 end}]
}

# Runs a file of definitions, or each .tcl file of a directory.
proc ::ibis::checks::load {path} {
    package require ibis::fabric::harmless
    set files [if {[file isdirectory $path]} {lsort [glob -nocomplain -directory $path *.tcl]} else {list $path}]
    foreach file $files {ibis::fabric::declareFrom $file}
}

# Runs a check's `first` or `body`. Returns a dict of its `value`, its `findings` and why it is `skipped`.
proc ::ibis::checks::run {name part fabric settings {earlier {}}} {
    variable definitions
    variable current
    array set current [list name $name fabric $fabric findings {}]
    set definition [dict get $definitions $name]
    try {
        MustBePossible $fabric $definition
        set value [apply [list {fabric settings earlier} [dict get $definition $part] ::ibis::checks] \
            $fabric $settings $earlier]
        dict create value $value findings $current(findings) skipped {}
    } trap {CHECK SKIPPED} {reason} {
        dict create value {} findings $current(findings) skipped $reason
    } finally {
        unset current
    }
}

proc ::ibis::checks::MustBePossible {fabric definition} {
    if {[$fabric live] eq ""} {
        if {[dict get $definition live]} {skip "it needs a live fabric"}
        set held [lmap name [dict get $definition needs] {expr {$name in [$fabric attributes]}}]
        if {[llength $held] && 1 ni $held} {skip "the saved fabric holds no [lindex [dict get $definition needs] 0]"}
    }
    if {![dict get $definition routed]} return
    if {![llength [$fabric select endports -where {lid > 0 lid < 0xc000}]]} {skip "no port has a LID"}
    if {[$fabric live] ne "" && [$fabric column state [$fabric ref -dr 0]] ne "Active"
            && [$fabric column type [$fabric ref -dr 0]] ne "Switch"} {skip "the local port is not Active"}
}

proc ::ibis::checks::skip {reason} {
    throw {CHECK SKIPPED} $reason
}

# Adds a finding for each of REFS, or one for the whole fabric if REFS is `fabric`.
proc ::ibis::checks::found {severity refs message args} {
    variable current
    set given [ibis::parseWith {} {
        {-advice TEXT {} {}} {-node} {-causes KINDS {} {}} {-over REFS {} {}} {-follows KINDS {} {}}
        {-about REF {} {}} {-affects REFS {} {}} {-like TEXT {} {}} {-gaps MESSAGES {} {}}
    } $args {found SEVERITY REFS MESSAGE ?-option ...?}]
    set finding [dict merge [ibis::report::finding $current(name) $severity $message] [dict remove $given node] \
        {ref {} farref {} far {}}]
    dict lappend finding causes $current(name)
    if {$refs eq "fabric"} {
        lappend current(findings) $finding
        return
    }
    set columns [$current(fabric) columns {node name port peer.label peer peer.ref} $refs]
    foreach ref $refs id [dict get $columns node] name [dict get $columns name] number [dict get $columns port] \
            peer [dict get $columns peer.label] far [dict get $columns peer] farref [dict get $columns peer.ref] {
        if {$far ne ""} {set peer [ibis::tool::exactLabel [$current(fabric) port -ref $farref]]}
        set place [if {![dict get $given node] && $number} {list port $number peer $peer far $far farref $farref}]
        lappend current(findings) [dict replace $finding ref $ref node $id name $name {*}$place]
    }
}

# Adds a finding that another tool has made, or one for each of its `refs`. ARGS are options of `found`.
proc ::ibis::checks::adopt {finding args} {
    variable current
    if {[dict exists $finding each]} {
        tailcall found [dict get $finding severity] [dict get $finding refs] [dict get $finding each] \
            -advice [dict get $finding advice] {*}$args
    }
    lassign [lmap key {node port} {dict get $finding $key}] id number
    set ref [if {$id eq ""} {string cat fabric} else {$current(fabric) ref -id $id}]
    # A route may name a port that its switch lacks.
    set isNode [expr {$number eq "" || [catch {set ref [$current(fabric) ref -id $id -port $number]}]}]
    found [dict get $finding severity] $ref [dict get $finding message] {*}[lrepeat $isNode -node] \
        -advice [dict get [dict merge {advice {}} $finding] advice] {*}$args
}

# The ports that claim to run a subnet manager. The bit is IsSM.
proc ::ibis::checks::managed {fabric} {
    $fabric select endports -where {PortInfo.CapabilityMask & 2}
}

# Those of REFS, ports with no known peer, that seem to lead to switches. On a switch with hosts, that
# goes by the same port of its like. A switch with none may be a leaf whose hosts are all off.
proc ::ibis::checks::trunks {fabric refs} {
    set hosted [$fabric select -where {type eq Switch peer.node.role eq host}]
    foreach id [$fabric column node $hosted] {set hasHosts($id) {}}
    dict for {kind members} [$fabric group {port peer.node.role} [$fabric select -of $hosted]] {
        lassign $kind number role
        incr votes($number) [expr {[llength $members] * (($role eq "switch") - ($role eq "host"))}]
    }
    concat {*}[lmap {id members} [$fabric group node [$fabric filter $refs {type eq Switch}]] {
        if {[info exists hasHosts([lindex $id 0])]} {
            lmap ref $members number [$fabric column port $members] {if {$votes($number) > 0} {set ref} else continue}
        } elseif {[llength [$fabric select -of $members -where {peer.type eq Switch}]] > [llength $members]} {
            set members
        }
    }]
}

# Those of REFS whose nodes can be asked by LID. The others are one gap, and cost no timeouts.
proc ::ibis::checks::addressable {fabric refs} {
    set lost [$fabric select endports -where {type ne Switch state ni {Active {}}}]
    foreach condition {{lid in {0 {}}} {lid >= 0xc000}} {lappend lost {*}[$fabric select endports -where $condition]}
    foreach duplicate [$fabric duplicates] {
        if {[dict get $duplicate kind] ne "lid"} continue
        lappend lost {*}[lmap route [dict get $duplicate routes] {if {$route eq "none"} continue; $fabric ref -dr $route}]
    }
    if {![llength $lost]} {return $refs}
    set lost [lsort -unique -integer $lost]
    foreach ref [concat $lost [$fabric select -of [$fabric filter $lost {type eq Switch}]]] {set isLost($ref) {}}
    set kept [lmap ref $refs {if {[info exists isLost($ref)]} continue; set ref}]
    if {[llength $kept] < [llength $refs]} {
        $fabric miss "[few [$fabric column label $lost]] cannot be asked by LID"
    }
    return $kept
}

apply {{folder} {
    foreach path [lsort [glob -directory $folder *.tcl]] {
        if {[file tail $path] ne "checks.tcl"} {uplevel #0 [list source -encoding utf-8 $path]}
    }
}} [file dirname [info script]]
