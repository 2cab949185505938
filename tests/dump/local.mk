SUITES += \
	tests/dump/capture.test \
	tests/dump/dissector.test \
	tests/dump/dump.test \
	tests/dump/pasted.test \
	tests/dump/probe.test \
	tests/dump/replay.test \
	tests/dump/soak.test
