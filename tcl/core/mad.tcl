# What scripts need to show a whole MAD.

namespace eval ::ibis::mad {
    namespace export maskKeys statusText
}

# Returns the MAD with its keys as zeros, and with them as ones.
proc ::ibis::mad::maskKeys {mad} {
    ibis::c::mask_keys $mad
}

proc ::ibis::mad::statusText {class status} {
    ibis::c::status_text $class $status
}
