SUITES += \
	tests/attributes/ib_types.test \
	tests/attributes/libibmad.test
EXTRA_DIST += tests/support/oracle.tcl
