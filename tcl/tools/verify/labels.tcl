# The labels on panels. A label names a part of a device, which is a blade, a chip or an adapter,
# and then a port by one or more numbers.

package require ibis::fabric::places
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
    if {[regexp {[^ -~]} $text]} {RefuseLabel $label}
    if {[regexp {^\d(\.\d{1,15})?e\+0?[0-2]$} $text]} {set text [format %g $text]}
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
        if {$text ne "" && !([regexp {[a-z]} $text] && [regexp {\d} $text])} {RefuseLabel $label}
        lassign [list $text] part numbers
    }
    list [foldPart $part] [lmap number [split $numbers /] {scan $number %d}]
}

proc ::ibis::tool::verify::RefuseLabel {label} {
    ibis::refuse "[ibis::quote $label] is no port; a port looks like 3, P3, Port 3/1, L2/P3 or mlx5_0/1"
}

# The port of a switch that the NUMBERS of a label name, or nothing. On a split-ready Quantum a lone
# number is a cage if BYCAGE, and else the port's own number.
proc ::ibis::tool::verify::portOfNumbers {node numbers byCage} {
    set isSplit [expr {[dict get $node ports] in {80 81}}]
    # An XDR switch has two ports in each cage.
    if {[dict get $node ports] in {144 145} && [llength $numbers] == 2 && [lindex $numbers 1] in {1 2}} {
        return [expr {2 * [lindex $numbers 0] - 2 + [lindex $numbers 1]}]
    }
    if {$isSplit && [llength $numbers] == 2 && [lindex $numbers 0] == 1 && [lindex $numbers 1] > 2
            || $isSplit && [llength $numbers] == 1 && $byCage} {
        set numbers [list [lindex $numbers end] 1]
    }
    if {[llength $numbers] == 1} {return $numbers}
    try {ibis::place::portOfLabel $node [join $numbers /]} trap {IBIS ARGUMENT} {} {}
}
