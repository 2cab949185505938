# For the suites of the model.

support diags
support program

# A fresh model and a port on it, in `sim` and `p`.
proc freshModel {args} {
    if {[info exists ::p]} {catch {$::p close}}
    if {[info exists ::sim]} {catch {$::sim stop}}
    set ::sim [ibis sim start {*}$args -engine model]
    set ::p [$::sim open]
}

# What a program prints there, whatever its exit status.
proc diag {args} {
    catch {$::sim exec {*}$args > diag.txt 2> diag-errors.txt}
    contents diag.txt
}

# Some of the "name.....value" lines that it prints.
proc diagFields {names args} {
    set values [dotted [diag {*}$args]]
    lmap name $names {dict get $values $name}
}

proc lidOf {node} {
    dict get [$::sim get $node [expr {[string match host* $node]}] PortInfo] LID
}

# The distinct states of all cabled ports, as iblinkinfo sees them.
proc linkStates {} {
    lsort -unique [lmap {- state} [regexp -all -inline {(\w+)/ +LinkUp} [diag iblinkinfo]] {set state}]
}

# What the simulator's OpenSM has logged as errors. It runs in its own directory.
proc opensmErrors {} {
    regexp -all -inline -line {ERR [[:xdigit:]]{4}.*} [opensmFile log]
}

proc opensmFile {name} {
    contents /proc/[dict get [$::sim info] opensm]/cwd/$name
}

proc smState {node} {
    lindex [regexp -inline {SMINFO_(\w+)} [diag -node $node sminfo -D 0]] 1
}

# A second OpenSM, which ends when its channel closes or with us.
proc secondManager {node priority} {
    file mkdir $node
    set config [makeFile "sm_priority $priority\nsminfo_polling_timeout 100\npolling_retry_number 2
log_file $node/log\ndump_files_dir $node" $node/config]
    $::sim exec -node $node env OSM_TMP_DIR=$node OSM_CACHE_DIR=$node opensm --config $config \
        >& /dev/null < /dev/null &
}
