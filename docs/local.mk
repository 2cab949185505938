EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.svg))
include docs/man/local.mk
EXTRA_DIST += docs/equivalents.tcl docs/reference.tcl

.PHONY: reference
reference: all
	./ibis $(srcdir)/docs/reference.tcl >reference.new && mv reference.new $(srcdir)/docs/reference.md
	./ibis $(srcdir)/docs/equivalents.tcl >reference.new && mv reference.new $(srcdir)/docs/equivalents.md
