# The verb `trap`.

package require ibis::core::verbs
package require ibis::core::events

namespace eval ::ibis::traps {
    variable addressOptions {
        {-lid LID "where to send it; by default the subnet manager"}
        {-dr ROUTE "a directed route, for an SMP trap"}
        {-sl N "the service level"}
        {-pkey KEY "the partition"}
        {-gid GID "adds a GRH"}
        {-gidindex N "the local GID to send from"}
        {-hoplimit N "of the GRH"}
        {-class CLASS "the class, if not SMP"}
        {-oui N "the OUI of a class from 0x30 to 0x4f"}
        {-key KEY "the class's key, in place of the port's"}
        {-timeout MS "per try, with -wait"}
        {-retries N "with -wait"}
    }
}

proc ::ibis::traps::Send {port args} {
    variable addressOptions
    set given [dict merge {class SMP oui 0} [ibis::parse trap $args]]
    set notice [ibis::events::notice [dict get $given class] [dict get $given oui]]
    set fields [GivenFields $given]
    set local [$port info]
    set fields [list {*}[Defaults $notice $fields [dict get $local lid]] {*}$fields]
    set data [ibis attribute encode $notice $fields]

    set words [list -method Trap -attribute 0x0002 -data $data]
    if {![dict get $given oui]} {dict unset given oui}
    foreach row $addressOptions {
        set name [string range [lindex $row 0] 1 end]
        if {[dict exists $given $name]} {lappend words -$name [dict get $given $name]}
    }
    if {[dict exists $given to]} {
        lappend words [dict get $given to]
    } elseif {![dict exists $given lid] && ![dict exists $given dr] && ![dict exists $given gid]} {
        if {[dict get $local smlid] == 0} {
            ibis::refuse "this port knows no subnet manager to send the trap to: give -lid or -dr"
        }
        lappend words -lid [dict get $local smlid]
        if {![dict exists $given sl]} {lappend words -sl [dict get $local smsl]}
    }
    if {![dict get $given wait]} {lappend words -noreply}
    $port send {*}$words
    ibis attribute decode $notice $data
}

proc ::ibis::traps::GivenFields {given} {
    set number [dict get $given number]
    if {![dict exists $given fields]} {
        if {[string is list $number] && [llength $number] > 1} {return [ibis::pairs FIELDS $number]}
        dict set given fields {}
    }
    list TrapNumber [ibis::integer "the trap number" $number 0 0xffff] \
        {*}[ibis::pairs FIELDS [dict get $given fields]]
}

# What an agent would fill in, of the fields that this notice has and the user left out.
proc ::ibis::traps::Defaults {notice fields lid} {
    set lower {}
    foreach {name value} $fields {dict set lower [string tolower $name] $value}
    set defaults [dict create IsGeneric 1 IssuerLID $lid]
    if {[dict exists $lower vendorid] || [dict exists $lower deviceid]} {
        dict set defaults IsGeneric 0
    } elseif {[dict exists $lower trapnumber]} {
        set number [ibis::integer TrapNumber [dict get $lower trapnumber] 0 0xffff]
        set defaults [dict merge $defaults [ibis::events::kind $number]]
        if {$notice eq "Notice" && $number in {128 129 130 131 144 145}} {
            dict set defaults LIDADDR $lid
        }
        # The fields that depend on the number come after it.
        set defaults [dict merge [dict create IsGeneric 1 TrapNumber $number] $defaults]
    }
    set known [lmap field [dict get [ibis attribute info $notice] fields] {dict get $field name}]
    dict filter $defaults script {name -} {expr {$name in $known}}
}

ibis::verb trap ibis::traps::Send [list \
    summary "Send one trap" \
    arguments {NUMBER ?FIELDS?} \
    group lab \
    examples {{ibis trap 128  # "a link has changed", to the subnet manager} {ibis trap 144 -to host-0-0-1}} \
    options [list {-to PLACE "where to send it"} {*}$ibis::traps::addressOptions {-wait {} "wait until it is repressed"}] \
    details "FIELDS are those of Notice. Without NUMBER they come first, as for a vendor's notice." \
    print {apply {{notice args} {
        ibis::format::table {} [lmap {name value} $notice {list $name $value}]
    }}} \
    json {apply {{notice args} {ibis::json::encode [ibis::attribute::shape Notice] $notice}}}]
