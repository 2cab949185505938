# The verb `partitions`: who is in which partition, from the ports' own tables of P_Keys.

package require ibis::tools
package require ibis::fabric::places

namespace eval ::ibis::tool::partitions {
    namespace path ::ibis::tool
    variable default 0x7fff
    variable mostNames 6
    variable sweep "have the subnet manager sweep, and see its partitions.conf"
}

proc ::ibis::tool::partitions::Verb {port args} {
    set given [ibis::parse partitions $args]
    set places [dict get $given place]
    set only [if {[dict exists $given pkey]} {Partition [ibis::integer -pkey [dict get $given pkey] 1 0xffff]}]
    ibis::report::build partitions $args report {
        ibis::place::using $port $given $places fabric -report $report -needs P_KeyTable {
            if {![llength $places]} {$fabric confirm}
            set refs [chosenPorts $fabric $places]
            # Of a whole switch, only port 0 is a member. Its other ports hold filters, and show if they are named.
            set refs [lsort -integer -unique [concat [$fabric filter $refs {type ne Switch}] \
                [$fabric filter $refs {port eq 0}] [NamedPorts $fabric $places]]]
            set keys [keys $fabric [byName $fabric $refs]]
            set members [members $keys]
            if {$only ne ""} {set members [dict filter $members key $only]}
            AddPartitions $report $fabric $members [llength $refs]
            if {[$report wants ports pkey]} {AddPorts $report $fabric $keys $only}
            $report add findings -dicts [Findings $fabric $keys [expr {![llength $places]}]]
            $report set total [dict size $members] read [dict size $keys]
        }
    }
}

proc ::ibis::tool::partitions::NamedPorts {fabric places} {
    concat {*}[lmap {id numbers} [if {[llength $places]} {ibis::place::nodes $fabric $places}] {
        lmap number $numbers {$fabric ref -id $id -port $number}
    }]
}

proc ::ibis::tool::partitions::Partition {key} {
    format 0x%04x [expr {$key & 0x7fff}]
}

# Ref -> index -> P_Key, for each of the ports whose whole table was read. Unused entries are left out.
proc ::ibis::tool::partitions::keys {fabric refs} {
    $fabric collect P_KeyTable $refs
    set keys {}
    foreach ref $refs {
        set table [$fabric table P_KeyTable $ref]
        if {$table eq ""} continue
        if {![info exists known($table)]} {
            binary scan $table Su* entries
            set index -1
            set known($table) [concat {*}[lmap key $entries {
                incr index
                if {$key & 0x7fff} {list $index [format 0x%04x $key]}
            }]]
        }
        dict set keys $ref $known($table)
    }
    return $keys
}

# Partition -> the refs of its `full` and of its `limited` members. A port that has both keys is full.
proc ::ibis::tool::partitions::members {keys} {
    dict for {ref table} $keys {
        set held [lsort -unique [dict values $table]]
        foreach key $held {
            set partition [Partition $key]
            lappend full($partition)
            lappend limited($partition)
            if {$key & 0x8000} {
                lappend full($partition) $ref
            } elseif {[format 0x%04x [expr {$key | 0x8000}]] ni $held} {
                lappend limited($partition) $ref
            }
        }
    }
    concat {*}[lmap partition [lsort [array names full]] {
        list $partition [dict create full $full($partition) limited $limited($partition)]
    }]
}

# The findings of the check `partitions`, for other tools.
proc ::ibis::tool::partitions::findings {fabric} {
    Findings $fabric [keys $fabric [$fabric select endports]] 1
}

proc ::ibis::tool::partitions::Findings {fabric keys isWhole} {
    variable default
    variable sweep
    set hosts [$fabric filter [dict keys $keys] {node.role eq host}]
    $fabric collect PortInfo $hosts
    set hosts [$fabric filter $hosts {state eq Active}]
    set findings [At $fabric [lmap ref $hosts {
        if {$default in [Partitions [dict get $keys $ref]]} continue
        set ref
    }] error "not in the default partition, so cut off from the subnet administrator" $sweep]
    lappend findings {*}[Filters $fabric $keys $hosts]
    # A full member may be among what was not read.
    set isRead [expr {![dict get [$fabric summary] gaps] && [dict size $keys] >= [llength [$fabric select endports]]}]
    dict for {partition members} [if {$isWhole} {members $keys}] {
        if {[llength [dict get $members full]]} continue
        if {!$isRead} {
            $fabric miss "partition $partition has no full member among the ports that were read"
            continue
        }
        lappend findings [ibis::report::finding partitions warning "partition $partition has only limited members,\
            and those cannot talk to each other" advice "see whether its full member is down, or make one full"]
    }
    return $findings
}

proc ::ibis::tool::partitions::Partitions {table} {
    lsort -unique [lmap key [dict values $table] {Partition $key}]
}

# A switch's port that enforces partitions drops what its own table lacks.
proc ::ibis::tool::partitions::Filters {fabric keys hosts} {
    variable sweep
    set facing [$fabric column peer.ref [$fabric filter $hosts {peer.type eq Switch}]]
    $fabric confirm $facing
    $fabric collect PortInfo $facing
    set ways [$fabric group {PortInfo.PartitionEnforcementInbound PortInfo.PartitionEnforcementOutbound} \
        [$fabric filter $facing {stale eq 0}]]
    set findings {}
    dict for {way refs} [dict filter $ways key {0 1} {1 0}] {
        # OpenSM's part_enforce can ask for that, and then asks it of all.
        lappend findings {*}[At $fabric $refs [expr {[dict size $ways] > 1 ? "warning" : "note"}] \
            "enforcing partitions [expr {[lindex $way 0] ? "inbound" : "outbound"}] only" \
            "see the subnet manager's part_enforce"]
    }
    set filters [keys $fabric [concat {*}[dict values [dict filter $ways key *1*]]]]
    set lacking {}
    foreach {ref table} $filters host [$fabric column peer.ref [dict keys $filters]] {
        set allowed [Partitions $table]
        set dropped [lmap partition [Partitions [dict get $keys $host]] {
            if {$partition in $allowed} continue
            set partition
        }]
        if {[llength $dropped]} {dict lappend lacking $dropped $ref}
    }
    dict for {dropped refs} $lacking {
        lappend findings {*}[At $fabric $refs error \
            "dropping partition [join $dropped {, }], which the adapter behind it is in" $sweep]
    }
    return $findings
}

# One finding for all the ports, at the first. For `check`, it has their `refs`, and the message for `each`.
proc ::ibis::tool::partitions::At {fabric refs severity what advice} {
    set more [expr {[llength $refs] - 1}]
    lmap row [rowsOf [ibis::fabric::findings $fabric [lrange $refs 0 0] partitions $severity \
        [lrepeat [expr {$more >= 0}] "it [expr {$more ? "and [count $more {other port}] are" : "is"}] $what"]]] {
        dict replace $row advice $advice refs $refs each "it is $what"
    }
}

proc ::ibis::tool::partitions::AddPartitions {report fabric members total} {
    variable default
    $report add partitions -lists [lmap {partition kinds} $members {
        dict with kinds {}
        set who [join [lmap {kind refs} $kinds {
            if {![llength $refs]} continue
            string cat "$kind: " [if {[llength $refs] == $total && $total > 1} {list all} else {Names $fabric $refs}]
        }] "; "]
        list $partition [expr {$partition eq $default}] [llength $full] [llength $limited] \
            [if {$partition eq $default} {string cat "the default; $who"} else {set who}]
    }]
}

proc ::ibis::tool::partitions::Names {fabric refs} {
    variable mostNames
    set hosts [$fabric filter $refs {node.role eq host}]
    set names [ibis::place::fold [lmap name [$fabric column name $hosts] id [$fabric column node $hosts] {
        if {[set host [ibis::place::host $name]] ne ""} {set host} else {set id}
    }]]
    if {[llength $names] > $mostNames} {set names [list {*}[lrange $names 0 $mostNames-2] "more hosts"]}
    foreach {role nouns} {switch {switch switches} router router aggregation {{aggregation node}}} {
        set number [llength [$fabric select nodes -of [$fabric filter $refs [list node.role eq $role]]]]
        if {$number} {lappend names [count $number {*}$nouns]}
    }
    join $names ", "
}

proc ::ibis::tool::partitions::AddPorts {report fabric keys only} {
    foreach refs [ibis::fabric::chunks [dict keys $keys]] {
        set rows {}
        foreach ref $refs port [rowsOf [$fabric columns {node name port label lid} $refs]] {
            dict for {index key} [dict get $keys $ref] {
                if {$only ne "" && [Partition $key] ne $only} continue
                lappend rows [list {*}[dict values $port] $index $key [Partition $key] \
                    [expr {$key & 0x8000 ? "full" : "limited"}]]
            }
        }
        $report add ports -lists $rows
    }
}

# People get the ports only if they ask for some. A sheet holds one of the two tables.
proc ::ibis::tool::partitions::Tables {args} {
    set given [ibis::parse partitions $args]
    list tables [eitherTable [expr {[dict get $given ports] || [llength [dict get $given place]] || [dict exists $given pkey]}] \
        partitions {
            {partition Partition string} {default - boolean} {full Full number} {limited Limited number}
            {text.members Members string table}
        } ports {
            {node - string} {name - string} {port - number} {label Port string table} {lid LID number}
            {index Index number} {pkey P_Key string} {partition Partition string} {membership Member string}
        }]
}

proc ::ibis::tool::partitions::Summary {result args} {
    list "[count [dict get $result total] partition] at [count [dict get $result read] port]"
}

ibis::verb partitions ::ibis::tool::partitions::Verb [list \
    summary "List the partitions and their members, from each port's P_Keys" \
    group look \
    arguments ?PLACE...? \
    examples {
        {ibis partitions}
        {ibis partitions host-1-0-0  # the P_Keys of one host}
        {ibis partitions -pkey 0x7fff  # the ports in one partition}
    } \
    options [list \
        {-ports {} "a line for each P_Key of each port"} \
        {-pkey KEY "only the ports in this partition"} \
        $ibis::fabric::option] \
    report {
        adapt ::ibis::tool::partitions::Tables
        findings {findings table json}
        gaps gaps
        values {total number read number}
        checks partitions
        summary ::ibis::tool::partitions::Summary
    }]
