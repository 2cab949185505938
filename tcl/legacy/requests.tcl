# Sends the old commands' MADs through the default port.

package require ibis::core::requests

namespace eval ::ibis::legacy {
    # The name of a key -> the options of a request: for that key, and for that and one try.
    variable keys
    variable oneTry
}

# While a key is 0, the port's own applies. The old program waited one timeout for each MAD of a
# call, in which time the kernel could try up to 4 times. So a single MAD has one try, and
# ibdiagnet can count the losses.
proc ::ibis::legacy::UpdateRequests {} {
    variable keys
    variable oneTry
    variable timeout
    set oneTry(none) [list -timeout [expr {max(1, min($timeout, 3600000))}] -retries 0]
    foreach name {m_key sm_key v_key} {
        set keys($name) [if {[Option $name] != 0} {list -key [Option $name]}]
        set oneTry($name) [list {*}$oneTry(none) {*}$keys($name)]
    }
}

# The start of a `send` request for an attribute of ours.
proc ::ibis::legacy::Words {attribute method} {
    variable headers
    if {![info exists headers($attribute)]} {
        set info [ibis attribute info $attribute]
        set headers($attribute) [list send -class [lindex [dict get $info classes] 0] \
            -attribute [dict get $info id] -offset [dict get $info offset]]
    }
    list {*}$headers($attribute) -method $method
}

# Returns the result dict of one request.
proc ::ibis::legacy::Attempt {request} {
    try {
        list status ok value [::ibis {*}$request]
    } on error {cause options} {
        Failure $cause $options
    }
}

# The result dict for the error of a request. What happens on the fabric is data; what stops the
# port from sending at all is raised again.
proc ::ibis::legacy::Failure {cause options} {
    if {[lrange [dict get $options -errorcode] 0 1] in {{IBIS ARGUMENT} {POSIX EHOSTUNREACH}}} {
        # The old commands try any address, and count one that leads nowhere as silent.
        return [Judge [list status timeout cause $cause errorcode {IBIS TIMEOUT}]]
    }
    if {![dict exists $options -result]} {return -options $options $cause}
    Judge [dict get $options -result]
}

# Whether an agent of CLASS, which is a subnet manager for SMPs, answers at the address in ARGS.
proc ::ibis::legacy::AgentAnswers {class args} {
    variable oneTry
    set request [list get SMInfo {*}$oneTry(m_key)]
    if {$class eq "CC"} {set request [list get ClassPortInfo -class CC {*}$oneTry(none)]}
    expr {[dict get [Attempt [list {*}$request {*}$args]] status] eq "ok"}
}

proc ::ibis::legacy::Judge {result} {
    if {[dict get $result status] ni {timeout refused} && ![dict exists $result reply]} {
        throw [dict get $result errorcode] [dict get $result cause]
    }
    Log $::IBIS_LOG_ERROR "[dict get $result cause]\n"
    return $result
}

# Sends REQUEST to each of LIDS, in one batch. If OPTION is given, each has its own entry of VALUES
# for that. Returns a result dict for each.
proc ::ibis::legacy::SendToLids {lids request {option {}} {values {}}} {
    variable oneTry
    if {[llength $lids] == 1} {
        lappend request {*}$oneTry(none) -lid [lindex $lids 0] {*}$option {*}$values
        return [list [Attempt $request]]
    }
    lappend request {*}[dict replace $oneTry(none) -retries [expr {min([llength $lids] - 1, 3)}]]
    set results [ibis batch [lmap lid $lids value $values {
        if {$lid == 0 || $lid >= 0xc000} continue
        list {*}$request -lid $lid {*}$option {*}$value
    }]]
    set next -1
    lmap lid $lids {
        if {$lid == 0 || $lid >= 0xc000} {
            Failure "no port has LID $lid" {-errorcode {IBIS ARGUMENT}}
        } else {
            set result [lindex $results [incr next]]
            if {[lindex $result 1] eq "ok"} {set result} else {Judge $result}
        }
    }
}

# The old text for a failed target. SILENT says that it gave no answer.
proc ::ibis::legacy::Complaint {result silent} {
    if {[dict get $result status] ne "refused"} {return $silent}
    format "Got remote error:0x%x" [dict get $result code]
}

# Returns 0 if every request succeeded, and raises MESSAGE otherwise.
proc ::ibis::legacy::AllDone {results message} {
    foreach result $results {
        if {[dict get $result status] ne "ok"} {
            return -code error -errorcode [dict get $result errorcode] \
                -errorinfo "$message\n    ([dict get $result cause])" $message
        }
    }
    return 0
}

# The fields of a reply, by our names.
proc ::ibis::legacy::Decode {attribute mad} {
    set start [dict get [ibis attribute info $attribute] offset]
    ibis attribute decode $attribute [string range $mad $start end] -numeric
}
