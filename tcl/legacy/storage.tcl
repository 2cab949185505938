# The bytes behind the old objects, and the handles that name them.

package require ibis::legacy::values

namespace eval ::ibis::legacy {
    # Class -> its row, with: size BYTES  id ATTRIBUTE  start OFFSET-IN-THE-MAD
    #   fields {NAME {FIRST LAST KIND DETAILS} ...}  members {NAME CLASS FIRST ...}
    variable compiled {}
    # The handle of an outermost object -> its bytes.
    variable store
    # Handle -> {CLASS OUTERMOST OFFSET {FIELD HANDLE ...}}
    variable views
    # The number of the latest SA handle. The global objects have those up to 22.
    variable serial 22
}

# A layout's fields by name, without those of other variants than WHEN.
proc ::ibis::legacy::LayoutFields {layout {when {}}} {
    lassign $when selector value
    set fields {}
    foreach field [dict get [ibis attribute info $layout] fields] {
        set conditions [dict get $field when]
        if {![dict exists $conditions $selector] || $value in [dict get $conditions $selector]} {
            dict set fields [dict get $field name] $field
        }
    }
    return $fields
}

# The old type of a layout's field.
proc ::ibis::legacy::TypeOf {field} {
    set size [expr {([dict get $field offset] % 8 + [dict get $field width] + 7) / 8}]
    if {[dict get $field count] > 1} {return [list array $size [dict get $field count]]}
    switch -- [dict get $field type] {
        gid {return gid}
        string {return [list text $size]}
    }
    if {$size > 8} {return [list array 1 $size]}
    expr {$size == 8 ? "wide" : [list integer $size]}
}

# A class's row of the table, with its fields placed.
proc ::ibis::legacy::Compiled {class} {
    variable classes
    variable compiled
    variable shorthand
    if {[dict exists $compiled $class]} {return [dict get $compiled $class]}

    set row [dict get $classes $class]
    set size 0
    if {[set layout [dict get $row -layout]] ne ""} {
        set info [ibis attribute info $layout]
        set size [dict get $info size]
        dict set row id [dict get $info id]
        dict set row start [dict get $info offset]
        set known [LayoutFields $layout [dict get $row -when]]
    }
    set next 0
    dict set row members {}
    dict for {name place} [dict get $row -fields] {
        lassign $place where type
        if {$where eq "+"} {
            set first $next
        } elseif {[string is digit $where]} {
            set first $where
        } else {
            set first [expr {[dict get $known $where offset] / 8}]
            if {$type eq ""} {set type [TypeOf [dict get $known $where]]}
        }
        if {[dict exists $shorthand $type]} {set type [dict get $shorthand $type]}
        set next [expr {$first + [SizeOf $type]}]
        set size [expr {max($size, $next)}]
        dict set row fields $name \
            [list $first [expr {$next - 1}] [lindex $type 0] [lrange $type 1 end]]
        if {[lindex $type 0] in {nested union}} {
            dict lappend row members $name [lindex $type 1] $first
        }
    }
    dict set row size $size
    dict set compiled $class $row
    return $row
}

proc ::ibis::legacy::NewHandle {class} {
    variable serial
    set prefix [dict get [Compiled $class] -prefix]
    if {$prefix eq ""} {return [NewPointer $class]}
    return $prefix:[incr serial]
}

# Gives HANDLE, and a new handle for each structure inside it, a place in OUTERMOST.
proc ::ibis::legacy::AddView {class handle outermost offset} {
    variable views
    set inner {}
    foreach {name member first} [dict get [Compiled $class] members] {
        dict set inner $name [AddView $member [NewHandle $member] $outermost \
            [expr {$offset + $first}]]
    }
    set views($handle) [list $class $outermost $offset $inner]
    return $handle
}

# Makes an outermost object that starts with BYTES.
proc ::ibis::legacy::Allocate {class handle bytes} {
    variable store
    set store($handle) [binary format a[dict get [Compiled $class] size] $bytes]
    AddView $class $handle $handle 0
}

# Gives a class's global object its bytes, unless it has them. Its inner structure, if any, has the
# number before its own.
proc ::ibis::legacy::AllocateGlobal {class} {
    variable globals
    variable serial
    variable store
    set handle [dict get $globals $class]
    if {[info exists store($handle)]} return
    set latest $serial
    if {[scan $handle {%*[a-z]:%d} number] == 1} {set serial [expr {$number - 2}]}
    Allocate $class $handle {}
    set serial $latest
}

proc ::ibis::legacy::RemoveView {handle} {
    variable views
    foreach inner [dict values [lindex $views($handle) 3]] {RemoveView $inner}
    unset views($handle)
}

# Frees an answer of the SA.
proc ::ibis::legacy::Free {class handle} {
    variable globals
    variable store
    if {![info exists store($handle)]} {
        ibis::refuse "$handle is part of a record, and goes when that is deleted"
    }
    if {$handle eq [dict get $globals $class]} {
        ibis::refuse "$handle is a global query object, which cannot be deleted"
    }
    RemoveView $handle
    unset store($handle)
    return
}

# The live handle of CLASS that TEXT names, or empty. A query's result names its first record.
proc ::ibis::legacy::Find {class text} {
    variable globals
    variable views
    if {![info exists views($text)]} {
        if {[scan $text { %[a-z]:%d} prefix number] != 2} return
        scan $text %s text
        # A script may know the handle of a global object without having asked for it.
        if {$number <= 22} {dict for {owner -} $globals {AllocateGlobal $owner}}
        if {![info exists views($text)]} return
    }
    if {[lindex $views($text) 0] eq $class} {return $text}
}

# The bytes of an object, and whatever follows it in the outermost one.
proc ::ibis::legacy::Bytes {handle} {
    variable store
    variable views
    lassign $views($handle) - outermost offset
    string range $store($outermost) $offset end
}

proc ::ibis::legacy::Overwrite {handle first bytes} {
    variable store
    variable views
    lassign $views($handle) - outermost offset
    set store($outermost) [binary format a*@[expr {$offset + $first}]a* $store($outermost) $bytes]
    return
}

proc ::ibis::legacy::Inner {handle name} {
    variable views
    dict get [lindex $views($handle) 3] $name
}

# Returns the field as it now reads, or for a structure the handle that it was copied from.
proc ::ibis::legacy::Write {class handle name text} {
    variable compiled
    lassign [dict get $compiled $class fields $name] first last kind details
    if {$kind eq "nested"} {
        set source [Argument 2 ${class}_${name}_set $details $text]
        Overwrite $handle $first [string range [Bytes $source] 0 $last-$first]
        return $source
    }
    Overwrite $handle $first [Pack_$kind $name $text {*}$details]
    if {$class eq "ibis_opt_t"} UpdateRequests
    Object_$class $handle cget -$name
}

# The handle in the POSITION-th argument of COMMAND.
proc ::ibis::legacy::Argument {position command class text} {
    set handle [Find $class $text]
    if {$handle ne ""} {return $handle}
    regexp {^(?:_[[:xdigit:]]+(?=_))?(.*)} $text -> received
    ibis::refuse "Type error in argument $position of $command. Expected _${class}_p,\
        received [string range [ibis::quote $received] 1 end-1]"
}
