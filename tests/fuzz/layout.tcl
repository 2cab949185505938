# The input is the words of `ibis attribute define`. A layout that is accepted must be usable.

set port [ibis open -transport loop -peer list]
set patterns [list [string repeat \x00 232] [string repeat \x01 232] [string repeat ~ 232]]

# Whether the script ran. It may only refuse.
proc accepted {script} {
    try {uplevel 1 $script} trap {IBIS ARGUMENT} {} {return 0}
    return 1
}

proc fuzz {input} {
    # An earlier input's layout would make this one's fault hard to repeat.
    if {[string match -nocase *fuzzed* $input]} return
    if {![accepted {ibis::c::layout_define Fuzzed $input}]} return
    set info [ibis::c::layout Fuzzed]
    foreach bytes $::patterns {
        set fields [ibis::c::decode Fuzzed $bytes {} 1]
        ibis::c::decode Fuzzed $bytes {} 0
        # Variants of one name may differ in what they hold, so only the call is required.
        accepted {ibis::c::encode Fuzzed $fields $bytes}
    }
    foreach verb {get set clear} {
        accepted {
            ibis cancel [$::port $verb Fuzzed -lid 1 -command list {*}[if {$verb eq "set"} {list $fields}]]
        }
    }
    update
}
