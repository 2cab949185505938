SUITES += \
	tests/registers/cables.test \
	tests/registers/registers.test
EXTRA_DIST += tests/registers/fetch tests/registers/mstreg.test

# Apart from `make check`, since it downloads mstflint.
MSTFLINT_CACHE = tests/registers/cache

.PHONY: check-mstreg distclean-mstreg
check-mstreg: all
	root=$$($(srcdir)/tests/registers/fetch '$(MSTFLINT_CACHE)') && \
		MSTFLINT=$$root tests/run $(srcdir)/tests/registers/mstreg.test

distclean-local: distclean-mstreg
distclean-mstreg:
	rm -rf tests/registers/cache
