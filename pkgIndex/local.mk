EXTRA_DIST += pkgIndex/pkgIndex.tcl.in pkgIndex/parts.awk
CLEANFILES += pkgIndex/pkgIndex.tcl pkgIndex/parts.tcl
noinst_DATA = pkgIndex/pkgIndex.tcl

# $(call index,LIBRARY,SCRIPTS); relative paths count from the index.
index = sed -e 's|[@]VERSION@|$(PACKAGE_VERSION)|g' -e 's|[@]LIBRARY@|$(1)|' \
	-e 's|[@]SCRIPTS@|$(2)|' $(srcdir)/pkgIndex/pkgIndex.tcl.in

pkgIndex/pkgIndex.tcl: pkgIndex/pkgIndex.tcl.in Makefile
	$(AM_V_GEN)$(MKDIR_P) pkgIndex && \
		$(call index,$(abs_builddir)/$(objdir)/libtclibis.so,$(abs_srcdir)/tcl) >$@

objdir = .libs

package_DATA = pkgIndex/parts.tcl
package_scripts = $(filter tcl/%.tcl,$(nobase_dist_package_DATA))

pkgIndex/parts.tcl: pkgIndex/parts.awk $(package_scripts) Makefile
	$(AM_V_GEN)$(MKDIR_P) pkgIndex && (cd $(srcdir) && \
		$(AWK) -v version=$(PACKAGE_VERSION) -f pkgIndex/parts.awk $(package_scripts)) >$@.new && mv $@.new $@

# The installed index is relative, so the package can be staged and moved.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(packagedir)'
	$(call index,libtclibis.so,tcl) >'$(DESTDIR)$(packagedir)/pkgIndex.tcl'
	chmod 644 '$(DESTDIR)$(packagedir)/pkgIndex.tcl'

uninstall-local:
	rm -f '$(DESTDIR)$(packagedir)/pkgIndex.tcl'

uninstall-hook:
	test ! -d '$(DESTDIR)$(packagedir)' || find '$(DESTDIR)$(packagedir)' -type d -empty -delete
