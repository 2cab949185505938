nobase_dist_package_DATA += \
	tcl/tools/routes/balance.tcl tcl/tools/routes/listing.tcl \
	tcl/tools/routes/compare.tcl \
	tcl/tools/routes/credit.tcl \
	tcl/tools/routes/faults.tcl \
	tcl/tools/routes/file.tcl \
	tcl/tools/routes/tables.tcl
