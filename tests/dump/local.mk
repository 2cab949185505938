SUITES += \
	tests/dump/capture.test \
	tests/dump/dissector.test \
	tests/dump/dump.test \
	tests/dump/pasted.test
