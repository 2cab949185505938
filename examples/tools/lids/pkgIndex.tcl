package ifneeded ibis::verb::lids 1.0 [list source -encoding utf-8 [file join $dir lids.tcl]]
