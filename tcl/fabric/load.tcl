# The verb `load`.

package require ibis::fabric

proc ::ibis::fabric::LoadVerb {port args} {
    set given [ibis::parse load $args]
    deliver [load [dict get $given file]] $given
}

ibis::fabric::verb load ::ibis::fabric::LoadVerb {
    summary "Read a saved fabric"
    arguments FILE
    details "FILE is ibis's JSON, or ibnetdiscover's text in its default, grouped or --ports form."
}
