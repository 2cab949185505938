SUITES += \
	tests/registers/cables.test \
	tests/registers/registers.test
EXTRA_DIST += tests/support/unpack tests/registers/mstreg.test

# Apart from `make check`, since it downloads mstflint. Debian 12's crashes before it asks for a register.
MSTFLINT_PACKAGES = mstflint libc6 libstdc++6 libgcc-s1 libgomp1 libexpat1 libmuparser2v5 \
	libsqlite3-0 libssl3t64 libzstd1 zlib1g
MSTFLINT_CACHE = tests/registers/cache

.PHONY: check-mstreg distclean-mstreg
check-mstreg: all
	root=$$($(srcdir)/tests/support/unpack '$(MSTFLINT_CACHE)' trixie $(MSTFLINT_PACKAGES)) && \
		MSTFLINT=$$root tests/run $(srcdir)/tests/registers/mstreg.test

distclean-local: distclean-mstreg
distclean-mstreg:
	rm -rf tests/registers/cache
