# The fabric object's methods that read the live subnet into it.

package require ibis::fabric::object

oo::define ::ibis::Fabric {
    method live {} {return $sender}
    method missed {} {dict keys $missed}

    method attach {port} {
        if {$port eq "::ibis" || $port eq "ibis"} {set port [ibis use]}
        if {$port ne ""} {ibis::handle $port}
        set sender $port
        set checked 0
        return
    }

    method collect {attributes args} {
        set given [ibis::parseWith ?REFS? {{-again} {-keep} {-trust} {-modifiers LIST} {-optional}} $args \
            {$fabric collect ATTRIBUTES ?REFS? ?-again? ?-keep? ?-trust? ?-modifiers LIST? ?-optional?}]
        set options [lmap flag {again keep trust} {if {![dict get $given $flag]} continue; string cat - $flag}]
        if {[llength $options] && $sender eq ""} {ibis::refuse "a saved fabric cannot be read again"}
        if {[dict get $given keep] && [ibis::fabric::snapshotOf $sender] ne ""} {
            ibis::refuse "a snapshot is one moment, so it shows no growth; `ibis diff` compares two"
        }
        if {[dict exists $given modifiers]} {lappend options -modifiers [dict get $given modifiers]}
        set names [lmap attribute $attributes {lindex [ibis::c::fabric_subject $handle $attribute] 0}]
        set doing "Reading [lindex $names 0][if {[llength $names] > 1} {string cat { and more}}]"
        my Collect $doing $options [dict get $given optional] collection {
            foreach name $names {
                if {[dict exists $given refs]} {
                    ibis::c::collection_choose $collection $name [dict get $given refs]
                } else {
                    ibis::c::collection_add_all $collection $name
                }
            }
        }
    }

    method confirm {args} {
        set given [ibis::parseWith ?REFS? {{-optional}} $args {$fabric confirm ?REFS? ?-optional?}]
        if {$sender eq ""} return
        set refs [if {[dict exists $given refs]} {dict get $given refs} else {my select}]
        set gaps [my Collect "Checking the saved fabric" {} [dict get $given optional] collection {
            ibis::c::collection_choose $collection "" $refs
        }]
        # PortInfo shows FDR10 as QDR.
        set refs [my filter $refs {speed eq QDR}]
        lappend refs {*}[my column peer.ref $refs]
        my collect MlnxExtPortInfo [my filter $refs {unreadspeeds eq FDR10 stale eq 0}] -optional
        return $gaps
    }

    # BODY fills the collection in VARIABLE. Returns the gaps.
    method Collect {doing options optional variable body} {
        upvar 1 $variable collection
        set collection [ibis::c::collection_create $handle [concat $options [lrepeat [expr {!$checked}] -recheck]]]
        try {
            uplevel 1 $body
            if {$sender ne ""} {ibis::c::collection_use $collection [set port [ibis::handle $sender]]}
            while {![ibis::c::collection_advance $collection]
                    && ![ibis::c::run $port $collection $::ibis::fabric::progressMs]} {
                ibis::progress "$doing: [ibis::c::collection_answer_count $collection] answers"
            }
            ibis::c::collection_succeeded $collection
            set gaps [ibis::c::collection_gaps $collection]
        } finally {
            ibis::c::collection_free $collection
            ibis::progress ""
        }
        set gaps [lmap gap $gaps {dict set gap message [ibis::format::text [dict get $gap message]]}]
        if {!$optional} {my MissAll [lmap gap $gaps {dict get $gap message}]}
        return $gaps
    }

    # Many nodes that refuse alike have one cause, so they get one warning.
    method MissAll {messages} {
        set kinds [lmap message $messages {regexp -inline {: refused with status .*} $message}]
        foreach kind $kinds {incr counts($kind)}
        foreach message $messages kind $kinds {
            if {$kind eq "" || $counts($kind) <= 3 || [dict exists $missed $message]} {
                my miss $message
                continue
            }
            if {!$quiet && [incr told($kind)] == 1} {
                ibis::warn "$message ([expr {$counts($kind) - 1}] more like it; --json lists all)"
            }
            dict set missed $message 1
        }
    }

    # Adds a gap, and warns of it once.
    method miss {message} {
        if {[dict exists $missed $message]} {
            dict incr missed $message
            return
        }
        set most [expr {$quiet ? -1 : [ibis::fabric::maxWarnings]}]
        if {[dict size $missed] < $most} {ibis::warn $message}
        if {[dict size $missed] == $most} {ibis::warn "there are more gaps; --json lists all"}
        dict set missed $message 1
        return
    }

    # Runs BODY, and returns the gaps that it has met, whether or not they were new.
    method missing {body} {
        set before $missed
        uplevel 1 $body
        dict keys [dict filter $missed script {message count} {
            expr {![dict exists $before $message] || [dict get $before $message] != $count}
        }]
    }
}
