# Apart from `make check`, since it downloads a kernel and needs QEMU.
EXTRA_DIST += tests/kernel/common.tcl tests/kernel/guest tests/kernel/init \
	tests/kernel/responder.tcl tests/kernel/umad.test

check_LTLIBRARIES += tests/kernel/libalarm.la
tests_kernel_libalarm_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
tests_kernel_libalarm_la_SOURCES = tests/kernel/alarm.c

KERNEL_CACHE = tests/kernel/cache

.PHONY: check-kernel
check-kernel: all tests/kernel/libalarm.la
	$(srcdir)/tests/kernel/guest '$(KERNEL_CACHE)' tests/run $(srcdir)/tests/kernel/umad.test

distclean-local:
	rm -rf tests/kernel/cache
