ibis::checks::define firmware {
    summary "Devices of one kind have the same firmware"
    order 110  needs MlnxGeneralInfo  routed 1  gather 2
} {
    package require ibis::tools::devices
    set asked [samples $fabric [addressable $fabric [$fabric select nodes -where {node.role ne aggregation}]]]
    $fabric collect MlnxGeneralInfo [concat {*}[dict keys $asked]] -optional
    set nodes [concat {*}[lmap {samples refs} $asked {
        if {[llength [$fabric filter $samples {MlnxGeneralInfo@cause in {{} unsupported}}]]} {set refs}
    }]]
    $fabric collect MlnxGeneralInfo $nodes
    set nodes [$fabric filter $nodes {MlnxGeneralInfo@cause eq {}}]
    if {![llength $nodes]} {skip "no node tells its firmware"}

    set kinds [$fabric group {node.device MlnxGeneralInfo.PSID} $nodes]
    dict for {kind refs} $kinds {
        set versions {}
        foreach ref $refs version [ibis::tool::devices::versions $fabric $refs] {dict lappend versions $version $ref}
        set newest [lindex [lsort -dictionary [dict keys $versions]] end]
        dict for {version members} [dict remove $versions $newest] {
            found warning $members "its firmware is $version, but $newest runs on\
                other devices with the PSID [lindex $kind 1]" -node -advice "update it"
        }
    }
    string cat [count [llength $nodes] node] " of " [count [dict size $kinds] kind]
}
