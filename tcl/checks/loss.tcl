# Links that lose packets. A Get crosses a link twice, and crosses every link of its route as well.

namespace eval ::ibis::checks::loss {namespace path {::ibis::checks ::ibis::tool}}

# A route that ends across each link -> the port by which it leaves, and the node that answers.
proc ::ibis::checks::loss::Routes {fabric} {
    set links [$fabric select links -where {node.role ne aggregation peer.node.role ne aggregation}]
    set ends [concat {*}[lmap a $links b [$fabric column peer.ref $links] {list $a $b}]]
    set ways [lmap ref $ends route [$fabric column route $ends] type [$fabric column type $ends] \
            number [$fabric column port $ends] far [$fabric column peer $ends] {
        set isOpen [expr {$route ne "none" && ($type eq "Switch" || $route eq "0")}]
        list [expr {$isOpen ? [llength [split $route ,]] : 64}] $route,$number $ref $far
    }]
    concat {*}[lmap {a b} $ways {
        lassign [expr {[lindex $a 0] <= [lindex $b 0] ? $a : $b}] hops route ref far
        if {$hops < 64} {list $route [list $ref $far]}
    }]
}

# Sends one Get along each route, and returns those that got no answer. A node is asked once at a time,
# so that it has no cause to drop any.
proc ::ibis::checks::loss::Lost {fabric routes chosen} {
    set turns {}
    foreach route $chosen {dict lappend turns [incr asked([lindex [dict get $routes $route] 1])] $route}
    concat {*}[lmap some [dict values $turns] {
        lmap route $some result [batch [$fabric live] "Sending across links" [lmap route $some {
            list get NodeInfo -dr $route -retries 0 -fields NodeType
        }]] {if {[dict get $result status] ne "timeout"} continue; set route}
    }]
}

# The routes by which ROUTE leads, shortest first, with itself.
proc ::ibis::checks::loss::Stages {route} {
    set stage 0
    lmap hop [lrange [split $route ,] 1 end] {append stage , $hop}
}

# Route -> how many Gets were lost and sent, for those that lose two or more of up to a hundred.
proc ::ibis::checks::loss::Confirmed {fabric routes suspects} {
    set losses {}
    for {set sent 1} {$sent <= 100 && [llength $suspects]} {incr sent} {
        foreach route [Lost $fabric $routes $suspects] {dict set losses $route [list [incr lost($route)] 100]}
        set suspects [lmap route $suspects {
            if {![info exists lost($route)] || $lost($route) < 3} {set route} else {
                dict set losses $route [list 3 $sent]
                continue
            }
        }]
    }
    dict filter $losses script {- counts} {expr {[lindex $counts 0] > 1}}
}

ibis::checks::define loss {
    summary "No link loses packets"
    order 20  live 1  cable 1
    settings {{packets count 10 "how many packets cross each link"}}
} {
    if {[dict get $settings packets] eq "off"} {skip "loss.packets is off"}
    set routes [loss::Routes $fabric]
    lassign [list $routes {} {}] sound levels lossy
    for {set sent 0} {$sent < [dict get $settings packets]} {incr sent 2} {
        foreach route [loss::Lost $fabric $routes [dict keys $sound]] {
            dict unset sound $route
            set depth 0
            foreach stage [loss::Stages $route] {dict set levels [incr depth] $stage {}}
        }
    }
    # Whatever lies beyond a lossy link loses packets too, so the nearest links are judged first.
    dict for {- stages} $levels {
        set suspects [lmap route [dict keys $stages] {
            if {![dict exists $routes $route] || 1 in [lmap stage [loss::Stages $route] {dict exists $lossy $stage}]} continue
            set route
        }]
        set lossy [dict merge $lossy [loss::Confirmed $fabric $routes $suspects]]
    }
    dict for {route counts} $lossy {
        found error [lindex [dict get $routes $route] 0] "[join $counts " of "] Gets across this link were lost" \
            -like lost -advice "reseat or replace the cable; if it stays, restart the peer"
    }
    string cat [count [dict size $routes] link] ", $sent packets each"
}
