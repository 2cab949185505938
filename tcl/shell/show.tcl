# How the prompt shows the result of a command.

package require ibis::shell::complete
package require ibis::core::report

namespace eval ::ibis::shell::show {
    namespace path ::ibis::shell

    # Method of a fabric -> the columns of the dicts that it lists.
    variable columns {
        nodes {guid type lid ports name route}
        ports {name port lid state physical width speed peer peerport}
        gaps {cause message}
        duplicates {kind value routes}
    }
}

# RESULT for people. CALL is the command's words, if they are known.
proc ::ibis::shell::show::text {call result {form table}} {
    set words [lassign $call command action]
    if {$action eq ""} {
        ibis::format::lines $result
    } elseif {[complete::isPort $command]} {
        ibis::report::text $form $action $result {*}$words
    } elseif {[complete::isSimulator $command]} {
        ibis::report::text table sim $result $action {*}$words
    } elseif {[string match ::ibis::fabric* $command]} {
        Fabric $action $words $result
    } else {
        ibis::format::lines $result
    }
}

proc ::ibis::shell::show::Fabric {method words result} {
    variable columns
    if {$method in {summary node port chassis}} {
        ibis::format::table {} [lmap {key value} $result {list $key $value}]
    } elseif {$method eq "get"} {
        ibis::report::text table get $result {*}$words
    } elseif {$result eq ""} {
        return
    } elseif {$method eq "links"} {
        ibis::format::table {a b state width speed} [lmap link $result {
            dict with link {list [End $a] [End $b] $state $width $speed}
        }]
    } elseif {[dict exists $columns $method]} {
        set keys [dict get $columns $method]
        ibis::format::table $keys [lmap row $result {lmap key $keys {dict get $row $key}}]
    } else {
        ibis::format::lines $result
    }
}

proc ::ibis::shell::show::End {port} {
    return "\"[dict get $port name]\"\[[dict get $port port]\]"
}
