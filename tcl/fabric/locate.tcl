# -guid and -name as addresses.

ibis::library fabric/fabric

# Those of a request's options that its look-up needs too. Only an SMP's key is an M_Key.
proc ::ibis::fabric::locateOptions {request smp} {
    set options {}
    foreach word $request value [lrange $request 1 end] {
        switch -nocase -- $word {
            -timeout - -retries {dict set options [string tolower $word] $value}
            -mkey - -key {if {$smp} {dict set options -mkey $value}}
        }
    }
    return $options
}

# Returns -dr ROUTE for an SMP, else -lid LID. Cables and LIDs change, and a Set must not reach the
# wrong node, so the address is returned only after that node has answered at it.
proc ::ibis::fabric::locate {port option value smp {options {}}} {
    if {$option eq "-guid"} {
        set value [ibis::guid -guid $value 1]
    } elseif {[string trim $value] eq ""} {
        ibis::refuse "-name needs a name"
    }
    set fabric [latest $port]
    if {$fabric ne "" && [$fabric exists $option $value]} {
        set address [Confirm $port $fabric $option $value $smp $options]
        if {[llength $address]} {return $address}
    }

    set fabric [discover $port [walkSettings $options]]
    remember $port $fabric 1
    set gaps [dict get [$fabric summary] gaps]
    if {$gaps && ![$fabric exists $option $value]} {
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
