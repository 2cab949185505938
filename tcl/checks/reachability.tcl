# Nodes that do not answer. A dead switch is silent behind many ports, which are one finding.

namespace eval ::ibis::checks::reachability {namespace path {::ibis::checks ::ibis::tool}}

# The description of the node behind a port, if the SA still knows it.
proc ::ibis::checks::reachability::NameBehind {fabric ref} {
    lassign [dict values [$fabric columns {lid port} $ref]] lid number
    if {[$fabric live] eq "" || ![isLid $lid]} return
    try {
        set far [dict get [[$fabric live] get LinkRecord [list FromLID $lid FromPort $number]] ToLID]
        dict values [[$fabric live] get NodeRecord [list LID $far] -fields {NodeType NodeGUID NodeString}]
    } trap {IBIS STATUS} {} {}
}

# Groups the silent ports by who is behind them. A key is the words for it, and what tells it from its like.
proc ::ibis::checks::reachability::Owners {fabric refs} {
    set owners {}
    set trunks [trunks $fabric $refs]
    set hasSa [llength [managed $fabric]]
    foreach ref $refs {
        set known {}
        if {$hasSa} {try {set known [NameBehind $fabric $ref]} trap IBIS {} {set hasSa 0}}
        lassign $known type guid description
        dict lappend owners [if {$known ne ""} {
            list [exactLabel [list node $guid name $description]] $guid
        } elseif {$ref in $trunks} {list "what seems to be a switch" {}} else {list "the node behind it" $ref}] $ref
    }
    return $owners
}

ibis::checks::define reachability {
    summary "Every node behind a link answers"
    order 10  local 1
} {
    lassign {} silent partial
    foreach gap [$fabric gaps] {
        dict with gap {}
        if {$node eq "" || $cause in {plane warning interrupted}} continue
        if {$attribute eq "NodeInfo" && $cause eq "timeout"} {
            dict lappend silent [$fabric ref -id $node -port $port] $message
        } else {
            dict lappend partial [$fabric ref -id $node] $message
        }
    }
    dict for {owner refs} [reachability::Owners $fabric [dict keys $silent]] {
        set others [$fabric column label [lrange $refs 1 end]]
        set isProtected [llength [$fabric filter [$fabric column node.ref $refs] {PortInfo.M_KeyProtectBits >= 2}]]
        found error [lindex $refs 0] "the link is up, but [lindex $owner 0] does not answer[if {[llength $others]} {
            string cat " here or behind " [few $others] [if {[lindex $owner 1] eq ""} {string cat "; that may be several switches"}]}]" -over $refs \
            -gaps [concat {*}[lmap ref $refs {dict get $silent $ref}]] -advice [expr {$isProtected
                ? "ports here are protected: give --key-file the subnet manager's guid2mkey"
                : "see whether it is still booting or has another M_Key; if neither, its agent hangs: restart its driver, or the node"}]
    }
    dict for {ref messages} $partial {
        found error $ref "not all of it could be read: [lindex $messages 0]" -node -gaps $messages -like partial \
            -advice "check again; if it stays, look for a wrong M_Key, a lossy link on its route or an agent that hangs"
    }
    set summary [$fabric summary]
    if {[dict get $summary nodes] == 1 && ![dict get $summary links] && ![dict get $summary gaps]} {
        found error fabric "the local port has no link, so no other node was found" -causes {alone no-master} \
            -advice "plug in a cable, or choose another port: `ibis ports` lists them"
    }
    if {[dict get $summary source] ne "walk" && ![dict get $summary gaps]} {skip "a text file does not tell who was silent"}
    count [dict get $summary nodes] node
}
