# Suites that were written for ibsim, on the model. legacy/compare is not among them, because its
# probes expect ibsim to return each lost MAD at once, and the model lets every timeout run.
SUITES += \
	tests/again/classes-perf.test \
	tests/again/classes-sa.test \
	tests/again/classes-traps.test \
	tests/again/core-equipment.test \
	tests/again/core-smpquery.test \
	tests/again/dump-capture.test \
	tests/again/faults-subnets.test \
	tests/again/legacy-defects.test \
	tests/again/sim-sim.test \
	tests/again/tools-bringup.test \
	tests/again/tools-counters.test \
	tests/again/tools-equipment.test \
	tests/again/tools-routes.test
EXTRA_DIST += tests/support/again.tcl
