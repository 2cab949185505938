SUITES += \
	tests/shell/bytes.test \
	tests/shell/complete.test \
	tests/shell/examples.test \
	tests/shell/help.test \
	tests/shell/keys.test \
	tests/shell/manual.test \
	tests/shell/program.test \
	tests/shell/prompt.test \
	tests/shell/quickstart.test \
	tests/shell/shorthand.test \
	tests/shell/signals.test \
	tests/shell/terminal.test
EXTRA_DIST += tests/support/program.tcl
