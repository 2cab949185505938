# A tool of your own: TCLLIBPATH=examples/tools ibis --sim lids

package require ibis::core
package require ibis::fabric
package provide ibis::verb::lids 1.0

namespace eval ::lids {}

ibis::verb lids ::lids::run [list options [list $ibis::fabric::option {-switches {} "only switches"}] {*}{
    summary "List the LID of each node, and find those that have none"
    report {
        tables {nodes {{node - string} {name Name string} {type Type string} {lid LID number}}}
        findings findings
        gaps gaps
        checks addressed
    }
}]

proc ::lids::run {port args} {
    set given [ibis::parse lids $args]
    ibis::report::build lids $args report {
        ibis::fabric::using $port $given fabric {
            foreach gap [$fabric gaps] {$report gap [dict get $gap message]}
            set nodes [$fabric nodes [expr {[dict get $given switches] ? "Switch" : ""}]]
        }
        $report add nodes -lists [lmap node $nodes {
            dict with node {list $id $name $type $lid}
        }]
        foreach node $nodes {
            if {[dict get $node lid] != 0} continue
            $report finding addressed error "it has no LID" node [dict get $node id] \
                name [dict get $node name] advice "start a subnet manager"
        }
    }
}
