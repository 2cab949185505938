ibis::checks::define modules {
    summary "No module is hot, dim or refused"
    order 160  needs {PCAM MlnxCableInfo}  routed 1  cable 1
    settings {{temperature number 70 "the highest temperature, in Celsius, that is no finding"}}
} {
    package require ibis::tools::cables
    set ports [ibis::tool::cables::caged $fabric [addressable $fabric [$fabric select]]]
    set reason [ibis::tool::cables::survey $fabric modules $ports]
    if {$reason ne ""} {skip $reason}
    foreach finding [ibis::tool::cables::moduleFindings $fabric [dict get $settings temperature]] {
        adopt $finding -causes [if {[dict get $finding peer] eq ""} {list lost-link}]
    }
    count [llength $ports] port
}
