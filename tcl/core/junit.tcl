# JUnit's XML, for a tool's checks and for a suite's tests.

package require ibis::core::cells

namespace eval ::ibis::report {
    namespace export junit
}

# docs/writing-tools.md describes the cases.
proc ::ibis::report::junit {suite class cases} {
    set outcomes [lmap case $cases {dict get $case outcome}]
    set totals "tests=\"[llength $cases]\""
    foreach {attribute outcome} {failures failure errors error skipped skipped} {
        append totals " $attribute=\"[llength [lsearch -all -exact $outcomes $outcome]]\""
    }
    set times [concat {*}[lmap case $cases {dict values [dict filter $case key seconds]}]]
    if {[llength $times]} {append totals [format { time="%.6f"} [tcl::mathop::+ {*}$times]]}
    set xml "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites $totals>\n"
    append xml "<testsuite name=\"[ibis::cells::xml $suite]\" $totals>\n"
    foreach case $cases {append xml [TestCase $class $case] \n}
    append xml </testsuite>\n</testsuites>\n
}

proc ::ibis::report::TestCase {class case} {
    dict with case {}
    set xml "<testcase classname=\"[ibis::cells::xml $class]\" name=\"[ibis::cells::xml $name]\""
    if {[info exists seconds]} {append xml [format { time="%.6f"} $seconds]}
    append xml >
    if {$outcome ne ""} {
        if {![info exists message]} {
            set message [lindex $lines 0]
            if {[llength $lines] > 1} {append message "; and [expr {[llength $lines] - 1}] more"}
        }
        append xml "<$outcome message=\"[ibis::cells::xml $message]\">" [XmlLines $lines] </$outcome>
    }
    if {[llength $notes]} {append xml <system-out> [XmlLines $notes] </system-out>}
    append xml </testcase>
}

proc ::ibis::report::XmlLines {lines} {
    join [lmap line $lines {ibis::cells::xml $line}] \n
}
