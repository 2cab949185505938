# The input is a file of waivers for `conform`, which then runs on a node that is silent.

source [file dirname [info script]]/common.tcl
set port [ibis open -transport loop -peer list -timeout 1 -retries 0]

proc fuzz {input} {
    withFile $input {
        try {dict keys [$::port conform -dr 0 -waivers $path]} trap {IBIS TIMEOUT} {} {list silent}
    }
}
