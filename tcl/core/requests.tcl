# The verbs that send. Their words are parsed in swig/request.c; docs/requests.md has the rules.
# Verbs: get set clear query delete

package require ibis::core::ports
package require ibis::core::attributes
package require ibis::core::results

namespace eval ::ibis::request {
    variable addressing {
        {-lid LID "the destination"}
        {-dr ROUTE "a directed route, such as 0,1,3; with -lid, it starts there"}
        {-guid GUID "the node or port with this GUID"}
        {-name NAME "the node with this name"}
        {-all {} "write to every match of a place; always return a row for each"}
        {-modifier N "the attribute modifier, in place of -port, -block and the like"}
        {-class CLASS "the management class"}
        {-version N "the class version"}
        {-oui N "the vendor of classes 0x30 to 0x4f"}
        {-mkey KEY "the M_Key, for this request alone"}
        {-key KEY "the key of any class, likewise"}
        {-timeout MS "how long each try waits"}
        {-retries N "tries after the first"}
        {-components MASK "the SA component mask"}
        {-header FIELDS "replace fields of the header, as in {BaseVersion 7}"}
        {-qp N "the destination QP"}
        {-qkey N "its Q_Key"}
        {-pkey N "the partition"}
        {-sl N "the service level"}
        {-pathbits N "the low bits of the source LID"}
        {-gid GID "add a GRH, to this GID"}
        {-gidindex N "the GRH's source GID"}
        {-hoplimit N "the GRH's hop limit"}
        {-tclass N "the GRH's traffic class"}
        {-flowlabel N "the GRH's flow label"}
        {-command PREFIX "return a token, and call this with the result"}
    }
    variable decoding {
        {-fields NAMES "only these fields"}
        {-numeric {} "enumerations as numbers"}
        {-raw {} "the attribute's bytes"}
    }
    variable streamChunk 4096
}

apply {{} {
    variable addressing
    variable decoding
    foreach {verb arguments summary examples} {
        get {ATTRIBUTE ?PLACE...? ?FIELDS?} "Read an attribute" {
            {ibis get nd 2  # the NodeDescription at LID 2}
            {ibis get pi leaf-1-0/3  # the PortInfo of one port}
            {ibis get PortInfo leaf-1-0/1..4 -fields PortState}
            {ibis get NodeInfo 0,1,3 --json  # by directed route}
        }
        set {ATTRIBUTE ?PLACE...? FIELDS} "Change fields of an attribute, keeping the rest" {
            {ibis set PortInfo leaf-1-0/3 HOQLife 18}
            {ibis set PortInfo 'leaf-*/1..2' -all HOQLife 18 -fields HOQLife  # many ports}
        }
        clear {ATTRIBUTE ?PLACE...?} "Zero counters: all, or those in -fields" {
            {ibis clear PortCounters leaf-1-0/3 -fields SymbolErrorCounter}
        }
        query {RECORD ?PLACE...? ?FIELDS?} "List the SA's records that have these fields" {
            {ibis query nr leaf-1-0  # its NodeRecord}
            {ibis query pr host-0-0-0 host-1-0-0  # the PathRecord between two hosts}
            {ibis query NodeRecord {NodeType Switch} -fields LID,NodeString}
        }
        delete {RECORD FIELDS} "Delete an SA record" {
            {% set gid [dict get [lindex [ibis query pr 0] 0] SGID]}
            {% set service [list ServiceID 7 ServiceGID $gid ServiceP_Key 0xffff]}
            {% ibis set ServiceRecord $service}
            {% ibis delete ServiceRecord $service}
        }
    } {
        ibis::verb $verb [list ::ibis::request::Call $verb] [list summary $summary arguments $arguments \
            group requests examples $examples options [concat $decoding $addressing] \
            details "`ibis help ATTRIBUTE` gives its fields, and its modifiers such as -port.\n`ibis help\
                attributes` lists the short names, and `ibis help places` the places." \
            failed ibis::result::failed \
            print [list ibis::result::print $verb] json [list ibis::result::json $verb] \
            {*}[if {$verb in {get query}} {list report [list fill [list ibis::result::report $verb]]}] \
            complete [list ibis::request::Complete $verb]]
    }
    ibis::verb send {::ibis::request::Call send} [list \
        summary "Send any MAD, and return the reply's bytes" \
        arguments ?PLACE...? group requests failed ibis::result::failed \
        examples {{ibis send leaf-1-0 -class SMP -method Get -attribute 0x11}} \
        print {ibis::result::print send} json {ibis::result::json send} options [concat {
            {-method METHOD "a name such as Get, or a number"}
            {-attribute ID "a number, or an attribute's name"}
            {-data BYTES "the payload; by RMPP if it exceeds one MAD"}
            {-offset N "the byte at which the payload starts"}
            {-mad MAD "a whole MAD, in place of class, method, attribute and data"}
            {-noreply {} "do not wait for an answer"}
        } $addressing]]
} ::ibis::request}

proc ::ibis::request::Call {verb port args} {
    # A port that cannot be opened is no matter of spelling.
    ibis::handle $port
    try {
        Send $port [linsert $args 0 $verb]
    } trap {IBIS ARGUMENT} {message options} {
        if {[dict exists $options -result]} {return -options $options $message}
        package require ibis::core::shorthand
        ibis::shorthand::call $port [linsert $args 0 $verb] $options $message
    }
}

proc ::ibis::request::Send {port words} {
    try {
        return [ibis::c::call [ibis::handle $port] $words]
    } trap {IBIS LOCATE} places {}
    lassign [Locate $port [list $words] $places] requests failures
    if {![dict size $failures]} {return [ibis::c::call [ibis::handle $port] [lindex $requests 0]]}
    set result [dict get $failures 0]
    set at [lsearch -exact -nocase $words -command]
    if {$at < 0 || [dict get $result errorcode] eq "IBIS ARGUMENT"} {Throw $result}
    ibis::c::batch [ibis::handle $port] {} \
        [list apply {{command result none} {uplevel #0 [list {*}$command $result]}} [lindex $words $at+1] $result]
}

proc ::ibis::request::Throw {result} {
    return -code error -errorcode [dict get $result errorcode] -result $result \
        [dict get $result cause]
}

proc ::ibis::request::Run {port requests command} {
    try {
        return [ibis::c::batch [ibis::handle $port] $requests $command]
    } trap {IBIS LOCATE} places {
        lassign [Locate $port $requests $places] requests failures
    } trap {IBIS ARGUMENT} {message options} {
        package require ibis::core::shorthand
        set spelt [if {[string match "request *" $message]} {ibis::shorthand::batch $port $requests}]
        if {![llength $spelt]} {return -options $options $message}
        lassign $spelt requests failures
    }
    if {[llength $command]} {
        return [Run $port $requests [list apply {{failures command results} {
            uplevel #0 [list {*}$command [ibis::request::Merge $failures $results]]
        }} $failures $command]]
    }
    try {
        Merge $failures [Run $port $requests {}]
    } trap {TCL CANCEL} {message options} {
        set ::ibis::interrupted [Merge $failures $::ibis::interrupted]
        return -options $options $message
    }
}

# Puts each failure, by its index, among the results of the requests that were sent.
proc ::ibis::request::Merge {failures results} {
    set merged {}
    set taken 0
    dict for {index failure} $failures {
        set until [expr {$taken + $index - [llength $merged]}]
        lappend merged {*}[lrange $results $taken $until-1] $failure
        set taken $until
    }
    lappend merged {*}[lrange $results $taken end]
}

# Replaces each -guid and -name with the address that the fabric gives it. Returns the requests that
# can be sent, and the index and result of each one whose node was not found.
proc ::ibis::request::Locate {port requests places} {
    package require ibis::fabric::locate
    set wishes [lmap place $places {
        lassign $place index word smp
        set request [lindex $requests $index]
        ibis::fabric::wish [lindex $request $word] [lindex $request $word+1] $smp $request
    }]
    set found [ibis::fabric::locateAll $port $wishes]
    set failures {}
    foreach place $places wish $wishes {
        lassign $place index word
        set result [dict get $found $wish]
        if {[dict exists $result value]} {
            lset requests $index [lreplace [lindex $requests $index] $word $word+1 {*}[dict get $result value]]
        } else {
            dict set failures $index [dict merge $result {latency {} tries 0}]
        }
    }
    set index -1
    list [lmap request $requests {if {[dict exists $failures [incr index]]} continue; set request}] $failures
}

ibis::verb batch ibis::request::Batch {
    summary "Run many requests side by side, and return a result for each"
    group requests
    examples {{ibis batch '{get nd 2} {get pi leaf-1-0/3 -fields PortState}'}}
    arguments ?REQUESTS?
    options {
        {-command PREFIX "return a token, and call this with the results"}
        {-from PREFIX "take requests from this, until it returns none"}
        {-each PREFIX "give each request and its result to this, and keep none"}
    }
    details "A request is a list such as {get NodeInfo -lid 2}."
    report {fill ibis::result::reportBatch}
    print ibis::result::printBatch
    json ibis::result::batchJson
    failed ibis::result::batchFailed
    bytes ibis::request::BatchBytes
}

proc ::ibis::request::Batch {port args} {
    variable streamChunk
    set given [ParseBatch $args]
    dict with given {}
    if {![llength $each]} {return [Run $port $requests $command]}
    set handle [ibis::handle $port]
    while 1 {
        if {[llength $from]} {
            set requests {}
            while {[llength $requests] < $streamChunk && [llength $from]} {
                set request [uplevel #0 $from]
                if {$request eq ""} {set from {}} else {lappend requests $request}
            }
        }
        # The prefixes may have closed the port, renamed it, or made another the default.
        if {![dict exists $ibis::port::commands $handle]} {throw {IBIS CLOSED} "the port was closed"}
        set port [dict get $ibis::port::commands $handle]
        foreach request $requests result [Run $port $requests {}] {
            try {uplevel #0 [list {*}$each $request $result]} on break {} return on continue {} {}
        }
        if {![llength $from]} return
    }
}

proc ::ibis::request::BatchBytes {args} {
    set requests [dict get [ParseBatch $args] requests]
    if {![string is list $requests]} return
    set at [lsearch -exact $args $requests]
    set index -1
    concat {*}[lmap request $requests {ibis::requestByteWords $request [list $at [incr index]]}]
}

# Options are told by position: looking at a long list as a word would copy it as text.
proc ::ibis::request::ParseBatch {words} {
    set requests {}
    set listed [expr {[llength $words] % 2}]
    if {$listed} {
        set first [lindex $words 0]
        set leading [expr {[llength $words] > 1 && [string is list $first] && [llength $first] == 1
            && [string match -* $first]}]
        set at [expr {$leading ? "end" : 0}]
        set requests [lindex $words $at]
        set words [lreplace $words $at $at]
    }
    set given [dict merge {command {} from {} each {}} [ibis::parse batch $words]]
    if {[dict exists $given requests]} {ibis::refuse "the requests are one list: [ibis::usage batch]"}
    dict for {option prefix} $given {
        if {![string is list $prefix]} {ibis::refuse "-$option must be a command prefix"}
    }
    dict with given {}
    if {$listed == ([llength $from] > 0)} {ibis::refuse "batch takes either REQUESTS or -from"}
    if {[llength $from] && ![llength $each]} {ibis::refuse "-from needs -each"}
    if {[llength $command] && [llength $each]} {ibis::refuse "-command and -each exclude each other"}
    dict replace $given requests $requests
}

ibis::verb cancel ibis::request::Cancel {
    summary "End a request or batch that was started with -command"
    group scripts
    examples {{% ibis cancel [ibis get NodeInfo -lid 999 -command puts]}}
    arguments TOKEN
    options {{-unsent {} "let the requests that have been sent run to their end"}}
}

proc ::ibis::request::Cancel {port args} {
    set given [ibis::parse cancel $args]
    ibis::c::cancel [dict get $given token] [dict get $given unsent]
}

ibis::verb await ibis::request::Await {
    summary "Run a request or batch, yielding meanwhile if in a coroutine"
    group scripts
    examples {{% coroutine ask apply {{} {puts [ibis await get NodeDescription -lid 2]}}}}
    arguments {VERB ?WORD...?}
    failed ibis::result::failed
    print {ibis::request::Forward print}
    json {ibis::request::Forward json}
    bytes {apply {args {ibis::requestByteWords $args}}}
    complete {apply {args {if {![llength $args]} {list get set clear query delete send batch}}}}
}

proc ::ibis::request::Forward {format result args} {
    {*}[dict get [ibis::declaration [lindex $args 0]] $format] $result {*}[lrange $args 1 end]
}

proc ::ibis::request::Await {port {verb {}} args} {
    set verbs {get set clear query delete send batch}
    if {$verb ni $verbs} {
        ibis::refuse "bad request [ibis::quote $verb]: must be [ibis::choices $verbs]"
    }
    if {[info coroutine] eq ""} {tailcall $port $verb {*}$args}
    $port $verb {*}$args -command [list ::ibis::request::Resume [info coroutine]]
    # Whoever else resumes the coroutine gets it back, still waiting.
    while {[lindex [set resumed [yieldto list]] 0] ne "::ibis::request::Resume"} {}
    set result [lindex $resumed 1]
    if {$verb eq "batch"} {return $result}
    if {[dict get $result status] eq "ok"} {return [dict get $result value]}
    Throw $result
}

proc ::ibis::request::Resume {coroutine result} {
    if {[namespace which $coroutine] ne ""} {$coroutine ::ibis::request::Resume $result}
}

proc ::ibis::request::Complete {verb args} {
    set method [dict get {get Get set Set clear Set query GetTable delete Delete} $verb]
    if {![llength $args]} {
        return [lmap name [ibis::c::layout_names] {
            if {$method ni [dict get [ibis::c::layout $name] methods]} continue
            set name
        }]
    }
    if {[catch {ibis::c::layout [lindex [ibis::result::Spelt $verb $args] 0]} layout]} return
    set candidates {}
    set indexed [lmap modifier [dict get $layout modifiers] {
        if {[string equal -nocase -[dict get $modifier name] [lindex $args end]]} {dict get $modifier field} else continue
    }]
    foreach field [dict get $layout fields] {
        set names [dict keys [concat [dict get $field enum] [dict get $field flags]]]
        if {[dict get $field name] in $indexed} {return $names}
        if {[llength $names] && "-fields" ni $args
            && [string equal -nocase [dict get $field name] [lindex $args end]]} {
            return $names
        }
        lappend candidates [dict get $field name]
    }
    concat $candidates [lmap modifier [dict get $layout modifiers] {string cat - [dict get $modifier name]}]
}
