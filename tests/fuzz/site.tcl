# The input is a site file for `check`.

source [file dirname [info script]]/common.tcl

proc fuzz {input} {
    # Such a line would run a file of this host.
    regsub -all -nocase {l\0*o\0*a\0*d} $input lid input
    withFile $input {concat {*}[dict get [ibis check -site $path -fabric $::fabric] checks]}
}
