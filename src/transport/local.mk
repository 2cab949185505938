# A transport is a file NAME.c that defines ibis_NAME_transport, and its line here.
transport_sources = \
	src/transport/umad.c \
	src/transport/ibsim.c \
	src/transport/model.c \
	src/transport/snapshot.c \
	src/transport/loop.c

libcore_la_SOURCES += \
	src/transport/choice.c \
	src/transport/choice.h \
	src/transport/loop.h \
	src/transport/table.c \
	src/transport/transport.c \
	src/transport/transport.h \
	src/transport/umad.h \
	src/transport/umad_device.c \
	src/transport/umad_device.h \
	src/transport/umad_pkeys.c \
	src/transport/umad_pkeys.h \
	src/transport/umad_ports.c
libcore_la_SOURCES += $(transport_sources)
libcore_la_LIBADD += -libumad

BUILT_SOURCES += transports.h
transports.h: $(srcdir)/src/transport/local.mk
	$(AM_V_GEN)printf 'TRANSPORT(%s)\n' $(basename $(notdir $(transport_sources))) >$@
