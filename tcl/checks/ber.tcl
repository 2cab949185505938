ibis::checks::define ber {
    summary "No link has too many bit errors after correction"
    order 150  needs PCAM  routed 1  cable 1
    settings {{limit number 5e-12 "the highest bit error rate that is no finding"}}
} {
    package require ibis::tools::cables
    set reason [ibis::tool::cables::survey $fabric ber [addressable $fabric [$fabric select]]]
    if {$reason ne ""} {skip $reason}
    foreach finding [ibis::tool::cables::berFindings $fabric [dict get $settings limit]] {adopt $finding}
    count [llength [$fabric select -where {PPCNT@cause eq {}}]] port
}
