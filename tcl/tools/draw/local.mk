nobase_dist_package_DATA += \
	tcl/tools/draw/dot.tcl \
	tcl/tools/draw/fold.tcl \
	tcl/tools/draw/graph.tcl \
	tcl/tools/draw/layout.tcl
