#include "shim/device/dump_setup.h"

#include "common/whole_write.h"
#include "shim/api/driver.h"
#include "shim/api/dump_abi.h"
#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/settings.h"
#include "shim/device/dump_rivals.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_WITH_FLAGS = 12050,
    FIRST_TRUSTED = 13000
};

static atomic_bool decided, on;
static const char *_Atomic excuse = "the core dump that gives the device line could not be read";
static char saved_file[DUMP_PATH_LIMIT];
static int saved_flags;
static char pipe_folder[DUMP_PATH_LIMIT - 8], pipe_path[DUMP_PATH_LIMIT];
static pid_t pipe_owner;

static bool set_with(const char *function, int attribute, const void *value, size_t size) {
    return driver_call(function, (const uint64_t[DRIVER_WORDS]){attribute, (uint64_t)value,
                                                                (uint64_t)&size}) == STATUS_SUCCESS;
}

static bool set(int attribute, const void *value, size_t size) {
    return set_with("cuCoredumpSetAttributeGlobal", attribute, value, size);
}

static bool get(int attribute, void *value, size_t size) {
    return set_with("cuCoredumpGetAttributeGlobal", attribute, value, size);
}

static bool make_folder_in(const char *parent) {
    int length = snprintf(pipe_folder, sizeof pipe_folder, "%s/cudacheck-XXXXXX", parent);
    /* The driver expands % in a path. */
    return parent[0] == '/' && !strchr(parent, '%') && length < (int)sizeof pipe_folder &&
           mkdtemp(pipe_folder);
}

static void allow_trigger(void) {
    const char *preferred = secure_getenv("TMPDIR");
    if (!(preferred && make_folder_in(preferred)) && !make_folder_in("/tmp") &&
        !make_folder_in("/dev/shm"))
        return;
    snprintf(pipe_path, sizeof pipe_path, "%s/pipe", pipe_folder);
    pipe_owner = getpid();
    if (!set(DUMP_PIPE, pipe_path, strlen(pipe_path) + 1) ||
        !set(DUMP_ON_TRIGGER, &(bool){true}, sizeof(bool)))
        dumps_clean_up();
}

static void restore(const char *function) {
    set_with(function, DUMP_ON_EXCEPTION, &(bool){false}, sizeof(bool));
    set_with(function, DUMP_FLAGS, &saved_flags, sizeof saved_flags);
    set_with(function, DUMP_FILE, saved_file, strlen(saved_file) + 1);
}

/* Without the flags, the driver would dump all memory and abort; so dumps are enabled last. */
static bool enable(void) {
    if (!get(DUMP_FLAGS, &saved_flags, sizeof saved_flags) ||
        !get(DUMP_FILE, saved_file, sizeof saved_file))
        return false;
    int flags = settings()->keep_dump[0] ? DUMP_SKIP_GLOBAL_AND_ABORT : DUMP_SKIP_MEMORY_AND_ABORT;
    if (set(DUMP_FLAGS, &flags, sizeof flags) && set(DUMP_FILE, DUMP_PATH, sizeof DUMP_PATH) &&
        set(DUMP_ON_EXCEPTION, &(bool){true}, sizeof(bool)))
        return true;
    restore("cuCoredumpSetAttributeGlobal");
    return false;
}

bool dumps_are_wanted(void) {
    return settings()->dump != DUMP_OFF;
}

static const char *obstacle(void) {
    bool automatic = settings()->dump == DUMP_AUTO && !settings()->keep_dump[0];
    if (driver_version() < FIRST_WITH_FLAGS)
        return "the device line needs driver 555 or later";
    if (!dumps_are_wanted() || (automatic && driver_version() < FIRST_TRUSTED))
        return "CUDACHECK_DUMP=on gives the kernel and its device line";
    /* The library must see the dump's writer at work, or the program would not see the fault. */
    if (heap_ran_out())
        return "the checker had no memory for the core dump that gives the device line";
    return dump_rival(automatic);
}

COLD void dumps_turn_on(void) {
    if (atomic_exchange(&decided, true))
        return;
    const char *found = obstacle();
    on = !found && enable();
    if (!on)
        excuse = found ? found : "the driver refused the core dump that gives the device line";
    else if (settings()->hang_timeout > 0)
        allow_trigger();
}

bool dumps_are_on(void) {
    return on;
}

static bool asks_for_dumps(const Call *call) {
    const ApiMember *flags = call_parameter_named(call, "flags");
    return flags ? call_value(call, flags) & CONTEXT_DUMP_FLAGS
                 : call->operation->kind == OP_DUMP_SETTING;
}

COLD void dumps_yield_to(const Call *call) {
    if (!asks_for_dumps(call))
        return;
    decided = true;
    excuse = OWN_DUMPS;
    if (!atomic_exchange(&on, false))
        return;
    if (pipe_owner)
        set(DUMP_ON_TRIGGER, &(bool){false}, sizeof(bool));
    restore("cuCoredumpSetAttributeGlobal");
    if (driver_current_context())
        restore("cuCoredumpSetAttribute");
}

const char *dumps_excuse(void) {
    return excuse;
}

void dumps_excuse_slowness(void) {
    excuse = "the core dump that gives the device line took too long, as it can when other "
             "processes keep the driver busy";
}

bool dumps_trigger(void) {
    int pipe = on && pipe_owner ? open(pipe_path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (pipe < 0)
        return false;
    bool written = write_without_signals(pipe, "1", 1) == 0;
    close(pipe);
    return written;
}

void dumps_clean_up(void) {
    if (pipe_owner != getpid())
        return;
    pipe_owner = 0;
    unlink(pipe_path);
    rmdir(pipe_folder);
}
