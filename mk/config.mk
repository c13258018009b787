# Decides which tools and libraries to use: the system's, or those that the set-up put in $(DEPS).

space := $(subst ,, )
# $(call quote,TEXT) is one word for the shell.
quote = '$(subst ','\'',$(1))'
absolute = $(if $(filter /%,$(firstword $(1))),$(1),$(CURDIR)/$(1))

DEPS_PATH := $(call absolute,$(DEPS))
DEPS_WORD := $(subst $(space),\ ,$(DEPS_PATH))
VENV := $(DEPS)/venv/bin
export PATH := $(DEPS_PATH)/toolkit/bin:$(DEPS_PATH)/compiler/bin:$(PATH):$(DEPS_PATH)/tools/bin

CFLAGS ?= -O2 -g

# $(shell) does not see what make exports, so scripts are handed their variables.
LIBRARY_FLAG_NAMES := LIBDWARF_CFLAGS LIBDWARF_LIBS JANSSON_CFLAGS JANSSON_LIBS
assignments = $(foreach name,$(1),$(name)=$(call quote,$($(name))))
GIVEN_FLAG_NAMES := $(foreach name,$(LIBRARY_FLAG_NAMES),$(if $($(name)),$(name)))
TOOL_ENVIRONMENT := $(call assignments,PATH CC CPPFLAGS CFLAGS LDFLAGS $(GIVEN_FLAG_NAMES))
PROBE := $(TOOL_ENVIRONMENT) scripts/probe.sh
SETUP := $(TOOL_ENVIRONMENT) $(call assignments,DEPS LIBRARIES) scripts/setup.sh

CUDA_INCLUDE ?= $(shell $(PROBE) cuda-include)

# system or private. The private ones are used only when they are there and the system lacks one.
ifeq ($(LIBRARIES),)
LIBRARIES_USED := $(if $(and $(wildcard $(DEPS)/libraries/.pins), \
                             $(shell $(PROBE) missing libunwind libdwarf jansson)),private,system)
else
LIBRARIES_USED := $(LIBRARIES)
endif

# Flags for a libdwarf in a folder of $(DEPS).
private_cflags = -isystem $(DEPS_WORD)/$(1)/include
private_libs = -L$(DEPS_WORD)/$(1)/lib -Wl,-rpath-link,$(DEPS_WORD)/$(1)/lib

ifeq ($(LIBRARIES_USED),system)
LIBDWARF_CFLAGS := $(or $(LIBDWARF_CFLAGS),$(shell $(PROBE) cflags libdwarf))
LIBDWARF_LIBS := $(or $(LIBDWARF_LIBS),$(shell $(PROBE) libs libdwarf))
JANSSON_CFLAGS := $(or $(JANSSON_CFLAGS),$(shell $(PROBE) cflags jansson))
JANSSON_LIBS := $(or $(JANSSON_LIBS),$(shell $(PROBE) libs jansson))
REQUIRED := libunwind libdwarf jansson
else ifeq ($(LIBRARIES_USED),private)
LIBDWARF_CFLAGS := $(call private_cflags,libraries)
LIBDWARF_LIBS := $(call private_libs,libraries) -ldwarf
JANSSON_CFLAGS := $(LIBDWARF_CFLAGS)
JANSSON_LIBS := $(call private_libs,libraries) -ljansson
BUNDLED := $(addprefix $(BUILD)/bundled/, \
    libunwind.so.8 libdwarf.so.2 libjansson.so.4 libz.so.1 libzstd.so.1)
# The first folder serves an installed command, the second one in $(BUILD). RPATH, unlike RUNPATH,
# comes before the LD_LIBRARY_PATH that the helper inherits from the checked program.
COMMAND_RPATH ?= -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/cudacheck:$$ORIGIN/bundled'
LIBRARY_RPATH ?= -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/bundled'
else
$(error LIBRARIES must be system or private, not '$(LIBRARIES)')
endif

DEMANGLER_LIBS ?= $(shell $(PROBE) demangler-libs)
