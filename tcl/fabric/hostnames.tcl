# The names by which a fabric's nodes are known, and patterns for them.

namespace eval ::ibis::place {
    namespace export fold host hostname words

    variable maxRange 100000
}

# The host's or switch's own name within a description.
proc ::ibis::place::hostname {description} {
    if {[regexp {^\s*MF\d+;([^:]+):} $description - name]
            || [regexp {^Voltaire .* # (\S+)\s*$} $description - name]} {
        return $name
    }
    regexp {\S*} [string trimleft $description] name
    return $name
}

# The names in a fabric that are worth completing: each is one word.
proc ::ibis::place::words {fabric} {
    dict keys [dict get [Index $fabric] short]
}

# Returns a dict. `whole` and `short` lead from a name to node ids: whole names and descriptions, and
# the one-word names within them. `nodes` has each node's name. It is kept in the fabric.
proc ::ibis::place::Index {fabric} {
    upvar #0 [info object namespace $fabric]::placeIndex index
    if {[info exists index] && [dict get $index map] eq $::ibis::names::map} {return $index}
    lassign {} whole short nodes
    foreach node [$fabric nodes] {
        set id [dict get $node id]
        dict set nodes $id [dict get $node name]
        set wholes {}
        set shorts {}
        foreach text [lsort -unique [list [dict get $node name] [dict get $node description]]] {
            lappend wholes [set text [string trim $text " "]] [ibis::format::text $text]
            lappend shorts {*}[ShortNames $text]
        }
        if {[dict get $node name] ne ""} {set wholes [lsearch -all -inline $wholes ?*]}
        foreach name [lsort -unique $wholes] {dict lappend whole $name $id}
        foreach name [lsort -unique $shorts] {dict lappend short $name $id}
    }
    set index [dict create map $::ibis::names::map whole $whole short $short nodes $nodes]
}

# "gpu1.lab mlx5_0" is also gpu1.lab and gpu1, each with or without /mlx5_0.
proc ::ibis::place::ShortNames {text} {
    set host [hostname $text]
    if {$host eq ""} return
    set names [list $host]
    if {[regexp {^([[:alpha:]][-\w]*)\.[[:alpha:]][-\w.]*$} $host - host]} {lappend names $host}
    if {[regexp {^\S+ +([[:alpha:]][-\w]*)$} $text - adapter]} {lappend names {*}[lmap name $names {string cat $name / $adapter}]}
    return $names
}

# The ids of the nodes with this name. A whole name wins over a hostname, and the same letter case
# over another.
proc ::ibis::place::Named {fabric name} {
    set index [Index $fabric]
    set name [string trim $name " "]
    foreach kind {whole short} {
        if {[dict exists $index $kind $name]} {return [dict get $index $kind $name]}
    }
    foreach kind {whole short} {
        set found [Ids $index $kind [lsearch -all -inline -exact -nocase [dict keys [dict get $index $kind]] $name]]
        if {[llength $found]} {return $found}
    }
    # A message cuts a long name short.
    if {[string length $name] == 60 && [string match *... $name]} {
        Ids $index whole [tcl::prefix all [dict keys [dict get $index whole]] [string range $name 0 end-3]]
    }
}

proc ::ibis::place::Ids {index kind names} {
    lsort -unique [concat {*}[lmap name $names {dict get $index $kind $name}]]
}

proc ::ibis::place::IsPattern {word} {
    regexp {[*?]|\[.+\]} $word
}

proc ::ibis::place::Matching {fabric pattern} {
    if {[string length $pattern] > 1024} {ibis::refuse "a pattern has at most 1024 characters"}
    set index [Index $fabric]
    set globs [Globs $pattern]
    if {[llength $globs] * [dict size [dict get $index nodes]] > 20000000} {
        ibis::refuse "[ibis::quote $pattern] has too many numbers to try with * or ?"
    }
    set found {}
    foreach kind {whole short} {
        set names [dict keys [dict get $index $kind]]
        set lowers [lmap name $names {string tolower $name}]
        foreach glob $globs {
            lappend found {*}[Ids $index $kind [lmap at [lsearch -all -glob $lowers $glob] {lindex $names $at}]]
        }
    }
    lsort -unique $found
}

# The patterns of `string match` that one of ours stands for, in lower case. Numbers in brackets are
# a list of hosts, as Slurm writes it: gpu[008-012,020].
proc ::ibis::place::Globs {pattern} {
    variable maxRange
    set globs [list ""]
    foreach {part numbers} [regexp -all -inline {\[(\d+(?:[-,]\d+)+)\]|[^[]+|\[} [string tolower $pattern]] {
        set tails [if {$numbers eq ""} {list $part} else {Numbers $numbers}]
        if {[llength $globs] * [llength $tails] > $maxRange} {
            ibis::refuse "[ibis::quote $pattern] lists more than $maxRange names"
        }
        set globs [concat {*}[lmap glob $globs {lmap tail $tails {string cat $glob $tail}}]]
    }
    return $globs
}

proc ::ibis::place::Numbers {list} {
    variable maxRange
    set numbers {}
    foreach range [split $list ,] {
        if {![regexp {^(\d{1,9})(?:-(\d{1,9}))?$} $range - from to]} {
            ibis::refuse "[ibis::quote $range] is no range of numbers, such as 01-12"
        }
        set last [scan "$to $from" %d]
        for {set number [scan $from %d]} {$number <= $last && [llength $numbers] <= $maxRange} {incr number} {
            lappend numbers [format %0*d [string length $from] $number]
        }
    }
    return $numbers
}

# The host that an adapter's description names. Until its driver has set one, there is only its maker's.
proc ::ibis::place::host {description} {
    if {![ibis::format::isAnonymous $description]} {hostname $description}
}

# Names as patterns that stand for just them: gpu[01-03,07] for four hosts.
proc ::ibis::place::fold {names} {
    set rows [lmap name [lsort -dictionary -unique $names] {
        if {[regexp {^[-\w./]+$} $name]} {regexp -all -inline {\d{1,9}|\D+} $name} else {list $name}
    }]
    for {set at [tcl::mathfunc::max 0 {*}[lmap row $rows {llength $row}]]} {[incr at -1] >= 0} {} {
        set groups {}
        foreach row $rows {
            set number [lindex $row $at]
            if {[llength $row] > 1 && [regexp {^[0-9]+$} $number]} {lset row $at {}} else {set number {}}
            dict lappend groups $row {*}$number
        }
        set rows [lmap {row numbers} $groups {
            if {[llength $numbers]} {lset row $at [Ranges $numbers]} else {set row}
        }]
    }
    lmap row $rows {join $row ""}
}

proc ::ibis::place::Ranges {numbers} {
    if {[llength $numbers] == 1} {return $numbers}
    set runs {}
    foreach number [lsort -dictionary $numbers] {
        lassign [lindex $runs end] from to
        if {$from ne "" && $number eq [format %0*d [string length $from] [expr {[scan $to %d] + 1}]]} {
            lset runs end 1 $number
        } else {
            lappend runs [list $number $number]
        }
    }
    return \[[join [lmap run $runs {join [lsort -dictionary -unique $run] -}] ,]\]
}
