nobase_dist_package_DATA += \
	tcl/tools/conform/declared.tcl \
	tcl/tools/conform/evidence.tcl \
	tcl/tools/conform/journal.tcl \
	tcl/tools/conform/keys.tcl \
	tcl/tools/conform/perf.tcl \
	tcl/tools/conform/reads.tcl \
	tcl/tools/conform/report.tcl \
	tcl/tools/conform/run.tcl \
	tcl/tools/conform/settings.tcl \
	tcl/tools/conform/states.tcl \
	tcl/tools/conform/status.tcl \
	tcl/tools/conform/tables.tcl \
	tcl/tools/conform/traps.tcl \
	tcl/tools/conform/waivers.tcl \
	tcl/tools/conform/words.tcl \
	tcl/tools/conform/writes.tcl
