SUITES += tests/docs/docs.test tests/docs/shown.test
