# Places, -guid and -name as addresses of live nodes.

package require ibis::fabric::places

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

# Returns a target for each node that the places name, and for each port of an adapter: a dict of
#   node name type   from the fabric; empty for a LID or a route, which are not looked up
#   label            the node, as a place
#   ports            the ports that were named, or an adapter's own
#   whole            whether the place named the node, and none of its ports
#   address          -dr ROUTE for SMPs, else -lid LID
#   cause errorcode  in place of the address, if there is none
# OPTIONS are -write ALL, -smp BOOLEAN, and -options, the look-up's -mkey, -timeout and -retries.
proc ::ibis::place::Locate {port places args} {
    set settings [dict merge {-write 1 -smp 1 -options {}} $args]
    variable shared
    if {[info exists shared($port)]} {upvar 0 shared($port) walked} else {set walked 0}
    set targets {}
    foreach place $places {
        set address [Address $place]
        lappend targets {*}[if {[llength $address]} {
            list [Addressed $port $place {*}$address $settings]
        } else {
            LookUp $port $place $settings walked
        }]
    }
    return $targets
}

# Runs a script in which all look-ups on the port share one discovery.
proc ::ibis::place::Sharing {port script} {
    variable shared
    set shared($port) 0
    try {uplevel 1 $script} finally {unset -nocomplain shared($port)}
}

proc ::ibis::place::Addressed {port place option value ports settings} {
    set address [list $option $value]
    set options [dict get $settings -options]
    set needsLid [expr {$option eq "-dr" && ![dict get $settings -smp]}]
    set node {}
    if {$needsLid || [string first / $ports] >= 0} {
        set info [$port get NodeInfo {*}$address {*}$options]
        set node [dict create type [dict get $info NodeType] ports [dict get $info NumPorts] \
            device [dict get $info DeviceID]]
    }
    set numbers [PortNumbers $ports $node]
    if {[llength $numbers] > 1 && ![dict get $settings -write]} {
        ibis::refuse "[ibis::quote $place] names [llength $numbers] ports: give -all to write to them all"
    }
    if {$needsLid} {
        set address [list -lid [dict get [$port get PortInfo {*}$address {*}$options -fields LID] LID]]
        if {[lindex $address 1] < 1 || [lindex $address 1] > 0xbfff} {
            ibis::refuse "the node at route $value has no LID: has a subnet manager run?"
        }
    }
    dict create node {} name {} type {} label $value ports $numbers address $address \
        whole [expr {![llength $numbers]}]
}

# The latest discovery serves for one node, if that still answers there. Which nodes match a pattern,
# or are a host's, only a new one can tell.
proc ::ibis::place::LookUp {port place settings walkedName} {
    upvar 1 $walkedName walked
    set fabric [ibis::fabric::latest $port]
    set write [list -write [dict get $settings -write]]
    if {!$walked} {
        if {$fabric ne "" && ![IsPattern [regsub {\[\d+\]$} $place ""]]} {
            set nodes [try {nodes $fabric [list $place] {*}$write} trap IBIS {} list]
            if {[dict size $nodes] == 1} {
                set targets [Confirmed $port $fabric $nodes $settings 1]
                if {![llength [lsearch -all -exact [lmap target $targets {dict exists $target cause}] 1]]} {
                    return $targets
                }
            }
        }
        set fabric [ibis::fabric::discover $port [ibis::fabric::walkSettings [dict get $settings -options]]]
        ibis::fabric::remember $port $fabric 1
        set walked 1
    }
    set nodes [nodes $fabric [list $place] {*}$write]
    set targets [Confirmed $port $fabric $nodes $settings [expr {[dict size $nodes] == 1}]]
    # A silent node may be one of those that were meant.
    if {[dict get [$fabric summary] gaps] && [IsPattern [regsub {\[\d+\]$} $place ""]]} {
        lappend targets [dict create node {} name {} type {} label [ibis::format::text $place] ports {} whole 1 \
            cause "more nodes may match: `ibis discover` lists what could not be read" \
            errorcode {IBIS TIMEOUT}]
    } elseif {[dict get [$fabric summary] gaps] && [dict size $nodes] > 1} {
        ibis::warn "[ibis::quote $place] may have more nodes: `ibis discover` lists what could not be read"
    }
    return $targets
}

# The targets of NODES. With CHECK, each must answer at its route with the GUID and description that
# the fabric has.
proc ::ibis::place::Confirmed {port fabric nodes settings check} {
    set targets {}
    dict for {id numbers} $nodes {
        foreach end [Ends $fabric $id $numbers] {
            set isSwitch [expr {[dict get $end type] eq "Switch"}]
            set target [dict create node $id name [dict get $end name] type [dict get $end type] \
                label [ibis::fabric::nodeLabel $end] \
                whole [expr {![llength $numbers]}] ports [expr {$isSwitch ? $numbers : [dict get $end port]}]]
            if {$check} {set end [Reread $port $fabric $end [dict get $settings -options]]}
            lappend targets [dict merge $target [Reach $end [dict get $target label] [dict get $settings -smp]]]
        }
    }
    return $targets
}

# END with its present LID, or nothing if it is not at its route.
proc ::ibis::place::Reread {port fabric end options} {
    if {[dict get $end route] eq "none"} {return $end}
    set values [lmap result [$port batch [lmap request [list {NodeInfo -fields PortGUID} {NodeDescription -raw} \
        [list PortInfo -port [dict get $end port] -fields LID]] {
        concat get $request -dr [dict get $end route] $options
    }]] {
        if {[dict exists $result value]} {dict get $result value}
    }]
    lassign $values info description state
    if {$info eq "" || [dict get $info PortGUID] != [dict get $end guid]} return
    set known [try {$fabric get NodeDescription -id [dict get $end node] -raw} trap {IBIS ARGUMENT} {} list]
    if {$known ne "" && $description ne $known} return
    dict replace $end lid [lindex $state 1]
}

# The address of an end port, or the cause of its having none.
proc ::ibis::place::Reach {end label smp} {
    if {$end eq "" || [dict get $end route] eq "none"} {
        return [list cause "$label no longer answers at its route" errorcode {IBIS TIMEOUT}]
    }
    if {$smp} {return [list address [list -dr [dict get $end route]]]}
    set lid [dict get $end lid]
    if {$lid eq ""} {return [list cause "the LID of $label could not be read" errorcode {IBIS TIMEOUT}]}
    if {$lid < 1 || $lid > 0xbfff} {
        return [list cause "$label has no LID: has a subnet manager run?" errorcode {IBIS ARGUMENT}]
    }
    list address [list -lid $lid]
}
