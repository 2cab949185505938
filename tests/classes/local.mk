SUITES += \
	tests/classes/perf.test \
	tests/classes/sa.test \
	tests/classes/traps.test \
	tests/classes/user.test \
	tests/classes/vendor.test
EXTRA_DIST += tests/support/diags.tcl
