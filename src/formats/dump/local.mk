libcore_la_SOURCES += \
	src/formats/dump/dump.c \
	src/formats/dump/packets.c \
	src/formats/dump/packets.h \
	src/formats/dump/page.c \
	src/formats/dump/page.h \
	src/formats/dump/record.c \
	src/formats/dump/rows.c \
	src/formats/dump/spool.c \
	src/formats/dump/spool.h \
	src/formats/dump/traffic.c \
	src/formats/dump/traffic.h \
	src/formats/dump/view.c \
	src/formats/dump/view.h
