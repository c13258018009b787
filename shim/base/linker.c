#include "shim/base/linker.h"

#include "shim/base/unsanitized.h"

#include <dlfcn.h>
#include <stddef.h>

UNSANITIZED Dlsym *linker_dlsym(void) {
    static Dlsym *_Atomic real;
    /* Every x86-64 glibc has this version, and ours has none, so ours is not found. */
    if (!real)
        real = (Dlsym *)dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.2.5");
    return real;
}

UNSANITIZED void *linker_next(void *_Atomic *cache, const char *name) {
    if (!*cache)
        *cache = linker_dlsym()(RTLD_NEXT, name);
    /* Nothing follows a library that was loaded after libc. */
    if (!*cache)
        *cache = dlvsym(RTLD_DEFAULT, name, "GLIBC_2.2.5");
    return *cache;
}
