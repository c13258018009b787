#include "shim/state/unwind.h"

#include "shim/base/linker.h"
#include "shim/base/loader_lock.h"
#include "shim/base/lock.h"
#include "shim/base/modules.h"
#include "shim/base/self.h"
#include "shim/state/unwind_pipe.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unwind.h>

typedef int Backtrace(void **addresses, int capacity);

static Backtrace *_Atomic walk;

/* libgcc's unwinder, which also tells where each frame is. */
static void *_Atomic libgcc;
static __typeof__(_Unwind_Backtrace) *_Atomic trace_frames;
static __typeof__(_Unwind_GetCFA) *_Atomic frame_address;
static __typeof__(_Unwind_GetIP) *_Atomic frame_instruction;
static __typeof__(_Unwind_GetIPInfo) *_Atomic frame_instruction_and_kind;

typedef struct {
    const uint64_t *first;
    const uint64_t **slots;
    size_t count, capacity;
    __typeof__(_Unwind_GetCFA) *frame_address;
    __typeof__(_Unwind_GetIP) *frame_instruction;
} SlotWalk;

static void find_libgcc(void) {
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    libgcc = library;
    frame_address = linker_dlsym()(library, "_Unwind_GetCFA");
    frame_instruction = linker_dlsym()(library, "_Unwind_GetIP");
    frame_instruction_and_kind = linker_dlsym()(library, "_Unwind_GetIPInfo");
    if (frame_address && frame_instruction && frame_instruction_and_kind)
        trace_frames = linker_dlsym()(library, "_Unwind_Backtrace");
}

void *unwind_libgcc_function(const char *name) {
    return libgcc && !loader_is_stuck() ? linker_dlsym()(libgcc, name) : NULL;
}

/* Kept out of the global scope, where its _Unwind_* would displace the program's. */
static void *open_libunwind(void) {
    self_locate();
    Text bundled = self_path_to("cudacheck/libunwind.so.8");
    void *library = bundled.failed ? NULL : dlopen(bundled.data, RTLD_NOW | RTLD_LOCAL);
    text_release(&bundled);
    return library ? library : dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
}

/* Threads may race here. Making them wait could deadlock with one that is inside dlopen. */
void unwind_prepare(void) {
    if (walk || loader_is_stuck())
        return;
    /* libunwind takes a mutex as a thread ends, when ThreadSanitizer has let go of the thread. */
    bool under_tsan = linker_dlsym()(RTLD_DEFAULT, "__tsan_init");
    void *library = under_tsan ? NULL : open_libunwind();
    Backtrace *found = library ? (Backtrace *)linker_dlsym()(library, "unw_backtrace") : NULL;
    unwind_pipe_guard((const void *)found);
    void *unused;
    backtrace(&unused, 1); /* its first call loads libgcc */
    find_libgcc();
    dlerror();
    walk = found ? found : backtrace;
}

/* What libgcc gives as a frame's address is its stack pointer, which the call pushed below. */
static _Unwind_Reason_Code take_slot(struct _Unwind_Context *context, void *state) {
    SlotWalk *found = state;
    const uint64_t *slot = (const uint64_t *)found->frame_address(context) - 1;
    uint64_t instruction = found->frame_instruction(context);
    if (!instruction)
        return _URC_END_OF_STACK;
    if (!found->count && slot != found->first)
        return _URC_NO_REASON;
    if ((found->count && slot <= found->slots[found->count - 1]) || *slot != instruction) {
        found->count = 0;
        return _URC_END_OF_STACK;
    }
    found->slots[found->count++] = slot;
    return found->count < found->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t unwind_slots(const uint64_t *first, const uint64_t **slots, size_t capacity) {
    /* GCC makes a call through an atomic pointer with a plain load. */
    __typeof__(_Unwind_Backtrace) *trace = trace_frames;
    SlotWalk found = {first, slots, 0, capacity, frame_address, frame_instruction};
    loader_walk_begin();
    if (trace && capacity && !loader_is_stuck())
        trace(take_slot, &found);
    loader_walk_end();
    return found.count;
}

typedef struct {
    __typeof__(_Unwind_GetIPInfo) *describe;
    __typeof__(_Unwind_GetCFA) *frame_address;
    const uint64_t *awaited_slot; /* NULL once it has been met */
    uint64_t last;
    Arrival arrival;
} ArrivalSearch;

static _Unwind_Reason_Code look_for_arrival(struct _Unwind_Context *context, void *state) {
    ArrivalSearch *search = state;
    int was_interrupted = 0;
    bool is_last = search->describe(context, &was_interrupted) == search->last;
    const uint64_t *slot = (const uint64_t *)search->frame_address(context) - 1;
    if (slot == search->awaited_slot)
        search->awaited_slot = NULL;
    if (was_interrupted)
        search->arrival = ARRIVAL_BY_SIGNAL;
    else if (search->awaited_slot && slot > search->awaited_slot)
        search->arrival = ARRIVAL_AFTER_JUMP;
    return is_last || search->arrival != ARRIVAL_BY_CALL ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* It does not wait for a fork, which may be waiting for a lock of the interrupted code's. */
Arrival unwind_arrival(const uint64_t *slot, uint64_t return_address) {
    __typeof__(_Unwind_Backtrace) *trace = trace_frames;
    ArrivalSearch search = {frame_instruction_and_kind, frame_address, slot, return_address,
                            ARRIVAL_BY_CALL};
    if (trace && !loader_is_stuck())
        trace(look_for_arrival, &search);
    return search.arrival;
}

size_t unwind(uint64_t *addresses, size_t capacity) {
    /* libunwind never forgets the frame layout at an address, even when other code is there now. */
    Backtrace *chosen = modules_lost_unwound_code() ? backtrace : walk;
    loader_walk_begin();
    int count = chosen && !loader_is_stuck() ? chosen((void **)addresses, (int)capacity) : 0;
    loader_walk_end();
    return count > 0 ? (size_t)count : 0;
}
