# The port option -capture. Ports that name one file share it.

namespace eval ::ibis::capture {
    namespace export check

    # Path -> its C handle; a port's C handle -> its path.
    variable files {}
    variable ports {}
}

# An empty FILE detaches.
proc ::ibis::capture::attach {port file showKeys} {
    variable files
    variable ports
    if {$file eq ""} {return [detach $port]}
    set path [Path $file]
    if {![dict exists $files $path]} {
        dict set files $path [ibis::c::capture_open $path [list ::ibis::capture::Warn $path]]
    }
    ibis::c::capture_attach [dict get $files $path] $port $showKeys
    set before [dict filter $ports key $port]
    dict set ports $port $path
    dict for {- earlier} $before {
        # The change has been made, so an earlier loss must not look like its failure.
        if {$earlier ne $path && [catch {Leave $port $earlier} message]} {ibis::warn $message}
    }
}

# Throws if a write has failed.
proc ::ibis::capture::detach {port} {
    variable ports
    if {![dict exists $ports $port]} return
    set path [dict get $ports $port]
    dict unset ports $port
    Leave $port $path
}

# Throws if a write to any open capture has failed.
proc ::ibis::capture::check {} {
    variable files
    foreach file [dict values $files] {ibis::c::capture_check $file}
}

proc ::ibis::capture::Path {file} {
    if {[catch {file normalize $file} path]} {ibis::refuse "-capture: $path"}
    return $path
}

proc ::ibis::capture::Leave {port path} {
    variable files
    variable ports
    set file [dict get $files $path]
    ibis::c::capture_detach $file $port
    try {
        ibis::c::capture_check $file
    } finally {
        # Ports that open later add to the default file.
        set default [ibis defaults -capture]
        if {$path ni [dict values $ports] && ($default eq "" || $path ne [Path $default])} {
            dict unset files $path
            ibis::c::capture_close $file
        }
    }
}

proc ::ibis::capture::Warn {path} {
    variable files
    if {[catch {ibis::c::capture_check [dict get $files $path]} message]} {ibis::warn $message}
}
