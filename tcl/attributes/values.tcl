# Named values that several fields share.

namespace eval ::ibis::builtin {
    variable values {
        nodes     {CA 1 Switch 2 Router 3}
        producers {CA 1 Switch 2 Router 3 ClassManager 4}
        notices   {Fatal 0 Urgent 1 Security 2 SubnetManagement 3 Informational 4}
        widths    {1x 1 4x 2 8x 4 12x 8 2x 16}
        speeds    {SDR 1 DDR 2 QDR 4}
        extSpeeds {FDR 1 EDR 2 HDR 4 NDR 8}
        mtus      {256 1 512 2 1024 3 2048 4 4096 5}
        lanes     {VL0 1 VL0-1 2 VL0-3 3 VL0-7 4 VL0-14 5}
        selectors {GreaterThan 0 LessThan 1 Exactly 2 Best 3}
        rates {
            2.5Gb/s 2  10Gb/s 3   30Gb/s 4   5Gb/s 5    20Gb/s 6   40Gb/s 7   60Gb/s 8   80Gb/s 9
            120Gb/s 10 14Gb/s 11  56Gb/s 12  112Gb/s 13 168Gb/s 14 25Gb/s 15  100Gb/s 16
            200Gb/s 17 300Gb/s 18 28Gb/s 19  50Gb/s 20  400Gb/s 21 600Gb/s 22 800Gb/s 23
            1200Gb/s 24
        }
    }
}

# Returns ROWS with each $name replaced by those values.
proc ::ibis::builtin::rows {rows} {
    variable values
    dict with values {}
    subst -nocommands -nobackslashes $rows
}
