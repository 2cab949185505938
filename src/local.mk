libcore_la_SOURCES += \
	src/mad/error.c src/mad/error.h
libcore_la_LIBADD += -libumad
