# The places that Tab offers. Tab sends nothing, so they come from a file or an earlier discovery.

namespace eval ::ibis::shell::places {
    variable discovered {}
    # The program's options, while bash asks.
    variable given {}
    # Whether the latest completion wanted a place, and knew of none.
    variable lacking 0
}

proc ::ibis::shell::places::learn {fabric} {
    package require ibis::fabric::places
    variable discovered [ibis::place::words $fabric]
}

# Starts a completion.
proc ::ibis::shell::places::offer {options} {
    variable given $options
    variable lacking 0
}

proc ::ibis::shell::places::excuse {} {
    variable lacking
    if {$lacking} {return "(no names are known yet: `ibis discover` finds them)"}
}

# Whether a place may follow the verb's WORDS. VALUE is what the last word takes, if it is an option.
proc ::ibis::shell::places::wanted {verb words value partial} {
    if {[string match -* $partial] || "" in $words} {return 0}
    if {$value ne ""} {return [expr {$value in {PLACE WHERE} || [lindex $words end] eq "-name"}]}
    set arguments [dict get [ibis::declaration $verb] arguments]
    set at [lsearch -regexp $arguments {^\??(PLACE|FROM|TO)\M}]
    # An action may be left out. With nothing typed, a request shows its options.
    expr {$at >= 0 && ([llength $words] >= $at || [lindex $arguments 0] eq "ACTION" && $partial ne "")
        && ($partial ne "" || [llength $words] == $at && [lindex $arguments 0] ni {ATTRIBUTE RECORD}
            || [lindex $arguments [llength $words]] eq "TO")}
}

# The adapters of a host are offered after its slash.
proc ::ibis::shell::places::known {words partial} {
    variable discovered
    variable given
    variable lacking
    package require ibis::fabric::places
    set at [lsearch -exact $words -fabric]
    set file [if {$at >= 0} {lindex $words $at+1} else {
        lindex [dict filter $given key --from --sim --model] 1
    }]
    if {[file isfile $file]} {
        set names [InFile $file]
    } elseif {[llength $discovered]} {
        set names $discovered
    } elseif {[info exists ::ibis::sim::running] && [dict size $::ibis::sim::running]} {
        set names [lmap name [ibis sim nodes] {ibis::place::hostname $name}]
    } else {
        set names {}
    }
    set lacking [expr {![llength $names]}]
    if {[string first / $partial] >= 0} {return $names}
    lsearch -all -inline -not $names */*
}

# A file that cannot be read has no names, and says so when the command runs.
proc ::ibis::shell::places::InFile {path} {
    variable given
    set warning $::ibis::onWarning
    set ::ibis::onWarning {}
    try {
        if {[dict exists $given --node-name-map]} {ibis::names::use [dict get $given --node-name-map]}
        set fabric [ibis::fabric::load $path]
        try {ibis::place::words $fabric} finally {$fabric destroy}
    } trap IBIS {} {} finally {
        set ::ibis::onWarning $warning
    }
}
