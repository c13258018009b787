/* What the linker puts in the place of some functions; fuzz.mk lists them. Memory comes from
 * malloc, so that ASan knows its ends, and an input that names a file cannot have it opened. */
#include "tests/fuzz/tools/fuzz.h"

#include "instrument/cache.h"
#include "instrument/device/runtime.h"
#include "instrument/ptx/parse.h"
#include "report/source.h"
#include "report/text.h"
#include "shim/base/heap.h"
#include "shim/base/peek.h"
#include "symbolize/elf_file.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#define STAND_IN(name) __typeof__(name) __wrap_##name, __real_##name

STAND_IN(heap_allocate);
STAND_IN(heap_grow);
STAND_IN(heap_release);
STAND_IN(peek);
STAND_IN(peek_string);
STAND_IN(host_can_read);
STAND_IN(mmap);
STAND_IN(munmap);
STAND_IN(elf_file_open);
STAND_IN(source_line);
STAND_IN(ptx_allocate);
STAND_IN(ptx_parse);
STAND_IN(ptx_release);
STAND_IN(cache_key);
STAND_IN(cache_read);
STAND_IN(cache_write);

void __asan_poison_memory_region(const volatile void *start, size_t size);
int __sanitizer_get_ownership(const volatile void *block);
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

/* A damaged header may ask for up to a gibibyte, and the parsers must survive a refusal. */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=64:quarantine_size_mb=32";
}

const char *__ubsan_default_options(void) {
    return "print_stacktrace=1";
}

void *__wrap_heap_allocate(size_t size) {
    return calloc(1, size);
}

void *__wrap_heap_grow(void *block, size_t size, size_t new_size) {
    char *larger = realloc(block, new_size);
    if (larger)
        memset(larger + size, 0, new_size - size);
    return larger;
}

void __wrap_heap_release(void *block, size_t size) {
    (void)size;
    free(block);
}

static Bytes readable;

void let_peek_at(Bytes memory) {
    readable = memory;
}

bool __wrap_host_can_read(uint64_t address) {
    return is_within(readable, (const void *)address, 1);
}

bool __wrap_peek(void *copy, uint64_t address, size_t size) {
    memset(copy, 0, size);
    return is_within(readable, (const void *)address, size) && __real_peek(copy, address, size);
}

bool __wrap_peek_string(char *copy, size_t capacity, uint64_t address) {
    if (!host_can_read(address))
        return false;
    size_t left = (uintptr_t)readable.data + readable.size - address;
    snprintf(copy, capacity, "%.*s", (int)left, (const char *)address);
    return true;
}

void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    if (file < 0 || !size)
        return __real_mmap(at, size, protection, flags, file, offset);
    void *copy = malloc(size);
    REQUIRE(copy && pread(file, copy, size, offset) == (ssize_t)size);
    return copy;
}

int __wrap_munmap(void *at, size_t size) {
    if (!__sanitizer_get_ownership(at))
        return __real_munmap(at, size);
    free(at);
    return 0;
}

/* /app and /split are programs that seeds.py builds. The input is the other half of the second. */
ElfFile *__wrap_elf_file_open(const char *path) {
    const char *name = path ? text_file_name(path) : NULL;
    if (text_equals(path, INPUT_PATH) || text_equals(name, "built.dwo") ||
        text_equals(name, "split.dwp"))
        return __real_elf_file_open(INPUT_PATH);
    if (!text_equals(path, "/app") && !text_equals(path, "/split"))
        return NULL;
    char self[PATH_MAX] = "", program[PATH_MAX + 16];
    REQUIRE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    snprintf(program, sizeof program, "%.*sseeds%s", (int)(text_file_name(self) - self), self,
             path);
    return __real_elf_file_open(program);
}

char *__wrap_source_line(const char *path, long long number) {
    return text_equals(path, INPUT_PATH) ? __real_source_line(path, number) : NULL;
}

/* Within the arena, ASan would not see an overrun. */
void *__wrap_ptx_allocate(PtxModule *module, size_t count, size_t size) {
    const size_t redzone = 64;
    REQUIRE(!size || count < SIZE_MAX / 2 / size);
    char *block = __real_ptx_allocate(module, 1, count * size + redzone);
    __asan_poison_memory_region(block + count * size, redzone);
    return block;
}

/* To parse the device's runtime anew for each input would take most of the time. */
static PtxModule *runtime;

PtxModule *__wrap_ptx_parse(const char *text, size_t size, Message *problem) {
    if (text != device_runtime)
        return __real_ptx_parse(text, size, problem);
    return runtime ? runtime : (runtime = __real_ptx_parse(text, size, problem));
}

void __wrap_ptx_release(PtxModule *module) {
    if (module != runtime)
        __real_ptx_release(module);
}

CacheKey __wrap_cache_key(const Bytes *parts, size_t count) {
    (void)parts;
    (void)count;
    return (CacheKey){""};
}

char *__wrap_cache_read(const CacheKey *key, size_t *size) {
    (void)key;
    *size = 0;
    return NULL;
}

void __wrap_cache_write(const CacheKey *key, Bytes result) {
    (void)key;
    (void)result;
}
