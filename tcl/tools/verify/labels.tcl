# The labels on panels. A label names a part of a device, which is a blade, a chip or an adapter,
# and then a port by one or more numbers.

package require ibis::tools

namespace eval ::ibis::tool::verify {
    namespace path ::ibis::tool
}

# A name as it is compared.
proc ::ibis::tool::verify::fold {text} {
    regsub -all {\s+} [string tolower [string trim $text]] " "
}

# The part of a switch as it is compared: L01/U1 and leaf1/U1 are l1/u1.
proc ::ibis::tool::verify::foldPart {part} {
    regsub -all {(^|/)(?:(l)eaf|(s)pine|([lsu]))0*(?=\d)} [fold $part] {\1\2\3\4}
}

# Returns {PART NUMBERS}, either of which may be empty.
proc ::ibis::tool::verify::parseLabel {label} {
    if {[regexp {^(?:Port |P)?([1-9]\d{0,2})$} $label - number]} {return [list {} $number]}
    set text [string trimleft [fold $label] ']
    if {[regexp {^\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|^\d{4}[-/]\d|^\d\d?[- ][a-z]{3}(-\d+)?$|^[a-z]{3}-\d\d$} $text]
            && ![string match hca-* $text]} {
        ibis::refuse "the port [ibis::quote $label] is a date: a spreadsheet has changed a label such as\
            3/1, so type it as `Port 3/1`"
    }
    set text [regsub -all { ?/ ?} [regsub {^(\d+)[.,]0+$} $text {\1}] /]
    set text [regsub {^blade ?(\d+)[ _]*port ?(\d+)/(\d)} $text {l\1/u\2/\3}]
    set text [regsub {^blade ?(\d+)[ _]*port ?} $text {l\1/}]
    set text [regsub {^(?:port |p)?sw(\d+)p(\d+)$} $text {\1/\2}]
    if {[regexp {^(?:ib ?(?=\d+/))?(?:(?:ib )?port ?|p)?(\d{1,3}(?:/\d{1,3}){0,3})$} $text - numbers]} {
        set part ""
    } elseif {![regexp {^(.*?[a-z][^/:]*?)(?:[/:](?:port ?|p)?| port ?)(\d{1,3}(?:/\d{1,3}){0,2})$} $text - part numbers]} {
        if {$text ne "" && !([regexp {[a-z]} $text] && [regexp {\d} $text])} {
            ibis::refuse "[ibis::quote $label] is no port; a port looks like 3, P3, Port 3/1, L2/P3 or mlx5_0/1"
        }
        lassign [list $text] part numbers
    }
    list [foldPart $part] [lmap number [split $numbers /] {scan $number %d}]
}

# How many ports share a cage, and into how many each may be split. A split-ready switch shows
# every half as a port.
proc ::ibis::tool::verify::Cages {node} {
    switch [format %x [lindex "[dict get $node device] 0" 0]] {
        d2f0 {list 1 [expr {[dict get $node ports] >= 80 ? 2 : 1}]}
        d2f2 {list 2 [expr {[dict get $node ports] >= 128 ? 2 : 1}]}
        d2f4 {list 2 1}
        default {list 1 1}
    }
}

# The port of a switch that the NUMBERS of a label name, or nothing. On a split-ready switch a lone
# number is a cage if BYCAGE, and else the port's own number.
proc ::ibis::tool::verify::portOfNumbers {node numbers byCage} {
    lassign [Cages $node] shared halves
    if {[llength $numbers] == 1 && ($shared == 2 || !$byCage)} {return $numbers}
    # The switch's own software puts the number of the chip, 1, before the cage.
    if {[lindex $numbers 0] == 1 && ([llength $numbers] > $shared + $halves - 1 || [lindex $numbers 1] > 2
            || $shared == 2 && [llength $numbers] == 3 && $halves == 1)} {
        set numbers [lrange $numbers 1 end]
    }
    set numbers [lassign $numbers port]
    if {$shared == 2} {
        set numbers [lassign $numbers side]
        if {$side ni {1 2}} return
        set port [expr {2 * $port - 2 + $side}]
    }
    if {$halves == 2} {
        if {$numbers ni {{} 1 2}} return
        return [expr {2 * $port - 2 + [lindex "$numbers 1" 0]}]
    }
    if {$numbers in {{} 1}} {return $port}
}

# The label on the panel of a switch's port.
proc ::ibis::tool::verify::labelOfPort {node port} {
    lassign [Cages $node] shared halves
    set label ""
    foreach parts [list $halves $shared] {
        if {$parts == 1} continue
        set label /[expr {2 - $port % 2}]$label
        set port [expr {($port + 1) / 2}]
    }
    string cat [expr {$shared * $halves == 4 ? "1/" : ""}] $port $label
}
