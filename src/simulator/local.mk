libcore_la_SOURCES += \
	src/simulator/connections.c \
	src/simulator/device.c \
	src/simulator/device.h \
	src/simulator/link.c \
	src/simulator/link.h \
	src/simulator/protocol.h \
	src/simulator/server.c \
	src/simulator/server.h \
	src/simulator/session.c \
	src/simulator/session.h
libcore_la_LIBADD += -lpthread

# Beside the package's index, in the build tree as when installed, which libtool would not do.
# It runs in programs that have no sanitizer's runtime.
package_PROGRAMS += pkgIndex/libumad2model.so
pkgIndex_libumad2model_so_SOURCES = \
	src/mad/error.c \
	src/simulator/link.c \
	src/simulator/preload.h \
	src/simulator/preload_devices.c \
	src/simulator/preload_ports.c
pkgIndex_libumad2model_so_CFLAGS = $(AM_CFLAGS) -fPIC -fno-sanitize=all
pkgIndex_libumad2model_so_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all -shared -pthread -o $@

package_PROGRAMS += pkgIndex/libstrays.so
pkgIndex_libstrays_so_SOURCES = src/simulator/strays.c
pkgIndex_libstrays_so_CFLAGS = $(pkgIndex_libumad2model_so_CFLAGS) -U_FORTIFY_SOURCE
pkgIndex_libstrays_so_LINK = $(pkgIndex_libumad2model_so_LINK)
