# Capability bits by name: `ibis attribute capabilities` and `ibis attribute has`.

namespace eval ::ibis::attribute {
    # Owner -> field -> name -> bit.
    variable masks {}
    apply {{} {
        foreach {owner field name bit} [ibis::c::capabilities] {
            dict set ::ibis::attribute::masks $owner $field $name $bit
        }
    }}
}

# Field -> name -> bit, for the masks of OWNER.
proc ::ibis::attribute::Masks {owner} {
    set table $::ibis::attribute::masks
    set name [lsearch -inline -exact -nocase [dict keys $table] $owner]
    if {$name eq ""} {
        ibis::refuse "[ibis::quote $owner] has no named capabilities: must be\
            [ibis::choices [dict keys $table]]"
    }
    dict get $table $name
}

proc ::ibis::attribute::Mask {owner fields field} {
    if {![dict exists [ibis::pairs "the fields" $fields] $field]} {
        ibis::refuse "$field is not among the fields"
    }
    ibis::integer $field [dict get $fields $field] 0 0xffffffff
}

# Whether FIELDS, as read from OWNER, have the named bit.
proc ::ibis::attribute::Has {owner fields name} {
    dict for {field bits} [Masks $owner] {
        set known [lsearch -inline -exact -nocase [dict keys $bits] $name]
        if {$known eq ""} continue
        # A port's second mask lies in bytes that older ports leave undefined.
        if {$field eq "CapabilityMask2" && [string equal -nocase $owner PortInfo]
                && ![Has $owner $fields IsCapabilityMask2Supported]} {return 0}
        return [expr {[Mask $owner $fields $field] >> [dict get $bits $known] & 1}]
    }
    ibis::refuse "$owner has no capability [ibis::quote $name]:\
        `ibis attribute capabilities $owner` lists them"
}

# The names of OWNER's bits: all, or those that are set in the fields given.
proc ::ibis::attribute::Capabilities {owner args} {
    lmap name [dict keys [concat {*}[dict values [Masks $owner]]]] {
        if {[llength $args] && ![Has $owner [lindex $args 0] $name]} continue
        set name
    }
}
