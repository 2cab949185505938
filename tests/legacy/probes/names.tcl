# Every command and constant, and what each command says to a wrong count of arguments.

source [file join [file dirname [info script]] common.tcl]
bind

foreach command [lsort [info commands]] {
    if {![regexp {^(bbm|cc|cr|ib|pm|sac|sm|vs)[A-Z_]|^ibis_} $command]} continue
    catch {$command a b c d e f g h i} message
    # A setter names the C type of its value.
    if {[regexp {^(.*)_set$} $command -> stem] && [llength [info commands ${stem}_get]]} {
        regsub {(\{ \w+ \* \}) .*} $message {\1} message
    }
    puts "$command: $message"
}

# The masks of PortInfo and Service records were wrong; defects.test holds the right ones.
foreach name [lsort [info globals {[Ii][Bb]*}]] {
    puts "$name [expr {[regexp {^IB_(PIR|SR)_} $name] ? "" : [set $name]}]"
}
show {set IBIS_LOG_ERROR 3}
show {unset IBIS_LOG_INFO; list $IBIS_LOG_ERROR $IBIS_LOG_INFO}
