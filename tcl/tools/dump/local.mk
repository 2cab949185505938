nobase_dist_package_DATA += \
	tcl/tools/dissector.lua \
	tcl/tools/dissector.tcl \
	tcl/tools/dump.tcl \
	tcl/tools/dump/hex.tcl \
	tcl/tools/dump/lines.tcl \
	tcl/tools/dump/message.tcl \
	tcl/tools/dump/offsets.tcl \
	tcl/tools/dump/pasted.tcl \
	tcl/tools/dump/source.tcl \
	tcl/tools/probe.tcl \
	tcl/tools/probe/claims.tcl \
	tcl/tools/probe/survey.tcl \
	tcl/tools/replay.tcl \
	tcl/tools/replay/compare.tcl \
	tcl/tools/replay/input.tcl \
	tcl/tools/replay/requests.tcl \
	tcl/tools/soak.tcl \
	tcl/tools/tally.tcl
