SUITES += \
	tests/model/agents-defects.test \
	tests/model/agents-keys.test \
	tests/model/agents-links.test \
	tests/model/agents-perf.test \
	tests/model/agents-tables.test \
	tests/model/actions.test \
	tests/model/diags.test \
	tests/model/opensm.test \
	tests/model/osmtest.test \
	tests/model/programs.test \
	tests/model/sketch.test
EXTRA_DIST += tests/support/agents.tcl tests/support/model.tcl
