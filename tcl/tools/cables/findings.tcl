# Judges modules and bit error rates.

package require ibis::tools::cables::read

namespace eval ::ibis::tool::cables {
    namespace export berFindings judge moduleFindings survey

    # NVIDIA's own tools use these: ibdiagnet the rate, and UFM the temperature.
    variable limits {ber 5e-12 temperature 70}
    variable correctedTwice {HDR NDR XDR}
    # Both ends are there, and fail to train or do not match.
    variable trainingCodes {5 6 7 8 9 10 11 12 13}
    # The reasons for being down that blame the module or the cable, with what to do. A failed
    # negotiation is none of them, since a far end that is switched off may cause it too.
    variable troubles {
        training "reseat or replace the cable, and compare the speeds and error correction of both ends"
        15   "clean the connectors, or replace the cable"
        1027 "seat the module again, or replace it"
        1029 "use a cable that the device supports"
        1030 "check the fans and the air flow"
        1032 "use a module that needs less power"
    }
}

# Collects for one check of the whole fabric, `modules` or `ber`. Returns why the check cannot run,
# or nothing.
proc ::ibis::tool::cables::survey {fabric check {refs all}} {
    set refs [caged $fabric [if {$refs eq "all"} {$fabric select} else {set refs}]]
    if {[set why [whyUnanswered $fabric $refs]] ne ""} {return $why}
    collect $fabric $refs $check
    if {$check eq "ber" && ![llength [$fabric filter $refs {PCAM.HasStatistics eq 1}]]} {
        return "no node reports bit error rates"
    }
    if {$check eq "modules" && ![llength [$fabric filter $refs {PCAM.HasPDDR eq 1}]]
            && ![llength [$fabric filter $refs {MlnxCableInfo@cause eq {}}]]} {
        return "no node reports its modules"
    }
}

# These two judge what `survey` has collected. LIMIT is a rate, or degrees Celsius.
proc ::ibis::tool::cables::berFindings {fabric {limit {}}} {
    set refs [$fabric filter [caged $fabric [$fabric select]] {PPCNT@cause eq {}}]
    concat {*}[lmap chunk [ibis::fabric::chunks $refs] {judge $fabric $chunk [Rates $fabric $chunk] [list ber $limit]}]
}

proc ::ibis::tool::cables::moduleFindings {fabric {limit {}}} {
    concat {*}[lmap chunk [ibis::fabric::chunks [caged $fabric [$fabric select]]] {
        judge $fabric $chunk [describe $fabric $chunk] [list temperature $limit]
    }]
}

# The findings of these ports, given what `describe` says of them. WANTED holds `ber`, `temperature`
# or both, each with its limit, which is empty for the usual one.
proc ::ibis::tool::cables::judge {fabric refs descriptions wanted} {
    variable limits
    set wanted [dict map {name limit} $wanted {expr {$limit eq "" ? [dict get $limits $name] : $limit}}]
    set findings {}
    foreach ref $refs facts $descriptions speed [$fabric column speed $refs] width [$fabric column width $refs] \
        physical [$fabric column physical $refs] {
        set faults {}
        if {[dict exists $wanted ber]} {lappend faults {*}[BitErrors $facts $speed [dict get $wanted ber]]}
        if {[dict exists $wanted temperature]} {
            set heat [Heat $facts [dict get $wanted temperature]]
            lappend faults {*}[if {$physical eq "LinkUp"} {concat $heat [Light $facts $width]} else {Trouble $facts $heat}]
        }
        foreach {check severity message advice} $faults {
            set place [dict map {- column} [$fabric columns {node name port} [list $ref]] {lindex $column 0}]
            lappend findings [ibis::report::finding $check $severity $message {*}$place \
                peer [lindex [$fabric column label [confirmedPeers $fabric [list $ref]]] 0] advice $advice]
        }
    }
    return $findings
}

# Raw errors are normal. What counts is the rate after every correction that the link has.
proc ::ibis::tool::cables::BitErrors {facts speed limit} {
    variable correctedTwice
    set kind [expr {$speed in $correctedTwice && [dict get $facts symbolber] ne "" ? "symbol" : "effective"}]
    set rate [dict get $facts ${kind}ber]
    if {$rate eq "" || $rate <= $limit} return
    list ber error "the $kind bit error rate is $rate, above [format %g $limit]" \
        "clean the connectors and seat both ends again; if it stays, replace the cable"
}

proc ::ibis::tool::cables::Heat {facts limit} {
    set degrees [dict get $facts temperature]
    if {$degrees eq ""} return
    set advice "check the fans and the air flow"
    lassign [if {[dict exists $facts limits temperature]} {dict get $facts limits temperature}] low alarm
    if {$alarm ne "" && $degrees > $alarm} {
        list modules error "the module is at $degrees C, above its own limit of [format %g $alarm]" $advice
    } elseif {$low ne "" && $low < $alarm && $degrees < $low} {
        list modules error "the module is at $degrees C, below its own limit of [format %g $low]" "check the cooling, or replace the module"
    } elseif {$degrees > $limit} {
        list modules warning "the module is at $degrees C, above [format %g $limit]" $advice
    }
}

# A port that is down has one finding at most.
proc ::ibis::tool::cables::Trouble {facts heat} {
    variable troubles
    variable trainingCodes
    set code [expr {[dict get $facts code] in $trainingCodes ? "training" : [dict get $facts code]}]
    if {![dict exists $troubles $code]} {return $heat}
    list modules error "the port is down: [dict get $facts reason]" [dict get $troubles $code]
}

# A link that is narrower than its module leaves lanes dark, and which ones is not known.
proc ::ibis::tool::cables::Light {facts width} {
    variable darkDbm
    set faults {}
    foreach {key verb advice} {
        rx receives "clean the connectors at both ends; if it stays, replace the cable"
        tx sends "replace the module"
    } {
        if {![dict exists $facts limits $key]} continue
        lassign [dict get $facts limits $key] low high
        set lane 0
        set phrases [lmap power [dict get $facts $key] {
            incr lane
            if {$power >= $low && $power <= $high || $power == $darkDbm && ($width ne "4x" || $lane > 4)} continue
            string cat "$power dBm on lane $lane"
        }]
        if {[llength $phrases]} {
            lappend faults modules error "the module $verb [join $phrases {, }]; its limits are $low and $high" $advice
        }
    }
    return $faults
}
