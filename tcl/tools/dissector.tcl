# The verb `dissector`: the declarations as a table, for dissector.lua to decode MADs by.

package require ibis::core::attributes
package require ibis::fabric::files
package require ibis::tools::dump

namespace eval ::ibis::dissector {
    variable program [file normalize [file join [file dirname [info script]] dissector.lua]]
}

ibis::verb dissector ::ibis::dissector::Verb {
    summary "Write a Wireshark dissector, in Lua, for the declared attributes"
    group traffic
    arguments ?ATTRIBUTE...?
    options {
        {-source SCRIPT "first run this Tcl file, which declares attributes"}
        {-o FILE "save it in this file"}
    }
    examples {
        {ibis dissector -source examples/vendor/thermal.tcl -o ibis.lua  # every attribute}
        {ibis dissector MlnxExtPortInfo -o one.lua  # only this one}
    }
    details "Load it with `tshark -X lua_script:FILE`, or put it in Wireshark's folder of Lua plugins.\
        A field is then a filter such as ibis.portinfo.portstate."
    complete {apply {args {ibis attribute names}}}
}

proc ::ibis::dissector::Verb {port args} {
    variable program
    set given [ibis::parse dissector $args]
    ibis::dump::declare $given
    set names [dict get $given attribute]
    set chosen [llength $names]
    set rows {}
    foreach name [if {$chosen} {set names} else {ibis attribute names}] {
        set info [ibis attribute info $name]
        if {![llength [dict get $info classes]]} {
            ibis::refuse "[dict get $info name] is only a part of other attributes"
        }
        set homes [Homes $info $chosen]
        if {[llength $homes]} {dict set rows [dict get $info name] [Attribute $info $homes]}
    }
    set text "-- Made by `ibis dissector`. Change the declarations, and make it again.\n"
    append text "local attributes = \{\n" [join [dict values $rows] ,\n] "\n\}\n\n" [ibis::files::text $program]
    if {![dict exists $given o]} {return $text}
    ibis::files::save [dict get $given o] $text
    return
}

# Each class in which the attribute is decoded, and where its data starts there. Of several names
# for one attribute, the one that `dump` uses wins, unless the user has CHOSEN.
proc ::ibis::dissector::Homes {info chosen} {
    dict with info {}
    set numbers $classes
    if {1 in $numbers && 129 ni $numbers} {lappend numbers 129}
    lmap number $numbers {
        if {!$chosen && [ibis attribute find $number $id $oui] ne $name} continue
        set class [ibis attribute class $number]
        Table class $number start [expr {[llength $classes] > 1 ? [dict get $class offset] : $offset}] \
            oui [if {[dict get $class oui]} {set oui}] rmpp [Flag [dict get $class rmpp]]
    }
}

proc ::ibis::dissector::Attribute {info homes} {
    dict with info {}
    set parts [lmap modifier $modifiers {
        if {[dict get $modifier field] ne ""} continue
        Table name [Text [dict get $modifier name]] shift [dict get $modifier shift] \
            width [dict get $modifier width]
    }]
    return "  [Table name [Text $name] id $id size $size homes [List $homes] modifiers [List $parts] \
        fields [Fields $info "    "]]"
}

proc ::ibis::dissector::Fields {info indent} {
    set places {}
    List [lmap field [dict get $info fields] {
        dict with field {}
        set conditions [lmap {sibling values} $when {
            Table {*}[dict get $places $sibling] values [List [lmap value $values {Number $value}]]
        }]
        dict set places $name [list offset $offset width $width]
        string cat \n$indent [Table name [Text $name] type [Text $type] offset $offset width $width \
            {*}[if {$count} {list count $count stride $stride}] enum [Constants $enum] \
            flags [Constants $flags] when [if {[llength $conditions]} {List $conditions}] \
            fields [if {$layout ne ""} {Fields [ibis attribute info $layout] "$indent  "}]]
    }]
}

proc ::ibis::dissector::Constants {constants} {
    if {[llength $constants]} {List [lmap {name value} $constants {List [list [Text $name] [Number $value]]}]}
}

# As hexadecimal text, since a number of Lua 5.2 has only 53 bits.
proc ::ibis::dissector::Number {value} {
    format {"%016llx"} $value
}

proc ::ibis::dissector::Flag {truth} {
    if {$truth} {return true}
}

# A declaration's names hold only letters, digits and _-./+, which are plain in a string.
proc ::ibis::dissector::Text {name} {
    return \"$name\"
}

proc ::ibis::dissector::List {items} {
    return "\{[join $items {, }]\}"
}

# Leaves out the keys whose value is empty.
proc ::ibis::dissector::Table {args} {
    List [lmap {key value} $args {
        if {$value eq ""} continue
        string cat $key " = " $value
    }]
}
