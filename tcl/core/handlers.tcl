# `ibis on`: scripts that answer incoming requests, traps and reports.

package require ibis::core::ports
package require ibis::core::attributes
package require ibis::core::events

namespace eval ::ibis::handler {
    # C handle -> {class oui attribute} -> {prefix P services {{class version oui method} ...}}
    variable registered {}
    variable anyAttribute 0x10000
}

lappend ::ibis::port::onClose {apply {handle {dict unset ::ibis::handler::registered $handle}}}

ibis::verb on ibis::handler::On {
    summary "Set, read or remove the handler of incoming requests, traps and reports"
    group scripts
    examples {{% ibis on Perf PortCounters {apply {{request} {list status 0x0c}}}}}
    arguments {CLASS ATTRIBUTE ?PREFIX?}
    options {
        {-methods LIST "the methods to claim; by default those of the attribute"}
        {-version N "the class version"}
        {-oui N "the vendor of classes 0x30 to 0x4f"}
    }
    details "ATTRIBUTE is a name, a number or *. The prefix gets a dict: port class method attribute
modifier modifiers fields mad from. It returns nothing to stay silent, or a dict of
status N, and fields DICT, data BYTES or records LIST."
    complete {apply {args {
        switch -- [llength $args] {
            0 {list SMP SA Perf BM DevMgt CM CC}
            1 {if {![catch {ibis attribute names [lindex $args 0]} names]} {set names}}
        }
    }}}
}

# The class number, attribute id, version, OUI and layout (a name, or empty) that the words mean.
proc ::ibis::handler::subject {given} {
    variable anyAttribute
    set class [ibis::c::class [dict get [ibis::c::class [dict get $given class]] name]]
    set number [dict get $class number]
    set subject [dict create class $number version [dict get $class version] oui 0 layout {} \
        methods {Get Set}]
    set attribute [dict get $given attribute]
    if {$attribute eq "*"} {
        dict set subject id [expr {$anyAttribute}]
    } elseif {[regexp {^\s*[0-9]} $attribute]} {
        dict set subject id [ibis::integer ATTRIBUTE $attribute 0 0xffff]
    } else {
        set layout [ibis::c::layout $attribute]
        if {[dict get $layout name] eq "Notice"} {
            set layout [ibis::c::layout [ibis::events::notice $number [GivenOui $given]]]
        }
        if {$number ni [dict get $layout classes] && [dict get $layout name] ni {ClassPortInfo Notice}} {
            ibis::refuse "[dict get $layout name] is no attribute of class [dict get $class name]"
        }
        set subject [dict merge $subject [dict filter $layout key id oui methods]]
        dict set subject layout [dict get $layout name]
        if {[dict get $layout version]} {dict set subject version [dict get $layout version]}
    }
    # A subnet manager owns Get and Set, so a listener claims only what brings notices.
    if {[dict get $subject id] == 2} {dict set subject methods [expr {$number == 3 ? "Report" : "Trap"}]}
    if {[dict exists $given version]} {
        dict set subject version [ibis::integer -version [dict get $given version] 0 255]
    }
    if {[dict exists $given oui]} {dict set subject oui [GivenOui $given]}
    if {[dict get $class oui] && ![dict get $subject oui]} {
        ibis::refuse "class [format 0x%02x $number] needs -oui"
    }
    dict merge $subject [dict filter $given key methods]
}

proc ::ibis::handler::GivenOui {given} {
    expr {[dict exists $given oui] ? [ibis::integer -oui [dict get $given oui] 0 0xffffff] : 0}
}

proc ::ibis::handler::Services {subject} {
    dict with subject {}
    if {![string is list $methods] || ![llength $methods]} {ibis::refuse "-methods must list methods"}
    set services {}
    foreach method $methods {
        lassign [ibis::c::method $method] number name
        if {$number in {0 7} || $number > 127} {ibis::refuse "$name is not the method of a request"}
        foreach variant [expr {$class == 1 ? {0x01 0x81} : $class}] {
            lappend services [list $variant $version $oui $number]
        }
    }
    return $services
}

proc ::ibis::handler::On {port args} {
    variable registered
    set given [ibis::parse on $args]
    set subject [subject $given]
    set handle [ibis::handle $port]
    set id [dict get $subject id]
    set key [list [dict get $subject class] [dict get $subject oui] $id]
    set old {prefix {} services {}}
    if {[dict exists $registered $handle $key]} {set old [dict get $registered $handle $key]}
    if {![dict exists $given prefix]} {return [dict get $old prefix]}

    set prefix [dict get $given prefix]
    if {![string is list $prefix]} {ibis::refuse "a handler must be a command prefix"}
    set services [expr {[llength $prefix] ? [Services $subject] : {}}]
    try {
        Bind $handle $services $id [list ::ibis::handler::Receive $handle $key]
    } on error {message options} {
        Bind $handle [Without $services [dict get $old services]] $id {}
        return -options $options $message
    }
    Bind $handle [Without [dict get $old services] $services] $id {}
    if {[llength $prefix]} {
        dict set registered $handle $key \
            [list prefix $prefix services $services layout [dict get $subject layout]]
    } elseif {[dict exists $registered $handle]} {
        dict unset registered $handle $key
    }
    return
}

proc ::ibis::handler::Bind {handle services id prefix} {
    foreach service $services {ibis::c::port_on $handle {*}$service $id $prefix}
}

proc ::ibis::handler::Without {items unwanted} {
    lmap item $items {expr {$item in $unwanted ? [continue] : $item}}
}

# The trace of an error ends at the handler, since the calls around it would show the MAD and its key.
proc ::ibis::handler::Receive {handle key direction mad from} {
    try {Answer $handle $key $mad $from} on error {message options} {
        set trace [dict get $options -errorinfo]
        set trace [string range $trace 0 [string last "\n    (\"uplevel\" body" $trace]]
        set trace [string range $trace 0 [string last "\n    invoked from within" $trace]-1]
        if {$trace eq ""} {set trace $message}
        binary scan $mad x1cux14Su class id
        set name [ibis::c::layout_find $class $id [lindex $key 1]]
        if {$name eq ""} {set name [format "attribute 0x%04x" $id]}
        return -code error -errorcode [dict get $options -errorcode] -handler $name \
            -errorinfo "$trace\n    (the handler of $name)" $message
    }
}

proc ::ibis::handler::Answer {handle key mad from} {
    variable registered
    if {![dict exists $registered $handle $key]} return
    set handler [dict get $registered $handle $key]
    binary scan $mad x1cux1cux12Sux2Iu class method id modifier
    set facts [ibis::c::class $class]
    set name [dict get $handler layout]
    if {$name eq ""} {set name [ibis::c::layout_find $class $id [lindex $key 1]]}

    set offset [dict get $facts offset]
    set request [dict create port [dict get $ibis::port::commands $handle] \
        class [dict get $facts name] method [lindex [ibis::c::method $method] 1] attribute $id \
        modifier $modifier modifiers {} fields {} mad $mad from $from]
    if {$name ne ""} {
        set layout [ibis::c::layout $name]
        if {[dict get $layout offset]} {set offset [dict get $layout offset]}
        set fields [ibis::c::decode $name [string range $mad $offset end] {} 0]
        set request [dict replace $request attribute $name fields $fields \
            modifiers [Modifiers $layout $modifier $fields]]
    }
    set answer [uplevel #0 [list {*}[dict get $handler prefix] $request]]
    if {$answer eq "" || ![dict exists $ibis::port::commands $handle]} return

    set end [expr {[dict get $facts offset] + [dict get $facts size] - 1}]
    set table [expr {[dict get $request class] eq "SA" && [dict get $request method] eq "GetTable"}]
    lassign [Payload $answer $name [string range $mad $offset $end] $table] status data recordSize
    if {$recordSize && [dict get $request class] ne "SA"} {
        ibis::refuse "a handler cannot answer with records: only the SA has tables"
    }
    ibis::c::port_respond $handle $mad $from $status $offset $data $recordSize
}

proc ::ibis::handler::Modifiers {layout word fields} {
    set values {}
    foreach modifier [dict get $layout modifiers] {
        dict with modifier {}
        dict set values $name [expr {
            $field ne "" ? [dict get $fields $field] : $word >> $shift & (1 << $width) - 1
        }]
    }
    return $values
}

# The status, data and record size of an answer. DATA is the request's, which may ask for a TABLE.
proc ::ibis::handler::Payload {answer name data table} {
    set status 0
    set recordSize 0
    foreach {key value} [ibis::pairs "a handler's answer" $answer] {
        if {$key in {fields records} && $name eq ""} {
            ibis::refuse "a handler cannot answer with $key: the attribute has no layout"
        }
        switch -- $key {
            status {set status [ibis::integer status $value 0 0xffff]}
            data {set data $value}
            fields {
                set data [ibis::c::encode $name $value $data]
                if {$table} {set data [binary format a[set recordSize [RecordSize $name]] $data]}
            }
            records {
                set recordSize [RecordSize $name]
                set blank [binary format x$recordSize]
                set data [binary format {}]
                foreach record $value {append data [ibis::c::encode $name $record $blank]}
            }
            default {
                ibis::refuse "bad answer [ibis::quote $key]: must be status, fields, data or records"
            }
        }
    }
    list $status $data $recordSize
}

proc ::ibis::handler::RecordSize {name} {
    expr {([dict get [ibis::c::layout $name] size] + 7) / 8 * 8}
}
