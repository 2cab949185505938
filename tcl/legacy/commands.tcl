# What the old commands' aliases lead to: they check arguments, with the old error texts, and
# pass the values on.

ibis::library api/verbs
ibis::library legacy/storage
ibis::library legacy/session
ibis::library legacy/requests

namespace eval ::ibis::legacy {
    # Parameter -> the command that parses it, given its name and text first.
    variable parsers {
        dr Route  guid Wide  gpio_mask Wide  gpio_data Wide  comp_mask ComponentMask  msg Verbatim
        lid {Integer 0xffff}  lid_list {Integers 0xffff}  num {Integer 0x7fffffff 1}
        port_select {Integer 255}  port_select_list {Integers 255}  portNum {Integer 255}
        inPortNum {Integer 255}  outPortNum {Integer 255}  startPort {Integer 255}
        blockNum {Integer 0xffff}  block {Integer 255}  sn {Integer 0xffff}
        startLid {Integer 0xffff 0xc000}  proxy_join {Integer 1}
        timeout_ms {Integer 0xffffffff}  level {Integer 255}  verbosity {Integer 255}
        address {Integer 0xffffffff}  word {Integer 0xffffffff}  data {Integers 0xffffffff}
        size {Integer 255}  cpu_traget_size {Integer 15}  port_num {Integer 2 1}
        device_id {Integer 255}  rx_mirror {Integer 0xffffffff}  tx_mirror {Integer 0xffffffff}
        last {Integer 0xffffffff}  force {Integer 0xffffffff}  upper_ports {Integer 255}
        vpd_device_selector {Integer 255}  bytes_num {Integer 183}  offset {Integer 0xffff}
        p_data {Integers 255}
    }

    # Method -> its first parameters, and the command that gets the class, handle and values.
    variable methods {
        getByDr {dr {Exchange Get -dr}}    getByLid {lid {Exchange Get -lid}}
        setByDr {dr {Exchange Set -dr}}    setByLid {lid {Exchange Set -lid}}
        trapByDr {dr {Trap -dr}}           trapByLid {lid {Trap -lid}}
        get {comp_mask {AskSa Get}}        getTable {comp_mask {AskSa GetTable}}
        set {comp_mask {AskSa Set}}        del {comp_mask {AskSa Delete}}
        delete {{} Free}                   obj_delete {{} Free}
        proxy_join_get {{} ProxyJoin}      proxy_join_set {proxy_join ProxyJoin}
    }

    # The functions that work before a port is bound, and the stage that they need.
    variable early {
        ibis_init new  ibis_exit new  ibis_get_port new  ibis_set_verbosity new
        ibis_set_transaction_timeout new  ibis_get_local_ports_info ready  ibis_set_port ready
    }
}

ibis::library legacy/mads
ibis::library legacy/sa

proc ::ibis::legacy::Verbatim {name text} {
    return $text
}

proc ::ibis::legacy::WrongCount {command args} {
    ibis::refuse "Wrong # args. [join [list $command {*}$args]] "
}

proc ::ibis::legacy::Parse {parameters words} {
    variable parsers
    lmap parameter $parameters word $words {
        set parts [split $parameter :]
        set limits [lassign [dict get $parsers [lindex $parts end]] parser]
        $parser [lindex $parts 0] $word {*}$limits
    }
}

# The handle that a flat command was given, once the session allows its use.
proc ::ibis::legacy::Self {class suffix text} {
    set handle [Argument 1 ${class}_$suffix $class $text]
    if {$class ne "ibis_opt_t"} {Require bound}
    return $handle
}

proc ::ibis::legacy::Get {class field args} {
    if {[llength $args] != 1} {WrongCount ${class}_${field}_get "{ $class * }"}
    Read $class [Self $class ${field}_get [lindex $args 0]] $field
}

proc ::ibis::legacy::Set {class field args} {
    if {[llength $args] != 2} {WrongCount ${class}_${field}_set "{ $class * }" value}
    Write $class [Self $class ${field}_set [lindex $args 0]] $field [lindex $args 1]
}

proc ::ibis::legacy::Call {class method args} {
    variable methods
    set row [Compiled $class]
    # Where obj_delete frees a record, delete goes to the SA.
    set remote [expr {$method eq "delete" && "obj_delete" in [dict get $row -methods]}]
    lassign [dict get $methods [expr {$remote ? "del" : $method}]] parameters command
    if {![dict get $row -mask]} {set parameters {}}
    lappend parameters {*}[dict keys [dict get $row -modifier]]
    if {[llength $args] != 1 + [llength $parameters]} {
        WrongCount ${class}_$method "{ $class * }" {*}$parameters
    }
    set handle [Self $class $method [lindex $args 0]]
    {*}$command $class $handle {*}[Parse $parameters [lrange $args 1 end]]
}

proc ::ibis::legacy::Function {name args} {
    variable early
    variable functions
    lassign [dict get $functions $name] library parameters command
    if {[llength $args] != [llength $parameters]} {
        WrongCount $name {*}[regsub -all {:\w+} $parameters {}]
    }
    Require [expr {[dict exists $early $name] ? [dict get $early $name] : "bound"}]
    ibis::library legacy/$library
    set values [Parse $parameters $args]
    if {[lindex $parameters 0] eq "num"} {
        # The count only cuts the lists of targets.
        set values [lassign $values count]
        set values [lmap parameter [lrange $parameters 1 end] value $values {
            if {[string match *_list $parameter]} {First $count $parameter $value} {set value}
        }]
    }
    {*}$command {*}$values
}

proc ::ibis::legacy::First {count name values} {
    if {[llength $values] < $count} {
        ibis::refuse "$name must have $count entries, not [llength $values]"
    }
    lrange $values 0 $count-1
}

# CLASS ?NAME? -this HANDLE
proc ::ibis::legacy::Construct {class args} {
    set at [lsearch -exact [lrange $args 0 1] -this]
    if {$at < 0} {ibis::refuse "No constructor available."}
    if {$at + 1 == [llength $args]} {ibis::refuse "wrong # args."}
    set handle [Find $class [lindex $args $at+1]]
    if {$handle eq ""} {ibis::refuse "Type error. not a $class object."}
    set name [expr {$at == 0 ? $handle : [lindex $args 0]}]
    if {[uplevel 1 [list namespace which -command $name]] ne ""} {
        ibis::refuse "Object name already exists!"
    }
    interp alias {} $name {} ::ibis::legacy::Object $class $handle
    return $name
}

proc ::ibis::legacy::Object {class handle args} {
    set words [lassign $args method]
    set methods [dict get [Compiled $class] -methods]
    if {$method in $methods} {return [Call $class $method $handle {*}$words]}
    foreach {builtin command} {cget Cget dump Dump configure Configure} {
        if {[string length $method] > 1 && [string first $method $builtin] == 0} {
            return [$command $class $handle $words]
        }
    }
    set choices [concat dump cget configure $methods]
    if {![llength $args]} {ibis::refuse "$class methods : { $choices  }"}
    ibis::refuse "Invalid Method. Must be { $choices }"
}

# ibdiagnet reads the fields of a class from the error that holds this text.
proc ::ibis::legacy::Options {names} {
    return "{ [join [lmap name $names {string cat - $name " "}] ""] }"
}

proc ::ibis::legacy::Cget {class handle words} {
    set fields [dict get [Compiled $class] fields]
    if {[llength $words] == 1 && [string index [lindex $words 0] 0] eq "-"} {
        set name [string range [lindex $words 0] 1 end]
        if {[dict exists $fields $name]} {return [Get $class $name $handle]}
        if {$name eq "this"} {return $handle}
    }
    set options [Options [list this {*}[dict keys $fields]]]
    if {[llength $words] != 1} {ibis::refuse $options}
    ibis::refuse "Invalid cget option. Must be $options"
}

proc ::ibis::legacy::Configure {class handle words} {
    set names [dict keys [dict filter [dict get [Compiled $class] fields] script {- field} {
        expr {[lindex $field 2] ne "union"}
    }]]
    while {[llength $words] >= 2} {
        set words [lassign $words option value]
        set name [string range $option 1 end]
        if {[string index $option 0] ne "-" || $name ni $names} {
            ibis::refuse "Invalid configure option. Must be [Options $names]"
        }
        set result [Set $class $name $handle $value]
        if {![llength $words]} {return $result}
    }
    ibis::refuse [Options $names]
}

proc ::ibis::legacy::Dump {class handle words} {
    if {[llength $words]} {ibis::refuse "no parameters are allowed for dump"}
    set row [Compiled $class]
    Self $class dump $handle
    set text ""
    dict for {name field} [dict get $row fields] {
        set value [Read $class $handle $name]
        if {[dict get $row -dump] eq "bare"} {return $value}
        # The text of rows starts with their name already.
        if {[lindex $field 2] ne "rows"} {append text "-$name "}
        append text $value " "
    }
    return $text
}
