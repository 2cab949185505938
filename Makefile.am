# One make for the whole tree. Each part adds to these variables in its own local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -DHASH_NONFATAL_OOM=1 -I$(srcdir)/src -I$(srcdir) -I$(srcdir)/include -Iinclude
AM_CFLAGS = -std=c11 -fvisibility=hidden -fno-semantic-interposition $(WARNINGS) $(WERROR)

# The library's code. libibis exports its public part; the Tcl module and the tests link all of it.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD =

nobase_dist_package_DATA =
BUILT_SOURCES =
noinst_PROGRAMS =
bin_PROGRAMS =
package_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
SUITES =
EXTRA_DIST = LICENSE .clang-format .clang-tidy
CLEANFILES = $(BUILT_SOURCES)

include src/attributes/local.mk
include src/mad/local.mk
include src/fabric/local.mk
include src/formats/local.mk
include src/analysis/local.mk
include src/formats/dump/local.mk
include src/model/local.mk
include src/simulator/local.mk
include src/transport/local.mk
include src/engine/local.mk
include src/request/local.mk
include src/discover/local.mk
include include/local.mk
include src/tcl/local.mk
include swig/local.mk
include src/shell/local.mk
include pkgIndex/local.mk
include tcl/checks/local.mk
include tcl/core/local.mk
include tcl/fabric/local.mk
include tcl/legacy/local.mk
include tcl/sim/local.mk
include tcl/tools/conform/local.mk
include tcl/tools/dump/local.mk
include tcl/tools/draw/local.mk
include tcl/tools/routes/local.mk
include tcl/tools/verify/local.mk
include tcl/tools/local.mk
include tests/local.mk
include bench/local.mk
include docs/local.mk
include examples/local.mk

# clang-tidy on every C file of the tree, whether or not this build compiles it. See also tidy-module.
# Each file has its own run, because version 14 carries state from one file to the next.
.PHONY: tidy
tidy: $(BUILT_SOURCES)
	cd $(srcdir) && find src tests bench examples -name '*.c' \
		! -path 'tests/kernel/cache/*' ! -path 'tests/kernel/module/*' | \
		xargs -P "$$(nproc)" -n 1 sh -c 'clang-tidy --quiet "$$@" -- -std=c11 -D_GNU_SOURCE \
		-DHASH_NONFATAL_OOM=1 -Isrc -I. -Iinclude -I$(abs_builddir) -I$(abs_builddir)/include \
		$(TCL_CPPFLAGS) -DPACKAGE_FROM_BINDIR=\"\" $(WARNINGS)' clang-tidy
