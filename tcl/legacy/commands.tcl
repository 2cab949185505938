# What the old commands' aliases lead to. They check arguments, with the old error texts, and pass
# the values on. Each function and class gets a procedure of its own, written from the tables when
# it is first called: looking the tables up at every call would cost more than the MAD.

package require ibis::core
package require ibis::legacy::storage
package require ibis::legacy::requests
package require ibis::legacy::session
package require ibis::legacy::objects
package require ibis::legacy::mads
package require ibis::legacy::sa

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

    # The functions that work before a port is bound, and the stage that they need.
    variable early {
        ibis_init new  ibis_exit new  ibis_get_port new  ibis_set_verbosity new
        ibis_set_transaction_timeout new  ibis_get_local_ports_info ready  ibis_set_port ready
    }
}

proc ::ibis::legacy::Verbatim {name text} {
    return $text
}

proc ::ibis::legacy::WrongCount {command args} {
    ibis::refuse "Wrong # args. [join [list $command {*}$args]] "
}

# Words of Tcl that parse PARAMETERS from $args, starting at index FIRST.
proc ::ibis::legacy::ParsingWords {parameters first} {
    variable parsers
    incr first -1
    lmap parameter $parameters {
        set parts [split $parameter :]
        set limits [lassign [dict get $parsers [lindex $parts end]] parser]
        string cat "\[$parser [lindex $parts 0] \[lindex \$args [incr first]\] $limits\]"
    }
}

proc ::ibis::legacy::MakeFunction {name library parameters command} {
    variable early
    package require ibis::legacy::$library
    set needed [expr {[dict exists $early $name] ? [dict get $early $name] : "bound"}]
    set words [ParsingWords $parameters 0]
    if {[lindex $parameters 0] eq "num"} {
        # The count only cuts the lists of targets.
        set words [lassign $words count]
        set words [lmap parameter [lrange $parameters 1 end] word $words {
            expr {[string match *_list $parameter] ? "\[First $count $parameter $word\]" : $word}
        }]
    }
    proc Function_$name args [format {
        if {[llength $args] != %d} {WrongCount %s %s}
        if {$::ibis::legacy::stage ne "bound"} {Require %s}
        %s %s
    } [llength $parameters] $name [regsub -all {:\w+} $parameters {}] $needed $command [join $words]]
}

proc ::ibis::legacy::First {count name values} {
    if {[llength $values] < $count} {
        ibis::refuse "$name must have $count entries, not [llength $values]"
    }
    lrange $values 0 $count-1
}

proc ::ibis::legacy::Get {class field args} {
    if {[llength $args] != 1} {WrongCount ${class}_${field}_get "{ $class * }"}
    Object_$class [Argument 1 ${class}_${field}_get $class [lindex $args 0]] cget -$field
}

proc ::ibis::legacy::Set {class field args} {
    if {[llength $args] != 2} {WrongCount ${class}_${field}_set "{ $class * }" value}
    set handle [Argument 1 ${class}_${field}_set $class [lindex $args 0]]
    Object_$class $handle configure -$field [lindex $args 1]
}

proc ::ibis::legacy::Call {class method args} {
    set words [lassign $args text]
    set handle [Find $class $text]
    if {$handle ne ""} {return [Object_$class $handle $method {*}$words]}
    if {[llength $args] != 1 + [llength [Parameters $class $method]]} {
        WrongMethodCount $class $method
    }
    Argument 1 ${class}_$method $class $text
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
    interp alias {} $name {} ::ibis::legacy::Object_$class $handle
    return $name
}

namespace eval ::ibis::legacy {
    SetOption single_thread TRUE
    SetOption force_log_flush TRUE
    SetOption log_flags 1
}
