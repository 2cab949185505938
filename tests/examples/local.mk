SUITES += tests/examples/agents.test
SUITES += tests/examples/cluster.test
SUITES += tests/examples/firmware.test
SUITES += tests/examples/gate.test
EXTRA_DIST += tests/examples/fetch-slurm

.PHONY: distclean-slurm
distclean-local: distclean-slurm
distclean-slurm:
	rm -rf tests/examples/slurm
