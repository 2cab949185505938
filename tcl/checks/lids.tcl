ibis::checks::define lids {
    summary "Every port has a LID of its own"
    order 50
} {
    set ports [$fabric select endports -where {lid ne {}}]
    set without [concat [$fabric filter $ports {lid eq 0}] [$fabric filter $ports {lid >= 0xc000}]]
    if {[dict get [$fabric summary] source] ne "walk" && [llength $without] == [llength $ports]} {
        skip "the file holds no LIDs"
    }
    set advice "have the subnet manager sweep, and read its log"
    found error [$fabric filter $without {type eq Switch}] "it has no LID" -advice $advice \
        -causes unconfigured -follows {no-master guids link-state}
    found error [$fabric filter $without {type ne Switch state ne Down}] "it has no LID" -advice $advice \
        -follows {no-master guids link-state}
    foreach duplicate [$fabric duplicates] {
        dict with duplicate {}
        if {$kind ne "lid"} continue
        set refs [lmap id $nodes route $routes {$fabric ref {*}[if {$route eq "none"} {list -id $id} else {list -dr $route}]}]
        found error [lindex $refs 0] "duplicate LID $value: also on [few [$fabric column label [lrange $refs 1 end]]]" \
            -over $refs -like duplicate -follows guids -advice $advice -gaps [list "duplicate LID $value"]
    }
    count [llength $ports] "end port"
}
