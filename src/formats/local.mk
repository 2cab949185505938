libcore_la_SOURCES += \
	src/formats/chassis.c \
	src/formats/file.c \
	src/formats/file.h \
	src/formats/foreign.c \
	src/formats/formats.c \
	src/formats/formats.h \
	src/formats/frame.c \
	src/formats/frame.h \
	src/formats/input.c \
	src/formats/input.h \
	src/formats/json.c \
	src/formats/json.h \
	src/formats/json_reader.c \
	src/formats/json_writer.c \
	src/formats/key_files.c \
	src/formats/key_files.h \
	src/formats/lmc.c \
	src/formats/load.c \
	src/formats/lst_reader.c \
	src/formats/pcap.c \
	src/formats/pcap.h \
	src/formats/ports_reader.c \
	src/formats/reader.c \
	src/formats/reader.h \
	src/formats/readings.c \
	src/formats/remarks.c \
	src/formats/scanner.c \
	src/formats/scanner.h \
	src/formats/tables_reader.c \
	src/formats/text_reader.c \
	src/formats/text_writer.c
libcore_la_LIBADD += -ljansson -lz
