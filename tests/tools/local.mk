SUITES += \
	tests/tools/bringup.test \
	tests/tools/check.test \
	tests/tools/conform-declared.test \
	tests/tools/conform-gate.test \
	tests/tools/conform-planted.test \
	tests/tools/conform.test \
	tests/tools/counters.test \
	tests/tools/credit.test \
	tests/tools/daily.test \
	tests/tools/draw.test \
	tests/tools/equipment.test \
	tests/tools/links.test \
	tests/tools/names.test \
	tests/tools/restore.test \
	tests/tools/routes.test \
	tests/tools/shape.test \
	tests/tools/stale.test \
	tests/tools/test.test \
	tests/tools/verbs.test \
	tests/tools/verify.test
EXTRA_DIST += tests/support/bench.tcl tests/support/cabling.tcl tests/support/rig.tcl tests/support/tools.tcl
