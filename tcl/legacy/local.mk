nobase_dist_package_DATA += \
	tcl/legacy/baseboard.tcl \
	tcl/legacy/classes.tcl \
	tcl/legacy/commands.tcl \
	tcl/legacy/constants.tcl \
	tcl/legacy/counters.tcl \
	tcl/legacy/functions.tcl \
	tcl/legacy/legacy.tcl \
	tcl/legacy/mads.tcl \
	tcl/legacy/objects.tcl \
	tcl/legacy/portnum.tcl \
	tcl/legacy/requests.tcl \
	tcl/legacy/sa.tcl \
	tcl/legacy/session.tcl \
	tcl/legacy/storage.tcl \
	tcl/legacy/values.tcl \
	tcl/legacy/vendor.tcl
