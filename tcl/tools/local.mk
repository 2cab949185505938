nobase_dist_package_DATA += \
	tcl/test/fields.tcl \
	tcl/test/record.tcl \
	tcl/test/replies.tcl \
	tcl/test/test.tcl \
	tcl/tools/bringup.tcl \
	tcl/tools/bringupguard.tcl \
	tcl/tools/conform.tcl \
	tcl/tools/conformchecks.tcl \
	tcl/tools/conformstatus.tcl \
	tcl/tools/counters.tcl \
	tcl/tools/countersweep.tcl \
	tcl/tools/draw.tcl \
	tcl/tools/link.tcl \
	tcl/tools/linkplaces.tcl \
	tcl/tools/linkrules.tcl \
	tcl/tools/links.tcl \
	tcl/tools/prometheus.tcl \
	tcl/tools/routes.tcl \
	tcl/tools/shape.tcl \
	tcl/tools/snapshot.tcl \
	tcl/tools/tools.tcl \
	tcl/tools/trace.tcl \
	tcl/tools/verify.tcl
