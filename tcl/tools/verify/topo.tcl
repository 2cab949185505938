# ibdm's topology files, and the .ibnl files that say which chip is behind each port of a panel.

package require ibis::tools::verify::plan

proc ::ibis::tool::verify::TopoCables {lines folder} {
    set systems {}
    set name ""
    set cables [lmap line $lines {
        incr number
        set line [string trim [regsub {(^|\s)#.*} $line ""]]
        if {$line eq ""} continue
        if {[regexp {^([^\s>]*[^\s>-])\s+-(\S*)>\s*(\S+)\s+(\S+)\s+(\S+)$} \
                [regsub -nocase {(-\d+x)?(-[\d.]+G)?->} $line { &}] - label rate farType far farLabel]} {
            if {$name eq ""} {ibis::refuse "line $number: no line `TYPE NAME` stands above this cable"}
            if {![dict exists $systems $far]} {dict set systems $far [list $farType {}]}
            list $number $name $label $far $farLabel [Rate $rate]
        } elseif {[string first > $line] >= 0 || $name ne "" && [regexp {^(\S*/)?P\d+(\s|$)} $line]} {
            ibis::refuse "line $number: expected `PORT -> TYPE NAME PORT`, not [ibis::quote $line]"
        } elseif {[regexp -nocase {^(\S+)\s+(\S+)(?:\s+CFG\s*:(.*))?$} $line - type name options]} {
            dict set systems $name [list $type [regexp -all -inline {[^\s,=]+(?==)|=[^\s,]*} $options]]
            continue
        } elseif {[dict size $systems]} {
            ibis::refuse "line $number: expected `TYPE NAME`, not [ibis::quote $line]"
        } else continue
    }]
    set netlists [Netlists $folder]
    set panels [dict map {name system} $systems {
        if {![info exists made($system)]} {set made($system) [Panel $netlists {*}$system]}
        set made($system)
    }]
    lmap cable $cables {
        foreach at {1 3} {
            lassign [lrange $cable $at $at+1] name label
            if {[dict exists $panels $name $label]} {lset cable $at+1 [dict get $panels $name $label]}
            ibis::files::blaming "line [lindex $cable 0]: " {parseLabel [lindex $cable $at+1]}
        }
        set cable
    }
}

# The lanes and each lane's Gb/s in "4x-25G-", either of which may be empty.
proc ::ibis::tool::verify::Rate {text} {
    lmap pattern {{(?:^|-)(\d{1,2})x} {(?:^|-)(\d{1,3}(?:\.\d+)?)G}} {
        if {[regexp -nocase $pattern $text - number]} {scan $number %f}
    }
}

# Board or system -> its ports -> what is behind each: {chip NAME PORT} or {board TYPE NAME PORT}.
# The names of boards count only within their file, so they begin with its path.
proc ::ibis::tool::verify::Netlists {folder} {
    set folders [if {[info exists ::env(IBDM_IBNL_PATH)]} {split $::env(IBDM_IBNL_PATH) :}]
    if {$folder ne ""} {lappend folders $folder}
    set netlists {}
    foreach path [concat {*}[lmap folder $folders {lsort [glob -nocomplain -types f -directory $folder *.ibnl]}]] {
        lassign {} names behind
        foreach line [split [ibis::files::text $path] \n] {
            set words [regexp -all -inline {\S+} [regsub {#.*} $line ""]]
            switch -- [lindex $words 0] {
                TOPSYSTEM {set names [split [join [lrange $words 1 end] ""] ,]}
                SYSTEM {set names [lmap name [split [join [lrange $words 1 end] ""] ,] {string cat $path: $name}]}
                NODE {set behind [list chip [lindex $words 4]]}
                SUBSYSTEM {set behind [list board $path:[lindex $words 1] [lindex $words 2]]}
                default {
                    if {[llength $words] != 3 || ![string match -*> [lindex $words 1]]} continue
                    foreach name $names {
                        dict set netlists $name [lindex $words 2] [list {*}$behind [lindex $words 0]]
                    }
                }
            }
        }
    }
    return $netlists
}

# Panel label -> a label that names the chip, such as leaf1/U1/P13. OPTIONS choose among boards.
proc ::ibis::tool::verify::Panel {netlists type options} {
    if {![dict exists $netlists $type]} return
    dict map {label behind} [dict get $netlists $type] {
        set prefix ""
        if {[lindex $behind 0] eq "board"} {
            lassign $behind - board name port
            if {[set at [lsearch -exact $options $name]] >= 0} {
                append board : [string range [lindex $options $at+1] 1 end]
            }
            if {![dict exists $netlists $board $port]} continue
            set behind [dict get $netlists $board $port]
            set prefix $name/
        }
        if {[lindex $behind 0] ne "chip"} continue
        string cat $prefix [lindex $behind 1] /P [lindex $behind 2]
    }
}
