libibis_la_SOURCES += \
	swig/binding.h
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
