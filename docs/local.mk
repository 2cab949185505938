EXTRA_DIST += docs/fabric.md
