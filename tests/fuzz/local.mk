SUITES += tests/fuzz/replay.test
EXTRA_DIST += tests/fuzz/cases tests/fuzz/fabric_round_trip.h tests/fuzz/run tests/fuzz/script.c \
	tests/fuzz/layout.tcl tests/fuzz/mad.tcl tests/fuzz/pcap.tcl tests/fuzz/plan.tcl \
	tests/fuzz/common.tcl tests/fuzz/place.tcl tests/fuzz/site.tcl tests/fuzz/waivers.tcl

check_LTLIBRARIES += tests/fuzz/libreplay.la
tests_fuzz_libreplay_la_SOURCES = tests/fuzz/replay.c tests/fuzz/target.h
replay_libraries = tests/fuzz/libreplay.la libcore.la
check_PROGRAMS += tests/fuzz/fabric_json tests/fuzz/fabric_text tests/fuzz/key_files tests/fuzz/route
check_PROGRAMS += tests/fuzz/fabric_dump
tests_fuzz_fabric_dump_LDADD = $(replay_libraries)
tests_fuzz_fabric_json_LDADD = $(replay_libraries)
tests_fuzz_fabric_text_LDADD = $(replay_libraries)
tests_fuzz_key_files_LDADD = $(replay_libraries)
tests_fuzz_route_LDADD = $(replay_libraries)

# libFuzzer needs clang, so its objects are built apart from the rest, under fuzzers/.
FUZZ_TARGETS = route key_files fabric_text fabric_json fabric_dump layout mad pcap plan place site waivers
FUZZ_SECONDS = 600
FUZZ_CC = clang -std=c11 -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
fuzzed = $(patsubst %.c,fuzzers/%.o,$(filter %.c,$(1)))
fuzzed_core = $(call fuzzed,$(libcore_la_SOURCES) $(nodist_libcore_la_SOURCES))
fuzzers = $(addprefix fuzzers/,fabric_dump fabric_json fabric_text key_files route script)

fuzzers/%.o: %.c $(BUILT_SOURCES) $(filter %.h,$(libcore_la_SOURCES) $(libtclibis_la_SOURCES))
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FUZZ_CC) -fsanitize=fuzzer-no-link -fPIC -I. $(AM_CPPFLAGS) \
		$(TCL_CPPFLAGS) $(if $(filter swig/% src/tcl/%,$*),-DUSE_TCL_STUBS) -c -o $@ $<

$(filter-out %/script,$(fuzzers)): $(fuzzed_core)
$(fuzzers): fuzzers/%: fuzzers/tests/fuzz/%.o
	$(AM_V_GEN)$(FUZZ_CC) -fsanitize=fuzzer -o $@ $^ $(libcore_la_LIBADD) $(TCL_LIB_SPEC)

fuzzers/libtclibis.so: $(call fuzzed,$(libtclibis_la_SOURCES) swig/ibis_wrap.c) $(fuzzed_core)
	$(AM_V_GEN)$(FUZZ_CC) -shared -Wl,-Bsymbolic -o $@ $^ $(libcore_la_LIBADD) $(TCL_STUB_LIB_SPEC) \
		&& $(call index,libtclibis.so,$(abs_srcdir)/tcl) >fuzzers/pkgIndex.tcl && cp pkgIndex/parts.tcl fuzzers/

.PHONY: fuzz clean-fuzzers
fuzz: $(fuzzers) fuzzers/libtclibis.so
	$(srcdir)/tests/fuzz/run fuzzers $(FUZZ_SECONDS) $(FUZZ_TARGETS)

clean-local: clean-fuzzers
clean-fuzzers:
	rm -rf fuzzers
