pkginclude_HEADERS = \
	include/ibis/attribute.h \
	include/ibis/capture.h \
	include/ibis/collect.h \
	include/ibis/discover.h \
	include/ibis/dump.h \
	include/ibis/error.h \
	include/ibis/fabric.h \
	include/ibis/handler.h \
	include/ibis/ibis.h \
	include/ibis/port.h \
	include/ibis/request.h \
	include/ibis/simulator.h

lib_LTLIBRARIES = libibis.la
libibis_la_SOURCES =
libibis_la_LIBADD = libcore.la
# The soname is libibis.so.2, because the old ibis installs a libibis.so.1.
libibis_la_LDFLAGS = -version-info 2:0:0 -no-undefined -Wl,-Bsymbolic-functions

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ibis.pc
