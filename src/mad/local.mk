libcore_la_SOURCES += \
	src/mad/address.c \
	src/mad/address.h \
	src/mad/bits.h \
	src/mad/builtin.c \
	src/mad/codec.h \
	src/mad/declare.c \
	src/mad/declare.h \
	src/mad/declare_fields.c \
	src/mad/encode.c \
	src/mad/error.c \
	src/mad/error.h \
	src/mad/fields.c \
	src/mad/keys.c \
	src/mad/keys.h \
	src/mad/layout.c \
	src/mad/layout.h \
	src/mad/layout_check.c \
	src/mad/mad.c \
	src/mad/mad.h \
	src/mad/options.c \
	src/mad/options.h \
	src/mad/packet.h \
	src/mad/patch.c \
	src/mad/patch.h \
	src/mad/words.c \
	src/mad/words.h
