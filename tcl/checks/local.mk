nobase_dist_package_DATA += \
	tcl/checks/ber.tcl \
	tcl/checks/checks.tcl \
	tcl/checks/counters.tcl \
	tcl/checks/firmware.tcl \
	tcl/checks/growth.tcl \
	tcl/checks/guids.tcl \
	tcl/checks/ipoib.tcl \
	tcl/checks/lids.tcl \
	tcl/checks/link-rate.tcl \
	tcl/checks/link-state.tcl \
	tcl/checks/loss.tcl \
	tcl/checks/modules.tcl \
	tcl/checks/names.tcl \
	tcl/checks/partitions.tcl \
	tcl/checks/reachability.tcl \
	tcl/checks/routes.tcl \
	tcl/checks/shape.tcl \
	tcl/checks/sm.tcl \
	tcl/tools/check.tcl \
	tcl/tools/check/causes.tcl \
	tcl/tools/check/site.tcl
