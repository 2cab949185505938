ibis::checks::define sm {
    summary "One subnet manager is the master, and every port knows it"
    order 80  needs PortInfo
} {
    package require ibis::tools::sms
    if {[$fabric live] eq "" && "SMInfo" ni [$fabric attributes] && [llength [managed $fabric]]} {
        skip "the saved fabric holds no SMInfo"
    }
    set managers [ibis::tool::sms::managers $fabric]
    set masters [lsearch -all [lmap manager $managers {dict get $manager state}] Master]
    foreach finding [ibis::tool::sms::findings $fabric] {
        if {[llength $masters]} {adopt $finding} else {
            found error fabric [dict get $finding message][if {[dict get $finding node] ne ""} {string cat ", at " [exactLabel $finding]}] \
                -advice [dict get $finding advice] -causes no-master -follows alone
        }
    }
    string cat [count [llength $managers] manager] \
        [if {[llength $masters] == 1} {string cat ", with the master at " [dict get [lindex $managers 0] label]}]
}
