libcore_la_SOURCES += \
	src/engine/access.c \
	src/engine/access.h \
	src/engine/batch.c \
	src/engine/batch.h \
	src/engine/capture.c \
	src/engine/change.c \
	src/engine/change.h \
	src/engine/deadlines.c \
	src/engine/engine.c \
	src/engine/engine.h \
	src/engine/handlers.c \
	src/engine/keyring.c \
	src/engine/keyring.h \
	src/engine/options.c \
	src/engine/port_keys.c \
	src/engine/receivers.c \
	src/engine/replies.c \
	src/engine/scheduler.c \
	src/engine/scheduler.h \
	src/engine/sender.c \
	src/engine/state.h \
	src/engine/transaction.h \
	src/engine/transactions.c \
	src/engine/window.c \
	src/engine/window.h \
	src/engine/wire.c
