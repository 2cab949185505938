# The names of ibis 1.5.7. This runs at every start, so it only makes aliases and constants from
# the tables; the code behind them loads when one is first called.

package provide ibis::legacy $::ibis::version

namespace eval ::ibis::legacy {
    namespace export commands portNumOption

    # Class -> its row of the table.
    variable classes {}
    # Class -> the handle of its global object.
    variable globals {}
    variable names {}
    variable address 0x550000000000
}

# The names of all the old commands.
proc ::ibis::legacy::commands {} {
    variable names
    return $names
}

# Handles outside the SA look like the C pointers that they once were.
proc ::ibis::legacy::NewPointer {class} {
    variable address
    format _%012llx_%s_p [incr address 0x100] $class
}

# The old names are aliases that never change, so scripts may rename them. Each leads to a TARGET,
# which is defined at its first call: by legacy/commands, or by the command in ARGS.
proc ::ibis::legacy::Defer {target args} {
    interp alias {} ::ibis::legacy::$target {} ::ibis::legacy::Define $target $args
}

proc ::ibis::legacy::Define {target maker args} {
    package require ibis::legacy::commands
    {*}$maker
    tailcall ::ibis::legacy::$target {*}$args
}

# Declares a class, and makes its constructor, flat accessors, flat methods and global object.
proc ::ibis::legacy::Class {class args} {
    variable classes
    variable globals
    variable names
    set row [dict merge {
        -layout {} -when {} -object {} -prefix {} -methods {} -modifier {} -dump named -mask 1
    } [lrange $args 0 end-1] [list -fields [lindex $args end]]]
    dict set classes $class $row
    Defer Object_$class MakeObject $class

    lappend names [interp alias {} $class {} ::ibis::legacy::Construct $class]
    foreach {field where} [dict get $row -fields] {
        lappend names [interp alias {} ${class}_${field}_get {} ::ibis::legacy::Get $class $field]
        if {[string match {*union *} $where]} continue
        lappend names [interp alias {} ${class}_${field}_set {} ::ibis::legacy::Set $class $field]
    }
    foreach method [dict get $row -methods] {
        lappend names [interp alias {} ${class}_$method {} ::ibis::legacy::Call $class $method]
    }
    lassign [dict get $row -object] object number
    if {$object eq ""} return
    set handle [expr {$number eq "" ? [NewPointer $class] : "[dict get $row -prefix]:$number"}]
    dict set globals $class $handle
    lappend names [interp alias {} $object {} ::ibis::legacy::Object_$class $handle]
}

proc ::ibis::legacy::FieldsOf {class} {
    variable classes
    dict get $classes $class -fields
}

# Declares the commands that belong to no class.
proc ::ibis::legacy::Functions {library rows} {
    variable names
    foreach {name parameters command} $rows {
        Defer Function_$name MakeFunction $name $library $parameters $command
        lappend names [interp alias {} $name {} ::ibis::legacy::Function_$name]
    }
}

proc ::ibis::legacy::Constant {name value} {
    set ::$name $value
    trace add variable ::$name {write unset} [list ::ibis::legacy::Restore $name $value]
}

proc ::ibis::legacy::Restore {name value - - operation} {
    if {$operation eq "unset"} {return [Constant $name $value]}
    set ::$name $value
    error "linked variable is read-only"
}

# Declares a record's component masks, from bit 0 up; "-" is a bit with no name.
# Those from bit FIRST to bit LAST are spelt in decimal, the others in hexadecimal.
proc ::ibis::legacy::Masks {record components {first 1} {last 0}} {
    set bit -1
    foreach synonyms $components {
        incr bit
        if {$synonyms eq "-"} continue
        set value [format [expr {$bit >= $first && $bit <= $last ? "%lld" : "0x%llx"}] \
            [expr {1 << $bit}]]
        foreach name $synonyms {Constant IB_${record}_COMPMASK_$name $value}
    }
}

apply {{} {
    foreach target {Construct Get Set Call} {Defer $target}
} ::ibis::legacy}

package require ibis::legacy::classes
package require ibis::legacy::functions
package require ibis::legacy::constants
