# The registry of attributes: `ibis attribute`, and what follows from a layout.

package require ibis::core::verbs

namespace eval ::ibis::attribute {
    namespace export decode describe shape

    variable actions {
        capabilities {{OWNER ?FIELDS?} {}}
        class  {CLASS {}}
        decode {{NAME BYTES} {{-numeric {}} {-fields NAMES {} {}}}}
        define {}
        encode {{NAME FIELDS ?BYTES?} {}}
        find   {{CLASS ID ?OUI?} {}}
        has    {{OWNER FIELDS CAPABILITY} {}}
        info   {NAME {}}
        names  {?CLASS? {}}
    }
}

ibis::verb attribute ibis::attribute::Run {
    summary "Declare, describe, decode or encode an attribute"
    group scripts
    examples {
        {ibis attribute names Perf}
        {ibis attribute info NodeInfo --json}
        {ibis attribute encode NodeInfo {NumPorts 2}}
    }
    arguments {ACTION ?WORD...?}
    details "define NAME -class CLASS -id ID ?-option ...? -fields {{Name OFFSET WIDTH ...} ...}
names ?CLASS?
info NAME
find CLASS ID ?OUI?
class CLASS
decode NAME BYTES ?-numeric? ?-fields NAMES?
encode NAME FIELDS ?BYTES?
capabilities OWNER ?FIELDS?
has OWNER FIELDS CAPABILITY"
    print ibis::attribute::Print
    json ibis::attribute::Json
    complete ibis::attribute::Complete
    bytes ibis::attribute::Bytes
}

proc ::ibis::attribute::Run {port {action {}} args} {
    variable actions
    if {![dict exists $actions $action]} {
        ibis::refuse "bad action [ibis::quote $action]: must be [ibis::choices [dict keys $actions]]"
    }
    if {$action eq "define"} {
        return [ibis::c::layout_define [lindex $args 0] [lrange $args 1 end]]
    }
    lassign [dict get $actions $action] arguments options
    # Bytes may look like an option, and parsing would copy them as text.
    if {$action eq "decode" && [llength $args] >= 2} {
        set given [ibis::parseWith {} $options [lrange $args 2 end] "decode NAME BYTES ?-option ...?"]
        return [ibis::c::decode {*}[lrange $args 0 1] [dict get $given fields] [dict get $given numeric]]
    } elseif {$action eq "encode" && [llength $args] in {2 3}} {
        return [ibis::c::encode {*}[lrange $args 0 1] [lindex $args 2]]
    }
    set given [ibis::parseWith $arguments $options $args "ibis attribute $action $arguments"]
    if {$action in {capabilities has}} {package require ibis::core::capabilities}
    switch -- $action {
        capabilities {Capabilities {*}[dict values $given]}
        has {Has {*}[dict values $given]}
        class {ibis::c::class [dict get $given class]}
        find {
            lassign [list {*}$args 0] class id oui
            ibis::c::layout_find [dict get [ibis::c::class $class] number] $id $oui
        }
        info {Info [dict get $given name]}
        names {Names {*}$args}
    }
}

proc ::ibis::attribute::Info {name} {
    set info [ibis::c::layout $name]
    if {[llength [dict get $info classes]]} {
        set class [ibis::c::class [lindex [dict get $info classes] 0]]
        foreach key {version offset} {
            if {![dict get $info $key]} {dict set info $key [dict get $class $key]}
        }
    }
    return $info
}

proc ::ibis::attribute::Names {args} {
    set names [ibis::c::layout_names]
    if {![llength $args]} {return $names}
    set class [dict get [ibis::c::class [dict get [ibis::c::class {*}$args] name]] number]
    lmap name $names {
        if {$class ni [dict get [ibis::c::layout $name] classes]} continue
        set name
    }
}

proc ::ibis::attribute::decode {name bytes} {
    ibis::c::decode $name $bytes {} 0
}

# The attribute's shape for ibis::json::encode. KEYS may name entries of arrays, as Name.5.
proc ::ibis::attribute::shape {name {keys {}}} {
    set members {}
    foreach field [dict get [ibis::c::layout $name] fields] {
        set shape [switch -- [dict get $field type] {
            integer - hex {expr {[llength [dict get $field flags]] ? "flags" : "name"}}
            layout {shape [dict get $field layout]}
            default {list string}
        }]
        if {[dict get $field count]} {
            foreach entry [lsearch -all -inline $keys [dict get $field name].*] {
                dict set members $entry $shape
            }
            set shape [list list $shape]
        }
        dict set members [dict get $field name] $shape
    }
    list dict $members
}

# The fields as text for people: one a line, and long arrays folded.
proc ::ibis::attribute::describe {name values} {
    ibis::format::table {} [Rows $name $values ""]
}

proc ::ibis::attribute::Rows {name values prefix} {
    foreach field [dict get [ibis::c::layout $name] fields] {
        dict set fields [dict get $field name] $field
    }
    set rows {}
    dict for {key value} $values {
        set field [dict get $fields [lindex [split $key .] 0]]
        set layout [dict get $field layout]
        if {![dict get $field count] || [string match *.* $key]} {
            if {$layout ne ""} {
                lappend rows {*}[Rows $layout $value $prefix$key.]
            } else {
                lappend rows [list $prefix$key [Show $field $value]]
            }
            continue
        }
        set step [expr {$layout ne "" ? 1 : max(1, min(16, 128 / [dict get $field width]))}]
        for {set i 0} {$i < [llength $value]} {incr i $step} {
            set entries [lmap entry [lrange $value $i [expr {$i + $step - 1}]] {Show $field $entry}]
            lappend rows [list $prefix$key.$i [join $entries]]
        }
    }
    return $rows
}

proc ::ibis::attribute::Show {field value} {
    if {[dict get $field type] ne "hex" || ![string is entier -strict $value]} {return $value}
    format 0x%0*llx [expr {([dict get $field width] + 3) / 4}] $value
}

proc ::ibis::attribute::Print {result args} {
    switch -- [lindex $args 0] {
        decode {describe [lindex $args 1] $result}
        encode {binary encode hex $result}
        names - capabilities {join $result \n}
        info {ibis help [dict get $result name]}
        default {ibis::format::text $result}
    }
}

proc ::ibis::attribute::Json {result args} {
    set constants {dict {* number}}
    set row [list dict [list name string type string layout string hiddenby string field string \
        setif string enum $constants flags $constants when {dict {* {list number}}} \
        select {list name} overlay boolean nochange boolean required boolean readonly boolean \
        valid {list number} * number]]
    ibis::json::encode [switch -- [lindex $args 0] {
        decode {shape [lindex $args 1] [dict keys $result]}
        encode {list bytes}
        names - capabilities {list list string}
        has {list boolean}
        class {list dict {name name rmpp boolean oui boolean * number}}
        info {
            list dict [list name string summary string acts boolean noread boolean builtin boolean classes {list number} methods {list name} \
                modifiers [list list $row] fields [list list $row] * number]
        }
        default {list string}
    }] $result
}

proc ::ibis::attribute::Bytes {args} {
    foreach {action at} {decode 2 encode 3} {
        if {[lindex $args 0] ne $action || [llength $args] <= $at} continue
        return [list $at BYTES [list attribute [lindex $args 1]]]
    }
}

proc ::ibis::attribute::Complete {args} {
    variable actions
    switch -- [llength $args] {
        0 {dict keys $actions}
        1 {Names}
    }
}
