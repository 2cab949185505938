# What ports say of their modules and of their bit errors: collecting it, and putting it in plain
# units. A device without the register PDDR has its modules' memory read instead; see memory.tcl.

package require ibis::tools
package require ibis::tools::cables::memory

namespace eval ::ibis::tool::cables {
    namespace path ::ibis::tool
    namespace export caged collect collectIfAnswered describe whyUnanswered

    variable pages {trouble 1 module 3 down 6}
    variable darkDbm -40.0
    variable types {Active active Optical optical Copper copper Unplugged none Unidentified unidentified}
    variable cmisForms {SFP-DD QSFP-DD QSFP-CMIS OSFP DSFP}
    variable lastReasons {HighBER "too many bit errors" Command "a command" Unplugged "unplugging" Heat heat}
    variable blank {
        type {} form {} standard {} vendor {} part {} revision {} serial {} length {} temperature {} voltage {}
        rx {} tx {} limits {}
    }
}

# Those of the ports that take a cable. A switch's port 0 and its aggregation node's link do not.
proc ::ibis::tool::cables::caged {fabric refs} {
    $fabric filter $refs {port > 0 node.role ne aggregation peer.node.role ne aggregation}
}

# Why none of these ports can be asked, or nothing. Silence is a gap only where some other node answers.
proc ::ibis::tool::cables::whyUnanswered {fabric refs} {
    set refs [caged $fabric $refs]
    $fabric collect PCAM [concat {*}[dict keys [samples $fabric $refs]]] -optional
    if {[llength [$fabric filter $refs {PCAM@cause in {{} unsupported}}]]} return
    if {![llength [$fabric filter $refs {PCAM@cause ne unread}]]} {return "the saved fabric holds no registers"}
    return "no node answers NVIDIA's access registers"
}

# As `collect`, but if no node answers in any way, that is one gap. Returns whether one did.
proc ::ibis::tool::cables::collectIfAnswered {fabric refs} {
    set why [whyUnanswered $fabric $refs]
    if {$why ne ""} {
        set firsts [lmap ports [dict values [$fabric group node.ref [caged $fabric $refs]]] {lindex $ports 0}]
        set gaps [$fabric collect MlnxCableInfo $firsts -optional]
        if {![llength [$fabric filter $firsts {MlnxCableInfo@cause in {{} unsupported refused}}]]} {
            if {[llength $firsts] == 1 && [llength $gaps] && [$fabric live] ne ""} {set why [dict get [lindex $gaps 0] message]}
            $fabric miss "no module could be read: $why"
            return 0
        }
    }
    collect $fabric $refs
    return 1
}

# Reads what `describe` needs of these ports. WHAT may hold `modules` and `ber`. The other words are
# for the fabric's `collect`.
proc ::ibis::tool::cables::collect {fabric refs {what {modules ber}} args} {
    variable pages
    set refs [caged $fabric $refs]
    $fabric collect PortInfo [$fabric filter $refs {state eq {}}] {*}$args
    $fabric collect PCAM $refs {*}$args
    if {"ber" in $what} {
        $fabric collect PPCNT [$fabric filter $refs {PCAM.HasStatistics eq 1 physical eq LinkUp}] {*}$args
    }
    if {"modules" ni $what} return
    set modern [$fabric filter $refs {PCAM.HasPDDR eq 1}]
    $fabric collect PDDR $modern -modifiers [dict get $pages module] {*}$args
    set down [$fabric filter $modern {physical ni {LinkUp {}}}]
    set down [$fabric filter $down {PDDR.CableType ne Unplugged} -modifier [dict get $pages module]]
    $fabric collect PDDR $down -modifiers [list [dict get $pages trouble] [dict get $pages down]] {*}$args
    CollectMemory $fabric [$fabric filter $refs {PCAM.HasPDDR ne 1}] $args
}

# A dict for each port. What is not known is empty.
#   type         optical, active, copper, unidentified or none
#   length       in metres; temperature in degrees Celsius; voltage in volts
#   rx tx        each lane's power in dBm
#   limits       the module's own alarm levels: temperature, rx and tx, each {LOW HIGH}
#   code reason  why a port is down, as NVIDIA's number and as the port's own text
#   rawber effectiveber symbolber   0 if there was no error
proc ::ibis::tool::cables::describe {fabric refs} {
    variable pages
    variable blank
    dict for {name page} $pages {set read($name) [$fabric column PDDR $refs -modifier $page]}
    lmap ref $refs module $read(module) trouble $read(trouble) down $read(down) \
        physical [$fabric column physical $refs] microwatts [$fabric column PCAM.HasMicrowatts $refs] \
        rates [Rates $fabric $refs] {
        set up [expr {$physical eq "LinkUp"}]
        set facts [if {$module ne ""} {FromRegister $module $microwatts $up} else {FromMemory $fabric $ref $up}]
        dict merge $blank $facts $rates [Reason $facts $physical $trouble $down]
    }
}

# A dict of the three bit error rates for each port.
proc ::ibis::tool::cables::Rates {fabric refs} {
    foreach kind {Raw Effective Symbol} {
        set rates($kind) [lmap magnitude [$fabric column PPCNT.${kind}Magnitude $refs] \
            coefficient [$fabric column PPCNT.${kind}Coefficient $refs] {
            # Firmware that has no such rate leaves both 0.
            if {$magnitude eq "" || $magnitude == 0 && $coefficient == 0} {
                list
            } elseif {$magnitude == 255 || $coefficient == 0} {
                list 0
            } else {
                string cat $coefficient e- $magnitude
            }
        }]
    }
    lmap raw $rates(Raw) effective $rates(Effective) symbol $rates(Symbol) has [$fabric column PCAM.HasSymbolBER $refs] {
        dict create rawber $raw effectiveber $effective symbolber [if {$has eq 1} {set symbol}]
    }
}

proc ::ibis::tool::cables::Reason {facts physical trouble down} {
    variable lastReasons
    if {$physical in {LinkUp {}}} {return {code {} reason {}}}
    if {$trouble eq ""} {
        return [list code {} reason [if {[dict exists $facts type] && [dict get $facts type] eq "none"} {
            string cat "No module is plugged in."
        }]]
    }
    set code [dict get $trouble TroubleCode]
    set reason [string trim [dict get $trouble TroubleText]]
    if {$reason eq ""} {set reason "The port gives the code $code."}
    foreach {field end} {LocalReason this RemoteReason {the other}} {
        if {$down ne "" && [dict exists $lastReasons [dict get $down $field]]} {
            set reason "[string trimright $reason .]. It went down after [dict get $lastReasons [dict get $down $field]] at $end end."
            break
        }
    }
    list code $code reason $reason
}

proc ::ibis::tool::cables::FromRegister {fields microwatts up} {
    variable types
    variable cmisForms
    set type [dict get $fields CableType]
    set type [expr {[dict exists $types $type] ? [dict get $types $type] : "unidentified"}]
    if {$type eq "none"} {return {type none}}
    set form [dict get $fields Identifier]
    Facts $fields $type $form [expr {$form in $cmisForms}] [expr {$microwatts eq 1 ? 1000.0 : 0}] $up
}

# FIELDS have the names of PDDR's. UNIT is the reading of one milliwatt, or 0 if power is in dBm.
proc ::ibis::tool::cables::Facts {fields type form cmis unit up} {
    set facts [dict create type $type form [string map {-plus + -CMIS {}} $form] \
        standard [expr {$cmis ? "CMIS" : [string match QSFP* $form] ? "SFF-8636" : ""}]]
    foreach {key field} {vendor VendorName part PartNumber revision Revision serial SerialNumber} {
        dict set facts $key [string trim [dict get $fields $field]]
    }
    set length [dict get $fields Length]
    if {$cmis} {set length [format %g [expr {($length & 0x3f) * 10.0 ** (($length >> 6) - 1)}]]}
    if {$length > 0} {dict set facts length $length}
    if {$type eq "copper" || ![dict exists $fields Temperature]} {return $facts}

    # A module without a sensor leaves its reading 0.
    if {[dict get $fields Temperature]} {dict set facts temperature [Degrees [dict get $fields Temperature]]}
    if {[dict get $fields Voltage]} {dict set facts voltage [format %.2f [expr {[dict get $fields Voltage] / 1e4}]]}
    foreach {key field} {temperature Temperature rx RxPower tx TxPower} {
        if {![dict exists $fields ${field}High]} continue
        set levels [list [dict get $fields ${field}Low] [dict get $fields ${field}High]]
        if {[lindex $levels 0] == [lindex $levels 1]} continue
        dict set facts limits $key [lmap level $levels {
            if {$key eq "temperature"} {Degrees $level} else {Dbm $level $unit}
        }]
    }
    foreach {key field} {rx RxPower tx TxPower} {
        if {![dict exists $fields $field]} continue
        set lanes [dict get $fields $field]
        if {![tcl::mathop::+ {*}[lrange $lanes 4 end]]} {set lanes [lrange $lanes 0 3]}
        # A link that is up has light, so all zeros mean that this is not measured.
        if {![tcl::mathop::+ {*}$lanes] && ($up || !$unit || ![dict exists $facts limits $key])} continue
        dict set facts $key [lmap lane $lanes {Dbm $lane $unit}]
    }
    return $facts
}

proc ::ibis::tool::cables::Signed {word} {
    expr {$word >= 0x8000 ? $word - 0x10000 : $word}
}

proc ::ibis::tool::cables::Degrees {word} {
    format %.1f [expr {[Signed $word] / 256.0}]
}

proc ::ibis::tool::cables::Dbm {word unit} {
    variable darkDbm
    if {!$unit} {return [format %.1f [Signed $word]]}
    format %.1f [expr {$word ? round(100 * log10($word / $unit)) / 10.0 : $darkDbm}]
}
