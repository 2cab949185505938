libcore_la_SOURCES += \
	src/discover/collect.c \
	src/discover/collect.h \
	src/discover/collect_address.c \
	src/discover/collect_check.c \
	src/discover/collect_errand.c \
	src/discover/collect_record.c \
	src/discover/collect_visit.c \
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
