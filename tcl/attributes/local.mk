nobase_dist_package_DATA += \
	tcl/attributes/all.tcl \
	tcl/attributes/baseboard.tcl \
	tcl/attributes/capabilities.tcl \
	tcl/attributes/common.tcl \
	tcl/attributes/congestion.tcl \
	tcl/attributes/mellanox.tcl \
	tcl/attributes/perf.tcl \
	tcl/attributes/portinfo.tcl \
	tcl/attributes/sa.tcl \
	tcl/attributes/smp.tcl \
	tcl/attributes/values.tcl
