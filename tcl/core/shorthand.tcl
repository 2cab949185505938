# Requests as people type them: with a place, and with the short names of smpquery and saquery.
# The parser in C knows neither, so a request that it refuses comes here to be spelt out.

package require ibis::core::attributes

namespace eval ::ibis::shorthand {
    namespace export spread

    variable attributes {
        ni NodeInfo  nd NodeDescription  nodedesc NodeDescription  pi PortInfo  pie PortInfoExtended
        si SwitchInfo  pkeys P_KeyTable  pkeytable P_KeyTable  sl2vl SLtoVLMappingTable
        sl2vltable SLtoVLMappingTable  vlarb VLArbitrationTable  vlarbitration VLArbitrationTable
        gi GUIDInfo  mepi MlnxExtPortInfo  lft LinearForwardingTable  mft MulticastForwardingTable
        pc PortCounters  pce PortCountersExtended  cpi ClassPortInfo
    }
    variable records {
        nr NodeRecord  pir PortInfoRecord  sl2vl SLtoVLMappingTableRecord
        sl2vltablerecord SLtoVLMappingTableRecord  pktr P_KeyTableRecord  pkeytablerecord P_KeyTableRecord
        vlar VLArbitrationTableRecord  iir InformInfoRecord  lr LinkRecord  sr ServiceRecord  pr PathRecord
        mcmr MCMemberRecord  lftr LinearForwardingTableRecord  lftrecord LinearForwardingTableRecord
        mftr MulticastForwardingTableRecord  mftrecord MulticastForwardingTableRecord  gir GUIDInfoRecord
        swir SwitchInfoRecord  smir SMInfoRecord
    }
    # The fields of a record that a place fills in: its LID, and its port.
    variable recordKeys {{EndportLID FromLID DLID LID} {PortNum FromPort OutputPortNum}}
    variable addresses {-lid -dr -guid -name -gid}
}

# The attribute that a short name stands for, or else the word itself. A declared name comes first.
proc ::ibis::shorthand::attribute {word {verb get}} {
    variable attributes
    variable records
    set names [if {$verb in {query delete}} {dict merge $attributes $records} {dict merge $records $attributes}]
    if {![dict exists $names [string tolower $word]] || ![catch {ibis attribute info $word}]} {return $word}
    dict get $names [string tolower $word]
}

# Takes a request apart. Returns a dict: `head`, its verb and attribute; `options`; `fields`, a list
# of one word or none; `places`; `all`; and `layout`, which is empty for `send`.
proc ::ibis::shorthand::Sort {request} {
    variable addresses
    set words [lassign $request verb]
    set head [list [set verb [string tolower $verb]]]
    set layout {}
    if {$verb ne "send"} {
        set words [lassign $words name]
        lappend head [attribute $name $verb]
        set layout [ibis attribute info [lindex $head 1]]
    }
    set flags [lmap row [dict get [ibis::declaration $verb] options] {
        if {[lindex $row 1] ne ""} continue
        lindex $row 0
    }]
    lassign {0 0} all addressed options loose dangling
    while {[llength $words]} {
        set words [lassign $words word]
        set option [string tolower $word]
        if {$option eq "-all"} {
            set all 1
        } elseif {[string index $word 0] ne "-"} {
            lappend loose $word
        } elseif {$option in $flags} {
            lappend options $word
        } elseif {![llength $words]} {
            set dangling [list $word]
        } else {
            lappend options $word [if {$option eq "-fields"} {string map {, " "} [lindex $words 0]} else {lindex $words 0}]
            set words [lrange $words 1 end]
            if {$option in $addresses} {set addressed 1}
        }
    }
    lassign [if {$addressed} {list {} $loose} {Part $verb $layout $loose}] places fields
    # As smpquery has it: a place, and then a port.
    if {[llength $places] == 2 && !$all && [regexp {^\d{1,3}$} [lindex $places 1]]
            && [Modifier $layout port] ne "" && [string first / [lindex $places 0]] < 0} {
        set places [list [join $places /]]
    }
    dict create head $head options [list {*}$options {*}$dangling] fields $fields places $places all $all layout $layout
}

# The same, or nothing for a request whose verb or attribute is unknown.
proc ::ibis::shorthand::Sorted {request} {
    if {[string tolower [lindex $request 0]] ni {get set clear query delete send}} return
    try {Sort $request} trap {IBIS ARGUMENT} {} {}
}

# Tells places from fields, among the words that are no options.
proc ::ibis::shorthand::Part {verb layout words} {
    if {$verb in {send clear}} {return [list $words {}]}
    set at 0
    foreach word $words {
        set first [lindex [split [string trimleft $word] " \t\n."] 0]
        set isField [expr {[lsearch -exact -nocase [FieldNames $layout] $first] >= 0}]
        if {$isField && ([regexp {\S\s+\S} $word] || [llength $words] - $at > 1)} break
        # A misspelt field must not start a search for a node of that name.
        if {$at == [llength $words] - 1 && ([string trim $word] eq "" || [regexp {\s} $word]
            && ($verb in {set delete} || [IsRecord $verb $layout] && ![IsDescription $word]))} break
        incr at
    }
    if {$verb eq "set" && $at == [llength $words] && $at > 2} {set at 1}
    set places [lrange $words 0 $at-1]
    set fields [lrange $words $at end]
    if {[llength $fields] > 1 && [llength $places]} {set fields [list $fields]}
    list $places $fields
}

# Whether words that could be a field and its value are rather a node's description.
proc ::ibis::shorthand::IsDescription {text} {
    regexp {^".*"|^\S+ +(mlx\d|HCA-|hfi|qib)\S* *(/\S+)?$|Mellanox Technologies|^Voltaire } $text
}

proc ::ibis::shorthand::FieldNames {layout} {
    lmap field [dict get $layout fields] {dict get $field name}
}

proc ::ibis::shorthand::IsRecord {verb layout} {
    expr {$layout ne "" && ($verb in {query delete}
        || [lindex [dict get $layout classes] 0] == [dict get [ibis attribute class SA] number])}
}

proc ::ibis::shorthand::Modifier {layout name} {
    foreach modifier [if {$layout ne ""} {dict get $layout modifiers}] {
        if {[dict get $modifier name] eq $name} {return $modifier}
    }
}

proc ::ibis::shorthand::Option {parts name} {
    set at [lsearch -exact -nocase [dict get $parts options] $name]
    if {$at >= 0} {lindex [dict get $parts options] $at+1}
}

# The request in the parser's words, with OPTIONS and FIELDS added.
proc ::ibis::shorthand::Join {parts {options {}} {fields {}}} {
    set given [dict get $parts fields]
    if {[llength $fields]} {set given [list [concat $fields {*}$given]]}
    list {*}[dict get $parts head] {*}$given {*}$options {*}[dict get $parts options]
}

proc ::ibis::shorthand::Writes {parts} {
    lassign [dict get $parts head] verb
    if {$verb eq "send"} {return [expr {[string tolower [Option $parts -method]] ni {get gettable 1 0x1 0x01}}]}
    expr {$verb in {set clear delete} || [dict get $parts layout acts]}
}

# Returns a row for each request that PARTS stands for: a dict of `place`, `node`, `name` and `port`,
# with either `request` or the `status`, `cause` and `errorcode` of its failure.
proc ::ibis::shorthand::Spread {port parts {lends 1}} {
    package require ibis::fabric::places
    set layout [dict get $parts layout]
    set isRecord [IsRecord [lindex [dict get $parts head] 0] $layout]
    set modifier [if {[Option $parts -port] eq "" && [Option $parts -modifier] eq ""} {Modifier $layout port}]
    set required [expr {$modifier ne "" && [dict get $modifier required]}]
    set smp [Check $port [Join $parts [list -name - {*}[if {$required} {list -port 1}]]]]
    set all [expr {[dict get $parts all] || ![Writes $parts]}]
    if {!$all && [llength [dict get $parts places]] > 1} {
        ibis::refuse "unexpected [ibis::quote [lindex [dict get $parts places] 1]]: a write takes one place\
            unless -all is given, and its fields are a list such as {LID 2 LMC 0}"
    }
    set lookup [if {$lends} {LookUpOptions $parts $smp}]
    if {$isRecord} {return [SpreadRecords $port $parts $all $lookup]}

    set rows {}
    set previous {}
    foreach target [ibis::place::locate $port [dict get $parts places] -write $all -smp $smp -options $lookup] {
        dict with target {}
        if {[dict exists $target cause]} {
            if {!$all && $node eq ""} {ibis::refuse "$label: $cause; name one node, or give -all"}
            lappend rows [Row $target {} status [Status $errorcode] cause $cause errorcode $errorcode]
            continue
        }
        if {!$whole && [llength $ports] && [Modifier $layout port] ne "" && $modifier eq "" && $type ne "CA"} {
            ibis::refuse "the place names a port, so -port and -modifier cannot go with it"
        }
        if {$modifier eq ""} {
            # What is not a port's own is read once for a whole adapter.
            if {$whole && $node ne "" && $node eq $previous} continue
            set ports {}
        } elseif {$required && ![llength $ports]} {
            set ports [OwnPorts $port $address $lookup]
        }
        set previous $node
        foreach number [expr {[llength $ports] ? $ports : {{}}}] {
            set named [expr {$number ne "" && ($required || $type in {{} Switch})}]
            lappend rows [Row $target $number request [Join $parts [list {*}$address {*}[if {$named} {list -port $number}]]]]
        }
    }
    if {!$all && [llength $rows] > 1} {
        ibis::refuse "[ibis::quote [lindex [dict get $parts places] 0]] has [llength $rows] ports:\
            name one, or give -all to write to them all"
    }
    return $rows
}

# Those of a request's options that the look-up of its place needs too.
proc ::ibis::shorthand::LookUpOptions {parts smp} {
    concat {*}[lmap {option as} [list -timeout -timeout -retries -retries {*}[if {$smp} {list -key -mkey -mkey -mkey}]] {
        if {[Option $parts $option] ne ""} {list $as [Option $parts $option]}
    }]
}

# For each request, the rows of Spread, each with `writes`. Every address is then a LID or a route. With
# `-lend 0`, the look-ups use the port's key and timeout, and not the request's.
proc ::ibis::shorthand::spread {port requests args} {
    package require ibis::fabric::locate
    package require ibis::core::requests
    set lends [dict get [dict merge {-lend 1} $args] -lend]
    ibis::place::Sharing $port {
        lmap request $requests {
            if {![string is list $request] || [string tolower [lindex $request 0]] ni {get set clear query delete send}} {
                ibis::refuse "bad request [ibis::quote $request]: it must start with get, set, clear, query, delete or send"
            }
            set parts [Sort $request]
            set rows [try {
                if {[llength [dict get $parts places]]} {Spread $port $parts $lends} else {Addressed $port $parts $lends}
            } trap {IBIS TIMEOUT} cause {
                list [list place [join [dict get $parts places]] node {} name {} port {} status timeout cause $cause \
                    errorcode {IBIS TIMEOUT}]
            }]
            lmap row $rows {dict replace $row writes [Writes $parts]}
        }
    }
}

# The row of a request that has an address. The name after it makes the parser stop before it sends.
proc ::ibis::shorthand::Addressed {port parts lends} {
    set request [Join $parts]
    set row {place {} node {} name {} port {}}
    try {
        ibis::c::batch [ibis::handle $port] [list $request {get NodeInfo -name -}] {}
    } trap {IBIS LOCATE} places {
        lassign [lindex $places 0] index at smp
    } trap {IBIS ARGUMENT} message {
        ibis::refuse [regsub {^request 1: } $message ""]
    }
    if {$index == 0} {
        lassign [lrange $request $at $at+1] option value
        set address [ibis::fabric::locate $port $option $value $smp [if {$lends} {LookUpOptions $parts $smp}]]
        set request [lreplace $request $at $at+1 {*}$address]
        dict set row place $value
        dict set row node [dict get [[ibis::fabric::latest $port] node [string tolower $option] $value] id]
    }
    list [dict replace $row request $request]
}

# Has the parser check a request that holds a -name, which it does not send. Returns whether it is an SMP.
proc ::ibis::shorthand::Check {port request} {
    try {
        ibis::c::call [ibis::handle $port] $request
    } trap {IBIS LOCATE} places {
        lindex $places 0 2
    }
}

proc ::ibis::shorthand::Status {errorcode} {
    expr {$errorcode eq "IBIS TIMEOUT" ? "timeout" : "error"}
}

proc ::ibis::shorthand::Row {target number args} {
    dict with target {}
    if {$number ne ""} {append label [expr {$node eq "" ? "/$number" : "\[$number\]"}]}
    dict create place $label node $node name $name port $number {*}$args
}

# A switch's outer ports, or the port by which an adapter is reached.
proc ::ibis::shorthand::OwnPorts {port address options} {
    set node [$port get NodeInfo {*}$address {*}$options]
    if {[dict get $node NodeType] ne "Switch"} {return [dict get $node LocalPortNum]}
    set numbers {}
    while {[llength $numbers] < [dict get $node NumPorts]} {lappend numbers [expr {[llength $numbers] + 1}]}
    return $numbers
}

# For the SA, a place chooses the records. A path leads to it, from here or from a place before it.
proc ::ibis::shorthand::SpreadRecords {port parts all lookup} {
    variable recordKeys
    set layout [dict get $parts layout]
    lassign [lmap keys $recordKeys {
        lindex [lmap key $keys {if {$key ni [FieldNames $layout]} continue; set key}] 0
    }] lidKey portKey
    if {$lidKey eq ""} {
        ibis::refuse "[dict get $layout name] has no LID to look a place up by: give its fields, such as\
            {[lindex [FieldNames $layout] 0] VALUE}"
    }
    set places [dict get $parts places]
    set common {}
    if {$lidKey eq "DLID" && [llength $places] > 1} {
        set places [lassign $places source]
        set targets [ibis::place::locate $port [list $source] -smp 0 -options $lookup]
        if {[llength $targets] > 1} {ibis::refuse "[ibis::quote $source] has several ports: a path starts at one"}
        set target [lindex $targets 0]
        if {[dict exists $target cause]} {throw [dict get $target errorcode] [dict get $target cause]}
        set common [list SLID [lindex [dict get $target address] 1]]
    } elseif {$lidKey eq "DLID" && ![regexp -nocase {\mS[LG]ID\M} [dict get $parts fields]]} {
        set common [list SLID [dict get [$port info] lid]]
    }
    concat {*}[lmap target [ibis::place::locate $port $places -write $all -smp 0 -options $lookup] {
        dict with target {}
        if {[dict exists $target cause]} {
            list [Row $target {} status [Status $errorcode] cause $cause errorcode $errorcode]
        } else {
            lmap number [expr {[llength $ports] && $portKey ne "" ? $ports : {{}}}] {
                Row $target $number request [Join $parts {} \
                    [list {*}$common $lidKey [lindex $address 1] {*}[if {$number ne ""} {list $portKey $number}]]]
            }
        }
    }]
}

# Runs a request that the parser has refused, with these return OPTIONS and this MESSAGE.
proc ::ibis::shorthand::call {port request options message} {
    set parts [Sorted $request]
    # A `send` is not compared, which would copy its bytes as text.
    if {$parts eq "" || ![llength [dict get $parts places]]
            && ([lindex $request 0] eq "send" && ![dict get $parts all] || [Join $parts] eq $request)} {
        return -options $options $message
    }
    if {![llength [dict get $parts places]]} {return [ibis::request::Send $port [Join $parts]]}
    set command [Option $parts -command]
    if {$command ne ""} {
        set at [lsearch -exact -nocase [dict get $parts options] -command]
        dict set parts options [lreplace [dict get $parts options] $at $at+1]
    }
    try {
        set rows [Spread $port $parts]
        if {[lindex $request 0] eq "get" && [lindex $request 1] ne [lindex [dict get $parts head] 1]} {
            package require ibis::core::blocks
            set rows [ibis::blocks::spread $port $parts $rows]
        }
    } trap {IBIS TIMEOUT} cause {
        set rows [list [list place [lindex [dict get $parts places] 0] node {} name {} port {} \
            status timeout cause $cause errorcode {IBIS TIMEOUT}]]
    }
    set failures {}
    set index -1
    set requests [lmap row $rows {
        incr index
        if {[dict exists $row request]} {dict get $row request} else {
            dict set failures $index [dict filter $row key status cause errorcode]
            continue
        }
    }]
    set shape [list ::ibis::shorthand::Gather [lindex $request 0] [dict get $parts all] $rows $failures]
    if {$command ne ""} {
        return [ibis::request::Run $port $requests [list apply {{shape command results} {
            uplevel #0 [list {*}$command [{*}$shape $results]]
        }} $shape $command]]
    }
    if {[llength $requests] > 100} {ibis::progress "Sending [llength $requests] requests"}
    set result [{*}$shape [try {ibis::request::Run $port $requests {}} finally {ibis::progress ""}]]
    if {[dict get $result status] ne "ok"} {ibis::request::Throw $result}
    if {[dict exists $result warning]} {ibis::warn [dict get $result warning]}
    dict get $result value
}

# The result of the whole call. Its value is the one answer; or the records of all; or a row for each.
proc ::ibis::shorthand::Gather {verb all rows failures results} {
    set results [ibis::request::Merge $failures $results]
    if {[llength $rows] == 1 && !$all} {return [lindex $results 0]}
    if {$verb ne "query"} {
        return [list status ok value [lmap row $rows result $results {dict merge [dict remove $row request] $result}]]
    }
    foreach result $results {
        if {[dict get $result status] ne "ok"} {return $result}
    }
    list status ok value [concat {*}[lmap result $results {dict get $result value}]]
}

# Spells out the requests of a batch. Each has one result, so its place must name one node or port.
# Returns the requests that can be sent and the failures by index; or nothing, if none needs it.
proc ::ibis::shorthand::batch {port requests} {
    set sorted {}
    set plain {}
    set index -1
    set changed 0
    foreach name [ibis attribute names] {dict set known $name {}}
    foreach request $requests {
        incr index
        if {![string is list $request]} return
        set usual [expr {[lindex $request 0] eq "send" || [dict exists $known [lindex $request 1]]}]
        if {!($usual && [lindex $request 2] in {-lid -dr}) && [set parts [Sorted $request]] ne ""} {
            if {[llength [dict get $parts places]]} {
                dict set sorted $index $parts
                set port1 [if {[Modifier [dict get $parts layout] port] ne "" && [Option $parts -modifier] eq ""} {
                    list -port 1
                }]
                set request [Join $parts [list -name - {*}$port1]]
            } else {
                set spelt [Join $parts]
                if {$spelt ne $request} {set changed 1}
                set request $spelt
            }
        }
        lappend plain $request
    }
    if {![dict size $sorted]} {return [if {$changed} {list $plain {}}]}
    try {ibis::c::batch [ibis::handle $port] $plain {}} trap {IBIS LOCATE} {} {}

    set failures {}
    package require ibis::fabric::locate
    ibis::place::Sharing $port {
        dict for {index parts} $sorted {
            try {
                set rows [Spread $port $parts]
                if {[llength $rows] > 1} {
                    ibis::refuse "[ibis::quote [join [dict get $parts places]]] has [llength $rows] matches,\
                        but a request of a batch has one result"
                }
                set row [lindex $rows 0]
                if {![dict exists $row request]} {throw [dict get $row errorcode] [dict get $row cause]}
                lset plain $index [dict get $row request]
            } trap IBIS {cause options} {
                set code [dict get $options -errorcode]
                dict set failures $index [list status [Status $code] cause $cause errorcode $code]
            }
        }
    }
    set index -1
    list [lmap request $plain {if {[dict exists $failures [incr index]]} continue; set request}] $failures
}
