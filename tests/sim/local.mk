SUITES += tests/sim/cleanup.test tests/sim/native.test tests/sim/sim.test tests/sim/topology.test
EXTRA_DIST += tests/support/processes.tcl
