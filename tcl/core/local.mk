nobase_dist_package_DATA += \
	tcl/core/attributes.tcl \
	tcl/core/capabilities.tcl \
	tcl/core/capture.tcl \
	tcl/core/cells.tcl \
	tcl/core/core.tcl \
	tcl/core/equivalents.tcl \
	tcl/core/events.tcl \
	tcl/core/format.tcl \
	tcl/core/handlers.tcl \
	tcl/core/help.tcl \
	tcl/core/json.tcl \
	tcl/core/junit.tcl \
	tcl/core/mad.tcl \
	tcl/core/nearest.tcl \
	tcl/core/options.tcl \
	tcl/core/ports.tcl \
	tcl/core/printers.tcl \
	tcl/core/report.tcl \
	tcl/core/requests.tcl \
	tcl/core/results.tcl \
	tcl/core/rows.tcl \
	tcl/core/several.tcl \
	tcl/core/shorthand.tcl \
	tcl/core/terminal.tcl \
	tcl/core/traps.tcl \
	tcl/core/verbs.tcl \
	tcl/core/watch.tcl
