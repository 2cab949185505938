# Apart, because SWIG's output does not pass the stricter warnings.
noinst_LTLIBRARIES += libwrapper.la
nodist_libwrapper_la_SOURCES = swig/ibis_wrap.c
libwrapper_la_CPPFLAGS = $(libtclibis_la_CPPFLAGS)
libwrapper_la_CFLAGS = -fvisibility=hidden -Wall -Wextra $(WERROR)

interfaces = swig/ibis.i swig/handles.i swig/values.i
EXTRA_DIST += $(interfaces)
CLEANFILES += swig/ibis_wrap.c

swig/ibis_wrap.c: $(interfaces) $(pkginclude_HEADERS) $(filter %.h,$(libtclibis_la_SOURCES))
	$(AM_V_GEN)$(MKDIR_P) swig && $(SWIG) -tcl -namespace -prefix ibis::c -Werror \
		-pkgversion $(PACKAGE_VERSION) -I$(srcdir)/include -I$(srcdir)/src -o $@ $(srcdir)/swig/ibis.i
