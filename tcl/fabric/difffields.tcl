# `diff -fields`: every bit of every attribute, for two snapshots or two devices.

package require ibis::fabric::diffreadings
package require ibis::fabric::harmless
package require ibis::fabric::places

namespace eval ::ibis::fabric::diff {
    # The words of -ignore that stand for several patterns.
    variable ignorable {
        moving {
            *Counters* *Details PortSamples* SMInfo.ActCount MlnxGeneralInfo.UpTime *.LocalPortNum
            SwitchInfo.PortStateChange PortInfo.*Violations PPCNT MTMP PDDR.Temperature PDDR.Voltage PDDR.*xPower PDDR.Bias
        }
        identity {
            *.*GUID NodeDescription PortInfo.LID *.LocalPortNum LinearForwardingTable
            MulticastForwardingTable SwitchInfo.*FDBTop PDDR.SerialNumber PDDR.DateCode
        }
    }
}

proc ::ibis::fabric::diff::FieldsVerb {port given} {
    variable ignorable
    variable ignored {}
    variable plans {}
    if {[dict exists $given source]} {declareFrom [dict get $given source]}
    foreach word [if {[dict exists $given ignore]} {regexp -all -inline {[^\s,{}]+} [dict get $given ignore]}] {
        set set [string tolower $word]
        lappend ignored {*}[expr {[dict exists $ignorable $set] ? [dict get $ignorable $set] : [list $word]}]
    }
    set first [dict get $given old]
    if {[dict exists $given fabric] || [dict exists $given new] && ![IsSaved $first] && ![IsSaved [dict get $given new]]} {
        return [TwoPlaces $port $given]
    }
    if {[dict exists $given newplace] && ![dict exists $given place]} {ibis::refuse "-newplace needs -place"}
    Both $port $given old new {
        foreach side {old new} {
            if {[Source [set $side]] ne "walk"} {
                ibis::refuse "the $side fabric holds no attributes; -fields needs a file of `ibis snapshot`"
            }
        }
        if {[dict exists $given place]} {return [ChosenNodes $old $new $given]}
        ReadAsIn $old $new [harmless]
        ReadFurther $old $new [$old select]
        WalkGaps $old $new
        concat [lsearch -all -inline -index 1 -regexp [GraphChanges $old $new] {^node-}] [AllFields $old $new]
    }
}

# Reads from a new walk what else the old fabric holds, such as a module's pages and the attributes
# of `snapshot -also`. ID is the new node, if it is another.
proc ::ibis::fabric::diff::ReadFurther {old new refs {id {}}} {
    variable fresh
    variable walked
    foreach name [if {$fresh} {Without [$old attributes] [concat $walked [harmless]]}] {
        if {![IsOfDevice $name] || [IsIgnored $name *] || [catch {ibis attribute info [LayoutOf $name]} info]
                || [dict get $info acts]} continue
        set readers {}
        foreach ref $refs node [$old column node $refs] {
            set holder [expr {$name in {PCAM MTMP} && [lindex [$old column type $ref] 0] eq "Switch" ? $ref & ~255 : $ref}]
            set modifiers [lmap reading [$old readings $name $holder] {dict get $reading modifier}]
            if {![llength $modifiers]} continue
            dict lappend readers $modifiers {*}[RefOf $new [if {$id eq ""} {set node} else {set id}] [expr {$ref & 255}]]
        }
        dict for {modifiers ports} $readers {$new collect $name $ports -modifiers $modifiers -optional}
    }
}

# A word that looks like a file's name is one, so that a missing file is not sought in the subnet.
proc ::ibis::fabric::diff::IsSaved {word} {
    expr {[isFabric $word] || $word eq "-" || [regexp -nocase {\.(json|gz)$} $word] || [file isfile ./$word]
        || [string index $word 0] eq "/" && [file exists $word]}
}

# The refs of the ports that a place names: all of them, with slot 0, unless it names some.
proc ::ibis::fabric::diff::Refs {fabric id numbers} {
    set base [expr {[$fabric ref -id $id] & ~255}]
    if {![llength $numbers]} {set numbers [$fabric column port [$fabric select -of [$fabric ref -id $id]]]}
    lmap number [lsort -integer -unique [linsert $numbers 0 0]] {
        if {$number && [RefOf $fabric $id $number] eq ""} continue
        expr {$base | $number}
    }
}

proc ::ibis::fabric::diff::OneDevice {fabric place} {
    set nodes [ibis::place::nodes $fabric [list $place]]
    if {[dict size $nodes] > 1} {ibis::place::one $fabric $place}
    Refs $fabric {*}$nodes
}

proc ::ibis::fabric::diff::TwoPlaces {port given} {
    if {![dict exists $given new] || [dict size [dict filter $given key place newplace]]} {
        ibis::refuse "name two places, or two files with -place"
    }
    using $port $given fabric -needs [harmless] {
        lassign [lmap side {old new} {OneDevice $fabric [dict get $given $side]}] before after
        if {[$fabric live] ne ""} {$fabric collect [harmless] [lsort -unique -integer [concat $before $after]] -optional}
        DeviceFields $fabric $before $fabric $after
    }
}

proc ::ibis::fabric::diff::ChosenNodes {old new given} {
    set pairs [if {[dict exists $given newplace]} {
        list [OneDevice $old [dict get $given place]] [OneDevice $new [dict get $given newplace]]
    } else {
        concat {*}[lmap {id numbers} [ibis::place::nodes $old [list [dict get $given place]]] {
            if {![$new exists -id $id]} {
                Gap "new: it has no node [Name $old [$old ref -id $id]] with the GUID $id; see -newplace"
                continue
            }
            list [Refs $old $id $numbers] [Refs $new $id $numbers]
        }]
    }]
    if {[llength $pairs]} {ReadAsIn $old $new [harmless] [concat {*}[lmap {- after} $pairs {set after}]]}
    foreach {before after} $pairs {ReadFurther $old $new $before [lindex [$new column node [lindex $after 0]] 0]}
    concat {*}[lmap {before after} $pairs {DeviceFields $old $before $new $after}]
}

proc ::ibis::fabric::diff::Attributes {old new} {
    variable walked
    set seen {}
    lmap name [concat $walked [lsort -unique -dictionary [concat [$old attributes] [$new attributes]]]] {
        if {[dict exists $seen $name] || ![IsOfDevice $name] || [IsIgnored $name *]
                || $name ni $walked && ![Holds $old $name] && ![Holds $new $name]} continue
        dict set seen $name {}
        set name
    }
}

# A snapshot also holds notes of its own, and the SA's tables.
proc ::ibis::fabric::diff::IsOfDevice {attribute} {
    expr {$attribute ni {EntryPort PathSLs}
        && ([catch {ibis attribute info [LayoutOf $attribute]} info] || [dict get $info classes] ne 3)}
}

# A pattern without a dot may name the attribute or the field. FIELD * asks about all of them.
proc ::ibis::fabric::diff::IsIgnored {attribute field} {
    variable ignored
    set attribute [LayoutOf $attribute]
    foreach pattern $ignored {
        if {[string match -nocase $pattern $attribute] && [string first . $pattern] < 0} {return 1}
        if {$field eq "*"} continue
        if {[string match -nocase $pattern [expr {[string first . $pattern] < 0 ? $field : "$attribute.$field"}]]} {
            return 1
        }
    }
    return 0
}

proc ::ibis::fabric::diff::LayoutOf {attribute} {
    regsub {^[^:]*:} $attribute ""
}

# How to compare an attribute: its fields, the mask of those left out, and the bits that have a name.
proc ::ibis::fabric::diff::Plan {attribute} {
    variable plans
    if {![dict exists $plans $attribute]} {
        set layout [LayoutOf $attribute]
        set plan [list fields {} mask {} named {} size 0]
        if {![catch {ibis attribute info $layout} info]} {
            set names [lmap field [dict get $info fields] {dict get $field name}]
            set left [lmap name $names {if {[IsIgnored $attribute $name]} {set name} else continue}]
            foreach field [dict get $info fields] {
                if {[dict get $field name] ni $left} {dict set plan fields [dict get $field name] $field}
            }
            binary scan [Mask $layout $names] cu* named
            set plan [dict replace $plan mask [Mask $layout $left] named $named size [dict get $info size]]
            foreach field [dict get $info fields] {
                if {[dict get $field layout] ne "" || [llength [dict get $field when]]} {dict set plan varies 1}
            }
        }
        dict set plans $attribute $plan
    }
    dict get $plans $attribute
}

proc ::ibis::fabric::diff::AllFields {old new} {
    set changes {}
    foreach attribute [Attributes $old $new] {
        foreach {before after -} [Pairs $old $new $attribute [dict get [Plan $attribute] mask]] {
            lappend changes {*}[PortFields $attribute $old $before $new $after]
            Afford $changes
        }
    }
    return $changes
}

proc ::ibis::fabric::diff::Afford {changes} {
    variable bytesPerChange
    ibis::files::blaming "the difference, of [llength $changes] fields or more, is " {
        ibis::files::need [expr {([llength $changes] + 65536) * $bytesPerChange}]
    }
}

# Ports are paired in their order if as many were named, and otherwise by their numbers.
proc ::ibis::fabric::diff::DeviceFields {old befores new afters} {
    if {[llength $befores] != [llength $afters]} {
        set numbers [lmap ref $afters {expr {$ref & 255}}]
        set befores [lmap ref $befores {if {($ref & 255) in $numbers} {set ref} else continue}]
        set afters [lmap ref $befores {expr {[lindex $afters 0] | $ref & 255}}]
    }
    set changes {}
    foreach attribute [Attributes $old $new] {
        set unread {}
        foreach before $befores after $afters {
            set isOfNode [expr {$attribute in {NodeInfo NodeDescription SwitchInfo}}]
            if {$isOfNode && $before & 255} break
            if {!$isOfNode && [IsBareNode $old $before]} continue
            lassign [lmap fabric [list $old $new] ref [list $before $after] {Holding $fabric $attribute $ref}] was now
            if {$was eq "held" && $now eq "held"} {
                lappend changes {*}[PortFields $attribute $old $before $new $after]
            } elseif {$was eq "unread" || $was eq "" && $now eq "held" && $attribute ne "MlnxExtPortInfo"} {
                dict set unread old [list $old $attribute $before]
            } elseif {$now eq "unread" || $now eq "" && $was eq "held" && $attribute ne "MlnxExtPortInfo"} {
                dict set unread new [list $new $attribute $after]
            }
        }
        dict for {side where} $unread {Unread $side {*}$where}
    }
    return $changes
}

# Slot 0 of an adapter holds what belongs to the whole node, and is no port.
proc ::ibis::fabric::diff::IsBareNode {fabric ref} {
    expr {!($ref & 255) && [$fabric column type $ref] ne "Switch"}
}

# Modifier -> the reading's dict. The walk's attributes have one.
proc ::ibis::fabric::diff::Readings {fabric attribute ref} {
    variable walked
    if {$attribute in $walked} {
        lassign [lindex [Rows $fabric [list $attribute@bytes $attribute@cause] [list $ref]] 0] bytes cause
        return [if {$cause ne "unread"} {list 0 [list bytes $bytes cause $cause]}]
    }
    concat {*}[lmap reading [$fabric readings $attribute $ref] {list [dict get $reading modifier] $reading}]
}

proc ::ibis::fabric::diff::Holding {fabric attribute ref} {
    set holding ""
    # A switch that is in no group has a table of no blocks.
    if {$attribute eq "MulticastForwardingTable" && ![llength [$fabric collect $attribute $ref -optional]]} {set holding held}
    if {$attribute eq "SMInfo" && [$fabric column SMInfo@cause $ref] eq "unsupported" || [IsMoot $fabric $attribute $ref]} {
        set holding held
    }
    dict for {- reading} [Readings $fabric $attribute $ref] {
        if {[dict get $reading cause] ni {"" unsupported}} {return unread}
        set holding held
    }
    return $holding
}

proc ::ibis::fabric::diff::PortFields {attribute old before new after} {
    lassign [list [Readings $old $attribute $before] [Readings $new $attribute $after]] was now
    set changes {}
    foreach modifier [lsort -integer [dict keys [dict merge $was $now]]] {
        lassign [lmap side [list $was $now] {if {[dict exists $side $modifier]} {dict get $side $modifier bytes}}] a b
        if {$a eq $b} continue
        set unlike [if {$a eq "" || $b eq ""} {
            list {} {*}[lmap bytes [list $a $b] {expr {$bytes eq "" ? "absent" : "present"}}]
        } else {
            UnlikeFields $attribute $a $b
        }]
        if {[llength $unlike] && ![info exists subject]} {
            set subject [At field $new $after port]
            if {[IsBareNode $new $after]} {dict set subject port {}}
        }
        foreach {field from to} $unlike {
            lappend changes [list {*}$subject attribute $attribute modifier $modifier field $field old $from new $to]
        }
    }
    return $changes
}

# Sets to 1 those of BITS that a field of VALUE takes, in its variant and within other layouts.
proc ::ibis::fabric::diff::NamedBits {attribute value base bits} {
    foreach field [dict get [ibis attribute info $attribute] fields] {
        dict with field {}
        if {![dict exists $value $name]} continue
        set at [expr {$base + $offset}]
        foreach entry [if {$count} {dict get $value $name} {list [dict get $value $name]}] {
            set bits [if {$layout ne ""} {NamedBits $layout $entry $at $bits} else {
                string replace $bits $at [expr {$at + $width - 1}] [string repeat 1 $width]
            }]
            incr at $stride
        }
    }
    return $bits
}

# A flat list of FIELD OLD NEW. Bits without a name are given by their byte.
proc ::ibis::fabric::diff::UnlikeFields {attribute a b} {
    set plan [Plan $attribute]
    set size [dict get $plan size]
    set unlike {}
    if {$size && min([string length $a], [string length $b]) >= $size && max([string length $a], [string length $b]) <= 256} {
        lassign [lmap bytes [list $a $b] {ibis::attribute::decode [LayoutOf $attribute] $bytes}] was now
        if {[dict exists $plan varies]} {
            set bits [NamedBits [LayoutOf $attribute] $was 0 [NamedBits [LayoutOf $attribute] $now 0 [string repeat 0 2048]]]
            binary scan [binary format B* $bits] cu* named
            dict set plan named $named
        }
        dict for {name field} [dict get $plan fields] {
            lassign [lmap side [list $was $now] {if {[dict exists $side $name]} {dict get $side $name}}] from to
            if {$from eq $to} continue
            if {![dict get $field count]} {
                lappend unlike $name [Shown $field $from] [Shown $field $to]
                continue
            }
            set entry -1
            foreach x $from y $to {
                incr entry
                if {$x ne $y} {lappend unlike $name.$entry [Shown $field $x] [Shown $field $y]}
            }
        }
    } else {
        dict set plan named {}
    }
    if {[IsIgnored $attribute reserved]} {return $unlike}
    binary scan $a cu* xs
    binary scan $b cu* ys
    set at -1
    foreach x $xs y $ys {
        incr at
        if {$x eq $y} continue
        set free [expr {~[lindex [list {*}[lindex [dict get $plan named] $at] 0] 0] & 255}]
        lassign [lmap byte [list $x $y] {if {$byte ne ""} {format 0x%02x [expr {$byte & $free}]}}] x y
        if {$x ne $y} {lappend unlike [expr {[llength [dict get $plan named]] ? "reserved" : "byte"}].$at $x $y}
    }
    return $unlike
}

proc ::ibis::fabric::diff::Shown {field value} {
    if {[dict get $field type] eq "hex" && [string is entier -strict $value]} {format 0x%llx $value} else {set value}
}
