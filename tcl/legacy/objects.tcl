# The procedure behind the objects of a class: cget, configure, dump and its own methods.

namespace eval ::ibis::legacy {
    # Method -> its first parameters, and the command that it calls. Exchange and Trap get a plan
    # and a modifier; the others get the class, the handle and the values.
    variable methods {
        getByDr {dr {Exchange Get -dr}}    getByLid {lid {Exchange Get -lid}}
        setByDr {dr {Exchange Set -dr}}    setByLid {lid {Exchange Set -lid}}
        trapByDr {dr {Trap Trap -dr}}      trapByLid {lid {Trap Trap -lid}}
        get {comp_mask {AskSa Get}}        getTable {comp_mask {AskSa GetTable}}
        set {comp_mask {AskSa Set}}        del {comp_mask {AskSa Delete}}
        delete {{} Free}                   obj_delete {{} Free}
        proxy_join_get {{} ProxyJoin}      proxy_join_set {proxy_join ProxyJoin}
    }
}

proc ::ibis::legacy::MethodRow {class method} {
    variable classes
    variable methods
    # Where obj_delete frees a record, delete goes to the SA.
    set remote [expr {$method eq "delete" && "obj_delete" in [dict get $classes $class -methods]}]
    dict get $methods [expr {$remote ? "del" : $method}]
}

proc ::ibis::legacy::Parameters {class method} {
    variable classes
    if {![dict get $classes $class -mask]} return
    concat [lindex [MethodRow $class $method] 0] [dict keys [dict get $classes $class -modifier]]
}

proc ::ibis::legacy::WrongMethodCount {class method} {
    WrongCount ${class}_$method "{ $class * }" {*}[Parameters $class $method]
}

proc ::ibis::legacy::MakeObject {class} {
    set row [Compiled $class]
    set bytes {[Bytes $handle]}
    if {[dict get $row -object] ne ""} {
        set bytes {$store($handle)}
        AllocateGlobal $class
    }
    set check [expr {$class eq "ibis_opt_t" ? "" : [format {
        if {$stage ne "bound" || ![info exists views($handle)]} {Unusable %s $handle $args}
    } $class]}]

    set readers {}
    set dump ""
    dict for {name field} [dict get $row fields] {
        lassign $field first - kind details
        if {$kind in {nested union}} {
            set view "\[Inner \$handle $name\]"
        } else {
            set view <@$first>[View_$kind $name {*}$details]
        }
        lappend readers -$name [Reader $bytes $view]
        # The text of rows starts with their name already.
        append dump [expr {$kind eq "rows" ? "" : "-$name "}] $view " "
    }
    if {[dict get $row -dump] eq "bare"} {set dump $view}

    set branches [list cget - cge - cg [format {
        if {[llength $args] != 2} {ibis::refuse [Options %1$s cget]}
        if {[lindex $args 1] eq "-this"} {return $handle}
        %2$s
        switch -- [lindex $args 1] %3$s
        ibis::refuse "Invalid cget option. Must be [Options %1$s cget]"
    } $class $check [list $readers]] dump - dum - du [format {
        if {[llength $args] != 1} {ibis::refuse "no parameters are allowed for dump"}
        %s
        %s
    } $check [Reader $bytes $dump]]]
    foreach method [dict get $row -methods] {
        lappend branches $method [format {
            if {[llength $args] != %d} {WrongMethodCount %s %s}
            %s
            %s
        } [expr {1 + [llength [Parameters $class $method]]}] $class $method $check \
            [MethodCall $class $method]]
    }
    lappend branches default [format {
        set method [lindex $args 0]
        if {[string length $method] < 2 || [string first $method configure] != 0} {
            BadMethod %1$s $args
        }
        if {[llength $args] < 3} {ibis::refuse [Options %1$s configure]}
        %2$s
        Configure %1$s $handle [lrange $args 1 end]
    } $class $check]
    proc Object_$class {handle args} [format {
        variable stage
        variable store
        variable views
        switch -- [lindex $args 0] %s
    } [list $branches]]
}

# The script that calls a method with its parsed arguments.
proc ::ibis::legacy::MethodCall {class method} {
    set command [lindex [MethodRow $class $method] 1]
    set words [ParsingWords [Parameters $class $method] 1]
    set details [lassign $command name]
    if {$name ni {Exchange Trap}} {return "$command $class \$handle [join $words]"}

    set words [lassign $words address]
    set parts [lmap word $words {- shift} [dict get [Compiled $class] -modifier] {
        string cat $word << $shift
    }]
    set modifier "\[expr {[join [list 0 {*}$parts] |]}\]"
    if {$class eq "smMftBlock"} {set modifier "\[MulticastModifier [join $words]\]"}
    return "$name [list [Plan {*}$details $class]] \$handle $address $modifier"
}

# Raises the error for a deleted record, or for a session that has no port.
proc ::ibis::legacy::Unusable {class handle words} {
    lassign $words method option
    if {[string match c* $method]} {
        set method [string range $option 1 end][expr {[string match cg* $method] ? "_get" : "_set"}]
    }
    Argument 1 ${class}_$method $class $handle
    Require bound
}

proc ::ibis::legacy::BadMethod {class words} {
    set choices [concat dump cget configure [dict get [Compiled $class] -methods]]
    if {![llength $words]} {ibis::refuse "$class methods : { $choices  }"}
    ibis::refuse "Invalid Method. Must be { $choices }"
}

# ibdiagnet reads the fields of a class from the error that holds this text.
proc ::ibis::legacy::Options {class method} {
    set text [expr {$method eq "cget" ? "-this " : ""}]
    dict for {name field} [dict get [Compiled $class] fields] {
        if {$method eq "cget" || [lindex $field 2] ne "union"} {append text "-$name "}
    }
    return "{ $text }"
}

proc ::ibis::legacy::Configure {class handle words} {
    set fields [dict get [Compiled $class] fields]
    while {[llength $words] >= 2} {
        set words [lassign $words option value]
        set name [string range $option 1 end]
        if {[string index $option 0] ne "-" || ![dict exists $fields $name]
            || [lindex [dict get $fields $name] 2] eq "union"} {
            ibis::refuse "Invalid configure option. Must be [Options $class configure]"
        }
        set result [Write $class $handle $name $value]
        if {![llength $words]} {return $result}
    }
    ibis::refuse [Options $class configure]
}
