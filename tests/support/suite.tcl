# Runs one tcltest file in a scratch directory, and turns its result into an exit status.
# A suite starts with tcltest imported and ibis loaded, and needs no cleanupTests.

set suite [file normalize [lindex $argv 0]]
set argv [lrange $argv 1 end]
set sourceDir $env(IBIS_SOURCE)
set buildDir $env(IBIS_BUILD)
set ibisProgram [file join $buildDir ibis]
# Programs that we did not build run without the sanitizer's runtime.
unset -nocomplain env(LD_PRELOAD)

package require tcltest 2.5
namespace import tcltest::*
package require ibis

# Sources tests/support/NAME.tcl.
proc support {name} {
    uplevel #0 [list source [file join $::sourceDir tests support $name.tcl]]
}

# The -errorcode and message of a script that must fail.
proc failure {script} {
    if {![catch {uplevel 1 $script} message options]} {return [list "no error" $message]}
    list [dict get $options -errorcode] $message
}

# Results without their latencies, which differ from run to run.
proc untimed {results} {
    lmap result $results {dict remove $result latency}
}

set scratch [exec mktemp -d]
cd $scratch
configure -tmpdir $scratch {*}$argv
set broken [catch {source -encoding utf-8 $suite}]
if {$broken} {puts stderr $errorInfo}
cd /
file delete -force $scratch

# A test skipped by a constraint counts as failed: a missing tool must not pass.
set failed [expr {$tcltest::numTests(Failed) + $broken}]
if {![llength $argv]} {incr failed $tcltest::numTests(Skipped)}
puts "[file tail $suite]: $tcltest::numTests(Passed) tests passed, $failed failed"
exit [expr {$failed > 0 || $tcltest::numTests(Passed) == 0}]
