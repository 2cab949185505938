# A layout may use those of the files before its own.
layouts = \
	src/attributes/values.layouts \
	src/attributes/headers.layouts \
	src/attributes/smp.layouts \
	src/attributes/portinfo.layouts \
	src/attributes/common.layouts \
	src/attributes/sa.layouts \
	src/attributes/perf.layouts \
	src/attributes/perf-details.layouts \
	src/attributes/congestion.layouts \
	src/attributes/baseboard.layouts \
	src/attributes/mellanox.layouts \
	src/attributes/registers.layouts \
	src/attributes/capabilities.layouts
EXTRA_DIST += $(layouts)

# The generator reads them with the library's own reader of declarations.
noinst_PROGRAMS += src/attributes/generate
src_attributes_generate_SOURCES = \
	src/attributes/generate.c \
	src/mad/address.c \
	src/mad/declare.c \
	src/mad/declare_fields.c \
	src/mad/encode.c \
	src/mad/error.c \
	src/mad/fields.c \
	src/mad/layout.c \
	src/mad/layout_check.c \
	src/mad/mad.c \
	src/mad/options.c \
	src/mad/patch.c \
	src/mad/spelling.c src/mad/words.c
src_attributes_generate_CFLAGS = $(AM_CFLAGS)
generate = $(MKDIR_P) $(@D) && src/attributes/generate $(1) $(layouts:%=$(srcdir)/%) >$@.new && mv $@.new $@

BUILT_SOURCES += include/ibis/fields.h
nodist_pkginclude_HEADERS = include/ibis/fields.h
include/ibis/fields.h: $(layouts) src/attributes/generate$(EXEEXT)
	$(AM_V_GEN)$(call generate,constants)

CLEANFILES += src/attributes/tables.c
nodist_libcore_la_SOURCES = src/attributes/tables.c
src/attributes/tables.c: $(layouts) src/attributes/generate$(EXEEXT)
	$(AM_V_GEN)$(call generate,tables)

# `make libibis.la` skips BUILT_SOURCES, so the objects name them too.
core_objects = $(libcore_la_OBJECTS)
$(core_objects): | $(BUILT_SOURCES)
