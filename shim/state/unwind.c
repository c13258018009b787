#include "shim/state/unwind.h"

#include "shim/base/linker.h"
#include "shim/base/lock.h"
#include "shim/base/modules.h"
#include "shim/base/self.h"

#include <dlfcn.h>
#include <execinfo.h>

typedef int Backtrace(void **addresses, int capacity);

static Backtrace *_Atomic walk;
static _Thread_local bool loading;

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
    if (walk)
        return;
    /* libunwind takes a mutex as a thread ends, when ThreadSanitizer has let go of the thread. */
    bool under_tsan = linker_dlsym()(RTLD_DEFAULT, "__tsan_init");
    loading = true;
    void *library = under_tsan ? NULL : open_libunwind();
    loading = false;
    Backtrace *found = library ? (Backtrace *)linker_dlsym()(library, "unw_backtrace") : NULL;
    void *unused;
    backtrace(&unused, 1); /* its first call loads libgcc */
    dlerror();
    walk = found ? found : backtrace;
}

bool unwind_is_loading(void) {
    return loading;
}

size_t unwind(uint64_t *addresses, size_t capacity) {
    /* libunwind never forgets the frame layout at an address, even when other code is there now. */
    Backtrace *chosen = modules_lost_unwound_code() ? backtrace : walk;
    loader_walk_begin();
    int count = chosen ? chosen((void **)addresses, (int)capacity) : 0;
    loader_walk_end();
    return count > 0 ? (size_t)count : 0;
}
