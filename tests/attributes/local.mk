SUITES += \
	tests/attributes/capabilities.test \
	tests/attributes/ib_types.test \
	tests/attributes/libibmad.test \
	tests/attributes/reference.test
EXTRA_DIST += tests/support/oracle.tcl
