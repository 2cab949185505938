# What scripts need to show a whole MAD.

namespace eval ::ibis::mad {
    namespace export headerLayout maskKeys statusText
}

# Returns the MAD with its keys as zeros, and with them as ones.
proc ::ibis::mad::maskKeys {mad} {
    ibis::c::mask_keys $mad
}

proc ::ibis::mad::statusText {class status} {
    ibis::c::status_text $class $status
}

ibis::verb header ibis::mad::Header {
    summary "The header of a MAD, as fields"
    group requests
    arguments MAD
    options {{-numeric {} "the method as a number"}}
    examples {{% ibis header [ibis send -class SMP -method Get -attribute NodeInfo -dr 0,1]}}
    details "The same names change a request's header, with -header. Keys are left out."
    print {apply {{fields args} {ibis::attribute::describe [ibis::mad::headerLayout $fields] $fields}}}
    json ibis::mad::HeaderJson
}

proc ::ibis::mad::Header {port args} {
    set given [ibis::parse header $args]
    set mad [dict get $given mad]
    ibis attribute decode [headerLayout [ibis attribute decode MADHeader $mad]] $mad \
        {*}[if {[dict get $given numeric]} {list -numeric}]
}

# The name of the layout that these fields of a header are of.
proc ::ibis::mad::headerLayout {fields} {
    ibis::c::header_layout [dict get $fields MgmtClass]
}

proc ::ibis::mad::HeaderJson {fields args} {
    ibis::json::encode [ibis::attribute::shape [headerLayout $fields]] $fields
}
