# An imagined switch with a fan and two sensors: its attributes, and the checks that are its own.

ibis attribute define Sensor -class 0x30 -oui 0x123456 -id 0x0101 -methods Get \
    -summary "One temperature sensor" -modifiers {{sensor 0 8 -max 1}} -fields {
    {Label     0 128 -type string}
    {Celsius 128  16}
}

ibis attribute define Fan -class 0x30 -oui 0x123456 -id 0x0102 -summary "The fan" -fields {
    {Mode   0  2 -enum {Off 0 Auto 1 Full 2}}
    {Limit  8  8 -valid {40 105 85}}
    {Rpm   16 16 -readonly}
}

package require ibis::tools::conform

ibis::conform::check fan.full "the fan is faster in mode Full" "our data sheet, 4.2" -write {
    put Fan {Mode Auto}
    set auto [dict get [get Fan] Rpm]
    put Fan {Mode Full}
    set full [dict get [get Fan] Rpm]
    expect {$full > $auto} {it turns at $full rpm in Full, and at $auto in Auto}
}

ibis::conform::check agent.steady "the sensors answer 500 requests without a loss" "our data sheet, 4.1" {
    expectClean soak [list get Sensor [place] -timeout 5000] -count 500
}

ibis::conform::check agent.claims "it answers all that its capability masks claim" "IBA 14.2.5.6" {
    expectClean probe [place]
}
