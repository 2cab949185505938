SUITES += tests/examples/agents.test
SUITES += tests/examples/cluster.test
SUITES += tests/examples/firmware.test
SUITES += tests/examples/gate.test
EXTRA_DIST += tests/examples/slurm.test

# Apart from `make check`, since it downloads Slurm. Installing that would start slurmctld and munge.
SLURM_CACHE = tests/examples/cache

.PHONY: check-slurm distclean-slurm
check-slurm: all
	$(srcdir)/quickstart packages clustershell iproute2
	root=$$($(srcdir)/tests/support/unpack '$(SLURM_CACHE)' bookworm slurmctld slurm-client slurm-wlm-basic-plugins) && \
		SLURM_ROOT=$$root tests/run $(srcdir)/tests/examples/slurm.test

distclean-local: distclean-slurm
distclean-slurm:
	rm -rf tests/examples/cache
