#include "shim/state/python/backward.h"

#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/state/python/frames.h"
#include "shim/state/python/interpreter.h"
#include "shim/state/python/strings.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    THREAD_NAME_SIZE = 16
};

static atomic_bool has_pytorch;
static _Atomic uint32_t latest;
static _Thread_local enum {
    NOT_ASKED,
    AUTOGRAD_THREAD,
    OTHER_THREAD
} role;

static COLD void ask_for_role(void) {
    char name[THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name, 0, 0, 0);
    role = starts_with(name, "pt_autograd_") ? AUTOGRAD_THREAD : OTHER_THREAD;
}

static bool is_autograd_thread(void) {
    if (role == NOT_ASKED)
        ask_for_role();
    return role == AUTOGRAD_THREAD;
}

void backward_consider(const Module *module) {
    if (strstr(module->path, "/libtorch_python."))
        has_pytorch = true;
}

/* A checkpoint starts an inner pass from an autograd thread, and the outer one goes on after it. */
static COLD void start_pass(void) {
    int saved_errno = errno;
    if (!lock_held_here() && !is_autograd_thread())
        latest = python_frames_keep();
    errno = saved_errno;
}

HOT OUT_OF_LINE void backward_may_start(void) {
    static const char STARTER[] = "_engine_run_backward";
    const Interpreter *python = has_pytorch && role != AUTOGRAD_THREAD ? interpreter() : NULL;
    const char *frame = python ? interpreter_top_frame(python) : NULL;
    const char *code = frame ? frame_code(python->layout, frame) : NULL;
    if (!code)
        return;
    PythonBytes name =
        python_characters(python->layout, pointer_at(code, python->layout->code.name));
    if (name.size == strlen(STARTER) && memcmp(name.start, STARTER, strlen(STARTER)) == 0)
        start_pass();
}

HOT uint32_t backward_frames(void) {
    uint32_t frames = atomic_load_explicit(&latest, memory_order_acquire);
    return frames && is_autograd_thread() ? frames : 0;
}
