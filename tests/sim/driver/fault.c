#include "tests/sim/driver/fault.h"

#include "tests/sim/driver/code.h"
#include "tests/sim/driver/dump_file.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/switches.h"
#include "tests/sim/driver/writer.h"
#include "tests/sim/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    REACTION_MICROSECONDS = 2000,
    COASTING_MILLISECONDS = 70,
    MAX_COASTING_MILLISECONDS = 600000,
    SWALLOWED_MICROSECONDS = 100000
};

// What the driver's thread needs. A reset waits for it, and so does an unload unless it coasts.
struct incident {
    struct context *context;
    CUresult fault; // 0 when the user asked for a dump
    struct assertion assertion;
    bool has_dump;
    unsigned delay; // in microseconds
    struct dump_settings settings;
    struct dump dump;
};

__attribute__((format(printf, 1, 2))) static void print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

// The real driver prints it in pieces too.
static void print_assertion(const struct assertion *assertion) {
    print("%s", assertion->file);
    print(":%u", assertion->line);
    print(": %s", assertion->function);
    print(": block: [%d,%d,%d]", 0, 0, 0);
    print(", thread: [%d,%d,%d]", 0, 0, 0);
    print(" Assertion `%s", assertion->expression);
    print("` failed.\n");
}

// After a dump that was written, queued work runs on and waits succeed for a while.
static void swallow(struct context *context) {
    context->dumping = false;
    driver_unlock();
    usleep(SWALLOWED_MICROSECONDS);
    driver_lock();
}

static void dump_and_stop(struct incident *incident) {
    char path[DUMP_PATH_SIZE];
    dump_settings_expand(path, incident->settings.file);
    driver_unlock();
    bool written = dump_write(&incident->dump, path);
    if (written && !(incident->settings.flags & DUMP_SKIP_ABORT))
        abort();
    driver_lock();
    struct context *context = incident->context;
    if (written && incident->fault)
        swallow(context);
    context->drops_callbacks = !written;
    bool keeps_code = incident->fault && incident->fault != CUDA_ERROR_ASSERT;
    if (context->doomed) // not so after a reset
        context->sticky = context->fault = keeps_code ? incident->fault : CUDA_ERROR_LAUNCH_FAILED;
}

static void *handle_incident(void *argument) {
    struct incident *incident = argument;
    usleep(incident->delay);
    if (incident->has_dump)
        writer_set_up();
    if (incident->fault == CUDA_ERROR_ASSERT)
        print_assertion(&incident->assertion);
    driver_lock();
    incident->context->coasting = false;
    if (incident->has_dump)
        dump_and_stop(incident);
    incident->context->dumping = false;
    driver_unlock();
    dump_release(&incident->dump);
    free(incident);
    return NULL;
}

static unsigned coasting_microseconds(void) {
    return 1000 *
           switch_number("SIM_STORE_DELAY_MS", COASTING_MILLISECONDS, 1, MAX_COASTING_MILLISECONDS);
}

static void start_incident(struct context *context, const struct launch *launch, CUresult fault,
                           bool has_dump) {
    struct incident *incident = allocate_or_abort(sizeof *incident);
    *incident = (struct incident){context, fault, .has_dump = has_dump, .settings = context->dumps};
    if (fault == CUDA_ERROR_ASSERT)
        incident->assertion = code_assertion(launch->kernel);
    if (has_dump)
        dump_make(&incident->dump, context, launch, fault);
    context->dumping = true;
    context->coasting = has_dump && fault && launch->kernel->role == ROLE_STORE;
    incident->delay = context->coasting ? coasting_microseconds() : REACTION_MICROSECONDS;
    driver_start_thread(handle_incident, incident);
}

void fault_raise(struct context *context, const struct launch *launch, CUresult status) {
    CUresult hardware_error = switch_number("SIM_HARDWARE_ERROR", 0, 1, CUDA_ERROR_UNKNOWN);
    bool has_dump = context->dumps.on_exception && !context->doomed && !hardware_error;
    context->doomed = hardware_error ?: status;
    if (!has_dump)
        context->fault = context->doomed;
    if (has_dump || context->fault == CUDA_ERROR_ASSERT)
        start_incident(context, launch, status, has_dump);
}

void fault_request_dump(struct context *context, const struct launch *launch) {
    if (context->doomed)
        return;
    context->doomed = CUDA_ERROR_LAUNCH_FAILED;
    start_incident(context, launch, CUDA_SUCCESS, true);
}

CUresult fault_notice(struct context *context) {
    if (context->fault && !context->dumping) {
        const struct error *error = error_find((int)context->fault);
        context->sticky = fail(context->fault, "A kernel failed: %s", error ? error->text : "?");
    }
    return context->sticky;
}
