SUITES += \
	tests/dump/capture.test \
	tests/dump/dump.test
