# Node name maps, as infiniband-diags keeps them: a GUID and a name on each line.

package require ibis::fabric::files

namespace eval ::ibis::names {
    namespace export of use

    # GUID -> name.
    variable map {}
    variable maxLine 1024
}

# Makes this file's names those of all fabrics, present and future. An empty name drops the map.
proc ::ibis::names::use {path} {
    variable map
    set map [if {$path ne ""} {Read $path}]
    if {[info object isa class ::ibis::Fabric]} {
        foreach fabric [info class instances ::ibis::Fabric] {
            ibis::c::fabric_rename [ibis::fabric::handle $fabric] $map
        }
    }
    return
}

proc ::ibis::names::of {guid default} {
    variable map
    if {[dict size $map] && [dict exists $map [set guid [Spell $guid]]]} {
        return [dict get $map $guid]
    }
    return $default
}

proc ::ibis::names::Spell {guid} {
    format 0x%016llx [ibis::integer "a GUID" $guid 0 0xffffffffffffffff]
}

# As in infiniband-diags, the first entry for a GUID wins.
proc ::ibis::names::Read {path} {
    set text [string map {\u00a0 " "} [ibis::files::text $path]]
    if {[string first \0 $text] >= 0} {
        ibis::refuse "[ibis::files::label $path] is not text; save UTF-16 as UTF-8"
    }
    set map {}
    set notes {}
    set count 0
    set label [ibis::files::label $path]
    foreach line [split $text \n] {
        incr number
        set line [string trim $line]
        if {$line eq "" || [string index $line 0] eq "#"} continue
        if {![dict size $map] && ![IsEntry $line]} {
            if {![info exists title]} {set title $number}
            # A title is harmless, but this may be an entry gone wrong.
            if {![regexp {^\d+\s|^\S+\s+"|[[:xdigit:]]{12}} $line]} continue
            set note "no GUID such as 0x0002c90300000001 begins it, so it is left out"
        } else {
            lassign [ibis::files::blaming "$label: line $number: " {Entry $line}] guid name note
            if {$name eq ""} {
                set note "$guid has no name"
            } elseif {![dict exists $map $guid]} {
                dict set map $guid $name
            } elseif {[dict get $map $guid] ne $name} {
                set note "$guid keeps its first name, [ibis::quote [dict get $map $guid]]"
            }
        }
        if {$note ne "" && [incr count] <= $ibis::files::maxNotes} {
            lappend notes "line $number: $note"
        }
    }
    if {![dict size $map] && [info exists title]} {
        ibis::refuse "$label: line $title: expected a GUID such as 0x0002c90300000001, then a name"
    }
    ibis::files::remark $path $notes $count
    return $map
}

proc ::ibis::names::IsEntry {line} {
    regexp -nocase {0x[[:xdigit:]]|^\d+\s*"|^(?:[SHR]-)?[[:xdigit:]:]{12,20}(?:[\s"]|$)} $line
}

# Returns the GUID, the name, and a note if some of the line is left out.
proc ::ibis::names::Entry {line} {
    variable maxLine
    if {[string length $line] > $maxLine} {ibis::refuse "longer than $maxLine characters"}
    regexp {^([^\s"#]*)\s*(.*)$} $line - word rest
    if {![regexp -nocase {^(0x[[:xdigit:]]+|\d+|([SHR]-)?[[:xdigit:]:]{12,19})$} $word]} {
        ibis::refuse "expected a GUID such as 0x0002c90300000001, not [ibis::quote $line]"
    }
    set after ""
    if {[string index $rest 0] ne "\""} {
        set name [string trim [lindex [split $rest #] 0]]
    } elseif {![regexp {^"""([^"]*)"""\s*(.*)} $rest - name after]
            && ![regexp {^"([^"]*)"\s*(.*)} $rest - name after]} {
        ibis::refuse "the name has no closing quote"
    }
    set note [if {[regexp {^[^#]} $after]} {
        string cat "[ibis::quote $after] follows the name, and is left out"
    }]
    list [ibis::guid "a GUID" $word] [ibis::format::text $name] $note
}
