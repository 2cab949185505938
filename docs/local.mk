EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.svg))
include docs/man/local.mk
EXTRA_DIST += docs/reference.tcl

.PHONY: reference
reference: all
	./ibis $(srcdir)/docs/reference.tcl >reference.new && mv reference.new $(srcdir)/docs/reference.md
