# Slow: each builds the project again.
EXTRA_DIST += tests/install/install.test tests/install/quickstart.test
.PHONY: check-install check-quickstart

check-install check-quickstart: check-%: all
	$(MAKE) dist
	tests/run $(srcdir)/tests/install/$*.test
