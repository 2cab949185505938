package_LTLIBRARIES = libtclibis.la
libtclibis_la_SOURCES = \
	src/tcl/callbacks.c \
	src/tcl/callbacks.h \
	src/tcl/calls.c \
	src/tcl/cells.c \
	src/tcl/cells.h \
	src/tcl/columns.c \
	src/tcl/commands.h \
	src/tcl/decode.c \
	src/tcl/decode.h \
	src/tcl/describe.c \
	src/tcl/differences.c \
	src/tcl/events.c \
	src/tcl/events.h \
	src/tcl/fabric.c \
	src/tcl/fabric.h \
	src/tcl/fabric_dicts.c \
	src/tcl/files.c \
	src/tcl/readings.c \
	src/tcl/results.c \
	src/tcl/results.h \
	src/tcl/routing.c \
	src/tcl/state.c \
	src/tcl/state.h \
	src/tcl/values.c \
	src/tcl/values.h
libtclibis_la_CPPFLAGS = $(AM_CPPFLAGS) $(TCL_CPPFLAGS) -DUSE_TCL_STUBS
libtclibis_la_LDFLAGS = -module -avoid-version -shared -export-symbols-regex '^Ibis_c_Init$$'
libtclibis_la_LIBADD = libwrapper.la libcore.la $(TCL_STUB_LIB_SPEC)
