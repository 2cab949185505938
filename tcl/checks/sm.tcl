ibis::checks::define sm {
    summary "One subnet manager is the master, and every port knows it"
    order 80  needs PortInfo  gather 2
} {
    package require ibis::tools::sms
    if {[$fabric live] eq "" && "SMInfo" ni [$fabric attributes] && [llength [managed $fabric]]} {
        skip "the saved fabric holds no SMInfo"
    }
    set managers [ibis::tool::sms::managers $fabric]
    set masters [lsearch -all [lmap manager $managers {dict get $manager state}] Master]
    set rivals [lmap at [lrange $masters 1 end] {dict get [lindex $managers $at] ref}]
    foreach finding [ibis::tool::sms::findings $fabric] {
        if {[llength $masters]} {adopt $finding -affects $rivals} else {
            found error fabric [dict get $finding message][if {[dict get $finding node] ne ""} {string cat ", at " [exactLabel $finding]}] \
                -advice [dict get $finding advice] -causes no-master -follows alone
        }
    }
    string cat [count [llength $managers] manager] \
        [if {[llength $masters] == 1} {string cat ", with the master at " [dict get [lindex $managers 0] label]}]
}
