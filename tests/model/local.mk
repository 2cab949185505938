SUITES += \
	tests/model/actions.test \
	tests/model/diags.test \
	tests/model/opensm.test \
	tests/model/programs.test
EXTRA_DIST += tests/support/model.tcl
