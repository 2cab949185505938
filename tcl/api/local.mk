nobase_dist_package_DATA += \
	tcl/api/format.tcl \
	tcl/api/ibis.tcl \
	tcl/api/json.tcl \
	tcl/api/verbs.tcl
