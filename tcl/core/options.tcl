# The options of a port: their defaults, their checks, and how each takes effect.

package require ibis::core::verbs

namespace eval ::ibis::options {
    # -name VALUE help default check
    variable choosing {
        {-ca NAME?:PORT? "a local port by name" {} Text}
        {-guid GUID "a local port by GUID" {} Guid}
        {-transport NAME "umad, model, ibsim, snapshot or loop" umad Transport}
        {-socket NAME "model, ibsim: the simulator's socket" {} Text}
        {-node NAME "model, ibsim: the node to attach at" {} Text}
        {-listen BOOLEAN "ibsim: receive the requests sent to that node" 0 Boolean}
        {-from FILE "snapshot: the file that answers" {} Text}
        {-peer PREFIX "loop: the far end" {} Prefix}
        {-local DICT "loop: the port's port, lid, smlid, guid and state" {} Local}
    }
    variable changing {
        {-timeout MS "how long each try waits" 200 {Integer 1 3600000}}
        {-retries N "tries after the first" 3 {Integer 0 1000}}
        {-window N "SMPs in flight; 0 adapts" 0 {Integer 0 128}}
        {-maxwindow N "the most SMPs in flight while the window adapts" 8 {Integer 1 128}}
        {-gsiwindow N "other MADs in flight" 128 {Integer 1 128}}
        {-pkey N "the partition of all MADs but SMPs; 0 is the default one" 0 {Integer 0 0xffff}}
        {-mkey KEY "the M_Key of SMPs" 0x0000000000000000 Key}
        {-smkey KEY "the SM_Key of SA requests" 0x0000000000000000 Key}
        {-bkey KEY "the B_Key of baseboard management" 0x0000000000000000 Key}
        {-cckey KEY "the CC_Key of congestion control" 0x0000000000000000 Key}
        {-vskey KEY "the key of vendor classes 0x09 and 0x0a" 0x0000000000000000 Key}
        {-keyfile FILE "a key for each port: OpenSM's guid2mkey, or its folder" {} Path}
        {-readonly BOOLEAN "send only Gets and queries; for good" 0 Boolean}
        {-drop PERCENT "lose this share of tries" 0 Percent}
        {-seed N "the seed of -drop" 1 {Integer 0 0xffffffffffffffff}}
        {-issm BOOLEAN "set the IsSM bit" 0 Boolean}
        {-trace CHANNEL "dump every MAD there" {} Channel}
        {-capture FILE "write every MAD to a pcap file" {} Text}
        {-showkeys BOOLEAN "leave keys readable in traces and captures" 0 Boolean}
        {-tap PREFIX "called with every MAD" {} Prefix}
    }
    variable keys {-mkey -smkey -bkey -cckey -vskey}

    # A trace's channel -> the message of the write that failed on it.
    variable lostTraces {}
}

# The rows of one or both groups, as a verb declares them.
proc ::ibis::options::declared {args} {
    lmap row [Rows {*}$args] {lrange $row 0 2}
}

proc ::ibis::options::Rows {args} {
    concat {*}[lmap group $args {set ::ibis::options::$group}]
}

# Keys come from the environment, where `ps` does not show them.
proc ::ibis::options::initial {} {
    variable keys
    foreach row [Rows choosing changing] {dict set values [lindex $row 0] [lindex $row 3]}
    foreach option $keys {
        set name IBIS_[string toupper [string range $option 1 end]]
        if {[info exists ::env($name)] && $::env($name) ne ""} {
            dict set values $option [Key $name $::env($name)]
        }
    }
    return $values
}

# Returns VALUES with the options in WORDS checked and put in.
proc ::ibis::options::merge {values words groups} {
    foreach row [Rows {*}$groups] {dict set checks [lindex $row 0] [lindex $row 4]}
    for {set i 0} {$i < [llength $words]} {incr i} {
        set option [name [lindex $words $i] [dict keys $checks]]
        set check [dict get $checks $option]
        set next [lindex $words $i+1]
        set last [expr {$i + 1 == [llength $words]}]
        if {$check eq "Boolean" && ($last || [string match -* $next])} {
            set next 1
        } elseif {$last} {
            ibis::refuse "$option needs a value"
        } else {
            incr i
        }
        set value [{*}$check $option $next]
        if {$option eq "-readonly" && [dict get $values $option] && !$value} {
            throw {IBIS READONLY} "read-only cannot be turned off again"
        }
        dict set values $option $value
    }
    return $values
}

proc ::ibis::options::name {word known} {
    set option [string map {-read-only -readonly -max-window -maxwindow} [string tolower $word]]
    if {$option ni $known} {
        ibis::unknown option $word $known
    }
    return $option
}

proc ::ibis::options::Text {option value} {
    return $value
}

# The port reads the file again later, and a script may change directory first.
proc ::ibis::options::Path {option value} {
    if {$value ne ""} {file normalize [regsub ^~ $value ./~]}
}

proc ::ibis::options::Integer {min max option value} {
    ibis::integer $option $value $min $max
}

proc ::ibis::options::Key {option value} {
    format 0x%016llx [ibis::integer $option $value 0 0xffffffffffffffff]
}

proc ::ibis::options::Guid {option value} {
    if {$value eq ""} return
    ibis::guid $option $value 1
}

proc ::ibis::options::Boolean {option value} {
    if {![string is boolean -strict $value]} {
        ibis::refuse "$option must be a boolean, not [ibis::quote $value]"
    }
    string is true $value
}

proc ::ibis::options::Percent {option value} {
    if {![regexp {^\s*0*(\d+(?:\.\d*)?|\.\d+)\s*%?\s*$} $value -> number] || $number > 100} {
        ibis::refuse "$option must be a percentage from 0 to 100, not [ibis::quote $value]"
    }
    return $number
}

proc ::ibis::options::Transport {option value} {
    for {set names {}} {[set name [ibis::c::transport_name [llength $names]]] ne ""} {} {lappend names $name}
    if {[string tolower $value] ni $names} {
        ibis::refuse "bad transport [ibis::quote $value]: must be [ibis::choices $names]"
    }
    string tolower $value
}

proc ::ibis::options::Prefix {option value} {
    if {![string is list $value]} {ibis::refuse "$option must be a command prefix"}
    return $value
}

proc ::ibis::options::Channel {option value} {
    if {$value ne "" && ($value ni [chan names] || [chan pending output $value] < 0)} {
        ibis::refuse "$option must be a channel open for writing, not [ibis::quote $value]"
    }
    return $value
}

proc ::ibis::options::Local {option value} {
    set limits {port 254 lid 0xffff smlid 0xffff guid 0xffffffffffffffff state 4}
    dict map {key number} [ibis::pairs $option $value] {
        if {![dict exists $limits $key]} {
            ibis::refuse "bad key [ibis::quote $key]: must be [ibis::choices [dict keys $limits]]"
        }
        ibis::integer $key $number 0 [dict get $limits $key]
    }
}

# Makes an open port follow NEW, where it now follows OLD. What can fail comes first, and a failure
# changes nothing.
proc ::ibis::options::enact {handle old new} {
    set changed [dict filter $new script {option value} {expr {$value ne [dict get $old $option]}}]
    set showKeys [dict get $new -showkeys]
    if {[dict exists $changed -issm]} {
        if {[dict get $new -issm] && [dict get $new -readonly]} {
            throw {IBIS READONLY} "the port is read-only: IsSM stays clear"
        }
        ibis::c::port_set_issm $handle [dict get $new -issm]
    }
    if {[dict exists $changed -capture]
        || [dict exists $changed -showkeys] && [dict get $new -capture] ne ""} {
        package require ibis::core::capture
        try {
            ibis::capture::attach $handle [dict get $new -capture] $showKeys
        } on error {message options} {
            if {[dict exists $changed -issm]} {ibis::c::port_set_issm $handle [dict get $old -issm]}
            return -options $options $message
        }
    }
    set taps {}
    if {[dict get $new -trace] ne ""} {
        lappend taps [list ::ibis::options::Trace [dict get [ibis::declaration dump] trace] \
            [dict get $new -trace] $showKeys]
    }
    if {[llength [dict get $new -tap]]} {lappend taps [dict get $new -tap]}
    ibis::c::port_tap $handle [expr {[llength $taps] ? [list ::ibis::options::Tap $taps] : ""}]
    ibis::c::port_configure $handle [settings $new]
}

# The options that the library itself follows, in its words.
proc ::ibis::options::settings {values} {
    variable keys
    list {*}[dict filter $values key -timeout -retries -window -maxwindow -gsiwindow -pkey -seed \
        -readonly -keyfile {*}$keys] -dropppm [expr {round([dict get $values -drop] * 10000)}]
}

proc ::ibis::options::Tap {taps args} {
    foreach tap $taps {uplevel #0 [list {*}$tap {*}$args]}
}

# A full disk is one error, not one for each MAD.
proc ::ibis::options::Trace {writer channel args} {
    variable lostTraces
    try {
        {*}$writer $channel {*}$args
    } trap POSIX {- options} {
        set code [dict get $options -errorcode]
        set message "cannot write the trace: [lindex $code 2]"
        if {$message in [dict values [dict filter $lostTraces key $channel]]} return
        dict set lostTraces $channel $message
        throw $code $message
    }
}
