# The verb `hosts`: the adapters, grouped by the host that they are in.

package require ibis::tools
package require ibis::fabric::places

namespace eval ::ibis::tool::hosts {
    namespace path ::ibis::tool
}

proc ::ibis::tool::hosts::Verb {port args} {
    set given [ibis::parse hosts $args]
    ibis::report::build hosts $args report {
        ibis::fabric::using $port $given fabric -report $report {
            set wanted [portsOrPeers $fabric [dict get $given place] host]
            set hosts [Hosts $fabric]
            foreach ref $wanted {set isWanted($ref) {}}
            lassign {} rows refs names
            foreach host [dict keys $hosts] {
                set chosen [lmap ref [dict get $hosts $host] {if {[info exists isWanted($ref)]} {set ref} else continue}]
                if {![llength $chosen]} continue
                lappend rows [Row $fabric $host [dict get $hosts $host]]
                lappend refs {*}$chosen
                lappend names {*}[lrepeat [llength $chosen] $host]
            }
            $report add hosts -dicts $rows
            AddPorts $report $fabric $refs $names
            $report set total [llength $rows] adapters [llength [$fabric select nodes -of $refs]] \
                unnamed [llength [lsearch -all [lmap row $rows {dict get $row named}] 0]]
        }
    }
}

# Hostname -> the refs of its ports. The adapters that name no host come last, each under its GUID.
proc ::ibis::tool::hosts::Hosts {fabric} {
    set refs [byName $fabric [$fabric select -where {node.role eq host}]]
    lassign {} hosts unnamed
    foreach ref $refs name [$fabric column name $refs] id [$fabric column node $refs] {
        set host [ibis::place::host $name]
        if {$host eq ""} {dict lappend unnamed $id $ref} else {dict lappend hosts $host $ref}
    }
    dict merge $hosts $unnamed
}

proc ::ibis::tool::hosts::Row {fabric host refs} {
    set names [$fabric column name [$fabric select nodes -of $refs]]
    set named [expr {[ibis::place::host [lindex $names 0]] ne ""}]
    set rates [lmap {rate alike} [$fabric group {link.width link.speed} $refs] {
        list [llength $alike] [expr {[join $rate ""] eq "" ? "unknown" : [join $rate ""]}]
    }]
    set inactive [llength [$fabric filter $refs {link.state ni {Active {}}}]]
    set remarks [if {$inactive} {list "[count $inactive port] not Active"}]
    if {!$named && [llength [$fabric filter $refs {NodeDescription@cause ni {{} unread}}]]} {
        set named {}
        lappend remarks "its name was not read"
    } elseif {!$named} {
        lappend remarks [string trimright "unnamed: [regsub -all { +} [string trim [lindex $names 0]] { }]" ": "]
    }
    if {[llength [lsort -unique $names]] < [llength $names]} {lappend remarks "its adapters' names repeat"}
    set peers [lsort -dictionary -unique [lmap name [$fabric column peer.name $refs] id [$fabric column peer $refs] {
        if {$id eq ""} continue
        if {[ibis::place::host $name] eq ""} {
            set id
        } elseif {[regexp {^MF\d+;|^Voltaire .* # } $name]} {
            ibis::place::hostname $name
        } else {
            string trim $name
        }
    }]]
    dict create host $host adapters [llength $names] ports [llength $refs] inactive $inactive \
        rate [if {[llength $rates] == 1} {lindex $rates 0 1} else {
            join [lmap rate [lsort -integer -decreasing -index 0 $rates] {join $rate " at "}] ", "
        }] switches $peers text [list switches [join [ibis::place::fold $peers] ", "]] \
        remark [join $remarks "; "] named $named
}

proc ::ibis::tool::hosts::AddPorts {report fabric refs hosts} {
    foreach some [ibis::fabric::chunks $refs] names [ibis::fabric::chunks $hosts] {
        $report add ports -columns [dict replace [wantedColumns $report ports $fabric $some {
            node node  name name  port port  text.port label  guid guid  lid lid  state link.state
            peer.node peer  peer.name peer.name  peer.port peerport  text.peer peer.label
        }] host $names rate [lmap width [$fabric column link.width $some] speed [$fabric column link.speed $some] {
            string cat $width $speed
        }]]
    }
}

# A host that is asked for by name is shown port by port.
proc ::ibis::tool::hosts::Tables {args} {
    set given [ibis::parse hosts $args]
    set places [dict get $given place]
    list tables [eitherTable [expr {[dict get $given ports] || [llength $places] && ![regexp {[*?]|\[\d+[-,]} [join $places]]}] \
        hosts {
            {host Host string} {adapters Adapters number} {ports - number} {inactive - number} {rate Rate string}
            {switches - {list string}} {text.switches Switches string table} {remark "" string table} {named - boolean}
        } ports {
            {host - string} {node - string} {name - string} {port - number} {text.port Port string table}
            {lid LID number} {guid GUID string} {state State name} {rate Rate string} {peer.node - string}
            {peer.name - string} {peer.port - number} {text.peer Peer string table}
        }]
}

proc ::ibis::tool::hosts::Summary {result args} {
    dict with result {}
    list [count [expr {$total - $unnamed}] host] [string cat [count $adapters adapter] \
        [if {$unnamed} {string cat ", $unnamed of them without a hostname"}]]
}

ibis::verb hosts ::ibis::tool::hosts::Verb [list \
    summary "List the hosts, with their adapters and the switches that they are cabled to" \
    group look \
    arguments ?PLACE...? \
    examples {
        {ibis hosts 'host-1-*'}
        {ibis hosts host-1-0-0  # each port of one host}
        {ibis hosts leaf-1-0  # those that are cabled to a switch}
    } \
    options [list {-ports {} "a line for each port, with its LID and GUID"} $::ibis::fabric::option] \
    report {
        adapt ::ibis::tool::hosts::Tables
        gaps gaps
        values {total number adapters number unnamed number}
        summary ::ibis::tool::hosts::Summary
    }]
