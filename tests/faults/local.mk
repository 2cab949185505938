SUITES += \
	tests/faults/choice.test \
	tests/faults/closing.test \
	tests/faults/codec.test \
	tests/faults/engine.test \
	tests/faults/handles.test \
	tests/faults/keys.test \
	tests/faults/limits.test \
	tests/faults/memory.test \
	tests/faults/misuse.test \
	tests/faults/output.test \
	tests/faults/simulator.test \
	tests/faults/subnets.test
EXTRA_DIST += tests/support/limits.tcl

check_PROGRAMS += tests/faults/engine
tests_faults_engine_SOURCES = tests/faults/engine.c tests/faults/wire.c tests/faults/wire.h
tests_faults_engine_LDADD = libcore.la

# For LD_PRELOAD. Without -rpath, libtool would build no shared object.
check_LTLIBRARIES += tests/faults/mock-host.la
tests_faults_mock_host_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_faults_mock_host_la_LDFLAGS = -module -avoid-version -shared -rpath $(abs_builddir)
