bin_PROGRAMS += ibis
ibis_SOURCES = \
	src/shell/editor.c src/shell/editor.h \
	src/shell/input.c src/shell/input.h \
	src/shell/interrupt.c src/shell/interrupt.h \
	src/shell/main.c \
	src/shell/terminal.c src/shell/terminal.h
# Relative, so that an installation can be staged and moved.
package_from_bindir = $(shell realpath -ms --relative-to='$(bindir)' '$(packagedir)')
ibis_CPPFLAGS = $(AM_CPPFLAGS) $(TCL_CPPFLAGS) -DPACKAGE_FROM_BINDIR='"$(package_from_bindir)"'
ibis_LDADD = $(TCL_LIB_SPEC) -ledit -lpthread

nobase_dist_package_DATA += \
	tcl/shell/bytes.tcl \
	tcl/shell/complete.tcl \
	tcl/shell/history.tcl \
	tcl/shell/keys.tcl \
	tcl/shell/options.tcl \
	tcl/shell/output.tcl \
	tcl/shell/places.tcl \
	tcl/shell/program.tcl \
	tcl/shell/prompt.tcl \
	tcl/shell/shell.tcl \
	tcl/shell/show.tcl \
	tcl/shell/typed.tcl \
	tcl/shell/verb.tcl

# bash-completion loads the file that has the command's name.
bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = src/shell/completions/ibis
EXTRA_DIST += $(bashcompletion_DATA) quickstart
