libcore_la_SOURCES += \
	src/fabric/access.c \
	src/fabric/fabric.c \
	src/fabric/fabric.h \
	src/fabric/index.c \
	src/fabric/index.h \
	src/fabric/lookup.c \
	src/fabric/lookup.h \
	src/fabric/map.c \
	src/fabric/planes.c \
	src/fabric/planes.h \
	src/fabric/rates.c \
	src/fabric/rates.h \
	src/fabric/routes.c \
	src/fabric/routes.h \
	src/fabric/seal.c \
	src/fabric/seal.h \
	src/fabric/store.c \
	src/fabric/store.h \
	src/fabric/subject.c \
	src/fabric/subject.h
