# One make for the whole tree. Each part adds to these variables in its own local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -DHASH_NONFATAL_OOM=1 -I$(srcdir)/src -I$(srcdir)
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARNINGS) $(WERROR)

noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD =

package_LTLIBRARIES = libibis.la
libibis_la_SOURCES =
nobase_dist_package_DATA =

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
SUITES =
EXTRA_DIST = LICENSE .clang-format .clang-tidy
CLEANFILES =

include src/local.mk
include src/capture/local.mk
include src/discover/local.mk
include src/fabric/local.mk
include src/shell/local.mk
include swig/local.mk
include pkgIndex/local.mk
include tcl/core/local.mk
include tcl/attributes/local.mk
include tcl/fabric/local.mk
include tcl/legacy/local.mk
include tcl/sim/local.mk
include tcl/tools/dump/local.mk
include tcl/tools/local.mk
include tests/local.mk
include bench/local.mk
include docs/local.mk
include examples/local.mk

# clang-tidy on every C file of the tree, whether or not this build compiles it. See also tidy-module.
.PHONY: tidy
tidy:
	cd $(srcdir) && find src swig tests bench -name '*.c' ! -name '*_wrap.c' \
		! -path 'tests/kernel/cache/*' ! -path 'tests/kernel/module/*' | \
		xargs -P "$$(nproc)" -n 4 sh -c 'clang-tidy --quiet "$$@" -- -std=c11 \
		-D_GNU_SOURCE -DHASH_NONFATAL_OOM=1 -Isrc -I. -I$(abs_builddir) $(TCL_CPPFLAGS) \
		-DPACKAGE_FROM_BINDIR=\"\" $(WARNINGS)' clang-tidy
