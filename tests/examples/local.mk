SUITES += tests/examples/agents.test
SUITES += tests/examples/firmware.test
