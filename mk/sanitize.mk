# `make sanitize` compiles the project's own code with each sanitizer, and runs tests on the result.

SANITIZERS ?= thread address
# GCC's UBSan ignores log_path beside ASan, and the helper has no standard error. So it traps, and
# ASan reports the trap.
SANITIZE_address := -fsanitize=address,undefined -fsanitize-undefined-trap-on-error
SANITIZE_thread := -fsanitize=thread -Wno-tsan
RUNTIME_address := asan
RUNTIME_thread := tsan

SANITIZED_TESTS_thread := tests/e2e/planted_bugs.py $(patsubst %,tests/e2e/test_e2e_%.py,crowd two_gpus)
SANITIZED_TESTS_address := $(SANITIZED_TESTS_thread) tests/e2e/test_e2e_callers.py

.PHONY: sanitize sanitized
sanitize:
	@$(SETUP) build nvcc test
	@$(MAKE) -s $(IN_PARALLEL) all sim
	@$(MAKE) -k $(addprefix run-sanitize-,$(SANITIZERS))

run-sanitize-%: FORCE
	$(if $(SANITIZE_$*),,$(error SANITIZERS may hold thread and address, not '$*'))
	@$(MAKE) -s $(IN_PARALLEL) BUILD=$(BUILD)/sanitize/$* SANITIZER=$* LTO_FLAGS= \
	    CFLAGS='-O1 -g -fno-omit-frame-pointer $(SANITIZE_$*)' sanitized
	@runtime=$$($(CC) -print-file-name=lib$(RUNTIME_$*).so) && TEST_SANITIZER=$* \
	    TEST_SANITIZER_PRELOAD="$$runtime "$(call quote,$(call absolute,$(BUILD)/sanitize/$*/libstart.so)) \
	    $(MAKE) BUILD=$(BUILD)/sanitize/$* run-tests \
	    TESTS=$(call quote,$(if $(filter file,$(origin TESTS)),$(SANITIZED_TESTS_$*),$(TESTS)))

ifdef SANITIZER
LIBRARY_OBJECTS += $(BUILD)/obj/library/tests/sanitize/planted.c.o
COMMAND_OBJECTS += $(BUILD)/obj/command/tests/sanitize/planted.c.o
$(BUILD)/libcudacheck.so: $(LIBRARY_OBJECTS)
$(BUILD)/cudacheck: $(COMMAND_OBJECTS)
$(BUILD)/obj/command/tests/sanitize/planted.c.o: private PROJECT_CFLAGS += -DIN_COMMAND

sanitized: $(BUILD)/libcudacheck.so $(BUILD)/cudacheck $(BUILD)/libstart.so
	ln -sfn ../../sim $(BUILD)/sim

$(BUILD)/libstart.so: tests/sanitize/start.c
	$(CC) -shared -fPIC -nostartfiles -Wl,-z,initfirst -DSTART=__$(RUNTIME_$(SANITIZER))_init $< -o $@
endif
