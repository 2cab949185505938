libcore_la_SOURCES += \
	src/discover/explore.c \
	src/discover/explore.h \
	src/discover/identity.c \
	src/discover/identity.h \
	src/discover/queue.c \
	src/discover/queue.h \
	src/discover/retry.c \
	src/discover/retry.h \
	src/discover/smp.c \
	src/discover/smp.h \
	src/discover/state.h \
	src/discover/walk.c
