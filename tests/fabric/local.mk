SUITES += \
	tests/fabric/diff.test \
	tests/fabric/object.test \
	tests/fabric/rates.test
EXTRA_DIST += tests/support/subnet.tcl
