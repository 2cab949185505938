SUITES += tests/examples/agents.test
