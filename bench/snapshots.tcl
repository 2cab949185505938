# The measurements of snapshots, on the fabric of -topology.

package require ibis::fabric::files

proc ::bench::megabytes {path} {
    format "%.1f MB" [expr {[file size $path] / 1048576.0}]
}

bench::row snapshot {
    heading "A snapshot of [llength [[fabric $::topology -once] nodes]] nodes, bare ibsim"
    set results [race [list \
        "snapshot" [list {*}[direct] snapshot s.json.gz] \
        "snapshot -without SLtoVLMappingTable" [list {*}[direct] snapshot less.json.gz -without SLtoVLMappingTable] \
        "load" [list $ibis load s.json.gz] \
        "load, and save unpacked" [list $ibis load s.json.gz -save s.json] \
        "--from, one Get" [list $ibis --from s.json.gz get NodeInfo -dr 0]]]
    times $results
    line "size, packed" [megabytes s.json.gz]
    line "size, unpacked" [megabytes s.json]
}

bench::row diff {
    heading "Compare two files of [llength [[fabric $::topology -once] nodes]] nodes"
    foreach name {a b} {once [list {*}[direct] snapshot $name.json.gz]}
    set text [dict get [once [list $ibis load a.json.gz]] output]
    ibis::files::save a.topo $text
    ibis::files::save b.topo [regsub -all -line {\d+x[A-Z]DR\d*$} $text 1xDDR]
    foreach {what old new} {"two snapshots" a.json.gz b.json.gz  "text, every rate changed" a.topo b.topo} {
        set results [race [list "load, $what" [list $ibis load $old] "diff, $what" [list $ibis diff $old $new]]]
        times $results
        lassign [dict values $results] load diff
        ratio "memory against load" [dict get $diff memory] [dict get $load memory] {<= 4}
    }
}
