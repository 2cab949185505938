libibis_la_SOURCES += \
	swig/agent.c \
	swig/agent.h \
	swig/attributes.c \
	swig/attributes.h \
	swig/binding.c \
	swig/binding.h \
	swig/calls.c \
	swig/calls.h \
	swig/capture.c \
	swig/capture.h \
	swig/codec.h \
	swig/declare.c \
	swig/declare.h \
	swig/declare_fields.c \
	swig/decode.c \
	swig/encode.c \
	swig/events.c \
	swig/events.h \
	swig/fabric.c \
	swig/fabric.h \
	swig/fabric_dicts.c \
	swig/files.c \
	swig/files.h \
	swig/port.c \
	swig/port.h \
	swig/request.c \
	swig/request.h \
	swig/result.c \
	swig/shortcut.c \
	swig/shortcut.h \
	swig/state.c \
	swig/state.h \
	swig/vocabulary.c \
	swig/vocabulary.h \
	swig/walk.c \
	swig/walk.h
libibis_la_CPPFLAGS = $(AM_CPPFLAGS) $(TCL_CPPFLAGS) -DUSE_TCL_STUBS
libibis_la_LDFLAGS = -module -avoid-version -shared
libibis_la_LIBADD = libwrapper.la libcore.la $(TCL_STUB_LIB_SPEC)

# Apart, because SWIG's output does not pass the stricter warnings.
noinst_LTLIBRARIES += libwrapper.la
nodist_libwrapper_la_SOURCES = swig/ibis_wrap.c
libwrapper_la_CPPFLAGS = $(libibis_la_CPPFLAGS)
libwrapper_la_CFLAGS = -fvisibility=hidden -Wall -Wextra $(WERROR)

interfaces = swig/ibis.i swig/typemaps.i
EXTRA_DIST += $(interfaces)
CLEANFILES += swig/ibis_wrap.c

swig/ibis_wrap.c: $(interfaces) $(filter %.h,$(libibis_la_SOURCES))
	$(AM_V_GEN)$(MKDIR_P) swig && $(SWIG) -tcl -namespace -prefix ibis::c -Werror \
		-pkgversion $(PACKAGE_VERSION) -I$(srcdir) -o $@ $(srcdir)/swig/ibis.i
