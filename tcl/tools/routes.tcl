# The verb `routes`: the switches' forwarding tables, and what is wrong with them.

package require ibis::fabric::places
package require ibis::tools
package require ibis::tools::routes::credit

namespace eval ::ibis::tool::routes {
    namespace path ::ibis::tool
    namespace export collect findings

    variable format ibis-routes
    variable version 1
    variable endType {dict {port number planes {list number}}}
    variable switchType [list dict [list ports number links [list dict [list * $endType]] unicast integers \
        lft bytes multicast {dict {* integers}} exits {dict {* integers}}]]
}

# Reads what the checks need. It is for a snapshot, which can then answer them.
proc ::ibis::tool::routes::collect {fabric} {
    Read $fabric 1 [$fabric select nodes -type Switch]
    Judge $fabric 1
    return
}

# Reads the tables and returns their findings, each with its LIDs in its message.
proc ::ibis::tool::routes::findings {fabric} {
    Read $fabric 1 [$fabric select nodes -type Switch]
    lmap finding [Judge $fabric 1] {
        if {[dict get $finding kind] in {loop dead-end}} {
            dict set finding message "[dict get $finding destinations]: [dict get $finding message]"
        }
        set finding
    }
}

proc ::ibis::tool::routes::Read {fabric multicast switches} {
    $fabric confirm
    if {[llength $switches] && [dict get [$fabric summary] source] ne "tables"
            && ![llength [$fabric select endports -where {lid > 0 lid < 49152}]]} {
        $fabric miss "no port has a LID: run a subnet manager, or `ibis bringup`"
    }
    $fabric collect [list LinearForwardingTable {*}[if {$multicast} {list MulticastForwardingTable}]] $switches
    foreach node [rowsOf [$fabric columns {node name} [$fabric filter $switches {LinearForwardingTable@cause eq unsupported}]]] {
        $fabric miss "[exactLabel $node] has no linear forwarding table"
    }
}

proc ::ibis::tool::routes::Judge {fabric multicast} {
    set result [analyse $fabric $multicast]
    concat [faults $fabric [dict get $result faults]] [creditLoops $fabric $result] [adaptive $fabric]
}

proc ::ibis::tool::routes::Verb {port args} {
    set given [ibis::parse routes $args]
    set files [dict keys [dict filter $given key load save diff]]
    if {[dict exists $given load] && [dict exists $given fabric]} {ibis::refuse "-load and -fabric exclude each other"}
    if {[llength [dict get $given place]] && ("save" in $files || "diff" in $files)} {
        ibis::refuse "-save and -diff take the whole fabric, and no place"
    }
    if {[llength $files]} {package require ibis::tools::routes::file}
    set multicast [expr {![dict get $given unicast] && ![dict get $given balance]}]
    set old [if {[dict exists $given diff]} {
        Open [dict get $given diff] $multicast fabric tables {
            if {$tables ne ""} {set tables} else {
                dict replace [tables $fabric $multicast [$fabric select nodes -type Switch]] gaps [ibis::fabric::gaps $fabric]
            }
        }
    }]
    ibis::report::build routes $args report {
        if {[dict exists $given load]} {
            Open [dict get $given load] $multicast fabric tables {Report $report $fabric $given $multicast $tables $old}
        } else {
            # One switch's table needs no walk of the whole subnet.
            set places [if {[IsListing $given]} {dict get $given place}]
            ibis::place::using $port $given $places fabric -needs LinearForwardingTable {
                Report $report $fabric $given $multicast {} $old
            }
        }
    }
}

# Runs BODY with a file's fabric, and with its tables too if it is one of ours.
proc ::ibis::tool::routes::Open {path multicast fabricVariable tablesVariable body} {
    upvar 1 $fabricVariable fabric $tablesVariable tables
    set tables {}
    if {[isRouteFile $path]} {
        set fabric [fabricOf $path [set tables [load $path]]]
    } else {
        set advice "[ibis::files::label $path] holds no routes: `ibis routes -save FILE` makes such a file"
        set fabric [ibis::files::blaming "$advice; " {ibis::fabric::load $path}]
        if {"LinearForwardingTable" ni [$fabric attributes]} {
            $fabric destroy
            ibis::refuse $advice
        }
        ibis::fabric::warn $fabric "[ibis::files::label $path]: "
        Read $fabric $multicast [$fabric select nodes -type Switch]
    }
    try {uplevel 1 $body} finally {$fabric destroy}
}

# Node id -> its ports that the places name, for the switches among them.
proc ::ibis::tool::routes::Chosen {fabric places} {
    if {![llength $places]} return
    set chosen [dict filter [ibis::place::nodes $fabric $places] script {id -} {
        expr {[dict get [$fabric node -id $id] type] eq "Switch"}
    }]
    if {![dict size $chosen]} {
        ibis::refuse "[ibis::quote [lindex $places 0]] is no switch; `ibis trace FROM TO` shows the way to an adapter"
    }
    return $chosen
}

# TABLES are those of the file that FABRIC was made of, if it was, and OLD those to compare with.
proc ::ibis::tool::routes::Report {report fabric given multicast tables old} {
    variable format
    variable version
    set chosen [Chosen $fabric [dict get $given place]]
    set all [$fabric select nodes -type Switch]
    set shown [if {[dict size $chosen]} {lmap id [dict keys $chosen] {$fabric ref -id $id}} else {set all}]
    set isListing [IsListing $given]
    if {$tables eq ""} {Read $fabric $multicast [expr {$isListing ? $shown : $all}]}
    set findings [lmap finding [Judge $fabric $multicast] {
        if {[dict size $chosen] && [llength [dict get $finding path]] && ![llength [lmap end [dict get $finding path] {
            if {![dict exists $chosen [dict get $end node]]} continue
        }]]} continue
        set finding
    }]
    set gaps [if {$tables eq ""} {ibis::fabric::gaps $fabric} else {concat [dict get $tables gaps] [$fabric missed]}]

    set isData [expr {[$report form] in {json {}} && ![dict get $given balance]}]
    if {$isData || $old ne "" || [dict exists $given save]} {
        package require ibis::tools::routes::tables
        if {$tables eq ""} {set tables [tables $fabric $multicast $shown]}
        if {[dict size $chosen]} {dict set tables switches [dict filter [dict get $tables switches] key {*}[dict keys $chosen]]}
        dict set tables gaps $gaps
    }
    if {[dict exists $given save]} {save [dict get $given save] [dict replace $tables lanes [lanes $fabric]]}
    if {$isData} {
        set switches [dict get $tables switches]
        if {[$report form] eq ""} {set switches [withExits $switches]}
        $report set format $format version $version lids [dict get $tables lids] switches $switches
    }
    if {$isListing && [$report wants entries lids]} {
        package require ibis::tools::routes::listing
        addEntries $report $fabric $multicast $chosen
    }
    if {[dict get $given balance]} {
        package require ibis::tools::routes::balance
        addBalance $report $fabric $chosen
    }
    set changes {}
    if {$old ne ""} {
        package require ibis::tools::routes::compare
        $report add changes -dicts [set changes [compare $old $tables]]
        $report add moves -lists [moves $changes]
        lappend gaps {*}[lmap message [dict get $old gaps] {string cat "before: " $message}]
    }
    $report add findings -dicts $findings
    foreach message $gaps {$report gap $message}
    $report set counts [list switches [llength $shown] lids [LidCount $fabric] changes [llength $changes] \
        findings [llength [lsearch -all -not -index 3 $findings note]]]
}

proc ::ibis::tool::routes::LidCount {fabric} {
    set refs [$fabric select endports -where {lid > 0 lid < 49152}]
    foreach lid [$fabric column lid $refs] lmc [$fabric column lmc $refs] {set sizes($lid) [expr {1 << [lindex "$lmc 0" 0]}]}
    tcl::mathop::+ {*}[dict values [array get sizes]]
}

proc ::ibis::tool::routes::IsListing {given} {
    expr {![dict get $given check] && ![dict get $given balance] && ![dict size [dict filter $given key save diff]]}
}

proc ::ibis::tool::routes::Adapt {args} {
    set given [ibis::parse routes $args]
    set tables {}
    if {[IsListing $given]} {
        dict set tables entries {
            {node - string csv} {name Switch string {table csv}} {port Port number {table csv}}
            {peer "Leads to" string {table csv}} {lids LIDs string {table csv}}
        }
    }
    if {[dict exists $given diff]} {
        dict set tables changes {
            {change - string} {node - string} {name - string} {lid - number} {destination - string}
            {old - {list number}} {new - {list number}}
        }
        dict set tables moves {{change Change string table} {name Switch string table} {ports Ports string table} {lids For string table}}
    }
    foreach table [if {[dict get $given balance]} {list links worst}] heading {Switch Busiest} forms {{table json csv} {table json}} {
        if {$table eq ""} break
        dict set tables $table [list [list node - string [lrange $forms 1 end]] [list name $heading string $forms] \
            [list port Port number $forms] [list peer To string $forms] [list paths Paths number $forms] \
            [list lids LIDs number $forms] [list load "Of the mean" number $forms]]
    }
    list tables $tables
}

proc ::ibis::tool::routes::Summary {result args} {
    set given [ibis::parse routes $args]
    dict with result counts {}
    set isPart [llength [dict get $given place]]
    set parts [list [count $switches switch switches] {*}[if {!$isPart} {list [count $lids LID]}]]
    if {[dict exists $result balance]} {
        package require ibis::tools::routes::balance
        lappend parts {*}[balancePhrases [dict get $result balance]]
    }
    if {$findings} {
        lappend parts [count $findings finding]
    } elseif {![IsListing $given] || !$isPart} {
        lappend parts "no loop or dead end[if {[llength [dict get $result gaps]]} {string cat " in what was read"}]"
    }
    if {[dict exists $given diff]} {lappend parts [count $changes change]}
    return $parts
}

proc ::ibis::tool::routes::Failed {result args} {
    expr {[dict get $result counts findings] || [dict get $result counts changes] || [llength [dict get $result gaps]]}
}

ibis::verb routes ::ibis::tool::routes::Verb [list \
    summary "Read the forwarding tables, and look for loops, dead ends and credit loops" \
    group faults \
    examples {
        {ibis routes -check  # only what is wrong}
        {ibis routes leaf-0-0  # one switch's table}
        {ibis routes -balance  # the paths on each link, and the busiest links}
    } \
    arguments ?PLACE...? \
    options [list \
        {-check {} "print only what is wrong"} \
        {-balance {} "count the paths between hosts on each link"} \
        {-unicast {} "leave out the multicast tables"} \
        {-save FILE "save the tables, and print only what is wrong"} \
        {-diff FILE "list the changes since these were saved"} \
        {-load FILE "take saved tables in place of the live ones"} \
        $ibis::fabric::option] \
    report [list findings findings gaps gaps checks {dead-end loop credit-loop} \
        details {
            {destinations For string} {kind - string json} {lids - integers json}
            {path - {list {dict {port number vl number sl number lid number}}} json}
        } \
        values [list version number lids [list dict [list * $ibis::tool::routes::endType]] \
            switches [list dict [list * $ibis::tool::routes::switchType]] counts {dict {* number}} \
            balance {dict {hops {dict {* number}} * number}}] \
        adapt ::ibis::tool::routes::Adapt summary ::ibis::tool::routes::Summary] \
    failed ::ibis::tool::routes::Failed]
