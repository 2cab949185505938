nobase_dist_package_DATA += \
	tcl/fabric/collect.tcl \
	tcl/fabric/columns.tcl \
	tcl/fabric/diff.tcl \
	tcl/fabric/difffields.tcl \
	tcl/fabric/diffprint.tcl \
	tcl/fabric/diffreadings.tcl \
	tcl/fabric/discover.tcl \
	tcl/fabric/fabric.tcl \
	tcl/fabric/files.tcl \
	tcl/fabric/harmless.tcl \
	tcl/fabric/hostnames.tcl \
	tcl/fabric/load.tcl \
	tcl/fabric/locate.tcl \
	tcl/fabric/names.tcl \
	tcl/fabric/object.tcl \
	tcl/fabric/places.tcl \
	tcl/fabric/portlabels.tcl \
	tcl/fabric/twin.tcl
