libcore_la_SOURCES += \
	src/request/call.c \
	src/request/call.h \
	src/request/conclude.c \
	src/request/header.c \
	src/request/parser.h \
	src/request/register.c \
	src/request/request.c \
	src/request/send.c \
	src/request/typed.c
