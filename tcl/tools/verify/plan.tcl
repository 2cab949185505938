# Reads a cabling plan. Whatever its form, a cable is {LINE DEVICE LABEL DEVICE LABEL ?RATE?}.

package require ibis::tools
package require ibis::tools::verify::labels

namespace eval ::ibis::tool::verify {
    variable maxCables 262144
    variable maxLine 4096
    variable separators [list , \t \; | " "]
    variable deviceWords {device|node|switch|hostname|host|system|server|description|desc|name|guid}
    variable sides {|a|b|z|1|2|from|to|src|dst|source|dest|destination|start|end|local|remote|peer|near|far|left|right}
}

# Returns a dict of `label`, the file's name for messages, `form` and `cables`.
proc ::ibis::tool::verify::readPlan {path} {
    set bytes [ibis::files::read $path]
    set label [ibis::files::label $path]
    if {[IsFabric $bytes]} {return [list label $label form fabric cables [FabricCables $path $bytes]]}
    set text [ibis::files::decode $path $bytes]
    set notes {}
    set plan [ibis::files::blaming "$label: " {parsePlan $text [file dirname $path] notes}]
    ibis::files::remark $path $notes [llength $notes]
    dict set plan label $label
}

# Whether a file is compressed, our JSON, or ibnetdiscover's text.
proc ::ibis::tool::verify::IsFabric {bytes} {
    regexp -nocase {\A\x1f\x8b|"format"\s*:\s*"ibis-fabric"|(?:^|[\r\n])[> \t]*(?:Switch|Ca|Hca)\s+\d+\s+"} \
        [string range $bytes 0 65535]
}

# The cables of a saved fabric, as a plan that was written from it would have them.
proc ::ibis::tool::verify::FabricCables {path bytes} {
    package require ibis::tools::verify::write
    set fabric [ibis::fabric::parse $path $bytes]
    try {
        ibis::fabric::warn $fabric "[ibis::files::label $path]: "
        WithDirectory $fabric directory {lmap cable [Cables $directory csv] {list {} {*}[lrange $cable 0 3]}}
    } finally {
        $fabric destroy
    }
}

proc ::ibis::tool::verify::parsePlan {text folder notesVariable} {
    variable maxCables
    variable maxLine
    upvar 1 $notesVariable notes
    if {[string match PK\x03\x04* $text]} {ibis::refuse "this is a workbook; save its sheet as CSV"}
    if {[string first \0 $text] >= 0} {ibis::refuse "this is not text; save it as CSV in UTF-8"}
    set lines [split [string map {\u00a0 " " \u200b "" \ufeff ""} $text] \n]
    foreach line $lines {
        incr number
        if {[string length $line] > $maxLine} {ibis::refuse "line $number: longer than $maxLine characters"}
    }
    if {[lsearch -regexp $lines {^\s*[^\s#,;]*\d[^\s#,;]*\s*-\S*>\s*\S+\s+\S+\s+[^\s,;]+\s*(#.*)?$}] >= 0} {
        package require ibis::tools::verify::topo
        set plan [dict create form topo cables [TopoCables $lines $folder]]
    } else {
        set plan [dict create form csv cables [CsvCables $lines notes]]
    }
    if {![llength [dict get $plan cables]]} {
        ibis::refuse "no cable was found; a plan has a line such as `leaf-1,3,spine-2,17` for each"
    }
    if {[llength [dict get $plan cables]] > $maxCables} {ibis::refuse "more than $maxCables cables"}
    return $plan
}

proc ::ibis::tool::verify::Cells {line separator} {
    if {$separator eq " "} {regsub {^([^"]*\d)\s+#(\s.*)?$} $line {\1} line}
    if {[string first \" $line] < 0 && $separator ne " "} {
        return [lmap cell [split $line $separator] {string trim $cell}]
    }
    set pattern [string map [list S $separator] {\ *(?:"((?:[^"]|"")*)"\ *|([^S]*))[S]}]
    if {$separator eq " "} {set pattern {(?:"((?:[^"]|"")*)"|(\S+))\s}}
    lmap {- quoted plain} [regexp -all -inline $pattern $line$separator] {
        string trim [string map {\"\" \"} $quoted]$plain
    }
}

# A label, or a place, without the comment after its port. Some switches have such a sign in their descriptions.
proc ::ibis::tool::verify::Uncommented {cell} {
    if {[string first # $cell] > 0} {regsub -nocase {^((?:port ?|p)?\d+|mlx\w+|.*[/:][^/\s]*\d)\s+#(\s.*)?$} $cell {\1} cell}
    return $cell
}

# Joins the lines of a quoted cell, and leaves empty lines in their place to keep the numbers.
proc ::ibis::tool::verify::Records {lines} {
    set open -1
    foreach at [lsearch -all $lines *\"*] {
        set line [lindex $lines $at]
        if {[regexp -all \" $line] % 2 == 0} continue
        # A stray quote, such as an inch's or a ditto mark, must not swallow the cables after it.
        if {$open >= 0 && $at - $open < 16 && [regexp {^((?:[^"]|"")*)" *($|[,;\t|])} $line - inside]
                && [lsearch -regexp [list {*}[lrange $lines $open+1 $at-1] $inside] {[,;\t|].*\d *[,;\t|].*[,;\t|]}] < 0} {
            set joined [join [lrange $lines $open $at]]
            for {set next $open} {$next <= $at} {incr next} {lset lines $next ""}
            lset lines $open $joined
            set open -1
        } elseif {[regexp {^(?!#)(.*[,;\t|] *)?"([^"]|"")*$} $line]} {
            set open $at
        }
    }
    return $lines
}

# The columns of the first device, its port, the second device and its port, if these are headings.
proc ::ibis::tool::verify::Headings {cells {loosely 1}} {
    variable deviceWords
    variable sides
    set headings [lmap cell $cells {regsub -all {^#?\s*fields:|[^a-z0-9]} [string tolower $cell] ""}]
    set ndt {StartDevice StartPort EndDevice EndPort}
    set columns [lmap name $ndt {lsearch -exact $headings [string tolower $name]}]
    if {[llength [lsearch -all $columns -1]] == 1} {
        ibis::refuse "there is no column [lindex $ndt [lsearch $columns -1]]"
    }
    set filled [lsearch -all -inline $headings ?*]
    set half [expr {[llength $filled] / 2}]
    if {$half >= 4 && [lrange $filled 0 $half-1] eq [lrange $filled $half end]
            && [llength [Headings [lrange $filled 0 $half-1] 0]]} RefuseTwoTables
    if {-1 ni $columns} {return $columns}

    lassign {} devices ports
    set at -1
    foreach heading $headings {
        incr at
        if {![regexp "^(?:end)?($sides)(?:side|end)?((?:$deviceWords|hca|ib)*)(port|interface)?(?:number|num|no|label)?($sides)\$" \
            $heading - before device port after] || $heading eq ""} continue
        if {$port ne ""} {
            lappend ports [list $at $before$after $device]
        } elseif {$device ne "" || [regexp {^[a-z]+$} $before$after]} {
            lappend devices [list $at $before$after $device]
        }
    }
    if {$loosely && [llength $ports] < 2 && [llength $devices] >= 2} {
        set ports [lsort -integer -index 0 [concat $ports [LoosePorts $cells [concat $devices $ports] [expr {2 - [llength $ports]}]]]]
    }
    if {[llength $devices] > 2} {set devices [lsearch -all -inline -not -index 2 $devices *guid]}
    if {[llength $devices] != 2 || [llength $ports] > 2} return
    if {![llength $ports] && [regexp {\d} [join $cells]] && [llength $cells] > 2} return
    set columns [list [lindex $devices 0 0] -1 [lindex $devices 1 0] -1]
    foreach port $ports {
        # A port goes with the device of its side's word, or else by position.
        set owners [lsearch -all -exact -index 1 $devices [lindex $port 1]]
        if {[llength $owners] != 1} {set owners [lsearch -all -exact -index 2 $devices [lindex $port 2]]}
        if {[llength $owners] != 1} {
            set owners [expr {[llength $ports] == 2 ? $port ne [lindex $ports 0]
                : [lindex $port 0] > [lindex $devices 1 0]}]
        }
        lset columns [expr {2 * $owners + 1}] [lindex $port 0]
    }
    return $columns
}

proc ::ibis::tool::verify::RefuseTwoTables {} {
    ibis::refuse "two tables stand side by side; put one below the other"
}

# Further headings that speak of a port, such as `Port Index A`, in the form of those that are KNOWN. Without
# them any port would do, and a miswired cable would pass. At most ROOM may be found.
proc ::ibis::tool::verify::LoosePorts {cells known room} {
    variable sides
    set at -1
    set ports [lmap cell $cells {
        set words [regexp -all -inline {[a-z]+|\d+} [string tolower [regsub -all {([a-z])([A-Z])} $cell {\1 \2}]]]
        if {[lsearch -exact -index 0 $known [incr at]] >= 0 || [llength $words] > 4
            || [lsearch -regexp $words {^(ports?|interface|termination|adapter|cage)$}] < 0
            || [lsearch -regexp $words {^(speed|rate|width|type|model|part|state|status|mode|count|guid|lid|serial|firmware|patch|vendor|notes?)$}] >= 0} continue
        list $at [lsearch -inline -regexp $words "^($sides)\$"] {}
    }]
    if {[llength $ports] > $room} {
        ibis::refuse "any of the columns [ibis::choices [lmap port $ports {ibis::quote [lindex $cells [lindex $port 0]]}]] may hold\
            a port: call the right ones `From port` and `To port`"
    }
    return $ports
}

# COLUMNS without the ports that only a loose heading gave, unless the CELLS of the first cable bear those out.
proc ::ibis::tool::verify::Fitting {columns strict cells} {
    concat {*}[lmap {device label} $columns {
        set fits [expr {$label in $strict || [IsUsualLabel [Uncommented [lindex $cells $label]]]
            && ![regexp {[/:]\d+$|\]$} [lindex $cells $device]]}]
        list $device [expr {$fits ? $label : -1}]
    }]
}

# Parts a place such as leaf/3, leaf:3 or "leaf"[3] into its device and its label.
proc ::ibis::tool::verify::SplitPlace {cell} {
    if {[regexp {^"?(.*[^"])"?\[(.+)\]$} $cell - device label]
            || [regexp {^(MF0;[^/]*(?:/[^/]+)?/U\d+)(?:[/:](.+))?$} $cell - device label]
            || [regexp {^([^/]+)/(.+)$} $cell - device label]
            || [regexp {^(.+):([Pp]?\d{1,3})$} $cell - device label]} {
        return [list [string trim $device] [string trim $label]]
    }
    list $cell ""
}

# The columns of a row that has no headings above it, if it is a cable.
proc ::ibis::tool::verify::Guess {cells} {
    set first [lsearch -not -exact $cells ""]
    lassign [lmap cell [lrange $cells $first $first+3] {Uncommented $cell}] a aLabel b bLabel
    if {$b ne "" && "$aLabel$bLabel" ne "" && [IsUsualLabel $aLabel] && [IsUsualLabel $bLabel]
            && [llength $cells] >= $first + 4} {
        return [list $first [incr first] [incr first] [incr first]]
    }
    set labels [lmap cell [list $a $aLabel] {lindex [SplitPlace $cell] 1}]
    if {$aLabel ne "" && $labels ne {{} {}} && [IsUsualLabel [lindex $labels 0]] && [IsUsualLabel [lindex $labels 1]]} {
        return [list $first -1 [incr first] -1]
    }
}

proc ::ibis::tool::verify::IsUsualLabel {label} {
    if {[catch {parseLabel $label} parsed]} {return 0}
    lassign $parsed part numbers
    expr {$label eq "" || [llength $numbers] || [regexp {(^| )(mlx|hca-|ib)\w+$} $part]}
}

# The first line that is as much a cable as line AT with its CELLS, and no title: each of its cells has a digit, and
# one names a device like theirs. It is then read or refused like any other.
proc ::ibis::tool::verify::FirstLike {lines at separator cells} {
    set count [llength [lsearch -all -not -exact $cells ""]]
    set stems [lmap cell $cells {regexp -inline {^[[:alpha:]]\D*(?=\d)} $cell}]
    for {set first 0} {$first < $at} {incr first} {
        set own [lrange [Cells [lindex $lines $first] $separator] 0 3]
        set filled [lsearch -all -inline -not -exact $own ""]
        if {[llength $own] >= min($count, 4) && [llength $filled] > 1 && [lsearch -not -glob $filled {*[0-9]*}] < 0
            && 1 in [lmap cell $filled {expr {[regexp {^[[:alpha:]]\D*(?=\d)} $cell stem] && [list $stem] in $stems}}]} break
    }
    return $first
}

# Finds the headings, or else the first cable. Returns the separator, the columns and the index of
# the first line of cables. Descriptions hold semicolons, so no separator is taken for granted.
proc ::ibis::tool::verify::Layout {lines} {
    variable separators
    set at -1
    foreach line [lrange $lines 0 999] {
        incr at
        set rows [lmap separator $separators {
            if {[string first $separator $line] < 0} continue
            if {$separator eq " " && [regexp {[,\t|]} $line]} continue
            list $separator [Cells $line $separator]
        }]
        set isComment [regexp {^\s*#} $line]
        foreach row $rows {
            if {[lindex $row 0] eq " " && $isComment} continue
            set columns [ibis::files::blaming "line [expr {$at + 1}]: " {Headings [lindex $row 1]}]
            # Any title may have two words such as "switch" and "to".
            if {[lindex $row 0] eq " " && -1 in $columns} continue
            if {[llength $columns]} {return [list [lindex $row 0] $columns [incr at]]}
        }
        if {$isComment} continue
        foreach row $rows {
            if {[lindex $row 0] eq " " && [llength [lindex $row 1]] ni {2 4}} continue
            if {[llength [set columns [Guess [lindex $row 1]]]]} {
                return [list [lindex $row 0] $columns [FirstLike $lines $at {*}$row]]
            }
        }
        foreach row $rows {
            # A title is harmless, but this is a cable gone wrong.
            set filled [lsearch -all -inline -not -exact [lindex $row 1] ""]
            if {[lindex $row 0] ne " " && [llength $filled] >= 3
                    && ([IsUsualLabel [lindex $filled 1]] || [IsUsualLabel [lindex $filled end]])} {
                ibis::refuse "line [expr {$at + 1}]: expected a device, its port, a device and its port,\
                    not [ibis::quote $line]; other columns need headings"
            }
        }
    }
    list , {} [llength $lines]
}

# An end without a port passes on any port. That must not come of a heading that is not known.
proc ::ibis::tool::verify::UnusedPorts {headings cells columns labels} {
    set at -1
    set names [lmap heading $headings cell $cells {
        if {[incr at] in $columns || $cell eq "" || ![IsUsualLabel $cell]
            || [regexp -nocase {length|cable|rack|row|met(re|er)|speed|\mr?u\M|^(#|no\.?|id|number)?$} $heading]} continue
        ibis::quote $heading
    }]
    if {![llength $names]} return
    set advice "if [ibis::choices $names] holds ports, call it `From port` or `To port`"
    if {$labels eq "" && [llength $names] > 1} {ibis::refuse "no column of ports was found; $advice"}
    list "an end has no port, so any will do; $advice"
}

proc ::ibis::tool::verify::AllStartWithSign {lines separator headings bColumn} {
    foreach line [lsearch -all -inline -not -regexp $lines {^[\s"]*#}] {
        set cells [Cells $line $separator]
        if {[lindex $cells $bColumn] ne "" && ![string equal -nocase $cells $headings]} {return 0}
    }
    return 1
}

proc ::ibis::tool::verify::CsvCables {lines notesVariable} {
    upvar 1 $notesVariable notes
    set lines [Records $lines]
    lassign [Layout $lines] separator columns number
    set headings [Cells [lindex $lines $number-1] $separator]
    lassign $columns aColumn aLabelColumn bColumn bLabelColumn
    set isHeaded [expr {$number && [llength $columns] && [Headings $headings] eq $columns}]
    set strict [if {$isHeaded} {Headings $headings 0} else {set columns}]
    for {set at 0} {$at < $number && !$isHeaded} {incr at} {
        if {![regexp {^\s*[[:alpha:]][^\s,;|]*\d[,;|\t]+\s*(\w{1,3}\M(?!-)|[[:alpha:]][^\s,;|]*\d)} [lindex $lines $at]]} continue
        lappend notes "line [expr {$at + 1}]: it is taken for a title, and left out"
    }
    # Where the first column only counts the cables, and each of them starts with #, that is no comment.
    set numbered [expr {0 ni $columns && [AllStartWithSign [lrange $lines $number end] $separator $headings $bColumn]}]
    lmap line [lrange $lines $number end] {
        incr number
        set cells [Cells $line $separator]
        if {[string equal -nocase $cells $headings]} continue
        if {[regexp {^#(?!N/A|[A-Z/0]+[!?])} [lindex $cells 0]]} {
            if {0 in $columns || ![regexp {^#\s?\S*\d\S*$} [lindex $cells 0]] || [lindex $cells $bColumn] eq ""} continue
            if {!$numbered} {
                lappend notes "line $number: it starts with #, so it is left out as a comment"
                continue
            }
        }
        set filled [llength [lsearch -all -not -exact $cells ""]]
        if {$strict ne $columns && $filled > 1} {
            set strict [set columns [Fitting $columns $strict $cells]]
            lassign $columns aColumn aLabelColumn bColumn bLabelColumn
        }
        set row [lmap column $columns {Uncommented [lindex $cells $column]}]
        lassign $row a aLabel b bLabel
        if {$b eq "" && ("$a$aLabel$bLabel" eq "" || [regexp -nocase {^(grand )?(totals?|sum)\M} $a])} continue
        if {$filled > 1 && [llength $cells] <= [tcl::mathfunc::max {*}$columns] && $b ne ""} {
            ibis::refuse "line $number: a cell is missing in [ibis::quote $line]"
        }
        if {$a eq "" || $b eq ""} {
            if {$a eq "" && $aLabel ne "" || $b eq "" && $bLabel ne ""} {
                ibis::refuse "line $number: a port has no device; fill in merged cells"
            }
            lappend notes "line $number: it has only one end, so it is left out"
            continue
        }
        if {$aLabelColumn < 0} {lassign [SplitPlace $a] a aLabel}
        if {$bLabelColumn < 0} {lassign [SplitPlace $b] b bLabel}
        if {$isHeaded && ![info exists doubted] && ($aLabelColumn < 0 && $aLabel eq "" || $bLabelColumn < 0 && $bLabel eq "")} {
            set doubted [ibis::files::blaming "line $number: " {UnusedPorts $headings $cells $columns $aLabel$bLabel}]
            lappend notes {*}[lmap note $doubted {string cat "line $number: " $note}]
        }
        ibis::files::blaming "line $number: " {
            parseLabel $aLabel
            parseLabel $bLabel
            if {!$isHeaded && [regexp {^\{\}( [[:alpha:]]\S*\d \d+){2}$} [lrange $cells $bColumn+2 $bColumn+6]]} RefuseTwoTables
        }
        list $number $a $aLabel $b $bLabel
    }
}
