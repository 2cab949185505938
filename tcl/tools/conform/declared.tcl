# The checks of an attribute that follow from its declaration alone.

package require ibis::tools::conform::writes

namespace eval ::ibis::tool::conform {

# The names of the built-in attributes, as far as they have been looked at.
variable builtIn {}

# Name -> declaration of each attribute that a script has declared and that a node's agent can have.
proc declaredAttributes {} {
    variable builtIn
    set declared {}
    foreach name [ibis attribute names] {
        if {[dict exists $builtIn $name]} continue
        set layout [ibis attribute info $name]
        if {[dict get $layout builtin]} {
            dict set builtIn $name {}
        } elseif {[lindex [dict get $layout classes] 0] != 3} {
            dict set declared $name $layout
        }
    }
    return $declared
}

# Name -> check, as in ::ibis::conform::checks. Unless it is REQUIRED, a node may lack the attribute.
proc checksOf {attribute required} {
    set layout [ibis attribute info $attribute]
    dict with layout {}
    set rows {}
    if {"Get" in $methods} {
        lappend rows answers "answers $name for each declared modifier" $acts [list Answers $name]
    }
    if {"Get" in $methods && !$acts} {
        lappend rows values "each enumeration and set of flags holds a declared value" 0 [list HoldsValues $name] \
            reserved "the bits between its fields are 0" 0 [list HasZeros $name]
        if {[llength [BadModifiers $layout]]} {
            lappend rows modifiers "a modifier beyond its range gets status 0x001c" 0 [list RejectsModifiers $name]
        }
    }
    # Nothing tells which fields of the specification's own attributes could cut the route.
    set mayWrite [expr {"Get" in $methods && !$acts && !$noread && !$builtin && ([lindex $classes 0] != 1 || $id >= 0xff00)}]
    if {$mayWrite && "Set" ni $methods} {lappend rows readonly "a Set of $name is refused" 1 [list RefusesSet $name]}
    set settings [writing::fields $name]
    # Read-only fields come first, before another Set can have harmed them.
    foreach field [expr {$mayWrite && "Set" in $methods ? [ReadOnlyFirst $fields] : ""}] {
        set fieldName [dict get $field name]
        if {$fieldName ni $settings && ![dict get $field readonly]} continue
        foreach {kind summary} {
            set "%s keeps its legal values"  readonly "a Set does not change %s"
            illegal "an illegal %s gets status 0x001c and changes nothing"
        } {
            if {$kind ni [KindsOf $field]} continue
            lappend rows $kind.$fieldName [format $summary $fieldName] 1 [list TryField $name $fieldName $kind]
        }
    }
    set checks {}
    foreach {suffix summary writes command} $rows {
        set body "[if {!$required} {list Offered $name}]\n$command"
        dict set checks declared.$name.$suffix [dict create summary $summary source "the declaration of $name" \
            writes $writes lambda [list {node isSwitch own numbers} $body [namespace current]]]
    }
    return $checks
}

proc ReadOnlyFirst {fields} {
    concat {*}[lmap wanted {1 0} {lmap field $fields {if {[dict get $field readonly] == $wanted} {set field} else continue}}]
}

proc Offered {attribute} {
    set result [request get {*}[lindex [Instances $attribute] 0]]
    if {[dict get $result status] eq "timeout"} {skip [missed "$attribute: no answer"]}
    if {[dict exists $result code] && ([dict get $result code] & 0x1c) in {4 8 12}} {
        skip "it has no $attribute, and -attributes does not ask for it"
    }
}

proc isBounded {modifier} {
    expr {[dict get $modifier max] < (1 << [dict get $modifier width]) - 1}
}

# The attribute's sites: one with the defaults, and one for each end of a declared range. A modifier
# that has no -max may have any number of values, and one called `port` has the node's ports,
# or those that its place named.
proc Instances {attribute} {
    set base {}
    set changes {}
    foreach modifier [dict get [layout $attribute] modifiers] {
        dict with modifier {}
        set values [list [expr {$required ? $min : max($min, $default)}] {*}[if {[isBounded $modifier]} {list $min $max}]]
        if {$name eq "port"} {
            set values [expr {[ownPort] ? [ownPort] : [llength $::ibis::tool::conform::run(named)]
                ? $::ibis::tool::conform::run(named) : [list 1 [dict get [fields NodeInfo] NumPorts]]}]
            if {![ownPort] && ![llength $::ibis::tool::conform::run(named)]} {
                set values [lmap value $values {expr {max($min, min($max, $value))}}]
            }
            set values [lmap value $values {if {$value < $min || $value > $max} continue; set value}]
            if {![llength $values]} {skip "it is declared only for ports $min to $max"}
        }
        dict set base -$name [lindex $values 0]
        foreach value $values {lappend changes [list -$name $value]}
    }
    set sites {}
    foreach change [list {} {*}$changes] {dict set sites [site $attribute {*}[dict merge $base $change]] {}}
    dict keys $sites
}

proc Answers {attribute} {
    foreach site [Instances $attribute] {Read $site}
}

proc Read {site} {
    set result [request get {*}$site -numeric]
    expectStatus 0 $result [describeSite $site]
    return $result
}

# Each field of a value that is no array and no layout: its path, its declaration and its first bit.
proc Leaves {fields value {path {}} {base 0}} {
    set leaves {}
    foreach field $fields {
        dict with field {}
        if {![dict exists $value $name] || [llength $when] && ![IsPresent $when $value]} continue
        foreach entry [expr {$count ? [range 0 [expr {$count - 1}]] : "-"}] {
            set steps [list $name {*}[if {$count} {list $entry}]]
            set start [expr {$base + $offset + ($count ? $entry * $stride : 0)}]
            if {$layout eq ""} {
                lappend leaves [concat $path $steps] $field $start
                continue
            }
            set parts [lmap part [dict get [layout $layout] fields] {
                dict replace $part readonly [expr {$readonly || [dict get $part readonly]}]
            }]
            lappend leaves {*}[Leaves $parts [dig $value $steps] [concat $path $steps] $start]
        }
    }
    return $leaves
}

# Variants may share a name.
proc IsPresent {when value} {
    expr {0 ni [lmap {other values} $when {expr {[dig $value $other] in $values}}]}
}

proc HoldsValues {attribute} {
    set judged 0
    foreach site [Instances $attribute] {
        set value [dict get [Read $site] value]
        foreach {path field -} [Leaves [dict get [layout $attribute] fields] $value] {
            dict with field {}
            set number [dig $value $path]
            if {![llength $enum] && ![llength $flags] || $nochange && !$number} continue
            expect {[llength $enum] ? $number in [dict values $enum] : !($number & ~[tcl::mathop::| {*}[dict values $flags]])} \
                {[join $path .] of [describeSite $site] is $number, which is not declared}
            incr judged
        }
    }
    if {!$judged} {skip "it has no enumeration and no flags"}
}

proc HasZeros {attribute} {
    foreach site [Instances $attribute] {
        set result [Read $site]
        binary scan [dict get $result bytes] B[expr {8 * [dict get [layout $attribute] size]}] bits
        foreach {- field start} [Leaves [dict get [layout $attribute] fields] [dict get $result value]] {
            set width [dict get $field width]
            set bits [string replace $bits $start [expr {$start + $width - 1}] [string repeat - $width]]
        }
        if {![regexp {[01]} $bits]} {skip "its fields cover every bit"}
        expect {[string first 1 $bits] < 0} {bit [string first 1 $bits] of [describeSite $site] is 1}
    }
}

# Each modifier that has a first value outside its range, and that value.
proc BadModifiers {layout} {
    concat {*}[lmap modifier [dict get $layout modifiers] {
        concat [if {[isBounded $modifier]} {list $modifier [expr {[dict get $modifier max] + 1}]}] \
            [if {[dict get $modifier min]} {list $modifier [expr {[dict get $modifier min] - 1}]}]
    }]
}

# A request that the declaration would refuse. WORDS may replace the values of modifiers.
proc Unchecked {method site data args} {
    set layout [layout [lindex $site 0]]
    set values [dict merge [lrange $site 1 end] $args]
    set word 0
    foreach modifier [dict get $layout modifiers] {
        dict with modifier {}
        if {$field eq ""} {
            incr word [expr {[dict get $values -$name] << $shift}]
        } else {
            set data [ibis attribute encode [lindex $site 0] [list $field [dict get $values -$name]] {*}[if {$data ne ""} {list $data}]]
        }
    }
    request send {*}[lrange $site 1 2] -class [format 0x%02x [lindex [dict get $layout classes] 0]] -method $method \
        -attribute [format 0x%04x [dict get $layout id]] -modifier $word {*}[if {$data ne ""} {list -data $data}] \
        {*}[concat {*}[lmap {key value} [dict filter $layout key oui version offset] {
            if {$value} {list -$key [format [dict get {oui 0x%06x version %d offset %d} $key] $value]}
        }]]
}

proc RejectsModifiers {attribute} {
    foreach {modifier value} [BadModifiers [layout $attribute]] {
        set name -[dict get $modifier name]
        expectStatus 0x1c [Unchecked Get [lindex [Instances $attribute] 0] "" $name $value] "$attribute $name $value"
    }
}

# The Set carries what was read, so that it does no harm if it is taken.
proc RefusesSet {attribute} {
    set site [lindex [Instances $attribute] 0]
    expectStatus {0x0c 0x08} [Unchecked Set $site [dict get [Read $site] bytes]] "a Set of $attribute"
}

# Which of set, illegal and readonly can be tried on a field.
proc KindsOf {field} {
    dict with field {}
    if {$nochange || $overlay || $type eq "key"} return
    if {$readonly} {return readonly}
    if {$layout ne ""} {return [concat {*}[lmap part [dict get [ibis attribute info $layout] fields] {KindsOf $part}]]}
    list set {*}[if {[llength [Values $field illegal 0]]} {list illegal}]
}

# The values to try on a field that is no array. PRESENT is the one that it has.
proc Values {field kind present} {
    dict with field {}
    set size [expr {$width / 8}]
    if {$type in {string bytes gid}} {
        if {$kind eq "illegal"} return
        return [dict get [list string [list [string repeat Z [expr {$size - 1}]] [string range a 0 $size-2]] \
            bytes [list [string repeat 55 $size] [string repeat aa $size]] gid {fe80::5555 fec0::aaaa}] $type]
    }
    set top [expr {(1 << $width) - 1}]
    lassign [expr {[llength $valid] ? $valid : [list 0 $top]}] least most
    set named [lmap value [dict values $enum] {if {$value < $least || $value > $most} continue; set value}]
    if {$kind eq "illegal"} {
        set outside [list [expr {$least - 1}] [expr {$most + 1}]]
        if {[llength $enum]} {
            for {set value 0} {$value in [dict values $enum]} {incr value} {}
            lappend outside $value {*}[if {$top ni $named} {list $top}]
        }
        return [lsort -unique [lmap value $outside {if {$value < 0 || $value > $top} continue; set value}]]
    }
    set legal [expr {[llength $enum] ? $named : ![llength $flags] ? [samples $least $most]
        : [list 0 {*}[dict values $flags] [tcl::mathop::| {*}[dict values $flags]]]}]
    if {$kind eq "set"} {return $legal}
    list [expr {$present ^ $top}] [expr {$present ^ 2 & $top}] {*}[lrange $legal 0 3]
}

proc Planted {value path new} {
    if {![llength $path]} {return $new}
    set step [lindex $path 0]
    set inner [Planted [dig $value $step] [lrange $path 1 end] $new]
    if {[string is digit $step]} {lreplace $value $step $step $inner} {dict replace $value $step $inner}
}

# A Set of FIELDS must leave each other setting as it was, unless the two share bits or a variant.
proc SparesOthers {site fields before after} {
    set attribute [lindex $site 0]
    set expected [ibis attribute decode $attribute [ibis attribute encode $attribute $fields \
        [ibis attribute encode $attribute $before]] -numeric]
    foreach field [dict get [layout $attribute] fields] {
        set name [dict get $field name]
        if {[dict exists $fields $name] || [llength [dict get $field when]] || $name ni [writing::fields $attribute]
            || [Settled $field [dig $after $name]] eq [Settled $field [dig $expected $name]]} continue
        expect 0 {[describe $site $fields] also changed $name from [shortly [dig $before $name]] to [shortly [dig $after $name]]}
    }
}

# Of an array it tries the first and the last entry.
proc TryField {attribute name kind} {
    set tried 0
    # A Set would carry the other variant's fields, which cannot be read before it.
    foreach field [dict get [layout $attribute] fields] {
        if {$kind eq "set" && [dict exists [dict get $field when] $name]} {skip "$name chooses a variant"}
    }
    # Instances may share a field, so all are read before any is written.
    foreach site [Instances $attribute] {remember $site}
    foreach site [Instances $attribute] {
        set value [dict get [Read $site] value]
        set leaves {}
        foreach {path field -} [Leaves [dict get [layout $attribute] fields] $value] {
            if {[lindex $path 0] ne $name || $kind ni [KindsOf $field]} continue
            dict lappend leaves [lsearch -all -inline -not -regexp $path {^\d+$}] [list $path $field]
        }
        foreach entries [dict values $leaves] {
            foreach entry [lsort -unique [list [lindex $entries 0] [lindex $entries end]]] {
                lassign $entry path field
                foreach new [Values $field $kind [dig $value $path]] {
                    set before [dict get [Read $site] value]
                    set fields [dict filter [Planted $before $path $new] key $name]
                    switch -- $kind {
                        set {SparesOthers $site $fields $before [keeps $site $fields [list $path]]}
                        illegal {rejects $site $fields}
                        readonly {ignores $site $fields $path}
                    }
                    incr tried
                }
            }
        }
    }
    if {!$tried} {skip "$name is not present in this variant"}
}

}
