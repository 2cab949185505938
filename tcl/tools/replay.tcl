# The verb `replay`: sends a capture's requests again, and compares the replies.

package require ibis::core::mad
package require ibis::fabric::places
package require ibis::tools
package require ibis::tools::dump
package require ibis::tools::replay::compare
package require ibis::tools::replay::input
package require ibis::tools::replay::requests

namespace eval ::ibis::replay {
    variable chunk 256
}

ibis::verb replay ::ibis::replay::Verb {
    summary "Send a capture's requests again, and name each field of a reply that differs"
    group lab
    arguments {CAPTURE ?PLACE?}
    options {
        {-of DEVICE "only the requests that went to this LID, route, GUID or name"}
        {-ignore FIELDS "leave out these fields, attributes or patterns, or `moving`, `identity` or `reserved`" {}}
        {-write {} "also send the Sets, and the Gets that act"}
        {-first N "start at this packet" 1}
        {-last N "end at this packet"}
        {-source SCRIPT "first run this Tcl file, which declares attributes"}
    }
    examples {
        {ibis --capture old.pcap get PortInfo 2/3}
        {ibis replay old.pcap  # to the same addresses}
        {ibis replay old.pcap leaf-1-0 -ignore moving,identity  # to another device}
    }
    details "CAPTURE may be a pipe, or - for standard input. It sends only reads unless -write is given. The keys are the port's own, and never the capture's."
    report {
        tables {differences {
            {packet Packet number} {place Place string} {attribute Attribute string} {modifier - number}
            {options Modifier string} {field Field string} {old Captured string} {new Now string} {times - number}
        }}
        findings {findings json}
        gaps gaps
        values {sent number differing number writes number ignored number}
        checks replies
        summary ::ibis::replay::Summary
    }
}

proc ::ibis::replay::Verb {port args} {
    variable natures {}
    set given [ibis::parse replay $args]
    if {[dict get $given write] && [$port configure -readonly]} {
        throw {IBIS READONLY} "the port is read-only, so it cannot replay with -write"
    }
    ibis::dump::declare $given
    withFile [dict get $given capture] path {Run $port [dict replace $given capture $path]}
}

proc ::ibis::replay::Run {port given} {
    # The state of a run is in a namespace, because `dump` calls back from the global level.
    set run [namespace current]::run[info cmdcount]
    namespace eval $run {
        variable queue {}  ready {}  differences {}  gaps {}  withheld {}
        variable counts {sent 0 compared 0 differing 0 writes 0 ignored 0}
    }
    try {
        Read $given Scan $run
        Aim $run $port $given [Chosen [Devices $run] $given]
        set ${run}::patterns [Patterns [dict get $given ignore]]
        set ${run}::held [HeldKeys $port]
        Read $given Take $run $port $given
        Send $run $port
        Result $run
    } finally {
        ibis::progress ""
        namespace delete $run
    }
}

# Fills `aims`: for each address of the capture, its `label`, and perhaps the target's `smp` and `lid` address.
proc ::ibis::replay::Aim {run port given devices} {
    namespace upvar $run aims aims at at
    set target [if {[dict exists $given place]} {Target $port [dict get $given place]}]
    foreach device $devices {
        foreach address [dict get $device addresses] {
            set aims($address) [dict merge [list label [lindex [Names $device] 0]] $target]
            if {[dict size $target] || ![dict get $given write] || ![dict exists $at($address) written]
                || ![dict exists $device PortGUID]} continue
            set now [dict get [$port get NodeInfo {*}$address] PortGUID]
            if {$now != [dict get $device PortGUID]} {
                throw {IBIS STALE} "nothing was written: the capture has [dict get $device PortGUID] at $address,\
                    where $now is now; to write to that device, name it as the place"
            }
        }
    }
}

proc ::ibis::replay::Target {port place} {
    set targets [try {ibis::place::locate $port [list $place] -write 0} trap {IBIS ARGUMENT} message {
        ibis::refuse [string map {"give -all to write to them all" "name one"} $message]
    }]
    foreach target $targets {
        if {[dict exists $target cause]} {throw [dict get $target errorcode] [dict get $target cause]}
    }
    set smp [dict get [lindex $targets 0] address]
    set node [$port get NodeInfo {*}$smp]
    if {[dict get $node NodeType] eq "Switch" && ![dict get [lindex $targets 0] whole]} {
        ibis::refuse "each request keeps its own port, so name the switch without one"
    }
    set lid [dict get [$port get PortInfo {*}$smp -fields LID] LID]
    dict create label $place smp $smp lid [if {[ibis::tool::isLid $lid]} {list -lid $lid}]
}

# Requests wait in `queue` until the capture has shown their replies, so that they leave in its order.
proc ::ibis::replay::Take {run port given message} {
    namespace upvar $run aims aims repeated repeated queue queue
    if {[IsRequest $message]} {
        if {![info exists aims([Address $message])] || [info exists repeated([dict get $message packet])]} return
        # Its reply may lie beyond the end that was chosen.
        if {[dict get $message reply] eq "" && [dict exists $given last]} return
        dict set queue [dict get $message packet] [list $message]
    } elseif {[dict exists $message request] && [dict exists $queue [dict get $message request]]} {
        dict lappend queue [dict get $message request] $message
    }
    set done {}
    dict for {packet pair} $queue {
        lassign $pair request reply
        if {$reply eq "" && [dict get $request reply] ne ""} break
        Prepare $run $port [dict get $given write] $request $reply
        lappend done $packet
    }
    foreach packet $done {dict unset queue $packet}
}

proc ::ibis::replay::Prepare {run port mayWrite request reply} {
    variable chunk
    namespace upvar $run aims aims ready ready counts counts withheld withheld held held
    set header [Header [dict get $request mad]]
    set writes [Writes $header]
    if {$writes && !$mayWrite} {return [dict incr counts writes]}
    set address [Address $request]
    set aim $aims($address)
    set class [dict get $header MgmtClass]
    set obstacle [Obstacle $held $request $header]
    if {[dict exists $aim smp]} {
        set address [dict get $aim [expr {$class == 129 || $class == 1 && [dict get $aim lid] eq "" ? "smp" : "lid"}]]
        if {![llength $address]} {set obstacle "[ibis::quote [dict get $aim label]] has no LID"}
        if {$writes && [dict get $request attribute] eq "PortInfo" && [dict get $aim lid] eq "" && [HasLid $request]} {
            set obstacle "[ibis::quote [dict get $aim label]] has no LID of its own, and would take the captured one"
        }
        if {$writes} {set request [WithOwnLid $request $aim]}
    }
    if {$obstacle ne ""} {
        if {![dict exists $withheld $obstacle]} {dict set withheld $obstacle [list [dict get $request packet] 0]}
        return [dict set withheld $obstacle [lmap number [dict get $withheld $obstacle] more {0 1} {incr number $more}]]
    }
    set words [Words $request $header $address]
    if {$writes && $reply eq ""} {lappend words -retries 0}
    # A write comes after all that went before it, and before all that follows.
    if {$writes} {Send $run $port}
    lappend ready [list $words $request $reply [dict get $aim label]]
    if {$writes || [llength $ready] >= $chunk} {Send $run $port}
}

proc ::ibis::replay::HasLid {request} {
    ibis::tool::isLid [dict get [ibis attribute decode PortInfo [string range [dict get $request mad] [dict get $request offset] end]] LID]
}

# Another device must not take the LID of the one that was captured.
proc ::ibis::replay::WithOwnLid {request aim} {
    if {[dict get $request attribute] ne "PortInfo" || [dict get $aim lid] eq ""} {return $request}
    set mad [dict get $request mad]
    set at [dict get $request offset]
    set data [ibis attribute encode PortInfo [list LID [lindex [dict get $aim lid] 1]] [string range $mad $at $at+63]]
    dict replace $request mad [string replace $mad $at $at+63 $data]
}

proc ::ibis::replay::Send {run port} {
    namespace upvar $run ready ready counts counts
    lassign [list $ready {}] pairs ready
    foreach pair $pairs result [$port batch [lmap pair $pairs {lindex $pair 0}]] {
        dict incr counts sent
        Judge $run $result {*}[lrange $pair 1 end]
    }
    ibis::progress "Replaying: [dict get $counts sent] requests"
}

proc ::ibis::replay::Judge {run result request reply label} {
    namespace upvar $run counts counts differences differences gaps gaps patterns patterns
    set packet [dict get $request packet]
    set new [lindex [dict values [dict filter $result key value reply]] 0]
    if {$new eq "" || [dict exists $result errorcode] && [dict get $result errorcode] eq "IBIS TRUNCATED"} {
        if {[dict get $result errorcode] eq "IBIS CLOSED"} {throw {IBIS CLOSED} [dict get $result cause]}
        if {$reply ne "" || [dict get $result status] ne "timeout"} {ibis::tool::gap gaps "packet $packet: [dict get $result cause]"}
        return
    }
    if {$reply eq ""} {
        set found [list [list header.Status "no reply" [StatusText [Header $new]]]]
    } elseif {[dict exists $reply cut] || [dict exists $reply partial] && [dict get $reply partial]} {
        return [ibis::tool::gap gaps "packet $packet: its reply was captured only in part"]
    } else {
        set found [Compare $reply $new]
    }
    dict incr counts compared
    set attribute [dict get $request attribute]
    set differs 0
    foreach difference $found {
        lassign $difference field old now
        if {[IsIgnored $patterns $attribute $field]} {
            dict incr counts ignored
            continue
        }
        set differs 1
        set options [Options $request]
        set key [list $label [dict get $request class] $attribute $options $field]
        if {![dict exists $differences $key]} {
            dict set differences $key [dict create packet $packet place $label attribute $attribute \
                modifier [dict get $request modifier] options $options field $field old $old new $now times 0]
        }
        dict set differences $key times [expr {[dict get $differences $key times] + 1}]
    }
    dict incr counts differing $differs
}

# The request's modifiers, as `get` takes them.
proc ::ibis::replay::Options {request} {
    set number [dict get $request modifier]
    set modifiers [if {[dict exists $request fields]} {dict get [ibis attribute info [dict get $request attribute]] modifiers}]
    if {![llength $modifiers]} {return [if {$number} {format "-modifier 0x%x" $number}]}
    concat {*}[lmap modifier $modifiers {
        dict with modifier {}
        set value [if {$field ne ""} {dict get $request fields $field} {expr {$number >> $shift & (1 << $width) - 1}}]
        if {$width == 1 && !$value} continue
        list -$name $value
    }]
}

proc ::ibis::replay::Result {run} {
    namespace upvar $run counts counts differences differences gaps gaps withheld withheld queue queue
    if {[dict size $queue]} {ibis::tool::gap gaps "the capture changed while it was read: nothing was sent from packet [lindex $queue 0] on"}
    dict for {obstacle requests} $withheld {
        lassign $requests first count
        ibis::tool::gap gaps "packet $first was not sent[if {$count > 1} {string cat ", nor [expr {$count - 1}] like it"}]: $obstacle"
    }
    if {![dict get $counts compared] && ![llength $gaps]} {
        ibis::tool::gap gaps "no reply was compared: the capture has no [expr {[dict get $counts writes] ? "read" : "request"}]\
            that was answered"
    }
    set rows [dict values $differences]
    set findings [lmap row $rows {
        dict with row {}
        ibis::report::finding replies error "packet $packet, [concat $attribute $options]: $field was $old, and is $new" name $place
    }]
    dict create differences $rows findings $findings gaps $gaps {*}[dict remove $counts compared]
}

proc ::ibis::replay::Summary {result args} {
    dict with result {}
    list "[ibis::tool::count $sent request] sent, [ibis::tool::count $differing {reply differs} {replies differ}]" \
        {*}[if {$ignored} {list "[ibis::tool::count $ignored difference] ignored"}] \
        {*}[if {$writes} {list "[ibis::tool::count $writes write] left out, which -write sends"}]
}
