# The verb `load`.

package require ibis::fabric

proc ::ibis::fabric::LoadVerb {port args} {
    set given [ibis::parse load $args]
    set tables [if {[dict exists $given tables]} {dict get $given tables}]
    deliver [load [dict get $given file] {*}$tables] $given
}

ibis::fabric::verb load ::ibis::fabric::LoadVerb {
    summary "Read a saved fabric"
    group files
    arguments {FILE ?TABLES...?}
    details "FILE is a snapshot, ibis's JSON, ibnetdiscover's text in any form, a .lst, or a folder of\
        OpenSM's or\nibdiagnet's dumps. TABLES are a .fdbs, a .mcfdbs, opensm-lfts.dump or the output\
        of dump_fts."
    examples {
        {ibis load fabric.topo}
        {ibis load fabric.topo dump_fts.txt -save routed.json.gz}
    }
}
