# Holds an attribute's fields against what a test expects: a value, a range, bits under a mask, or
# any of several.

package require ibis::core::attributes

namespace eval ::ibis::test {}

# The name of a field as declared, and its value in ATTRIBUTE's BYTES; or nothing if this variant
# lacks it. NAME may go on to an entry or a member, as in VL.5.
proc ::ibis::test::Field {attribute bytes name args} {
    set steps [lassign [split $name .] first]
    set found [ibis attribute decode $attribute $bytes -fields [list $first] {*}$args]
    if {![dict size $found]} return
    lassign $found name value
    foreach step $steps {
        if {[string is digit -strict $step]} {
            set value [lindex $value [scan $step %d]]
        } else {
            set step [lsearch -inline -exact -nocase [dict keys $value] $step]
            set value [dict get $value $step]
        }
        append name .$step
    }
    list $name $value
}

# The declaration of the field that NAME ends at, or nothing.
proc ::ibis::test::Declared {attribute name} {
    set field [list layout $attribute]
    foreach step [split $name .] {
        if {[string is digit -strict $step]} {
            dict set field count 0
            continue
        }
        if {[dict get $field layout] eq ""} return
        set fields [dict get [ibis attribute info [dict get $field layout]] fields]
        set names [lmap field $fields {dict get $field name}]
        set field [lindex $fields [lsearch -exact -nocase $names $step]]
        if {$field eq ""} return
    }
    return $field
}

# The names that one such as Port.1..4, Port.1,5 or Port.* stands for.
proc ::ibis::test::Entries {attribute name} {
    if {![regexp {^(.*?)\.(\*|\d+?(?:(?:\.\.|,)\d+?)+?)(\.\D.*|)$} $name - array choice rest]} {
        return [list $name]
    }
    set field [Declared $attribute $array]
    if {$field eq "" || ![dict get $field count]} {
        ibis::refuse "$attribute has no array [ibis::quote $array]"
    }
    set end [expr {[dict get $field count] - 1}]
    set names {}
    foreach part [split [string map [list * 0..$end] $choice] ,] {
        regexp {^(\d+)(?:\.\.(.*))?$} $part - first last
        set first [ibis::integer "an entry of $array" $first 0 $end]
        set last [ibis::integer "the last entry of $array" [expr {$last eq "" ? $first : $last}] $first $end]
        for {} {$first <= $last} {incr first} {lappend names {*}[Entries $attribute $array.$first$rest]}
    }
    return $names
}

# The number that VALUE, in any spelling, is in that field.
proc ::ibis::test::Number {attribute bytes name value} {
    lindex [Field $attribute [ibis attribute encode $attribute [list $name $value] $bytes] $name -numeric] 1
}

# Values are compared as bits, so that 4, active and Active are one. Encoding a counter also sets
# its select bit, so both values are encoded.
proc ::ibis::test::Equals {attribute bytes name value} {
    set wanted [ibis attribute encode $attribute [list $name $value] $bytes]
    set found [Field $attribute $bytes $name]
    expr {[llength $found]
        && ($wanted eq $bytes || $wanted eq [ibis attribute encode $attribute $found $bytes])}
}

# Text may hold any character, so only a number is expected in another way than by its value.
proc ::ibis::test::Matches {attribute bytes name expected} {
    if {![regexp {\.\.|[/|]} $expected]} {return [Equals $attribute $bytes $name $expected]}
    set field [Declared $attribute $name]
    if {$field eq "" || [dict get $field type] ni {integer hex guid key} || [dict get $field count]} {
        return [Equals $attribute $bytes $name $expected]
    }
    set actual [lindex [Field $attribute $bytes $name -numeric] 1]
    if {$actual eq ""} {return 0}
    set number [list Number $attribute $bytes $name]
    # Every choice is looked at, so that a slip in one does not wait for the day that it matters.
    expr {1 in [lmap choice [split $expected |] {
        set choice [string trim $choice]
        if {[regexp {^(.*?)\s*?\.\.\s*?(\S.*|)$} $choice - least most] && "$least$most" ne ""} {
            set least [expr {$least eq "" ? 0 : [{*}$number $least]}]
            set most [expr {$most eq "" ? 1 << 64 : [{*}$number $most]}]
            if {$least > $most} {ibis::refuse "the range [ibis::quote $choice] of $name is empty"}
            expr {$least <= $actual && $actual <= $most}
        } elseif {[regexp {^([^/]+)/([^/]+)$} $choice - bits mask]} {
            lassign [list [{*}$number [string trim $bits]] [{*}$number [string trim $mask]]] bits mask
            if {!$mask || $bits & ~$mask} {
                ibis::refuse "[ibis::quote $choice] of $name needs a mask that has all of the value's bits"
            }
            expr {($actual & $mask) == $bits}
        } else {
            Equals $attribute $bytes $name $choice
        }
    }]}
}

# A message for each field of ATTRIBUTE's BYTES that is not as EXPECTED.
proc ::ibis::test::Differences {attribute bytes expected} {
    set differences {}
    foreach {pattern value} $expected {
        foreach name [Entries $attribute $pattern] {
            if {[Matches $attribute $bytes $name $value]} continue
            set found [Field $attribute $bytes $name]
            if {![llength $found]} {
                lappend differences "it has no $name"
                continue
            }
            lassign $found name actual
            if {[string match {*/0[xX]*} $value] && [string is entier -strict $actual]} {
                set actual [format 0x%llx $actual]
            }
            lappend differences "$name is [ibis::quote $actual], not [ibis::quote $value]"
        }
    }
    return $differences
}
