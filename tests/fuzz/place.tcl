# The input is a place. What it selects must be found again by its printed name.

source [file dirname [info script]]/common.tcl
package require ibis::fabric::places

proc fuzz {input} {
    withFile $input {
        set nodes [ibis::place::nodes $::fabric [list [encoding convertfrom utf-8 $input]]]
        dict for {id numbers} $nodes {
            set place [ibis::place::spell $::fabric $id [lindex $numbers 0]]
            if {[catch {ibis::place::nodes $::fabric [list $place]} again] || ![dict exists $again $id]} {
                error "$place does not lead back to $id: $again"
            }
        }
        return $nodes
    }
}
