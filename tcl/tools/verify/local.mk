nobase_dist_package_DATA += \
	tcl/tools/verify/directory.tcl \
	tcl/tools/verify/faults.tcl \
	tcl/tools/verify/labels.tcl \
	tcl/tools/verify/match.tcl \
	tcl/tools/verify/plan.tcl \
	tcl/tools/verify/topo.tcl \
	tcl/tools/verify/write.tcl
