# A suite is a tcltest file. Each directory adds its own to SUITES.
TEST_EXTENSIONS = .test
TESTS = $(SUITES)
TEST_LOG_COMPILER = $(builddir)/tests/run
EXTRA_DIST += $(SUITES) tests/run.in tests/support/suite.tcl
noinst_SCRIPTS = tests/run
CLEANFILES += tests/run

tests/run: tests/run.in Makefile
	$(AM_V_GEN)$(MKDIR_P) tests && sed -e 's|[@]TCLSH@|$(TCLSH)|' \
		-e 's|[@]SOURCE@|$(abs_srcdir)|' -e 's|[@]BUILD@|$(abs_builddir)|g' $< >$@ && chmod +x $@

EXTRA_DIST += tests/sanitize tests/sanitize.supp
.PHONY: check-sanitized clean-sanitized
check-sanitized:
	$(srcdir)/tests/sanitize sanitized

clean-local: clean-sanitized
clean-sanitized:
	rm -rf sanitized

include tests/core/local.mk
include tests/legacy/local.mk
include tests/install/local.mk
include tests/shell/local.mk
include tests/sim/local.mk
include tests/model/local.mk
include tests/again/local.mk
include tests/fabric/local.mk
include tests/attributes/local.mk
include tests/dump/local.mk
include tests/fuzz/local.mk
include tests/faults/local.mk
include tests/kernel/local.mk
include tests/docs/local.mk
include tests/classes/local.mk
include tests/examples/local.mk
include tests/tools/local.mk
include tests/registers/local.mk
include tests/monitoring/local.mk
include tests/library/local.mk
