#include "shim/state/unwind.h"

#include "shim/base/descriptors.h"
#include "shim/base/import_slots.h"
#include "shim/base/linker.h"
#include "shim/base/lock.h"
#include "shim/base/modules.h"
#include "shim/base/self.h"

#include <dlfcn.h>
#include <execinfo.h>

typedef int Backtrace(void **addresses, int capacity);

static Backtrace *_Atomic walk;

/* Kept out of the global scope, where its _Unwind_* would displace the program's. */
static void *open_libunwind(void) {
    self_locate();
    Text bundled = self_path_to("cudacheck/libunwind.so.8");
    void *library = bundled.failed ? NULL : dlopen(bundled.data, RTLD_NOW | RTLD_LOCAL);
    text_release(&bundled);
    return library ? library : dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
}

/* libunwind tests addresses through a pipe, and closes whatever has its numbers when that fails. */
static void keep_pipe_out_of_the_way(Backtrace *function) {
    modules_refresh();
    const Module *module = module_containing((uint64_t)function);
    Dynamic dynamic;
    if (module && dynamic_read(&dynamic, module))
        import_replace(&dynamic, "pipe2", (void *)descriptors_open_pipe);
}

/* Threads may race here. Making them wait could deadlock with one that is inside dlopen. */
void unwind_prepare(void) {
    if (walk)
        return;
    /* libunwind takes a mutex as a thread ends, when ThreadSanitizer has let go of the thread. */
    bool under_tsan = linker_dlsym()(RTLD_DEFAULT, "__tsan_init");
    void *library = under_tsan ? NULL : open_libunwind();
    Backtrace *found = library ? (Backtrace *)linker_dlsym()(library, "unw_backtrace") : NULL;
    keep_pipe_out_of_the_way(found);
    void *unused;
    backtrace(&unused, 1); /* its first call loads libgcc */
    dlerror();
    walk = found ? found : backtrace;
}

size_t unwind(uint64_t *addresses, size_t capacity) {
    /* libunwind never forgets the frame layout at an address, even when other code is there now. */
    Backtrace *chosen = modules_lost_unwound_code() ? backtrace : walk;
    loader_walk_begin();
    int count = chosen ? chosen((void **)addresses, (int)capacity) : 0;
    loader_walk_end();
    return count > 0 ? (size_t)count : 0;
}
