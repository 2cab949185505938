nobase_dist_package_DATA += \
	tcl/api/attributes.tcl \
	tcl/api/capabilities.tcl \
	tcl/api/events.tcl \
	tcl/api/format.tcl \
	tcl/api/handlers.tcl \
	tcl/api/help.tcl \
	tcl/api/ibis.tcl \
	tcl/api/json.tcl \
	tcl/api/options.tcl \
	tcl/api/ports.tcl \
	tcl/api/requests.tcl \
	tcl/api/results.tcl \
	tcl/api/traps.tcl \
	tcl/api/verbs.tcl \
	tcl/api/watch.tcl
