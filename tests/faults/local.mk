SUITES += \
	tests/faults/closing.test \
	tests/faults/codec.test \
	tests/faults/engine.test \
	tests/faults/memory.test \
	tests/faults/simulator.test

check_PROGRAMS += tests/faults/engine
tests_faults_engine_SOURCES = tests/faults/engine.c tests/faults/wire.c tests/faults/wire.h
tests_faults_engine_LDADD = libcore.la
