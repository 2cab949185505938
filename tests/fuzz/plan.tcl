# The input is a cabling plan.

source [file dirname [info script]]/common.tcl

proc fuzz {input} {
    withFile $input {
        set result [ibis verify $path -fabric $::fabric]
        if {[dict get $result right] > 3} {error "more cables are right than there are"}
        lsort -unique [lmap row [concat [dict get $result cables] [dict get $result findings]] {lindex $row 1}]
    }
}
