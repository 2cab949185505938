# What the lab tools share. Each tool's result is a dict that ends with `gaps`: what it could not
# read, as messages.

package provide ibis::tools $::ibis::version
package require ibis::core::ports
package require ibis::fabric

namespace eval ::ibis::tool {
    namespace export {[a-z]*}

    variable chunk 20000
    variable noRoute 255
    variable endShape {dict {port number lid number}}

    # The options that name one node; see `route`.
    variable nodeOptions [list \
        {-dr ROUTE "the node at this directed route"} \
        {-lid LID "the node with this LID"} \
        {-guid GUID "the node or port with this GUID"} \
        {-name NAME "the node with this name"} $::ibis::fabric::option]
}

# One end of a link, from a fabric's port dict.
proc ::ibis::tool::end {port} {
    dict create node [dict get $port node] name [dict get $port name] port [dict get $port port] \
        lid [dict get $port lid]
}

# The other end, or nothing. PORTS is from `index`.
proc ::ibis::tool::peer {ports port} {
    if {[dict get $port peer] ne ""} {
        dict get $ports [dict get $port peer] [dict get $port peerport]
    }
}

# Node id -> port number -> port dict.
proc ::ibis::tool::index {fabric} {
    set ports {}
    foreach port [$fabric ports] {dict set ports [dict get $port node] [dict get $port port] $port}
    return $ports
}

# Whether a port dict is one that takes a LID.
proc ::ibis::tool::isEndPort {port} {
    expr {[dict get $port port] == 0 || [dict get $port type] ne "Switch"}
}

proc ::ibis::tool::isLid {lid} {
    expr {$lid ne "" && $lid > 0 && $lid < 0xc000}
}

proc ::ibis::tool::label {end} {
    if {$end eq ""} {return -}
    ibis::fabric::label $end
}

proc ::ibis::tool::nodeLabel {node} {
    ibis::fabric::nodeLabel $node
}

# The label of a node, or of a port if SUBJECT has one, by which someone can find it. Unmanaged switches all
# have their maker's description, so those go by their GUIDs.
proc ::ibis::tool::exactLabel {subject} {
    package require ibis::fabric::places
    if {[ibis::place::host [dict get $subject name]] eq ""} {dict set subject name ""}
    if {[dict exists $subject port] && [dict get $subject port] ne ""} {label $subject} else {nodeLabel $subject}
}

proc ::ibis::tool::rate {subject {width width} {speed speed}} {
    string cat [dict get $subject $width] [dict get $subject $speed]
}

# "a, b and c", or the first few of many.
proc ::ibis::tool::few {labels} {
    if {[llength $labels] > 4} {set labels [list {*}[lrange $labels 0 2] "[expr {[llength $labels] - 3}] more"]}
    if {[llength $labels] == 1} {return [lindex $labels 0]}
    return "[join [lrange $labels 0 end-1] ", "] and [lindex $labels end]"
}

# "1 link", "2 links".
proc ::ibis::tool::count {number noun {plural {}}} {
    if {$plural eq ""} {set plural ${noun}s}
    return "$number [expr {$number == 1 ? $noun : $plural}]"
}

# The messages of what discovery missed or cannot tell apart. `using` has warned of them.
proc ::ibis::tool::gaps {fabric} {
    ibis::fabric::gaps $fabric
}

# The refs of the ports that the places name, or of all. ARGS are options of ibis::place::nodes.
proc ::ibis::tool::chosenPorts {fabric places args} {
    if {![llength $places]} {return [$fabric select]}
    package require ibis::fabric::places
    lassign {} whole refs
    dict for {id numbers} [ibis::place::nodes $fabric $places {*}$args] {
        if {![llength $numbers]} {lappend whole [$fabric ref -id $id]}
        foreach number $numbers {lappend refs [$fabric ref -id $id -port $number]}
    }
    lsort -integer [concat $refs [$fabric select -of $whole]]
}

# The refs of the ports that take a LID, at the places or everywhere.
proc ::ibis::tool::ends {fabric places} {
    if {![llength $places]} {return [$fabric select endports]}
    set refs [chosenPorts $fabric $places]
    lsort -integer [concat [$fabric filter $refs {type ne Switch}] [$fabric select nodes -type Switch -of $refs]]
}

# The refs of the ports at the places whose nodes have the role. A place that has none stands for
# those that are cabled to it.
proc ::ibis::tool::portsOrPeers {fabric places role} {
    set condition [list node.role eq $role]
    if {![llength $places]} {return [$fabric select -where $condition]}
    lsort -unique -integer [concat {*}[lmap place $places {
        set refs [chosenPorts $fabric [list $place]]
        if {[llength [set own [$fabric filter $refs $condition]]]} {set own} else {
            $fabric column peer.ref [$fabric filter $refs [list peer.node.role eq $role]]
        }
    }]]
}

# The refs in the order in which people expect their names.
proc ::ibis::tool::byName {fabric refs} {
    lmap index [lsort -dictionary -indices [$fabric column name $refs]] {lindex $refs $index}
}

# Of KEYS, each a key of the report's table and the fabric's column for it, those that will be read.
proc ::ibis::tool::wantedColumns {report table fabric refs keys} {
    dict map {key column} $keys {
        if {![$report wants $table $key]} continue
        $fabric column $column $refs
    }
}

# A few ports of each kind of device -> all of that kind. A device without a vendor's agent is silent,
# and asking the few first spares a timeout for each of the others.
proc ::ibis::tool::samples {fabric refs} {
    concat {*}[lmap members [dict values [$fabric group node.device $refs]] {
        set last [expr {[llength $members] - 1}]
        list [lsort -unique -integer [lmap step {0 1 2 3 4} {lindex $members [expr {$step * $last / 4}]}]] $members
    }]
}

# A dict for each row of a dict of columns.
proc ::ibis::tool::rowsOf {columns} {
    set rows [lrepeat [llength [lindex [dict values $columns] 0]] {}]
    dict for {key column} $columns {set rows [lmap row $rows cell $column {lappend row $key $cell}]}
    return $rows
}

# Adds a gap to the list in VARIABLE, and warns of it.
proc ::ibis::tool::gap {variable message} {
    upvar 1 $variable gaps
    set most [ibis::fabric::maxWarnings]
    if {[llength $gaps] < $most} {ibis::warn $message}
    if {[llength $gaps] == $most} {ibis::warn "there are more gaps; --json lists all"}
    lappend gaps $message
}

# The closing line of a report.
proc ::ibis::tool::summary {result args} {
    set gaps [llength [dict get $result gaps]]
    if {$gaps} {lappend args "incomplete: [count $gaps gap]"}
    join $args "; "
}

# Joins the parts of a report that are not empty.
proc ::ibis::tool::paragraphs {args} {
    join [lmap part $args {if {$part eq ""} continue; set part}] \n\n
}

proc ::ibis::tool::table {headings rows} {
    if {[llength $rows]} {ibis::format::table $headings $rows}
}

proc ::ibis::tool::json {members result args} {
    ibis::json::encode [list dict [list {*}$members gaps {list string}]] $result
}

# Whether any of these KEYS, or `gaps`, holds something: a list, or a count.
proc ::ibis::tool::failed {keys result args} {
    foreach key [list {*}$keys gaps] {
        if {[dict exists $result $key] && [dict get $result $key] ni {{} 0}} {return 1}
    }
    return 0
}

# A batch that shows its progress.
proc ::ibis::tool::batch {port doing requests} {
    variable chunk
    set results {}
    try {
        for {set done 0} {$done < [llength $requests]} {incr done $chunk} {
            ibis::progress "$doing: $done of [llength $requests]"
            lappend results {*}[$port batch [lrange $requests $done $done+[expr {$chunk - 1}]]]
        }
    } finally {
        ibis::progress ""
    }
    return $results
}

# A fabric that was found earlier may be out of date. Asks who is at each of these ports' routes,
# or LIDs, and returns for each: nothing if all is well, else the status and a message.
proc ::ibis::tool::confirm {port by targets} {
    set key [dict get {-dr route -lid lid} $by]
    set results [batch $port "Confirming nodes" [lmap target $targets {
        list get NodeInfo $by [dict get $target $key] -fields PortGUID
    }]]
    lmap target $targets result $results {
        if {[dict get $result status] ne "ok"} {
            list [expr {[dict exists $result errorcode] && [dict get $result errorcode] eq {IBIS MALFORMED}
                ? "malformed" : "silent"}] "[nodeLabel $target]: [dict get $result cause]"
        } elseif {[dict get $result value PortGUID] != [dict get $target guid]} {
            list moved "[nodeLabel $target] is no longer at [dict get {-dr route -lid LID} $by]\
                [dict get $target $key], where [dict get $result value PortGUID] answers:\
                discover again"
        }
    }
}

# Throws unless a port of an earlier fabric is still at its route.
proc ::ibis::tool::mustBeThere {port target} {
    if {[dict get $target route] eq "none"} {ibis::refuse "no route to [nodeLabel $target] is known"}
    lassign [lindex [confirm $port -dr [list $target]] 0] status message
    if {$status eq ""} return
    throw [list IBIS [dict get {silent TIMEOUT malformed MALFORMED moved STALE} $status]] $message
}

# Throws unless a port of an earlier fabric still has this LID, alone or within its LMC.
proc ::ibis::tool::mustHaveLid {port target lid} {
    set info [$port get PortInfo -dr [dict get $target route] -port [dict get $target port]]
    set base [dict get $info LID]
    if {$lid < $base || $lid >= $base + (1 << [dict get $info LMC])} {
        throw {IBIS STALE} "[label $target] now has LID $base, not $lid: discover again"
    }
}

# The directed route, as a list of exit ports, to the node that the parsed `nodeOptions` name.
proc ::ibis::tool::route {port given} {
    set where [dict filter $given key dr lid guid name]
    if {[dict exists $given place] && [dict get $given place] ne ""} {dict set where place [dict get $given place]}
    if {[dict size $where] != 1} {ibis::refuse "name one node: by a place, or by -dr, -lid, -guid or -name"}
    lassign $where key route
    if {$key eq "place"} {
        package require ibis::fabric::places
        if {[regexp {^[1-9]\d{0,4}$} $route]} {set key lid}
    }
    if {$key eq "lid"} {set route [ibis::integer -lid $route 1 0xbfff]}
    if {$key eq "lid" && ![dict exists $given fabric]} {
        package require ibis::fabric::discover
        set route [ibis::fabric::routeToLid $port $route]
    } elseif {$key eq "place" && ![dict exists $given fabric]} {
        set route [ibis::place::route $port $route]
    } elseif {$key ne "dr"} {
        ibis::fabric::using $port $given fabric {
            ibis::fabric::attach $port $fabric
            set target [if {$key eq "place"} {ibis::place::one $fabric $route} else {$fabric port -$key $route}]
            if {[dict exists $given port]} {set target [Sibling $fabric $target $key $given]}
            mustBeThere $port $target
            if {$key eq "lid"} {mustHaveLid $port $target $route}
            set route [dict get $target route]
        }
    }
    lrange [split [ibis::route $route] ,] 1 end
}

# An adapter is entered by the port that is meant, where its name, GUID or LID stands for several.
proc ::ibis::tool::Sibling {fabric target key given} {
    if {[dict get $target type] eq "Switch"} {return $target}
    foreach other [$fabric ports -id [dict get $target node]] {
        if {[dict get $other port] == [dict get $given port]
            && ($key eq "name" || [dict get $other port] in [planes $target])} {return $other}
    }
    return $target
}

# A route as it is typed.
proc ::ibis::tool::spell {hops} {
    join [list 0 {*}$hops] ,
}

# Returns a number of seconds, such as 0.5, in milliseconds.
proc ::ibis::tool::milliseconds {what seconds {least 0}} {
    if {![regexp {^(\d{1,7}(\.\d*)?|\.\d+)$} [string trim $seconds]]
            || [set ms [expr {round([scan $seconds %f] * 1000)}]] < $least || $ms > 86400000} {
        ibis::refuse "$what must be seconds, from [format %g [expr {$least / 1000.0}]] to 86400,\
            not [ibis::quote $seconds]"
    }
    return $ms
}

# Refuses a file that cannot be saved, before the fabric is read in vain.
proc ::ibis::tool::mustBeWritable {path} {
    # Tcl would take a leading ~ for a home directory.
    set literal [regsub {^~} $path ./~]
    set directory [file dirname $literal]
    if {$path eq "" || [string index $path end] eq "/" && ![file exists $literal]} {
        set why "that is not the name of a file"
    } elseif {[file isdirectory $literal]} {
        set why "it is a directory"
    } elseif {![file isdirectory $directory]} {
        set why "there is no such directory"
    } elseif {![file writable [if {[file exists $literal]} {set literal} else {set directory}]]} {
        set why "permission denied"
    } else {
        return
    }
    ibis::refuse "cannot save [ibis::files::label $path]: $why"
}

# Text for markup: harmless, and without the two characters that XML cannot hold.
proc ::ibis::tool::plain {text} {
    string map [list \ufffe {\ufffe} \uffff {\uffff}] [ibis::format::text $text]
}

# The ids of the adapters inside switches, which sum up data for SHARP, as the keys of a dict.
proc ::ibis::tool::aggregationNodes {fabric} {
    set ids {}
    foreach node [$fabric nodes CA] {
        if {[dict get $node role] eq "aggregation"} {dict set ids [dict get $node id] {}}
    }
    return $ids
}

# The numbers of the ports that act as one with this: an XDR adapter's planes, or itself alone.
proc ::ibis::tool::planes {port} {
    if {[dict exists $port planes] && [llength [dict get $port planes]]} {return [dict get $port planes]}
    list [dict get $port port]
}

# The refs of the other ends. A saved cable that is not confirmed leads nowhere.
proc ::ibis::tool::confirmedPeers {fabric refs} {
    lmap peer [$fabric column peer.ref $refs] near [$fabric column stale $refs] far [$fabric column peer.stale $refs] {
        if {$peer ne "" && !$near && !$far} {set peer}
    }
}

proc ::ibis::tool::isIbsim {port} {
    expr {[$port configure -transport] eq "ibsim" || [string match ibsim* [dict get [$port info] ca]]}
}

# Node -> its distance from the nearest of LOWEST. NEIGHBOURS holds a list for each node, and those
# of ALL that cannot be reached start afresh.
proc ::ibis::tool::tiers {neighbours lowest all} {
    set tiers {}
    foreach id $all {dict set known $id {}}
    foreach wave [list $lowest {*}[lmap id $all {list $id}]] {
        for {set tier 0} {[llength $wave]} {incr tier} {
            set next {}
            foreach id $wave {
                if {[dict exists $tiers $id] || ![dict exists $known $id]} continue
                dict set tiers $id $tier
                if {[dict exists $neighbours $id]} {lappend next {*}[dict get $neighbours $id]}
            }
            set wave $next
        }
    }
    return $tiers
}

# The `tables` of a report that has an overview and its details. JSON has both, and the other forms one.
proc ::ibis::tool::eitherTable {detailed overview overviewColumns details detailColumns} {
    set tables [dict create $overview $overviewColumns $details $detailColumns]
    set hidden [expr {$detailed ? $overview : $details}]
    dict set tables $hidden [lmap column [dict get $tables $hidden] {
        lassign $column key heading type forms
        list $key $heading $type [expr {$forms eq "" || "json" in $forms ? "json" : ""}]
    }]
}
