ibis::checks::define partitions {
    summary "Hosts are in the default partition, and switches let their partitions through"
    order 120  needs P_KeyTable  gather 2
} {
    package require ibis::tools::partitions
    foreach finding [ibis::tool::partitions::findings $fabric] {adopt $finding -follows guids}
    set keys [ibis::tool::partitions::keys $fabric [$fabric select endports -where {P_KeyTable@cause eq {}}]]
    string cat [count [dict size [ibis::tool::partitions::members $keys]] partition] " at " [count [dict size $keys] "end port"]
}
