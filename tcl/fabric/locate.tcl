# -guid and -name as addresses.

package require ibis::fabric

# What to look up for a request, with those of its options that the look-up needs too. Only an SMP's
# key is an M_Key.
proc ::ibis::fabric::wish {option value smp request} {
    set option [string tolower $option]
    if {$option eq "-guid"} {
        set value [ibis::guid -guid $value 1]
    } elseif {[string trim $value] eq ""} {
        ibis::refuse "-name needs a name"
    }
    set options {}
    foreach word $request next [lrange $request 1 end] {
        switch -nocase -- $word {
            -timeout - -retries {dict set options [string tolower $word] $next}
            -mkey - -key {if {$smp} {dict set options -mkey $next}}
        }
    }
    list $option $value $smp $options
}

# Returns each wish with a result like a batch's, whose value is the address. The fabric is walked
# once at most for each set of options, however many nodes are missing.
proc ::ibis::fabric::locateAll {port wishes} {
    set found {}
    set walked {}
    foreach wish $wishes {
        if {[dict exists $found $wish]} continue
        try {
            dict set found $wish [list status ok value [Locate $port walked {*}$wish]]
        } trap {IBIS TIMEOUT} {message options} - trap {IBIS ARGUMENT} {message options} {
            set code [dict get $options -errorcode]
            dict set found $wish [list status [expr {$code eq "IBIS TIMEOUT" ? "timeout" : "error"}] \
                cause $message errorcode $code]
        }
    }
    return $found
}

# Returns -dr ROUTE for an SMP, else -lid LID. Cables and LIDs change, and a Set must not reach the
# wrong node, so the address is returned only after that node has answered at it.
proc ::ibis::fabric::locate {port option value smp {options {}}} {
    set walked {}
    Locate $port walked {*}[wish $option $value $smp $options]
}

proc ::ibis::fabric::Locate {port walkedName option value smp options} {
    upvar 1 $walkedName walked
    set fabric [latest $port]
    if {$options ni $walked} {
        if {$fabric ne "" && [$fabric exists $option $value]} {
            set address [Confirm $port $fabric $option $value $smp $options]
            if {[llength $address]} {return $address}
        }
        set fabric [discover $port [walkSettings $options]]
        remember $port $fabric 1
        lappend walked $options
    }
    if {[dict get [$fabric summary] gaps] && ![$fabric exists $option $value]} {
        return -code error -errorcode {IBIS TIMEOUT} "no node that answers has $option\
            [ibis::quote $value]; `ibis discover` lists what is silent"
    }
    set address [Confirm $port $fabric $option $value $smp $options]
    if {[llength $address]} {return $address}
    return -code error -errorcode {IBIS TIMEOUT} \
        "the node with $option [ibis::quote $value] no longer answers at its route"
}

# The address, or nothing if the node is not where the fabric has it.
proc ::ibis::fabric::Confirm {port fabric option value smp options} {
    set target [$fabric port $option $value]
    set address [list -dr [dict get $target route]]
    if {[dict get $target route] eq "none"} return
    set requests [list [list get NodeInfo -fields {NodeGUID PortGUID}]]
    if {!$smp} {
        lappend requests [list get PortInfo -port [dict get $target port] -fields LID]
    }
    # A name can move to another node, too.
    if {$option eq "-name"} {lappend requests [list get NodeDescription -raw]}
    set requests [lmap request $requests {concat $request $address $options}]
    set values [lmap result [$port batch $requests] {
        if {[dict get $result status] ne "ok"} return
        dict get $result value
    }]
    set node [$fabric node -id [dict get $target node]]
    if {[dict get [lindex $values 0] NodeGUID] != [dict get $node guid]
            || [dict get [lindex $values 0] PortGUID] != [dict get $target guid]} return
    if {$option eq "-name" && [dict get $node name] eq [dict get $node description]
            && [lindex $values end] ne [$fabric get NodeDescription -id [dict get $node id] -raw]} {
        return
    }
    if {$smp} {return $address}
    set lid [dict get [lindex $values 1] LID]
    if {$lid < 1 || $lid > 0xbfff} {
        ibis::refuse "[label $target] has no LID: has a subnet manager run?"
    }
    list -lid $lid
}
