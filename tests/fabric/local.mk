SUITES += \
	tests/fabric/diff.test \
	tests/fabric/files.test \
	tests/fabric/ibsim.test \
	tests/fabric/identity.test \
	tests/fabric/object.test \
	tests/fabric/rates.test \
	tests/fabric/walk.test
EXTRA_DIST += tests/support/subnet.tcl \
	tests/fuzz/fabric_json.c tests/fuzz/fabric_round_trip.h tests/fuzz/fabric_text.c
