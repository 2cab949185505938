# The simulator's OpenSM: told to sweep through its console, and followed through its log.

package require ibis::sim::process

namespace eval ::ibis::sim::opensm {
    namespace path ::ibis::sim

    # Nothing comes from /etc/opensm or goes to /var. It sweeps on a trap or when asked, so that
    # what a script changes stays changed.
    variable settings {
        console local                  sweep_interval 0
        log_file log                   force_log_flush TRUE
        log_max_size 64                per_module_logging_file modules
        dump_files_dir .               fsync_high_avail_files FALSE
        partition_config_file absent   qos_policy_file absent
        prefix_routes_file absent      torus_config absent
    }
    # Makes it log where sweeps begin and end.
    variable modules "osm_state_mgr.c 0x04\n"
    variable marks [join {
        "INITIATING HEAVY" "LIGHT SWEEP COMPLETE" "SUBNET UP" "SM PORT DOWN" "ENTERING STANDBY"
        "ERRORS DURING"
    } |]
    # The directories of those whose own port was down at the last sweep, as keys.
    variable cutOff {}
}

# Starts OpenSM at the node ID, and returns once it has configured the fabric.
proc ::ibis::sim::opensm::start {engine id options extraSettings} {
    variable settings
    variable modules
    set program [process::need opensm opensm]
    dict for {name node} [dict get $engine nodes] {
        if {[dict get $node ports] > 254} {
            ibis::refuse "OpenSM cannot count the 255 ports of [ibis::quote $name];\
                give it 254, or use --no-sm"
        }
    }
    set config ""
    dict for {name value} [dict merge $settings [dict filter $engine key lmc] $extraSettings] {
        append config "$name $value\n"
    }
    set variables [dict replace [engine $engine environment $id] OSM_TMP_DIR . OSM_CACHE_DIR .]
    # libumad2sim leaves each MAD's P_Key index as the heap had it, and OpenSM knows a subscriber by
    # that too. With these, malloc returns zeros.
    dict set variables GLIBC_TUNABLES glibc.malloc.tcache_count=0:glibc.malloc.perturb=255
    set preload [dict get $variables LD_PRELOAD]
    if {[dict exists $variables IBSIM_SOCKNAME]} {
        # By its name alone, since the loader splits LD_PRELOAD at spaces.
        dict append variables LD_PRELOAD :libstrays.so
        dict set variables LD_LIBRARY_PATH [join [list $::ibis::directory {*}[dict values [array get ::env LD_LIBRARY_PATH]]] :]
    }
    # Its console takes one line each time that it wakes, and would leave a second in stdio's buffer.
    set opensm [process::start $variables [list stdbuf -i0 $program --config config {*}$options] \
        [list config [encoding convertto utf-8 $config] modules $modules log ""]]
    dict set opensm name opensm
    dict set opensm patience [dict get $engine patience]
    dict set opensm preload $preload
    try {
        Follow $opensm 0 {}
        TakeLateTraps $engine $opensm
    } on error {message options} {
        stop $engine $opensm
        return -options $options $message
    }
    return $opensm
}

proc ::ibis::sim::opensm::stop {engine opensm} {
    variable cutOff
    dict unset cutOff [dict get $opensm directory]
    process::stop $opensm
    # This clears its IsSM bit. After Ctrl-C or ibsim's death there is nothing left to keep tidy.
    catch {engine $engine settle}
    return
}

# Returns when OpenSM has seen the fabric as it is now, and has come to rest.
proc ::ibis::sim::opensm::sweep {engine opensm} {
    Follow $opensm end "resweep heavy"
    TakeLateTraps $engine $opensm
}

# A trap that was lost comes again a second later. Its sweep would undo what the script set meanwhile.
proc ::ibis::sim::opensm::TakeLateTraps {engine opensm} {
    variable cutOff
    if {![dict exists $cutOff [dict get $opensm directory]] && [engine $engine hurry]} {Follow $opensm end "resweep heavy"}
}

# A trap may start sweeps of its own, before or after ours. They run one at a time, so a light
# sweep that finds nothing to do shows that they are over. A fabric with no switch has no light
# sweeps, and one that loses SMPs may never come up: hence the two limits.
proc ::ibis::sim::opensm::Follow {opensm from request} {
    variable cutOff
    set directory [dict get $opensm directory]
    set log [open [file join $directory log]]
    try {
        if {$from eq "end"} {seek $log 0 end}
        if {$request ne ""} {process::tell $opensm $request}
        Await $opensm $log {INITIATING*}
        # It says only once that its own port is down. After that, only the next sweep shows the end of one.
        set asked [dict exists $cutOff $directory]
        if {$asked} {process::tell $opensm "resweep light"}
        set attempts [set successes 0]
        while {$attempts < 10} {
            set mark [Await $opensm $log *]
            if {$mark eq "SM PORT DOWN" || $asked && $mark eq "INITIATING HEAVY"} {
                dict set cutOff $directory {}
                return
            }
            dict unset cutOff $directory
            switch -glob -- $mark {
                INITIATING* {incr attempts}
                ERRORS* {process::tell $opensm "resweep heavy"}
                "SUBNET UP" {
                    if {[incr successes] == 3} return
                    if {!$asked} {process::tell $opensm "resweep light"}
                }
                default return
            }
            set asked 0
        }
        ibis::warn "the simulator's OpenSM could not configure the whole fabric"
    } finally {
        close $log
    }
    return
}

# Reads the log up to the next mark that matches PATTERN.
proc ::ibis::sim::opensm::Await {opensm log pattern} {
    set mark ""
    if {![process::await $opensm [dict get $opensm patience] {
        string length [set mark [NextMark $log $pattern]]
    }]} {
        fail [Obituary $opensm $output]
    }
    return $mark
}

proc ::ibis::sim::opensm::NextMark {log pattern} {
    variable marks
    while {[set start [tell $log]; gets $log line] >= 0} {
        if {[eof $log]} {
            # Half a line: read it again when it is whole.
            seek $log $start
            break
        }
        if {[regexp "\\* ($marks)" $line - mark] && [string match $pattern $mark]} {return $mark}
    }
    return
}

proc ::ibis::sim::opensm::Obituary {opensm output} {
    set errors [process::lastLines $opensm errors]
    set log [process::lastLines $opensm log]
    set log [lmap line [lsearch -all -inline $log "*ERR*"] {regsub {^.*?-> } $line ""}]
    set said [concat $errors $log \
        [lmap line [lrange [split [string trim $output] \n] end-1 end] {ibis::format::text $line}]]
    set cause [join [lrange [lsearch -all -inline -not $said ""] 0 3] "; "]
    if {[regexp {LD_PRELOAD|No local ports} "$errors $output"]} {
        return "the simulator's OpenSM did not attach through [dict get $opensm preload],\
            and is barred from real ports: $cause"
    }
    if {[regexp -nocase {duplicate\w* (port )?GUID} $cause]} {
        return "the simulator's OpenSM cannot manage ports that share a GUID, as an XDR adapter's planes do:\
            use --no-sm, and `ibis bringup` for LIDs; it said: $cause"
    }
    return "the simulator's OpenSM has ended: $cause"
}
