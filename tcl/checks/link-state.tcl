ibis::checks::define link-state {
    summary "Every link is Active, and no port trains without end"
    order 60  local 1  needs PortInfo
} {
    package require ibis::tools::linkrules
    set judgement [ibis::tool::links::judge $fabric]
    lassign [ibis::tool::links::those $judgement {"inactive" in [dict get $verdict flags]}] refs verdicts indexes
    # Where other links are Active, these are an outage of their own, even if no manager runs.
    set isFresh [expr {![llength [$fabric select links -where {link.state eq Active}]]}]
    foreach ref $refs index $indexes {dict lappend states [dict get [lindex $verdicts $index] state] $ref}
    foreach {state refs} [if {[info exists states]} {set states}] {
        if {$state in {Init Armed}} {
            found error $refs "the link is in $state, not Active" -follows [concat guids [lrepeat $isFresh no-master]] \
                -advice "have the subnet manager sweep, and read its log"
        } else {
            found error $refs "the link is in $state, not Active" -advice "reseat or replace the cable"
        }
    }
    # A port that is LinkUp and has no peer is for the check `reachability`.
    set training [$fabric select -where {peer eq {} port > 0 physical ni {Polling Sleep Disabled LinkUp {}}}]
    dict for {physical refs} [$fabric group physical $training] {
        found error $refs "it stays in $physical" -causes lost-link -advice "reseat or replace the cable"
    }
    count [llength [lindex $judgement 0]] link
}
