SUITES += \
	tests/legacy/compare.test \
	tests/legacy/defects.test \
	tests/legacy/ibdiag.test \
	tests/legacy/misuse.test \
	tests/legacy/session.test
EXTRA_DIST += \
	tests/legacy/probes/agents.tcl \
	tests/legacy/probes/classes.tcl \
	tests/legacy/probes/common.tcl \
	tests/legacy/probes/errors.tcl \
	tests/legacy/probes/names.tcl \
	tests/legacy/probes/objects.tcl \
	tests/legacy/probes/pm.tcl \
	tests/legacy/probes/random.tcl \
	tests/legacy/probes/sa-query.tcl \
	tests/legacy/probes/sa-set.tcl \
	tests/legacy/probes/smp-get.tcl \
	tests/legacy/probes/smp-set.tcl \
	tests/legacy/probes/startup.tcl \
	tests/legacy/probes/status.tcl \
	tests/support/legacy.tcl

# For LD_PRELOAD. Without -rpath, libtool would build no shared object. They go into the old
# ibis too, which does not survive a sanitizer.
check_LTLIBRARIES += tests/support/dr-agent.la tests/support/stub-agent.la
agent_flags = -module -avoid-version -shared -rpath $(abs_builddir) -Wc,-fno-sanitize=all
tests_support_dr_agent_la_CFLAGS = $(AM_CFLAGS) -fno-sanitize=all
tests_support_dr_agent_la_LDFLAGS = $(agent_flags)
tests_support_dr_agent_la_LIBADD = -ldl
tests_support_stub_agent_la_CFLAGS = $(AM_CFLAGS) -fno-sanitize=all
tests_support_stub_agent_la_LDFLAGS = $(agent_flags)
tests_support_stub_agent_la_LIBADD = -ldl -libumad
