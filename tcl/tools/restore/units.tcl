# For `restore`: which of a snapshot's readings are settings, and the Sets that bring them back.

package require ibis::tools::writing

namespace eval ::ibis::tool::restore {
    namespace path ::ibis::tool

    # In the order of writing. A table's top and a port's lanes come before the tables that they size.
    variable builtIn {
        SwitchInfo PortInfo MlnxExtPortInfo PortInfoExtended NodeDescription LedInfo GUIDInfo P_KeyTable
        SLtoVLMappingTable VLArbitrationTable LinearForwardingTable MulticastForwardingTable
    }
    variable walked {NodeDescription SwitchInfo PortInfo MlnxExtPortInfo}
    # A snapshot has no key, and to protect a port with another one could lock its owner out.
    variable protection {M_KeyProtectBits M_KeyLeasePeriod}
    # In these fields 0 means no change, so "none" has a code of its own.
    variable none {LinkSpeedExtEnabled 30}
}

# A slip in -ignore would write what was meant to stay, so each pattern must match something.
proc ::ibis::tool::restore::Patterns {given saved} {
    variable builtIn
    if {![dict exists $given ignore]} return
    set names [concat {*}[lmap name [concat $builtIn [$saved attributes]] {
        if {[catch {ibis attribute info [regsub {^.*:} $name ""]} info]} {set info [list name $name fields {{name {}}}]}
        concat {*}[lmap field [dict get $info fields] {list [dict get $info name] [dict get $field name]}]
    }]]
    lmap pattern [regexp -all -inline {[^\s,{}]+} [dict get $given ignore]] {
        if {1 in [lmap {attribute field} $names {IsIgnored [list $pattern] $attribute $field}]} {set pattern} else {
            ibis::refuse "-ignore [ibis::quote $pattern] matches no attribute or field[ibis::suggestion $pattern [lsort -unique $names]]"
        }
    }
}

proc ::ibis::tool::restore::IsIgnored {patterns attribute field} {
    foreach pattern $patterns {
        foreach name [if {[string first . $pattern] < 0} {list $attribute $field} else {list $attribute.$field}] {
            if {[string match -nocase $pattern $name]} {return 1}
        }
    }
    return 0
}

proc ::ibis::tool::restore::HasKey {field} {
    expr {[dict get $field type] eq "key" || [dict get $field layout] ne ""
        && 1 in [lmap inner [dict get [ibis attribute info [dict get $field layout]] fields] {HasKey $inner}]}
}

# Field -> its description, for the settings of an attribute at that kind of port.
proc ::ibis::tool::restore::Settings {info kind ignored} {
    variable protection
    set attribute [dict get $info name]
    set names [writing::fields $attribute $kind]
    if {$attribute eq "PortInfo" && $kind in {adapter external}} {lappend names PortPhysicalState}
    set settings {}
    foreach field [dict get $info fields] {
        set name [dict get $field name]
        if {$name ni $names || [HasKey $field] || $attribute eq "PortInfo" && $name in $protection
                || [IsIgnored $ignored $attribute $name]} continue
        dict set settings $name $field
    }
    return $settings
}

# The built-in attributes that hold settings, and the snapshot's declared ones that take a Set.
proc ::ibis::tool::restore::Attributes {saved live ignored} {
    variable builtIn
    concat $builtIn [lmap name [$saved attributes] {
        if {$name in {EntryPort PathSLs} || [IsIgnored $ignored $name *]} continue
        if {[catch {ibis attribute info [regsub {^.*:} $name ""]} info]} {
            $live miss "$name was left as it is: give its declaration with -source"
            continue
        }
        if {![dict get $info declared] || "Set" ni [dict get $info methods] || [dict get $info acts]
                || [lindex [dict get $info classes] 0] == 3} continue
        set name
    }]
}

# Returns the units that go by route, and those that go by LID. PAIRS is from `Pairs`.
proc ::ibis::tool::restore::Units {saved live pairs ignored findingsVariable} {
    upvar 1 $findingsVariable findings
    lassign {} byRoute byLid
    set crossed [Crossed $live [dict values $pairs]]
    foreach name [Attributes $saved $live $ignored] {
        incr stage
        set info [ibis attribute info [regsub {^.*:} $name ""]]
        set isOfPort [expr {"port" in [lmap modifier [dict get $info modifiers] {dict get $modifier name}]}]
        set class [if {[regexp {^(.*):} $name - word]} {dict get [ibis attribute class $word] number} else {
            lindex [dict get $info classes] 0
        }]
        set covered {}
        foreach {before ref} $pairs {
            set end [$live port -ref $ref]
            set settings [Settings $info [writing::kind $live $ref] $ignored]
            if {!$isOfPort && ![isEndPort $end] || ![dict size $settings]} continue
            lappend covered $before
            if {$name eq "PortInfo" && $ref in $crossed && [$saved column physical $before] eq "Disabled"
                    && [dict exists $settings PortPhysicalState]} {
                dict unset settings PortPhysicalState
                lappend findings [Finding $end error "it was disabled, and is left up because the route from here crosses it"]
            }
            set unit [dict create {*}[dict filter $end key node name port] ref $ref stage $stage \
                agent [expr {[isEndPort $end] ? $ref : [$live ref -id [dict get $end node]]}] \
                attribute [dict get $info name] settings $settings \
                address [list -dr [dict get $end route]]]
            foreach {modifier bytes} [Blocks $saved $name $before] {
                lappend [expr {$class in {1 129} ? "byRoute" : "byLid"}] [dict replace $unit key [list $ref $name $modifier] \
                    modifier $modifier saved $bytes modifiers [Modifiers $info $class $end $modifier]]
            }
        }
        NoteLacks $saved $live $name $covered
    }
    list $byRoute $byLid
}

# A flat list of MODIFIER BYTES.
proc ::ibis::tool::restore::Blocks {saved attribute ref} {
    variable walked
    if {$attribute in $walked} {
        set bytes [$saved bytes $attribute $ref]
        return [if {$bytes ne ""} {list 0 $bytes}]
    }
    concat {*}[lmap reading [$saved readings $attribute $ref] {
        if {[dict get $reading cause] ne ""} continue
        list [dict get $reading modifier] [dict get $reading bytes]
    }]
}

# The collector knows what a snapshot should hold. It has no tables of ports without a cable.
proc ::ibis::tool::restore::NoteLacks {saved live attribute refs} {
    if {$attribute eq "MlnxExtPortInfo" || [ibis::fabric::isOptional $attribute]} return
    set refs [concat [$saved filter $refs {port eq 0}] [$saved filter $refs {peer ne {}}]]
    dict for {node refs} [$saved group {node name} $refs] {
        if {![llength [$saved collect [list $attribute] $refs -optional]]} continue
        $live miss "the snapshot does not hold $attribute of [nodeLabel [list name [lindex $node 1]]]"
    }
}

# The options that name a block. An adapter has these two tables at the port that is entered.
proc ::ibis::tool::restore::Modifiers {info class end modifier} {
    set options [if {$class != [lindex [dict get $info classes] 0]} {list -class $class}]
    foreach row [dict get $info modifiers] {
        dict with row {}
        if {$name ne "port"} {
            set value [expr {$modifier >> $shift & (1 << $width) - 1}]
            if {$field eq "" && $value != $default} {lappend options -$name $value}
        } elseif {[dict get $end type] eq "Switch" || [dict get $info name] ni {P_KeyTable SLtoVLMappingTable}} {
            lappend options -port [dict get $end port]
        }
    }
    return $options
}

# The ports at both ends of each link on the routes to REFS.
proc ::ibis::tool::restore::Crossed {live refs} {
    set crossed {}
    foreach route [lsort -unique [$live column route $refs]] {
        set hops [lrange [split $route ,] 1 end]
        for {set at 0} {$at < [llength $hops]} {incr at} {
            set exit [$live ref -dr [spell [lrange $hops 0 $at-1]] -port [lindex $hops $at]]
            lappend crossed $exit {*}[$live column peer.ref $exit]
        }
    }
    return $crossed
}

# What to write so that a field reads as VALUE. It is empty if no Set can do that, as for LID 0.
proc ::ibis::tool::restore::Writable {field value} {
    variable none
    dict with field {}
    if {$nochange && $value eq "0" && [dict exists $none $name]} {return [list [dict get $none $name]]}
    if {$count || !($nochange && $value eq "0"
            || [llength $valid] && ($value < [lindex $valid 0] || $value > [lindex $valid 1])
            || [llength $enum] && $value ni [dict values $enum])} {list $value}
}

# A step for each unit that differs. Links are enabled or disabled last, when their settings are back.
# The list in VARIABLE gets a finding for each difference that no Set can undo.
proc ::ibis::tool::restore::Steps {units {variable {}}} {
    if {$variable ne ""} {upvar 1 $variable findings}
    lassign {} steps links
    foreach unit $units {
        dict with unit {}
        if {$now eq $saved} continue
        lassign [lmap bytes [list $saved $now] {
            if {$bytes ne ""} {ibis attribute decode $attribute $bytes -numeric}
        }] wanted found
        set fields {}
        dict for {field description} [dict filter $settings key {*}[dict keys $wanted]] {
            set value [writing::without {readonly nochange} $description [dict get $wanted $field]]
            if {[dict exists $found $field]
                && [writing::without {readonly nochange} $description [dict get $found $field]] eq $value} continue
            if {$attribute eq "PortInfo" && $field eq "PortPhysicalState"} {
                lassign [lmap state [list $value [dict get $found $field]] {expr {$state == 3 ? "Disabled" : "Polling"}}] to from
                if {$to ne $from} {lappend links [Step [dict replace $unit stage 9999] [list $field $to]]}
            } elseif {[llength [set writable [Writable $description $value]]]} {
                dict set fields $field [lindex $writable 0]
            } else {
                # Only a speed can have been 0 by choice. The others had not been configured.
                lappend findings [Finding $unit [expr {[string match LinkSpeed* $field] ? "warning" : "note"}] \
                    "$attribute.$field was $value, which no Set can write, and is [dict get $found $field]"]
            }
        }
        if {[dict size $fields]} {lappend steps [Step $unit $fields]}
    }
    concat $steps $links
}

# `changes` has FIELD ISARRAY NOW SAVED for people, where an array's NOW is how many entries differ.
proc ::ibis::tool::restore::Step {unit fields} {
    foreach key {attribute settings now saved} {set $key [dict get $unit $key]}
    lassign [lmap bytes [list $now $saved] {if {$bytes ne ""} {ibis attribute decode $attribute $bytes}}] found wanted
    set changes {}
    foreach field [dict keys $fields] {
        set from [if {[dict exists $found $field]} {dict get $found $field}]
        set to [dict get $wanted $field]
        lassign [lmap value [list $from $to] {writing::without {readonly nochange} [dict get $settings $field] $value}] from to
        if {[dict get $settings $field count]} {
            lappend changes $field 1 [llength [lmap a $from b $to {if {$a eq $b} continue}]] {}
        } else {
            lappend changes $field 0 {*}[lmap value [list $from $to] {Shown [dict get $settings $field] $value}]
        }
    }
    dict replace $unit fields $fields changes $changes request [Request set $unit $fields]
}

proc ::ibis::tool::restore::Shown {field value} {
    if {[llength [dict get $field flags]]} {return [expr {[llength $value] ? [join $value +] : "none"}]}
    if {[dict get $field type] eq "string"} {return [ibis::quote $value]}
    if {[dict get $field type] eq "hex"} {format 0x%llx $value} else {set value}
}

proc ::ibis::tool::restore::Singly {step} {
    lmap {field value} [dict get $step fields] {Step $step [list $field $value]}
}
