# package ibis::test: constraints, a simulated fabric and assertions for tcltest suites.
# All of it works on the default port, so a suite does not know which kind of fabric it has.

package provide ibis::test $::ibis::version
package require tcltest 2.5
package require ibis::fabric::places
package require ibis::test::fields
package require ibis::test::record
package require ibis::test::replies
package require ibis::tools::links

namespace eval ::ibis::test {
    namespace export {[a-z]*}

    variable pollMs 50
    variable trainingSeconds 60
    # The fixture's simulator and port, and the port options that were the defaults before.
    variable fixture {}
    # The changes that `restore` has yet to undo, the latest first.
    variable changes {}
}

proc ::ibis::test::Fail {message} {
    throw {IBIS ASSERT} $message
}

proc ::ibis::test::DefaultPort {} {
    if {[ibis::port::hasDefault]} {ibis use}
}

# Sets the constraints by what the default port can do now. If that is not open yet it stays so,
# and the suite may still choose it.
proc ::ibis::test::constraints {} {
    lassign {0 0 0 0} fabric subnet writable simulated
    set port [DefaultPort]
    catch {
        if {$port eq ""} {set port [set own [ibis open -capture {} -trace {} -issm 0]]}
        set info [$port info]
        set writable [expr {![$port configure -readonly]}]
        set simulated [expr {[$port configure -transport] ne "umad" || [ibis::tool::isIbsim $port]}]
        set local [$port get PortInfo -dr 0 -port [dict get $info port]]
        set fabric [expr {[dict get $local PortState] ne "Down"}]
        set subnet [expr {[dict get $local PortState] eq "Active"
            && [ibis::tool::isLid [dict get $local LID]]}]
    }
    if {[info exists own]} {$own close}
    foreach name {fabric subnet writable simulated} {tcltest::testConstraint $name [set $name]}
    tcltest::testConstraint hardware [expr {$fabric && !$simulated}]
    return
}

# Starts a simulator, with the words of `ibis sim start`, and makes it the default port's fabric.
proc ::ibis::test::simulate {args} {
    variable fixture
    release
    set sim [ibis sim start {*}$args]
    set options [$sim options]
    set before [concat {*}[lmap option [dict keys $options] {list $option [ibis defaults $option]}]]
    set earlier [DefaultPort]
    try {
        ibis defaults {*}$options
        set port [ibis use [ibis open]]
    } on error {message outcome} {
        ibis defaults {*}$before
        $sim stop
        return -options $outcome $message
    }
    set fixture [list $sim $port $before $earlier]
    constraints
    return $sim
}

# Ends that simulator, and goes back to the earlier default port.
proc ::ibis::test::release {} {
    variable fixture
    if {![llength $fixture]} return
    lassign $fixture sim port before earlier
    set fixture {}
    try {
        restore
    } finally {
        foreach command [list $port $sim] {if {[namespace which $command] ne ""} {rename $command {}}}
        ibis defaults {*}$before
        if {[namespace which $earlier] ne ""} {ibis use $earlier}
        constraints
    }
}

proc ::ibis::test::HasAdapter {} {
    foreach port [ibis ports] {if {[dict get $port linklayer] ne "Ethernet"} {return 1}}
    return 0
}

# Simulates a fabric only if none was chosen and the machine has no InfiniBand port: a suite must
# not pass on the simulator because a cable is out.
proc ::ibis::test::useFabric {args} {
    set chosen [expr {[DefaultPort] ne "" || [ibis defaults -transport] ne "umad"
        || [ibis defaults -ca] ne "" || [ibis defaults -guid] ne ""}]
    if {$chosen || [HasAdapter]} {return [constraints]}
    puts [tcltest::outputChannel] "This machine has no InfiniBand port, so the fabric is simulated."
    simulate {*}$args
    return
}

# Cleans up, prints tcltest's totals and returns an exit status: 1 if a test failed or none ran.
proc ::ibis::test::finish {args} {
    set given [ibis::parseWith {} {{-junit FILE {}}} $args "finish ?-junit FILE?"]
    set status [expr {$tcltest::numTests(Failed) > 0 || $tcltest::numTests(Passed) == 0}]
    set problems [if {$status && !$tcltest::numTests(Failed)} {list "no test ran"}]
    try {
        restore
    } on error {message outcome} {
        lappend problems $message
        return -options $outcome $message
    } finally {
        try {
            EndRecord $given $problems
        } finally {
            release
            tcltest::cleanupTests
        }
    }
    return $status
}

# The port GUID at the address of a subnet management attribute, or nothing.
proc ::ibis::test::Holder {port attribute address} {
    if {1 ni [dict get [ibis attribute info $attribute] classes]} return
    set where [concat {*}[lmap at [lsearch -all -nocase -regexp $address {^-(dr|lid|guid|name|m?key)$}] {
        lrange $address $at $at+1
    }]]
    set result [lindex [$port batch [list [list get NodeInfo {*}$where]]] 0]
    if {[dict exists $result value]} {dict get $result value PortGUID}
}

proc ::ibis::test::Subject {attribute address} {
    return "$attribute at [ibis::format::text [regsub -all -nocase {(-m?key) \S+} $address {\1 ***}]]"
}

proc ::ibis::test::Fields {fields} {
    if {![llength [ibis::pairs "the fields" $fields]]} {ibis::refuse "name at least one field"}
    return $fields
}

# The words of an ADDRESS: options, or a place, which may hold spaces, and then options.
proc ::ibis::test::AddressWords {address} {
    set address [string trim $address]
    set at [expr {[regexp -indices {(?:^|\s)-[[:alpha:]]+(?:\s|$)} $address found] ? [lindex $found 0] : [string length $address]}]
    set place [string trim [string range $address 0 $at-1]]
    if {[string match \{* $place] && [string is list $place] && [llength $place] == 1} {lassign $place place}
    list {*}[if {$place ne ""} {list $place}] {*}[string range $address $at end]
}

# For each match of an address: the attribute's whole name, the match's own address, and how a
# message names it. Where FIELDS are to be written, there is one match unless the address has -all.
proc ::ibis::test::Matching {attribute address {fields {}}} {
    set words [AddressWords $address]
    set request [if {[llength $fields]} {list set $attribute {*}$words $fields} {list get $attribute {*}$words}]
    concat {*}[lmap row [Spread $request 1] {
        set request [lassign [dict get $row request] - name]
        if {[llength $fields]} {set request [lrange $request 1 end]}
        set shown $address
        if {[dict get $row place] ne "" && ![string match -* [lindex $words 0]]} {
            set shown [join [lreplace $words 0 0 [dict get $row place]]]
        }
        list $name $request [Subject $name $shown]
    }]
}

# assertFields PortInfo leaf-0-0/1..4 {PortState Active LinkWidthActive 4x}
proc ::ibis::test::assertFields {attribute address expected} {
    Fields $expected
    set failures [lmap {name words subject} [Matching $attribute $address] {
        set differences [Differences $name [ibis get $name {*}$words -raw] $expected]
        if {![llength $differences]} continue
        string cat $subject ": " [join $differences {; }]
    }]
    if {[llength $failures]} {Fail [join $failures \n]}
}

# assertLink leaf-0-0/3 -to spine-0-0/1 -width 4x
proc ::ibis::test::assertLink {args} {
    set given [ibis::parseWith {WHERE ?PORT?} {
        {-to WHERE {}} {-toport N {}} {-state STATE {} Active} {-width WIDTH {}} {-speed SPEED {}}
        {-fabric FABRIC {}}
    } $args "assertLink PLACE ?PORT? ?-option value ...?"]
    set place [dict get $given where]
    ibis::fabric::using ::ibis $given fabric {
        set wanted [if {[dict exists $given to]} {ibis::place::nodes $fabric [list [dict get $given to]]}]
        if {[dict exists $given port]} {
            set ends [list [$fabric port -port [dict get $given port] -- $place]]
        } else {
            set ends [concat {*}[lmap {id numbers} [ibis::place::ports $fabric [list $place]] {
                lmap number $numbers {$fabric port -id $id -port $number}
            }]]
        }
        set failures [lsearch -all -inline [lmap near $ends {LinkFailure $fabric $near $given $wanted}] ?*]
        set unread [expr {![dict exists $given port] && [regexp {[*?]} $place] && [dict get [$fabric summary] gaps]}]
    }
    if {[llength $failures]} {Fail [join $failures \n]}
    if {$unread} {throw {IBIS TIMEOUT} "more nodes may match [ibis::quote $place]: `ibis discover` lists what could not be read"}
}

# What is wrong with the link of the port NEAR, or nothing. WANTED has the nodes and ports of -to.
proc ::ibis::test::LinkFailure {fabric near given wanted} {
    set subject [ibis::tool::label $near]
    if {[dict get $near peer] eq ""} {
        if {[string equal -nocase [dict get $given state] Down] && [dict get $near state] eq "Down"
            && ![dict size [dict filter $given key to toport width speed]]} return
        return "$subject has no link: it is [dict get $near state], [dict get $near physical]"
    }
    set far [$fabric port -id [dict get $near peer] -port [dict get $near peerport]]
    set differences {}
    if {[dict size $wanted] && ![dict exists $wanted [dict get $far node]]} {
        lappend differences "it should lead to [if {[dict size $wanted] > 1} {ibis::quote [dict get $given to]} {
            ibis::tool::nodeLabel [$fabric node -id [lindex $wanted 0]]
        }]"
    }
    set numbers [if {[dict exists $given toport]} {
        ibis::integer -toport [dict get $given toport] 1 254
    } elseif {[dict exists $wanted [dict get $far node]]} {
        dict get $wanted [dict get $far node]
    }]
    if {[llength $numbers] && [dict get $far port] ni $numbers} {
        lappend differences "it should lead to port [ibis::choices $numbers]"
    }
    dict for {key value} [dict filter $given key state width speed] {
        foreach actual [lsort -unique [list [dict get $near $key] [dict get $far $key]]] {
            if {[string equal -nocase $actual $value]} continue
            lappend differences "its $key is [ibis::quote $actual], not [ibis::quote $value]"
        }
    }
    if {[llength $differences]} {
        return "the link from $subject to [ibis::tool::label $far]: [join $differences {; }]"
    }
}

# Runs a verb, and fails with its report if the command line would exit with 1:
# assertClean counters -errors -interval 1
proc ::ibis::test::assertClean {verb args} {
    set declared [ibis::declaration $verb]
    if {[dict get $declared failed] eq ""} {ibis::refuse "`ibis $verb` has no findings"}
    set result [ibis $verb {*}$args]
    if {![{*}[dict get $declared failed] $result {*}$args]} return
    set gaps [if {[dict exists $result gaps]} {lrange [dict get $result gaps] 0 9}]
    Fail [join [list "`ibis $verb` is not clean:" [{*}[dict get $declared print] $result {*}$args] \
        {*}[lmap gap $gaps {ibis::format::text $gap}]] \n]
}

# Runs SCRIPT until no assertion in it fails and all of its requests are answered.
proc ::ibis::test::eventually {args} {
    variable pollMs
    set given [ibis::parseWith SCRIPT {{-within SECONDS {} 10}} $args "eventually ?-within SECONDS? SCRIPT"]
    set deadline [expr {[clock milliseconds] + [ibis::tool::milliseconds -within [dict get $given within]]}]
    while 1 {
        try {
            return [uplevel 1 [dict get $given script]]
        } trap {IBIS ASSERT} message - trap {IBIS TIMEOUT} message {}
        if {[clock milliseconds] >= $deadline} {Fail "after [dict get $given within] s: $message"}
        # Timers and callbacks run meanwhile: they may be what brings it about.
        set alarm [namespace current]::alarm([info cmdcount])
        after $pollMs [list set $alarm {}]
        vwait $alarm
        unset $alarm
    }
}

# The same for an expression: waitFor -within 5 {$traps > 0}
proc ::ibis::test::waitFor {args} {
    set condition [lindex $args end]
    tailcall eventually {*}[lrange $args 0 end-1] [list if $condition {} else \
        [list ::ibis::test::Fail "[ibis::quote [string trim $condition]] is false"]]
}

# Writes fields, and keeps their values for `restore`. In a test's -setup, with `restore` as its
# -cleanup, the change lasts for that test.
proc ::ibis::test::change {attribute address fields} {
    set replies [lmap {name words -} [Matching $attribute $address [Fields $fields]] {Change $name $words $fields}]
    if {"-all" in [AddressWords $address]} {return $replies}
    lindex $replies 0
}

proc ::ibis::test::Change {attribute address fields} {
    variable changes
    set names [dict keys $fields]
    if {[lsearch -exact -nocase $names LID] >= 0 && [lsearch -exact -nocase $address -lid] >= 0} {
        ibis::refuse "a port with a new LID could not be restored at the old one: give -dr"
    }
    set port [ibis use]
    set bytes [$port get $attribute {*}$address -raw]
    ibis attribute encode $attribute $fields $bytes
    set before [concat {*}[lmap name $names {Field $attribute $bytes $name}]]
    set undo [list $port $attribute $address $before [Holder $port $attribute $address]]
    if {[dict exists $before M_Key]} {ibis::refuse "an M_Key may read as 0, so it cannot be restored"}
    ibis::tidyOnSignal ::ibis::test::restore
    try {
        set reply [$port set $attribute {*}$address $fields]
    } trap {IBIS ARGUMENT} {message outcome} - trap {IBIS READONLY} {message outcome} {
        return -options $outcome $message
    } on error {message outcome} {
        # A write that failed may have taken effect, in whole or in part.
        set changes [linsert $changes 0 $undo]
        return -options $outcome $message
    }
    set changes [linsert $changes 0 $undo]
    return $reply
}

# Returns what still differs. No Set gives a port a link: it is told to poll, and must then train.
proc ::ibis::test::PutBack {port attribute address before} {
    variable trainingSeconds
    set trains [expr {$attribute eq "PortInfo" && [dict exists $before PortPhysicalState]
        && [dict get $before PortPhysicalState] eq "LinkUp"}]
    set fields $before
    if {$trains} {set fields [dict replace [dict remove $before PortState] PortPhysicalState Polling]}
    $port set $attribute {*}$address $fields
    try {
        eventually -within [expr {$trains ? $trainingSeconds : 0}] {
            set differences [Differences $attribute [$port get $attribute {*}$address -raw] $before]
            if {[llength $differences]} {Fail [join $differences {; }]}
        }
    } trap {IBIS ASSERT} message {
        if {![info exists differences]} {return [list $message]}
    }
    return $differences
}

# Undoes the changes, the latest first, until KEEP are left. Each is tried, and read back.
proc ::ibis::test::restore {{keep 0}} {
    variable changes
    set problems {}
    while {[llength $changes] > $keep} {
        set changes [lassign $changes undo]
        lassign $undo port attribute address before holder
        try {
            if {$holder ne "" && [set now [Holder $port $attribute $address]] ni [list {} $holder]} {
                error "$now is there now, not $holder"
            }
            # Writing a state that a port has already would be refused.
            if {![llength [Differences $attribute [$port get $attribute {*}$address -raw] $before]]} continue
            set differences [PutBack $port $attribute $address $before]
        } trap {TCL CANCEL} {message outcome} {
            set changes [linsert $changes 0 $undo]
            return -options $outcome $message
        } on error message {
            set differences [list $message]
        }
        if {[llength $differences]} {
            lappend problems "[Subject $attribute $address] was not restored to\
                {[ibis::format::text $before]}: [join $differences {; }]"
        }
    }
    ibis::tidyOnSignal ::ibis::test::restore [llength $changes]
    if {[llength $problems]} {Fail [join $problems \n]}
}

# Runs BODY with the fields changed, and restores them however it ends.
proc ::ibis::test::withFields {attribute address fields body} {
    variable changes
    set keep [llength $changes]
    set code [catch {
        change $attribute $address $fields
        set code [catch {uplevel 1 $body} result outcome]
    } message changing]
    if {$code} {lassign [list $message $changing] result outcome}
    try {
        restore $keep
    } on error problem {
        Fail [expr {[dict get $outcome -code] == 1 ? "$result\n$problem" : $problem}]
    }
    dict incr outcome -level
    return -options $outcome $result
}

ibis::test::constraints
