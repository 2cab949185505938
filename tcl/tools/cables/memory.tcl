# A module's own memory, through MlnxCableInfo. No read here touches the bytes of its alarms.

namespace eval ::ibis::tool::cables {
    # For each standard, the parts of its memory: the layout, the page, the address and size of each
    # read, and the fields that those hold.
    variable memory {
        SFF-8636 {
            names {SFF8636Page0 0 {130 48 178 42}
                {Connector Length Technology VendorName PartNumber Revision SerialNumber}}
            sensors {SFF8636Page0 0 {22 36} {Temperature Voltage RxPower TxPower}}
            limits {SFF8636Page3 3 {128 4 176 20} {}}
        }
        CMIS {
            names {CMISPage0 0 {129 48 177 36} {Connector Length Technology VendorName PartNumber Revision SerialNumber}}
            sensors {CMISPage0 0 {14 4} {Temperature Voltage}}
            limits {CMISPage2 2 {128 4 176 20} {}}
            lanes {CMISPage17 17 {154 48} {TxPower RxPower}}
        }
    }
    variable headerSize 3
    # CableInfo's refusals that still show that the node has it.
    variable noModule {0x0200 none 0x0300 none 0x0400 unidentified}
    variable firstCopper 0x0a
}

# The modifier under which a fabric holds one read.
proc ::ibis::tool::cables::Window {page address size} {
    expr {$address << 8 | $page << 16 | $size << 24}
}

proc ::ibis::tool::cables::CollectMemory {fabric refs options} {
    variable memory
    set nodes [dict values [$fabric group node.ref $refs]]
    # One port shows whether its node has the attribute at all.
    $fabric collect MlnxCableInfo [lmap ports $nodes {lindex $ports 0}] {*}$options
    set refs [concat {*}[lmap ports $nodes {
        if {[Header $fabric [lindex $ports 0]] eq ""} continue
        set ports
    }]]
    $fabric collect MlnxCableInfo $refs {*}$options
    foreach stage {names {sensors limits lanes}} {
        set readers {}
        foreach ref $refs {
            set header [Header $fabric $ref]
            if {![dict exists $header standard]} continue
            set windows {}
            dict for {name part} [Parts $header [Part $fabric $ref [dict get $memory [dict get $header standard] names]]] {
                lassign $part - page reads
                if {$name in $stage} {foreach {address size} $reads {lappend windows [Window $page $address $size]}}
            }
            if {[llength $windows]} {dict lappend readers $windows $ref}
        }
        dict for {windows ports} $readers {$fabric collect MlnxCableInfo $ports -modifiers $windows {*}$options}
    }
}

# The module's standard, form and whether it has only page 0; or just its type; or nothing.
proc ::ibis::tool::cables::Header {fabric ref} {
    variable memory
    variable noModule
    variable headerSize
    foreach reading [$fabric readings MlnxCableInfo $ref] {
        if {[dict get $reading modifier] != [Window 0 0 $headerSize]} continue
        if {[dict get $reading cause] ne ""} {
            set status [format 0x%04x [expr {([dict get $reading status] eq "" ? 0 : [dict get $reading status]) & 0xff00}]]
            return [if {[dict exists $noModule $status]} {list type [dict get $noModule $status]}]
        }
        set bytes [binary format a256 [Data [dict get $reading bytes] $headerSize]]
        dict for {standard parts} $memory {
            set fields [ibis attribute decode [lindex [dict get $parts names] 0] $bytes -fields {Identifier IsFlat}]
            if {[string is integer [dict get $fields Identifier]]} continue
            return [list standard $standard form [dict get $fields Identifier] flat [dict get $fields IsFlat]]
        }
        return {type unidentified}
    }
}

proc ::ibis::tool::cables::Data {bytes size} {
    string range [binary decode hex [dict get [ibis attribute decode MlnxCableInfo $bytes] Data]] 0 $size-1
}

proc ::ibis::tool::cables::IsCopper {names} {
    variable firstCopper
    set technology [dict get $names Technology]
    expr {$technology eq "Copper" || $technology >= $firstCopper}
}

# The parts that this module has, as far as its NAMES, which may be empty, tell.
proc ::ibis::tool::cables::Parts {header names} {
    variable memory
    set parts [dict get $memory [dict get $header standard]]
    if {$names eq "" || [IsCopper $names]} {return [dict filter $parts key names]}
    if {[dict get $header flat]} {dict filter $parts key names sensors} else {set parts}
}

# The fields of one part, or nothing unless all of it was read.
proc ::ibis::tool::cables::Part {fabric ref part} {
    lassign $part layout page reads fields
    set bytes [binary format x256]
    foreach {address size} $reads {
        set reading [$fabric bytes MlnxCableInfo $ref -modifier [Window $page $address $size]]
        if {$reading eq ""} return
        set bytes [binary format a*@${address}a* $bytes [Data $reading $size]]
    }
    ibis attribute decode $layout $bytes {*}[if {[llength $fields]} {list -fields $fields}]
}

proc ::ibis::tool::cables::FromMemory {fabric ref up} {
    variable memory
    set header [Header $fabric $ref]
    if {![dict exists $header standard]} {return $header}
    set names [Part $fabric $ref [dict get $memory [dict get $header standard] names]]
    if {$names eq ""} return
    set fields [concat {*}[lmap part [dict values [Parts $header $names]] {Part $fabric $ref $part}]]
    set type [expr {[IsCopper $names] ? "copper" : [dict get $names Connector] eq "Fixed" ? "active" : "optical"}]
    # A module that takes any fibre states its reach, which is not the length of a cable.
    if {$type eq "optical"} {dict set fields Length 0}
    Facts $fields $type [dict get $header form] [expr {[dict get $header standard] eq "CMIS"}] 10000.0 $up
}
