SUITES += \
	tests/fabric/collect.test \
	tests/fabric/changes.test \
	tests/fabric/declared.test \
	tests/fabric/descriptions.test \
	tests/fabric/diff.test \
	tests/fabric/dumps.test \
	tests/fabric/files.test \
	tests/fabric/ibsim.test \
	tests/fabric/identity.test \
	tests/fabric/keys.test \
	tests/fabric/limits.test \
	tests/fabric/object.test \
	tests/fabric/places.test \
	tests/fabric/offline.test \
	tests/fabric/planes.test \
	tests/fabric/program.test \
	tests/fabric/rates.test \
	tests/fabric/remarks.test \
	tests/fabric/snapshot.test \
	tests/fabric/walk.test
EXTRA_DIST += tests/fabric/released tests/support/subnet.tcl
