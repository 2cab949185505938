# How many paths between hosts cross each link between switches.

package require ibis::tools::routes

# Adds the links that leave the CHOSEN switches or ports, or all, and the busiest of them.
proc ::ibis::tool::routes::addBalance {report fabric chosen} {
    set balance [$fabric routing balance]
    set all [dict get $balance refs]
    set rows [lmap ref $all id [$fabric column node $all] paths [dict get $balance paths] lids [dict get $balance lids] {
        if {[dict size $chosen] && (![dict exists $chosen $id]
            || [llength [dict get $chosen $id]] && ($ref & 255) ni [dict get $chosen $id])} continue
        list $ref $paths $lids
    }]
    set counts [lsort -integer [lsearch -all -inline [lmap row $rows {lindex $row 1}] ?*]]
    set mean [expr {[tcl::mathop::+ {*}$counts] / double(max(1, [llength $counts]))}]
    # Where all links carry the same, none is the worst.
    set worst [lrange [lsort -integer -decreasing -index 1 [lmap row $rows {
        if {[lindex $row 1] in [list {} [lindex $counts 0]]} continue
        set row
    }]] 0 9]
    foreach table {links worst} chosenRows [list $rows $worst] {
        foreach some [ibis::fabric::chunks $chosenRows] {
            set refs [lmap row $some {lindex $row 0}]
            $report add $table -columns [dict merge [$fabric columns {node name port} $refs] [list \
                peer [$fabric column peer.label $refs] paths [lmap row $some {lindex $row 1}] \
                lids [lmap row $some {lindex $row 2}] \
                load [lmap row $some {if {[lindex $row 1] ne ""} {format %.2f [expr {$mean ? [lindex $row 1] / $mean : 0}]}}]]]
        }
    }
    $report set balance [list paths [tcl::mathop::+ {*}[dict values [dict get $balance hops]]] \
        lost [dict get $balance lost] unknown [dict get $balance unknown] hops [dict get $balance hops] \
        least [lindex $counts 0] mean [if {[llength $counts] || ![llength $rows]} {format %.1f $mean}] most [lindex $counts end]]
}

proc ::ibis::tool::routes::balancePhrases {balance} {
    dict with balance {}
    set lengths [lsort -integer -unique [list {*}[lrange $hops 0 0] {*}[lrange $hops end-1 end-1]]]
    concat [list "[count $paths path][if {$paths} {string cat " of [join $lengths " to "] hops"}]"] \
        [if {$lost} {list "$lost that do not arrive"}] \
        [if {$unknown} {list "$unknown not counted, since they meet a table that was not read"}] \
        [if {$most ne ""} {list [expr {$least == $most ? "$most on each link" : "$least to $most on a link, $mean on average"}]}]
}
