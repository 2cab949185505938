SUITES += \
	tests/fabric/diff.test \
	tests/fabric/object.test \
	tests/fabric/rates.test
EXTRA_DIST += tests/support/subnet.tcl \
	tests/fuzz/fabric_json.c tests/fuzz/fabric_round_trip.h tests/fuzz/fabric_text.c
