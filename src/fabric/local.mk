libcore_la_SOURCES += \
	src/fabric/chassis.c \
	src/fabric/fabric.c src/fabric/fabric.h \
	src/fabric/fields.h \
	src/fabric/file.c src/fabric/file.h \
	src/fabric/formats.c src/fabric/formats.h \
	src/fabric/index.c src/fabric/index.h \
	src/fabric/json.c src/fabric/json.h \
	src/fabric/json_reader.c \
	src/fabric/json_writer.c \
	src/fabric/lookup.c src/fabric/lookup.h \
	src/fabric/planes.c src/fabric/planes.h \
	src/fabric/ports_reader.c \
	src/fabric/rates.c src/fabric/rates.h \
	src/fabric/reader.c src/fabric/reader.h \
	src/fabric/remarks.c \
	src/fabric/routes.c src/fabric/routes.h \
	src/fabric/scanner.c src/fabric/scanner.h \
	src/fabric/seal.c src/fabric/seal.h \
	src/fabric/text_reader.c \
	src/fabric/text_writer.c
libcore_la_LIBADD += -ljansson
