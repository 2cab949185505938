# The everyday commands of infiniband-diags, ibutils and NVIDIA's tools, each beside ours.

namespace eval ::ibis::equivalents {
    # The tool, its words, ours, and what they are for. The tests run ours.
    variable table {
        ibstat            {}                 {ports}                            "the local ports"
        ibstatus          {}                 {ports}                            "their state"
        ibaddr            {}                 {info}                             "the local LID and GUID"
        ibaddr            {-G GUID}          {query nr 0xa088c20300a41010}      "the LID behind a GUID"
        ibnetdiscover     {}                 {discover}                         "the topology, in the same text"
        ibnetdiscover     {--cache FILE}     {snapshot a.json}                  "save it"
        ibnetdiscover     {--diff FILE}      {diff a.json}                      "what has changed since"
        ibcacheedit       {}                 {load a.json -save b.json}         "ibis saves JSON, which any editor changes"
        ibhosts           {}                 {hosts}                            "the hosts and their adapters"
        ibswitches        {}                 {switches}                         "the switches"
        ibrouters         {}                 {query nr {NodeType Router}}       "the routers"
        ibnodes           {}                 {inventory}                        "every node"
        iblinkinfo        {}                 {links}                            "every link and its rate"
        iblinkinfo        {-d}               {links -down}                      "also the ports that are down"
        iblinkinfo        {-D 0,1}           {links 0,1}                        "the links of one switch"
        ibportstate       {2 3}              {link 2/3}                         "one port and its peer"
        ibportstate       {2 3 reset}        {link reset 2/3}                   "train a link anew"
        ibportstate       {2 4 disable}      {link disable 2/4}                 "turn a port off"
        ibportstate       {2 4 enable}       {link enable 2/4}                  "and on again"
        ibqueryerrors     {}                 {counters}                         "the ports with errors"
        ibqueryerrors     {-k}               {counters -clearerrors}            "read the errors, and zero them"
        ibqueryerrors     {--data}             {counters -all}                    "the traffic of every port too"
        ibqueryerrors     {--data}             {top}                              "the busiest and most faulty ports"
        perfquery         {2 3}              {counters 2/3}                     "the counters of a port"
        perfquery         {-l 2}             {counters 2}                       "of each port of a node"
        perfquery         {-x 2 3}           {get pce 2/3}                      "the attribute itself"
        perfquery         {-R 2 3}           {clear pc 2/3}                     "zero them"
        ibroute           {2}                {routes 2}                         "a switch's forwarding table"
        dump_fts          {}                 {routes}                           "every switch's"
        dump_lfts         {}                 {routes -unicast}                  "the unicast tables"
        dump_mfts         {}                 {routes}                           "the multicast tables follow the others"
        check_lft_balance {}                 {routes -balance}                  "how evenly the routes are spread"
        ibtracert         {1 9}              {trace 1 9}                        "the path between two ports"
        ibfindnodesusing  {2 3}              {routes 2/3}                       "the LIDs that leave by a port"
        ibidsverify       {}                 {check}                            "duplicate GUIDs and LIDs, among other faults"
        ibping            {2}                {ping 2}                           "whether a node answers; it needs no server"
        ibsysstat         {2}                {inventory 2}                      "what a node says of itself"
        sminfo            {}                 {sms}                              "the subnet managers"
        smpquery          {nd 2}             {get nd 2}                         "a description"
        smpquery          {pi 2 3}           {get pi 2/3}                       "a port's PortInfo"
        smpquery          {-D ni 0,1}        {get ni 0,1}                       "by directed route"
        smpquery          {pkeys 1}          {get pkeys 1}                      "a port's P_Keys"
        smpquery          {vlarb 2 3}        {get vlarb 2/3}                    "its arbitration tables"
        smpdump           {2 0x11}           {get ni 2 -raw}                    "an attribute's bytes"
        smpdump           {2 ID}               {probe 2 -class SMP}               "which attributes a device answers"
        saquery           {}                 {query nr}                         "every NodeRecord"
        saquery           {PIR 2/3}          {query pir 2/3}                    "one port's record"
        saquery           {--src-to-dst 1:9} {query pr 1 9}                     "a PathRecord"
        saquery           {-g}               {query mcmr}                       "the multicast groups"
        saquery           {-s}                 {sms}                              "the ports that run a subnet manager"
        saquery           {PKTR}               {partitions}                       "who is in which partition"
        vendstat          {-N 2}             {inventory 2}                      "the firmware's version"
        ibccquery         {CI 2}             {get CongestionInfo 2}             "congestion control"
        ibccconfig        {CK 2 0 0 0 0}     {set CongestionKeyInfo 2 CC_Key 0} "change its settings"
        ibdiagnet         {}                 {check}                            "every check of the fabric"
        ibdiagnet         {-ls 50 -lw 4x}      {check -expect 4xHDR}              "demand one rate of every link"
        ibdiagnet         {-pc}                {counters -clear -all}             "zero all counters"
        ibdiagnet         {--pm_pause_time 1}  {counters -interval 1}             "the counters that grow"
        ibdiagnet         {-r}               {routes -check}                    "dead ends, loops and credit loops"
        ibdiagnet         {--get_cable_info} {cables}                           "cables and their modules"
        ibdiagnet         {-o DIRECTORY}     {snapshot a.json}                  "save all that was read"
        ibdiagnet         {-w PLAN}            {verify -save plan.csv}            "write the cabling as a plan"
        ibdiagnet         {--ft}               {verify}                           "uneven uplinks and rails"
        ibdiagnet         {-t PLAN}          {verify plan.csv}                  "compare the cabling with a plan"
        ibdiagpath        {-l 1,9}           {trace 1 9}                        "the path between two ports"
        ibdmchk           {}                 {routes -check -fabric a.json}     "check saved routes, also OpenSM's dumps"
        ibtopodiff        {}                 {verify plan.csv}                  "compare the cabling with a plan"
        mlxlink           {-d lid-2 -p 3 -m}   {cables 2/3}                       "a port's module and bit errors"
        mlxreg            {--reg_name MTMP -g} {register MTMP 2}                  "an access register"
        mstreg            {--reg_name MTMP -g} {register MTMP 2}                  "an access register"
    }
}

# Rows of the tool's command, ours and their purpose; without a tool, those of all.
proc ::ibis::equivalents::of {args} {
    variable table
    set wanted [regsub {(\.sh|\.pl|2)$} [string tolower [lindex $args 0]] ""]
    lmap {tool theirs ours purpose} $table {
        if {[llength $args] && $tool ne $wanted} continue
        list [string trim "$tool $theirs"] "ibis $ours" $purpose
    }
}

proc ::ibis::equivalents::tools {} {
    lsort -unique [lmap row [of] {lindex $row 0 0}]
}
