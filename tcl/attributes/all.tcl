# The built-in attributes. A layout comes before those that include it.

ibis::library attributes/values
ibis::library attributes/smp
ibis::library attributes/portinfo
ibis::library attributes/common
ibis::library attributes/sa
ibis::library attributes/perf
ibis::library attributes/congestion
ibis::library attributes/baseboard
ibis::library attributes/mellanox
