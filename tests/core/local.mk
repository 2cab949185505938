SUITES += \
	tests/core/address.test \
	tests/core/callbacks.test \
	tests/core/engine.test \
	tests/core/equipment.test \
	tests/core/ports.test \
	tests/core/smpquery.test \
	tests/core/writes.test \
	tests/core/wrong.test
EXTRA_DIST += tests/support/loop.tcl
