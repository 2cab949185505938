# Getting a fabric, from the subnet or from a file, and what verbs that take one have in common.

package provide ibis::fabric $::ibis::version
package require ibis::fabric::object
package require ibis::fabric::columns
package require ibis::fabric::collect

namespace eval ::ibis::fabric {
    namespace export attach chunks discover failed findings gaps isFabric label latest load locateAll \
        maxWarnings nodeLabel parse ranges routeToLid snapshotOf using warn wish

    variable option {-fabric FABRIC "a fabric or a saved file, in place of a new discovery"}
    variable maxWarnings 50
    variable progressMs 100

    # A port's C handle -> the fabric of its latest whole walk, and whether that is ours to destroy.
    variable latest {}
    # The port and fabric of the latest walk that `using` made, whose routes need no check.
    variable attached {}
    # What `using` last warned of.
    variable warned {}
}

# The numeric options of a walk among GIVEN, checked. A key may have its dash, and loses it.
proc ::ibis::fabric::walkSettings {given} {
    set ranges {hops {0 63}  maxnodes {1 65536}  timeout {1 3600000}  retries {0 1000}  lid {1 0xbfff}}
    dict map {key value} $given {
        set key [string trimleft $key -]
        if {[dict exists $ranges $key]} {
            ibis::integer -$key $value {*}[dict get $ranges $key]
        } elseif {$key ne "mkey"} {
            continue
        } elseif {[catch {ibis::integer -mkey $value 0 0xffffffffffffffff} value]} {
            # The usual message would show the key.
            ibis::refuse "-mkey must be an integer of 64 bits"
        } else {
            set value
        }
    }
}

# Walks the subnet. SETTINGS may have route, hops, maxnodes, mkey, timeout and retries.
proc ::ibis::fabric::discover {port {settings {}}} {
    variable progressMs
    set whole [expr {![dict size [dict filter $settings key route hops maxnodes]]}]
    set handle [ibis::handle $port]
    set walk [ibis::c::walk_start $handle [concat {*}[lmap {key value} $settings {
        if {$value eq "" || $key eq "hops" && $value > 63} continue
        list [expr {$key eq "route" ? "-dr" : "-$key"}] $value
    }]]]
    try {
        # A walk whose port has closed is done, and says so when it is finished.
        while {![ibis::c::walk_advance $walk] && ![ibis::c::run $handle $walk $progressMs]} {
            ibis::progress "Discovering: [ibis::c::walk_node_count $walk] nodes,\
                [ibis::c::walk_link_count $walk] links"
        }
    } on error {message options} {
        catch {set ::ibis::interrupted [create [ibis::c::walk_finish $walk]]}
        return -options $options $message
    } finally {
        ibis::progress ""
    }
    set fabric [create [ibis::c::walk_finish $walk]]
    if {![dict get [$fabric summary] nodes]} {
        set gap [lindex [$fabric gaps] 0]
        $fabric destroy
        NoStart $gap
    }
    $fabric attach $port
    if {$whole} {remember $port $fabric 0}
    return $fabric
}

proc ::ibis::fabric::remember {port fabric owned} {
    variable latest
    set handle [ibis::handle $port]
    if {![dict exists $latest $handle]} {
        if {$port eq "::ibis"} {set port [ibis use]}
        trace add command $port delete [list ::ibis::fabric::Forget $handle]
    } elseif {[lindex [dict get $latest $handle] 0] ne $fabric} {
        Forget $handle
    }
    dict set latest $handle [list $fabric $owned]
    if {[llength $::ibis::onDiscovery]} {uplevel #0 [list {*}$::ibis::onDiscovery $fabric]}
}

proc ::ibis::fabric::Forget {handle args} {
    variable latest
    lassign [dict get $latest $handle] fabric owned
    dict unset latest $handle
    if {$owned && [isFabric $fabric]} {$fabric destroy}
}

# The port's latest fabric, if there still is one.
proc ::ibis::fabric::latest {port} {
    variable latest
    set handle [ibis::handle $port]
    if {![dict exists $latest $handle]} return
    set fabric [lindex [dict get $latest $handle] 0]
    if {[isFabric $fabric]} {return $fabric}
}

proc ::ibis::fabric::NoStart {gap} {
    set message "cannot start the walk at [dict get $gap message]"
    if {[dict get $gap cause] ne "timeout"} {
        return -code error -errorcode [list IBIS STATUS [lindex "[dict get $gap status] 0" 0]] $message
    }
    return -code error -errorcode {IBIS TIMEOUT} \
        "$message; is the route right, does the node need an M_Key, and may this port use QP0?"
}

proc ::ibis::fabric::parse {path bytes} {
    Loaded $path [ibis::files::blaming "[ibis::files::label $path]: " {ibis::c::fabric_parse $bytes}]
}

# ARGS are files of forwarding tables that go with it.
proc ::ibis::fabric::load {path args} {
    try {
        if {![catch {file size $path} size] && $size > 250000} {ibis::progress "Reading [ibis::files::label $path]"}
        set fabric [Loaded $path [ibis::files::blaming "[ibis::files::label $path]: " {ibis::c::fabric_load $path}]]
    } finally {
        ibis::progress ""
    }
    try {
        foreach path $args {
            set known [ibis::c::fabric_note_count [handle $fabric]]
            ibis::files::blaming "[ibis::files::label $path]: " {ibis::c::fabric_load_tables [handle $fabric] $path}
            Remark $path [handle $fabric] $known
        }
    } on error {message options} {
        $fabric destroy
        return -options $options $message
    }
    return $fabric
}

# Warns of the reader's notes, from the one at FIRST.
proc ::ibis::fabric::Remark {path handle first} {
    set notes {}
    while {[set note [ibis::c::fabric_note $handle [expr {$first + [llength $notes]}]]] ne ""} {lappend notes $note}
    ibis::files::remark $path $notes [expr {[ibis::c::fabric_note_count $handle] - $first}]
}

proc ::ibis::fabric::Loaded {path handle} {
    try {
        ibis::files::blaming "[ibis::files::label $path]: " {ibis::files::need [ibis::c::fabric_weight $handle]}
    } on error {message options} {
        ibis::c::fabric_free $handle
        return -options $options $message
    }
    Remark $path $handle 0
    set fabric [create $handle]
    set [info object namespace $fabric]::weights $::ibis::fabric::weights
    return $fabric
}

proc ::ibis::fabric::Duplicate {duplicate} {
    dict with duplicate {}
    set what [dict get {node "node GUID" port "port GUID" lid LID} $kind]
    set more [expr {[llength $routes] > 8 ? " and more" : ""}]
    string cat "duplicate $what $value, at routes [join [lrange $routes 0 7] " and "]$more"
}

# How many gaps are worth a warning each.
proc ::ibis::fabric::maxWarnings {} {
    variable maxWarnings
    return $maxWarnings
}

# Warns of gaps and duplicates. PREFIX says which fabric is meant.
proc ::ibis::fabric::warn {fabric {prefix {}}} {
    variable maxWarnings
    set warnings [lmap duplicate [$fabric duplicates] {Duplicate $duplicate}]
    foreach gap [$fabric gaps] {lappend warnings [dict get $gap message]}
    foreach warning [lrange $warnings 0 $maxWarnings-1] {ibis::warn $prefix$warning}
    if {[llength $warnings] > $maxWarnings} {
        ibis::warn "${prefix}and [expr {[llength $warnings] - $maxWarnings}] more;\
            `ibis discover` lists all"
    }
    set summary [$fabric summary]
    if {[set count [dict get $summary gaps]]} {
        ibis::warn "${prefix}the fabric is incomplete: $count [expr {$count > 1 ? "gaps" : "gap"}][KeyHint $fabric]"
    } elseif {[dict get $summary source] eq "walk" && [dict get $summary nodes] == 1
            && [lsort -unique [lmap port [$fabric ports] {
                if {[dict get $port port]} {dict get $port state} else continue
            }]] eq "Down"
            && ![dict get $summary links]} {
        ibis::warn "${prefix}only one node was found: its link is down"
    }
}

# At the prompt, each verb would otherwise start with the same lines.
proc ::ibis::fabric::WarnOnce {fabric prefix} {
    variable warned
    if {!$::ibis::attended || $prefix ne ""} {return [warn $fabric $prefix]}
    set earlier $warned
    set warned [concat [$fabric duplicates] [lmap gap [$fabric gaps] {dict get $gap message}]]
    if {$warned eq "" || $warned ne $earlier} {return [warn $fabric]}
    ibis::warn "the same gaps as before; `discover` lists them"
}

# A port at protection level 2 or 3 ignores a Get with the wrong key, and so may its silent neighbour.
proc ::ibis::fabric::KeyHint {fabric} {
    foreach gap [lrange [$fabric gaps] 0 [maxWarnings]] {
        if {[dict get $gap cause] ne "timeout" || [dict get $gap attribute] ne "NodeInfo"} continue
        set level [try {
            dict get [$fabric get PortInfo -id [dict get $gap node]] M_KeyProtectBits
        } trap {IBIS ARGUMENT} {} continue]
        if {$level >= 2} {
            return "; its ports are protected, so a wrong M_Key is the likely cause:\
                give --key-file the subnet manager's present guid2mkey"
        }
    }
}

# Whether it has a gap or a duplicate GUID.
proc ::ibis::fabric::failed {fabric args} {
    set kinds [lmap duplicate [$fabric duplicates] {dict get $duplicate kind}]
    expr {![dict get [$fabric summary] complete] || "node" in $kinds || "port" in $kinds}
}

# A message for all that was not read or cannot be told apart, by the walk or since.
proc ::ibis::fabric::gaps {fabric} {
    concat [lmap gap [$fabric gaps] {dict get $gap message}] [lmap twin [$fabric duplicates] {
        set kind [dict get {node "node GUID" port "port GUID" lid LID} [dict get $twin kind]]
        string cat "duplicate $kind [dict get $twin value]"
    }] [$fabric missed]
}

# The file that answers in place of the port's subnet, or "". This opens no port.
proc ::ibis::fabric::snapshotOf {port} {
    set isUnopened [expr {[namespace which $port] eq "::ibis" && [package require ibis::core::ports] ne ""
        && ![ibis::port::hasDefault]}]
    set options [if {$isUnopened} {ibis defaults} else {$port configure}]
    if {[dict get $options -transport] eq "snapshot"} {dict get $options -from}
}

proc ::ibis::fabric::using {port options variable args} {
    upvar 1 $variable result
    set body [lindex $args end]
    set wishes [ibis::parseWith {} {{-needs ATTRIBUTES {} {}} {-live} {-quiet} {-report REPORT {} {}}} [lrange $args 0 end-1] \
        {ibis::fabric::using PORT OPTIONS VARIABLE ?-needs ATTRIBUTES? ?-live? ?-quiet? ?-report REPORT? BODY}]
    set word [if {[dict exists $options fabric]} {dict get $options fabric}]
    set borrowed [isFabric $word]
    set prefix [if {!$borrowed && $word ne ""} {string cat [ibis::files::label $word] ": "}]
    if {$borrowed} {
        set fabric $word
    } elseif {[dict exists $options fabric]} {
        set fabric [load $word]
    } elseif {![dict get $wishes live] && [snapshotOf $port] ne ""} {
        # The file itself has more than requests can reach, such as the time of each reading.
        set fabric [load [snapshotOf $port]]
    } else {
        set fabric [discover $port [if {[dict exists $options walk]} {dict get $options walk}]]
        set [info object namespace $fabric]::checked 1
        variable attached [list $port $fabric]
    }
    try {
        if {[dict exists $options fabric] && [IsOnlyMap $fabric $wishes]} {
            set map [Map $port $fabric [dict get $wishes needs]]
            if {!$borrowed} {$fabric destroy}
            lassign [list $map 0] fabric borrowed
        }
        # A tool that is lent a fabric has only its own gaps, and leaves none behind.
        namespace upvar [info object namespace $fabric] missed missed quiet quiet
        lassign [list [list $missed $quiet] {} [dict get $wishes quiet]] earlier missed quiet
        if {!$quiet} {WarnOnce $fabric $prefix}
        set result $fabric
        set code [catch {uplevel 1 $body} value outcome]
        if {$code != 1 && [dict get $wishes report] ne ""} {
            foreach message [gaps $fabric] {[dict get $wishes report] gap $message}
        }
    } finally {
        if {[isFabric $fabric]} {
            if {!$borrowed} {$fabric destroy} elseif {[info exists earlier]} {lassign $earlier missed quiet}
        }
    }
    # A `return` in the body is the caller's.
    if {$code == 2} {dict incr outcome -level}
    return -options $outcome $value
}

# Whether the answer has to come from the live subnet. Any saved walk holds the walk's attributes,
# so those decide only if nothing else is needed.
proc ::ibis::fabric::IsOnlyMap {fabric wishes} {
    if {[dict get $wishes live]} {return 1}
    lassign {} walked others
    foreach need [dict get $wishes needs] {
        lassign [ibis::c::fabric_subject [handle $fabric] $need] name - - held
        lappend [expr {$name in {NodeInfo NodeDescription SwitchInfo PortInfo} ? "walked" : "others"}] $held
    }
    if {[llength $others]} {return [expr {1 ni $others || [$fabric live] ne ""}]}
    expr {0 in $walked}
}

# A live copy that holds no reading. SMPs need routes from the local port; other classes do without.
proc ::ibis::fabric::Map {port fabric needs} {
    set map [create [ibis::c::fabric_map [handle $fabric]]]
    try {
        try {$map attach $port} on error {message options} {
            return -options $options "that file cannot answer this by itself, so the live fabric is needed: $message"
        }
        set [info object namespace $map]::checked 1
        try {attach $port $map} trap IBIS {message options} {
            foreach need $needs {
                if {[lindex [ibis::c::fabric_subject [handle $map] $need] 1] == 1} {return -options $options $message}
            }
        }
    } on error {message options} {
        $map destroy
        return -options $options $message
    }
    return $map
}

proc ::ibis::fabric::attach {port fabric} {
    variable attached
    if {[list $port $fabric] eq $attached} return
    set guid [dict get [$port info] guid]
    if {[$fabric exists -dr 0] && [dict get [set root [$fabric port -dr 0]] guid] == $guid
            && ![llength [dict get $root planes]]} return
    if {![$fabric exists -portguid $guid]} {
        ibis::refuse "the local port, $guid, is not in that fabric, so its routes are of no use here"
    }
    set local [$fabric port -portguid $guid]
    # Planes share the GUID, and SMPs leave by only one of them.
    if {[llength [dict get $local planes]]} {
        dict set local port [dict get [$port get NodeInfo -dr 0] LocalPortNum]
    }
    $fabric reroute -portguid $guid -port [dict get $local port]
}

# The declaration of a verb that returns a fabric.
proc ::ibis::fabric::verb {name command declaration} {
    dict lappend declaration options {-save FILE "also save the fabric there, as JSON; - is standard output"}
    ibis::verb $name $command [dict merge $declaration {
        report {
            tables {ports {
                {node - string} {name - string} {type - name} {port - number} {guid - string} {lid - number}
                {state - name} {physical - name} {width - name} {speed - name} {peer - string}
                {peerport - number} {route - string}
            }}
            findings findings
            gaps gaps
            checks duplicates
            fill ::ibis::fabric::Report
        }
        print {::ibis::fabric::Show text}
        json {::ibis::fabric::Show json}
        failed ::ibis::fabric::failed
    }]
}

proc ::ibis::fabric::Report {report fabric args} {
    if {[$report wants ports node]} {
        for {set first 0} {$first < [dict get [$fabric summary] nodes]} {incr first 64} {
            $report add ports -dicts [ibis::c::fabric_ports [handle $fabric] $first [expr {$first + 63}]]
        }
    }
    foreach gap [$fabric gaps] {$report gap [dict get $gap message]}
    foreach duplicate [$fabric duplicates] {
        $report finding duplicates [expr {[dict get $duplicate kind] eq "lid" ? "note" : "error"}] \
            [Duplicate $duplicate]
    }
}

proc ::ibis::fabric::Show {form fabric args} {
    # With -save -, the file has been the output.
    if {[lindex $args [lsearch -exact -nocase $args -save]+1] ne "-" || "-save" ni [string tolower $args]} {
        $fabric $form
    }
}

# The last step of such a verb. GIVEN is its parsed words.
proc ::ibis::fabric::deliver {fabric given} {
    try {
        warn $fabric
        if {[dict exists $given save]} {$fabric save -- [dict get $given save]}
    } on error {message options} {
        $fabric destroy
        return -options $options $message
    }
    return $fabric
}
