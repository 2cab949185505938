# make bench ?ROWS='name ...'? ?RUNS=N? ?TOPOLOGY=FILE?; docs/performance.md has the method.
EXTRA_DIST += bench/check.tcl bench/cost.tcl bench/gets.tcl bench/harness.tcl bench/old-gets.tcl bench/rows.tcl bench/run.tcl
EXTRA_DIST += bench/snapshots.tcl

check_PROGRAMS += bench/floor bench/measure
bench_floor_LDADD = -libumad

check_LTLIBRARIES += bench/wire.la
bench_wire_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
bench_wire_la_LDFLAGS = -module -avoid-version -shared -rpath $(abs_builddir)
bench_wire_la_LIBADD = -ldl -lpthread

.PHONY: bench
bench: all bench/floor bench/measure bench/wire.la tests/support/dr-agent.la
	./ibis $(srcdir)/bench/run.tcl $(if $(RUNS),-runs $(RUNS)) \
		$(if $(TOPOLOGY),-topology '$(TOPOLOGY)') $(ROWS)
