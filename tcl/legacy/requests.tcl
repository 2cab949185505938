# Sends the old commands' MADs through the default port.

# The option that carries the key of ibis_opts. While that is 0, the port's own key applies.
proc ::ibis::legacy::Key {name} {
    set key [Option $name]
    if {$key != 0} {list -key $key}
}

# The words of `send` for an attribute of ours.
proc ::ibis::legacy::Words {attribute method} {
    set info [ibis attribute info $attribute]
    list -class [lindex [dict get $info classes] 0] -method $method \
        -attribute [dict get $info id] -offset [dict get $info offset]
}

# Returns the result dict of one `send`. What happens on the fabric is data; what stops the port
# from sending at all is an error.
proc ::ibis::legacy::Attempt {words} {
    try {
        return [list status ok value [ibis send {*}$words]]
    } trap {IBIS ARGUMENT} cause {
        # The old commands try any address, and count one that leads nowhere as silent.
        set result [list status timeout cause $cause errorcode {IBIS TIMEOUT}]
    } on error {cause options} {
        if {![dict exists $options -result]} {return -options $options $cause}
        set result [dict get $options -result]
    }
    Judge $result
}

proc ::ibis::legacy::Judge {result} {
    if {[dict get $result status] eq "ok"} {return $result}
    if {[dict get $result status] ni {timeout refused} && ![dict exists $result reply]} {
        throw [dict get $result errorcode] [dict get $result cause]
    }
    Log $::IBIS_LOG_ERROR "[dict get $result cause]\n"
    return $result
}

# The old program waited one timeout for each MAD of a call, in which time the kernel could try
# up to 4 times. So one MAD has one try, and ibdiagnet can count the losses.
proc ::ibis::legacy::Patience {count} {
    variable timeout
    list -timeout [expr {max(1, min($timeout, 3600000))}] -retries [expr {min($count - 1, 3)}]
}

# Sends one batch, of WORDS with each of LIDS and, if given, its own entry of PAYLOADS.
# Returns a result dict for each.
proc ::ibis::legacy::SendToLids {lids words {payloads {}}} {
    lappend words {*}[Patience [llength $lids]]
    set requests {}
    foreach lid $lids payload $payloads {
        if {![IsUnicast $lid]} continue
        lappend requests [list send {*}$words -lid $lid \
            {*}[if {[llength $payloads]} {list -data $payload}]]
    }
    set results [ibis batch $requests]
    set next -1
    lmap lid $lids {
        Judge [if {[IsUnicast $lid]} {
            lindex $results [incr next]
        } else {
            list status timeout cause "no port has LID $lid" errorcode {IBIS TIMEOUT}
        }]
    }
}

proc ::ibis::legacy::IsUnicast {lid} {
    expr {$lid > 0 && $lid < 0xc000}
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
