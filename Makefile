# `make` only builds. `make help` lists the other targets; docs/install.md describes them.

BUILD ?= build
DEPS ?= .deps

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:

include mk/build.mk
-include tests/sim/sim.mk
-include samples/demo.mk
