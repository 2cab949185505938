EXTRA_DIST += examples/lab.test
EXTRA_DIST += examples/coroutines.tcl examples/firmware.tcl examples/neighbours.tcl
EXTRA_DIST += examples/trap-listener.tcl examples/vendor-demo.tcl examples/vendor/agent.tcl \
	examples/vendor/client.tcl examples/vendor/thermal.tcl
EXTRA_DIST += examples/tools/lids/lids.tcl examples/tools/lids/pkgIndex.tcl
EXTRA_DIST += examples/c/batch.c examples/c/describe.c examples/c/walk.c
EXTRA_DIST += examples/ring.topo
EXTRA_DIST += examples/alerts.yml
EXTRA_DIST += examples/cluster/check-subnets examples/cluster/prologue.tcl examples/cluster/slurm-topology.tcl
EXTRA_DIST += examples/gate/bad.tcl examples/gate/device.tcl examples/gate/firmware.tcl examples/gate/good.tcl \
	examples/gate/waivers.txt
