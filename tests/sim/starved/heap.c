/* Stands in front of the library's allocator, and fails the request numbered STARVE_AT, or all from
 * STARVE_FROM on. With STARVE_RESERVE, reports have no reserve either. The folder `starved` shows
 * that the run got that far. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

void *__real_heap_allocate(size_t size);
void *__real_reserve_allocate(size_t size);
void *__real_heap_grow(void *block, size_t size, size_t new_size);

static long number_in(const char *variable) {
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : INT32_MAX;
}

/* A size that mmap refuses takes the allocator down its own path for a failure. */
static size_t size_for(size_t size) {
    static atomic_long count;
    long number = ++count;
    if (number != number_in("STARVE_AT") && number < number_in("STARVE_FROM"))
        return size;
    mkdir("starved", S_IRWXU);
    return SIZE_MAX / 2;
}

void *__wrap_heap_allocate(size_t size) {
    return __real_heap_allocate(size_for(size));
}

void *__wrap_heap_grow(void *block, size_t size, size_t new_size) {
    return __real_heap_grow(block, size, size_for(new_size));
}

void *__wrap_reserve_allocate(size_t size) {
    return getenv("STARVE_RESERVE") ? __wrap_heap_allocate(size) : __real_reserve_allocate(size);
}
