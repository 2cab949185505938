EXTRA_DIST += examples/lab.test
EXTRA_DIST += examples/coroutines.tcl examples/neighbours.tcl
