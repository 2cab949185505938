EXTRA_DIST += docs/fabric.md
EXTRA_DIST += docs/shell.md docs/simulator.md
include docs/man/local.mk
