EXTRA_DIST += docs/man/generate.tcl docs/man/ibis.1.in docs/man/ibis.3tcl.in
CLEANFILES += $(man1_MANS) $(man3_MANS)
man1_MANS = docs/man/ibis.1
man3_MANS = docs/man/ibis.3tcl

# The program that was just built writes its own reference.
$(man1_MANS) $(man3_MANS): %: %.in docs/man/generate.tcl ibis$(EXEEXT) libtclibis.la \
		pkgIndex/pkgIndex.tcl pkgIndex/parts.tcl $(nobase_dist_package_DATA)
	$(AM_V_GEN)$(MKDIR_P) docs/man && ./ibis $(srcdir)/docs/man/generate.tcl $< >$@.new && mv $@.new $@
