# JSON from Tcl values. A Tcl value has no type, so a shape says what it is:
#   string, number, boolean   an empty number or boolean is null
#   name                      an enumeration: a number if unnamed, else a string
#   bytes                     hexadecimal text
#   json                      already JSON
#   integers                  a long array of plain integers, which are not checked
#   {list SHAPE}              an array
#   {dict {KEY SHAPE ...}}    an object; keys not listed take the shape of *, or are strings
#   {flags}                   a list of names, or a number

namespace eval ::ibis::json {
    namespace export decode encode quote
}

# JSON as dicts and lists. null is empty, and booleans are 0 and 1.
proc ::ibis::json::decode {bytes} {
    ibis::c::json_parse $bytes
}

proc ::ibis::json::quote {string} {
    if {[regexp {[^ !#-\[\]-~]} $string]} {
        set string [join [lmap char [split [ibis::format::whole $string] ""] {
            scan $char %c code
            if {$char in {\" \\}} {
                string cat \\ $char
            } elseif {$code > 0xffff} {
                format {\u%04x\u%04x} [expr {0xd7c0 + ($code >> 10)}] [expr {0xdc00 + ($code & 0x3ff)}]
            } elseif {$code < 32 || $code > 126} {
                format {\u%04x} $code
            } else {
                set char
            }
        }] ""]
    }
    return \"$string\"
}

proc ::ibis::json::IsNumber {value} {
    regexp {^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$} $value
}

proc ::ibis::json::encode {shape value} {
    lassign $shape kind inner
    switch -- $kind {
        string {quote $value}
        json {return $value}
        bytes {quote [binary encode hex $value]}
        boolean {expr {$value eq "" ? "null" : $value ? "true" : "false"}}
        number - name {
            if {$value eq ""} {return null}
            if {[IsNumber $value]} {return $value}
            quote $value
        }
        flags {
            if {[IsNumber $value]} {return $value}
            encode {list string} $value
        }
        integers {return "\[[join $value ,]\]"}
        list {return "\[[join [lmap item $value {encode $inner $item}] {, }]\]"}
        dict {
            set other [expr {[dict exists $inner *] ? [dict get $inner *] : "string"}]
            set members [lmap {key item} $value {
                set member [expr {[dict exists $inner $key] ? [dict get $inner $key] : $other}]
                string cat [quote $key] ": " [encode $member $item]
            }]
            return "{[join $members {, }]}"
        }
        default {ibis::refuse "unknown JSON shape [ibis::quote $kind]"}
    }
}
