SUITES += \
	tests/monitoring/export.test \
	tests/monitoring/top.test
EXTRA_DIST += tests/monitoring/promtool.test

# Apart from `make check`, since it downloads Prometheus. Installing that would start its server.
PROMETHEUS_CACHE = tests/monitoring/cache

.PHONY: check-promtool distclean-promtool
check-promtool: all
	root=$$($(srcdir)/tests/support/unpack '$(PROMETHEUS_CACHE)' bookworm prometheus) && \
		PROMTOOL=$$root/usr/bin/promtool tests/run $(srcdir)/tests/monitoring/promtool.test

distclean-local: distclean-promtool
distclean-promtool:
	rm -rf tests/monitoring/cache
