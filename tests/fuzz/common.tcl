# For the targets that read a user's text: a small fabric with a director and a split switch.

set channel [file tempfile path]
puts $channel {
devid=0xd2f0
Switch 81 "S-0000000000000010" # "MF0;a:MQM8700/U1"
[1] "H-0000000000000020"[1]
[2] "S-0000000000000030"[1]
[3] "H-0000000000000040"[1]

Ca 2 "H-0000000000000020" # "h mlx5_0"
[1] "S-0000000000000010"[1]

Switch 8 "S-0000000000000030" # "MF0;b:MCS7500/L01/U1"
[1] "S-0000000000000010"[2]

Ca 1 "H-0000000000000040" # "h mlx5_1"
[1] "S-0000000000000010"[3]
}
close $channel
set fabric [ibis load $path]
file delete $path

# Runs BODY with the input in the file `path`. A refusal is no fault, and its words guide the search.
proc withFile {input body} {
    set channel [file tempfile path]
    try {
        chan configure $channel -translation binary
        puts -nonewline $channel $input
        close $channel
        eval $body
    } trap {IBIS ARGUMENT} message {
        lsort -unique [regexp -all -inline {\m[a-z]{4,}\M} [regsub -all {"[^"]*"} $message ""]]
    } finally {
        file delete $path
    }
}
