libcore_la_SOURCES += \
	src/model/agents.c \
	src/model/agents.h \
	src/model/cabling.c \
	src/model/clients.c \
	src/model/clients.h \
	src/model/control.c \
	src/model/control.h \
	src/model/counters.c \
	src/model/counters.h \
	src/model/defects.c \
	src/model/equipment.c \
	src/model/faults.c \
	src/model/faults.h \
	src/model/flights.c \
	src/model/flights.h \
	src/model/forward.c \
	src/model/keys.c \
	src/model/links.c \
	src/model/links.h \
	src/model/mellanox.c \
	src/model/memory.c \
	src/model/model.h \
	src/model/modules.c \
	src/model/modules.h \
	src/model/nodeinfo.c \
	src/model/nodes.c \
	src/model/partitions.c \
	src/model/perf.c \
	src/model/portinfo.c \
	src/model/receive.c \
	src/model/recorded.c \
	src/model/registers.c \
	src/model/staged.c \
	src/model/state.h \
	src/model/tables.c \
	src/model/traps.c
libcore_la_LIBADD += -lm
