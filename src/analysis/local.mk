libcore_la_SOURCES += \
	src/analysis/balance.c \
	src/analysis/compare.c \
	src/analysis/compare.h \
	src/analysis/compare_readings.c \
	src/analysis/copies.c \
	src/analysis/copies.h \
	src/analysis/credit.c \
	src/analysis/credit.h \
	src/analysis/dead_ends.c \
	src/analysis/graph.c \
	src/analysis/graph.h \
	src/analysis/loops.c \
	src/analysis/routing.c \
	src/analysis/routing.h
