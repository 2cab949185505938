# The input is a byte that picks a request, then a MAD. The MAD arrives as that request's reply,
# and then as it is, for the handlers.

set requests {{send -class 0x30 -oui 1 -method Get -attribute 1 -lid 2}}
foreach name [ibis attribute names] {
    set info [ibis attribute info $name]
    set words [list $name -lid 2 -retries 0]
    foreach modifier [dict get $info modifiers] {
        lappend words -[dict get $modifier name] [dict get $modifier min]
    }
    foreach {method verb fields} {Get get {} GetTable query {} Set set {{}}} {
        if {$method in [dict get $info methods]} {lappend requests [list $verb {*}$words {*}$fields]}
    }
}

# Answers with the input, given just enough of the request's header to be taken for its reply.
proc answer {port request address} {
    binary scan $request @1a1@3cu@12a6 class method identity
    if {$method & 0x80 || $method == 7} return
    binary scan [binary format a*x18 $::mad] @2a1a1a8 version - status
    set header [binary format aaaca8a6 \1 $class $version [expr {$method | 0x80}] $status $identity]
    $port inject [string range $header[string range $::mad 18 end] 0 [string length $::mad]-1]
    # An empty reply ends what a damaged one left waiting.
    $port inject [binary format a4Sa6a6x238 $header 0x1c {} $identity]
}

set port [ibis open -transport loop -peer answer -mkey 1]
foreach class {SMP SA Perf BM CC} {
    $port on $class * -methods {Get Set Trap Report GetTable} {apply {request {list status 0}}}
}
interp bgerror {} {apply {{message options} {set ::background $options}}}

proc fuzz {input} {
    if {![binary scan $input cua* choice ::mad]} return
    # BUSY is waited out in real time, and the engine's own test has it.
    if {[binary scan $::mad @5cu status] && $status & 1} return
    $::port inject $::mad
    set request [lindex $::requests [expr {$choice % [llength $::requests]}]]
    set result [lindex [$::port batch [list $request]] 0]
    update
    if {[info exists ::background]} {return -options $::background}
    if {[dict get $result status] eq "timeout"} {error "unanswered: $result"}
    list [dict get $result status]$choice
}
