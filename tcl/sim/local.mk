nobase_dist_package_DATA += \
	tcl/sim/fabrics.tcl \
	tcl/sim/faulty.tcl \
	tcl/sim/ibsim.tcl \
	tcl/sim/model.tcl \
	tcl/sim/native.tcl \
	tcl/sim/nodes.tcl \
	tcl/sim/opensm.tcl \
	tcl/sim/players.tcl \
	tcl/sim/process.tcl \
	tcl/sim/sim.tcl \
	tcl/sim/sketch.tcl \
	tcl/sim/topology.tcl

# Beside the package's index, in the build tree as when installed.
package_PROGRAMS += pkgIndex/keeper
pkgIndex_keeper_SOURCES = src/shell/keeper.c
