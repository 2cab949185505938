ibis::checks::define link-rate {
    summary "Every link runs at the best rate of its ends"
    order 70  cable 1
    settings {
        {expect rate {} "judge by this rate, such as 4xHDR, and not by what the ends support"}
        {strict boolean 0 "count a limit that is set on all like links, too"}
    }
} {
    package require ibis::tools::linkrules
    set expected [if {[dict get $settings expect] ne ""} {ibis::tool::links::parseRate [dict get $settings expect]}]
    if {$expected eq "" && "PortInfo" ni [$fabric attributes]} {
        # One lane is nobody's choice, except for the planes of XDR.
        set narrow [$fabric select links -where {link.width eq 1x link.speed ne XDR planes eq {} peer.planes eq {}}]
        found error $narrow "it runs on one lane" -advice "reseat or replace the cable, then `ibis link reset`"
        skip "the file does not tell what ports support: give -expect"
    }
    set judgement [ibis::tool::links::judge $fabric $expected [dict get $settings strict]]
    ibis::tool::links::unjudged $fabric $judgement
    lassign [ibis::tool::links::those $judgement {
        [dict get $verdict faulty] && "inactive" ni [dict get $verdict flags]
    }] refs verdicts indexes
    foreach ref $refs index $indexes {
        set verdict [lindex $verdicts $index]
        found error $ref "[rate $verdict], [dict get $verdict remark]" -advice [expr {[dict get $verdict limited]
            ? "`ibis link width all` and `ibis link speed all` lift the limit"
            : "reseat or replace the cable, then `ibis link reset`"}]
    }
    set excused [llength [lindex [ibis::tool::links::those $judgement {
        [dict get $verdict limited] && ![dict get $verdict faulty]
    }] 0]]
    string cat [count [llength [lindex $judgement 0]] link] [if {$excused} {string cat ", $excused set alike below their best"}]
}
