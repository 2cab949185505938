# ibis equivalents.tcl: prints docs/equivalents.md from the table behind `ibis help tools`.

package require ibis::core::equivalents

puts {# Coming from infiniband-diags and ibdiagnet

This page sets the everyday commands of those tools beside ours. `ibis help perfquery` shows the rows of one tool.

The examples name nodes by LID, as those tools do. ibis takes a hostname, a GUID or a directed route in the same position, with
no option such as `-G` or `-D`, and the port follows a slash. [Places](places.md) has the rules.

| Option there | Here, before the verb |
|---|---|
| `-C mlx5_0 -P 1` | `--ca mlx5_0:1` |
| `-t 500` | `--timeout 500` |
| `-y KEY` | `--mkey KEY`, or `--key-file FILE` |
| `--node-name-map FILE` | The same |

| In place of | Type | For |
|---|---|---|}
foreach row [ibis::equivalents::of] {
    lassign $row theirs ours purpose
    puts "| `$theirs` | `$ours` | [string toupper $purpose 0 0] |"
}
