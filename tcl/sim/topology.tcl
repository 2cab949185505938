# From what a user asks for to the text that ibsim loads.

package require ibis::sim::fabrics
package require ibis::sim::native

namespace eval ::ibis::sim::topology {
    namespace path ::ibis::sim
}

# The one place where a spec, fattree:RADIX?:PODS? or a file's name, becomes ibsim's input. That is
# a dict, whose `files` are names and bytes, with `fabric` among them. See also native::read.
proc ::ibis::sim::topology::input {spec} {
    set row [fabrics::find $spec]
    if {$row ne "" && [string tolower $spec] ni [fabrics::names]} {
        return [list files [list fabric [fabrics::ibsimText $row]]]
    }
    if {$spec ne "-" && (![file exists $spec] || [file isdirectory $spec])} {
        ibis::refuse "no topology file [ibis::quote $spec]: give a file, or fattree:RADIX"
    }
    package require ibis::fabric::twin
    set bytes [ibis::files::read $spec]
    if {[native::recognizes $spec $bytes]} {return [native::read $spec $bytes]}
    try {
        set fabric [ibis::fabric::parse $spec $bytes]
    } trap {IBIS ARGUMENT} {refusal options} {
        # ibsim asks less of a file than `load` does, so it has the last word.
        if {[catch {native::read $spec $bytes} input]} {return -options $options $refusal}
        return [dict set input refusal $refusal]
    }
    unset bytes
    try {set text [ibis::fabric::twin::topology $fabric]} finally {$fabric destroy}
    list files [list fabric [encoding convertto utf-8 $text]]
}

# The nodes of ibsim's text, in order: id -> {type ports description}.
proc ::ibis::sim::topology::nodes {text} {
    set maxNodes $::ibis::sim::fabrics::maxNodes
    set nodes {}
    set module ""
    foreach line [split $text \n] {
        if {[string index $line 0] eq "\[" || [regexp {^module[^"]*"([^"]*)} $line - module]
                || ![regexp {^(Switch|Hca|Ca|Rt) (\d+) "([^"]*)"[^#]*(.*)} $line - type ports id rest]} {
            continue
        }
        if {![regexp {^#\s*"([^"]*)} $rest - description]} {
            regexp {^#?\s*(.*?)(?: (?:enhanced port|base port|lid|lmc) .*)?$} $rest - description
        }
        dict set nodes [native::fullId $module $id] \
            [dict create type $type ports $ports description $description]
    }
    if {[dict size $nodes] > $maxNodes} {
        ibis::refuse "a subnet holds at most $maxNodes nodes, not [dict size $nodes]"
    }
    return $nodes
}
