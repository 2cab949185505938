# Node name maps, as infiniband-diags keeps them: a GUID and a name on each line.

ibis::library fabric/files

namespace eval ::ibis::names {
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
    set titles {}
    for {set start 0; set number 1} {$start < [string length $text]} {incr number} {
        set end [string first \n $text $start]
        if {$end < 0} {set end [string length $text]}
        set line [string trim [string range $text $start $end]]
        set start [expr {$end + 1}]
        set where "[ibis::files::label $path]: line $number: "
        if {$line eq "" || [string index $line 0] eq "#"} continue
        if {![dict size $map] && ![regexp -nocase {0x[[:xdigit:]]|^\d+\s*"} $line]} {
            lappend titles $where
            continue
        }
        lassign [ibis::files::blaming $where {Entry $line}] guid name
        if {$name ne "" && ![dict exists $map $guid]} {dict set map $guid $name}
    }
    if {![dict size $map] && [llength $titles]} {
        ibis::refuse "[lindex $titles 0]expected a GUID such as 0x0002c90300000001, then a name"
    }
    return $map
}

proc ::ibis::names::Entry {line} {
    variable maxLine
    if {[string length $line] > $maxLine} {ibis::refuse "longer than $maxLine characters"}
    if {![regexp -nocase {^(0x[[:xdigit:]]+|\d+)(?:\s+|(?=["#])|$)(.*)$} $line - guid rest]} {
        ibis::refuse "expected a GUID such as 0x0002c90300000001, not [ibis::quote $line]"
    }
    if {[string index $rest 0] ne "\""} {
        set name [string trim [lindex [split $rest #] 0]]
    } elseif {![regexp {^"([^"]*)"} $rest - name]} {
        ibis::refuse "the name has no closing quote"
    }
    list [Spell [string tolower $guid]] [ibis::format::text $name]
}
