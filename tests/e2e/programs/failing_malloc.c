/* Preloaded, it fails the request numbered STARVE_AT. The folder `starved` shows that it came to
 * that. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool fails(void) {
    static long count;
    const char *number = getenv("STARVE_AT");
    if (!number || ++count != strtol(number, NULL, 10))
        return false;
    mkdir("starved", S_IRWXU);
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    return fails() ? NULL : __libc_realloc(block, size);
}
