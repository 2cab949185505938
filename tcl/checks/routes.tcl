ibis::checks::define routes {
    summary "Every route arrives, and none forms a loop or a credit loop"
    order 140  needs LinearForwardingTable
} {
    package require ibis::tools::routes
    if {![llength [$fabric select endports -where {lid > 0 lid < 0xc000}]]} {skip "no port has a LID"}
    set switches [llength [$fabric select nodes -type Switch]]
    if {!$switches} {skip "the fabric has no switch"}
    set remark ""
    foreach finding [ibis::tool::routes::findings $fabric] {
        dict with finding {}
        if {$kind eq "adaptive-routing"} {
            set remark ", which adaptive routing may bypass"
            continue
        }
        dict set finding message "[string map {- " "} $kind]: $message"
        set options [list -like $kind -follows {unconfigured guids}]
        if {[dict exists $finding cause]} {
            set exits [lmap end $path {$fabric ref -id [dict get $end node] -port [dict get $end port]}]
            set isLost [llength [$fabric filter $exits {peer eq {}}]]
            set options [list -over $exits {*}[if {$isLost} {list -causes lost-link} else {list -follows link-state}]]
        } elseif {$kind eq "dead-end" && [llength $lids] == 1 && [$fabric exists -lid $lids]} {
            # The fault may lie with the port that has this LID. If several have it, `ref` refuses.
            if {[catch {$fabric ref -lid $lids} owner]} {set owner [lindex [$fabric select endports -where [list lid eq $lids]] 0]}
            if {[$fabric column type $owner] ne "Switch"} {lappend options -about $owner}
            lappend options -follows {unconfigured guids lids link-state}
        }
        set affected [lmap end $path {$fabric ref -id [dict get $end node]}]
        if {$kind ne "credit-loop"} {
            if {![info exists owners]} {set owners [dict get [$fabric routing tables -unicast] owners]}
            foreach lid $lids {if {[dict exists $owners $lid]} {lappend affected [dict get $owners $lid]}}
        }
        adopt $finding {*}$options -affects $affected
    }
    string cat [count $switches table] $remark
}
