EXTRA_DIST += examples/lab.test
