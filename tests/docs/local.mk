SUITES += tests/docs/docs.test
