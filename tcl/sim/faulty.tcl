# The faults of the built-in fabric `faulty`: one for each check that `ibis check` can always find.
# ACT runs an action of the simulator. docs/check.md lists them.

namespace eval ::ibis::sim::faulty {}

proc ::ibis::sim::faulty::stage {act} {
    # OpenSM routes around these.
    {*}$act unlink leaf-2-1 4 -nowait
    {*}$act cable leaf-1-0 3 2x
    {*}$act module leaf-2-0 3 -temperature 85
    {*}$act ber spine-3-0 3 -raw 4e-5 -effective 2e-8 -symbol 3e-10

    # These send no trap, so OpenSM learns of them only at its next sweep, and then mends some.
    foreach action {
        {counter leaf-1-1 3 SymbolErrorCounter 120}
        {rate spine-1-1 4 PortRcvErrors 5}
        {agent host-3-1-1 -silent}
        {set host-1-0-1 1 NodeInfo {PortGUID 0xa088c20300a41040}}
        {set host-1-1-0 1 MlnxGeneralInfo {FWMinor 36 FWExtMinor 36 FWExtSubMinor 1010}}
        {set host-1-1-1 1 PortInfo {MasterSMLID 99}}
        {set host-2-0-0 1 PortInfo {MTUCap 1024 NeighborMTU 1024}}
        {set host-2-1-1 1 PortInfo {PortState Init}}
        {set leaf-2-1 2 PortInfo {PortState Init}}
        {set host-3-0-1 1 NodeDescription {NodeString "host-3-0-0 mlx5_0"}}
    } {{*}$act {*}$action}
    {*}$act set host-2-0-1 1 P_KeyTable [list P_Key [list 0xffff 0x8010 {*}[lrepeat 30 0]]]
    {*}$act set host-0-1-1 1 PortInfo [list LID [Lid $act host-0-1-0]]
    Route $act leaf-3-0 host-2-1-0 255
}

proc ::ibis::sim::faulty::Lid {act host} {
    dict get [{*}$act get $host 1 PortInfo] LID
}

proc ::ibis::sim::faulty::Route {act switch host exit} {
    set exits [dict get [{*}$act get $switch 0 LinearForwardingTable] Port]
    {*}$act set $switch 0 LinearForwardingTable [list Port [lset exits [Lid $act $host] $exit]]
}
