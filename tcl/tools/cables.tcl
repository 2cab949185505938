# The verb `cables`: what is plugged into each port, and how well it works.

package require ibis::fabric::places
package require ibis::tools::cables::findings

proc ::ibis::tool::cables::Verb {port args} {
    set given [ibis::parse cables $args]
    set limits [dict create ber [Limit $given ber 0 1] temperature [Limit $given temperature -40 200]]
    set places [ibis::place::given $given]
    ibis::report::build cables $args report {
        ibis::place::using $port $given $places fabric -needs {PCAM MlnxCableInfo} -report $report {
            lassign [Choose $fabric $places] refs named
            $fabric confirm $refs
            set answered [collectIfAnswered $fabric $refs]
            set counts [list modules 0 empty 0 unknown [expr {$answered ? 0 : [llength $refs]}]]
            foreach chunk [if {$answered} {ibis::fabric::chunks $refs}] {
                set descriptions [describe $fabric $chunk]
                Add $report $fabric $chunk $descriptions $named counts
                $report add findings -dicts [judge $fabric $chunk $descriptions $limits]
            }
            if {[dict get $counts unknown] == [llength $refs] && ![llength [ibis::fabric::gaps $fabric]]} {
                $fabric miss "none of these ports tells what is plugged in: that takes NVIDIA's registers or its CableInfo"
            }
            $report set {*}$counts
        }
    }
}

proc ::ibis::tool::cables::Limit {given key least most} {
    if {![dict exists $given $key]} return
    set value [string trim [dict get $given $key]]
    if {![regexp {^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$} $value] || [set value [scan $value %f]] < $least || $value > $most} {
        ibis::refuse "-$key must be a number from $least to $most, not [ibis::quote [dict get $given $key]]"
    }
    return $value
}

# The ports to read, and those among them that were named one by one.
proc ::ibis::tool::cables::Choose {fabric places} {
    if {![llength $places]} {return [list [caged $fabric [$fabric select]] {}]}
    set refs {}
    set named {}
    dict for {id numbers} [ibis::place::nodes $fabric $places] {
        set own [lmap number $numbers {$fabric ref -id $id -port $number}]
        foreach ref $own {dict set named $ref {}}
        lappend refs {*}[if {[llength $own]} {set own} else {$fabric select -of [$fabric ref -id $id]}]
    }
    set refs [caged $fabric $refs]
    if {![llength $refs]} {ibis::refuse "[ibis::quote [join $places]] has no port that takes a cable"}
    list $refs $named
}

# Empty ports are only counted, unless they were named.
proc ::ibis::tool::cables::Add {report fabric refs descriptions named countsVariable} {
    upvar 1 $countsVariable counts
    set shown {}
    set rows [lmap ref $refs facts $descriptions physical [$fabric column physical $refs] {
        set type [dict get $facts type]
        dict incr counts [expr {$type eq "none" ? "empty" : $type eq "" ? "unknown" : "modules"}]
        if {$type in {none {}} && $physical ne "LinkUp" && ![dict exists $named $ref]} continue
        lappend shown $ref
        set facts
    }]
    set columns [$fabric columns {label node name port state} $shown]
    dict set columns peer [$fabric column label [confirmedPeers $fabric $shown]]
    foreach key [dict keys [lindex $rows 0]] {dict set columns $key [lmap facts $rows {dict get $facts $key}]}
    if {![llength $rows]} return
    $report add cables -columns [dict remove $columns limits]
    set width [tcl::mathfunc::max 4 {*}[lmap power [concat {*}[dict get $columns rx] {*}[dict get $columns tx]] {string length $power}]]
    set signals [lmap facts $rows label [dict get $columns label] {
        set cells [lmap key {rx tx rawber effectiveber symbolber} {dict get $facts $key}]
        if {[join $cells ""] eq ""} continue
        list $label {*}[lmap lanes [lrange $cells 0 1] {join [lmap power $lanes {format %*s $width $power}]}] {*}[lrange $cells 2 end]
    }]
    $report add signals -lists $signals
}

proc ::ibis::tool::cables::Summary {result args} {
    set phrases [list [count [dict get $result modules] module]]
    if {[dict get $result empty]} {lappend phrases [count [dict get $result empty] "empty port"]}
    if {[dict get $result unknown]} {lappend phrases "[count [dict get $result unknown] port] did not tell"}
    return $phrases
}

ibis::verb cables ::ibis::tool::cables::Verb [list \
    summary "Show each port's module, its light and its bit error rates, and why it is down" \
    group faults \
    examples {
        {ibis cables leaf-1-0/3}
        {ibis cables leaf-1-0  # every port of a switch}
        {ibis cables --csv  # an inventory of all cables}
    } \
    arguments ?PLACE...? \
    options [list \
        {-ber RATE "the highest bit error rate, after correction, that is no fault (default 5e-12)"} \
        {-temperature C "the highest temperature that is no fault (default 70)"} \
        $ibis::fabric::option] \
    details "It needs NVIDIA's devices, and clears nothing. A bit error rate of 0 means that no error was counted." \
    report {
        tables {
            cables {
                {label Port string table} {node - string} {name - string} {port - number} {peer - string} {state - name}
                {type Type string} {form - string} {standard - string} {vendor Vendor string} {part Part string}
                {revision - string} {serial Serial string} {length Metres number} {temperature Celsius number}
                {voltage - number} {rx - {list number}} {tx - {list number}}
                {rawber - number} {effectiveber - number} {symbolber - number}
                {code - number} {reason "Down because" string}
            }
            signals {
                {label Port string table} {rx "Rx dBm" string table} {tx "Tx dBm" string table}
                {rawber "Raw BER" string table} {effectiveber Effective string table} {symbolber Symbol string table}
            }
        }
        findings findings
        gaps gaps
        values {modules number empty number unknown number}
        checks {modules ber}
        summary ::ibis::tool::cables::Summary
    }]
