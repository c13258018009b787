#include "shim/state/code.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <string.h>

static Map images = MAP_OF(uint64_t);
static Map owners = MAP_OF(uint64_t);
static _Atomic uint64_t epoch = 1;
static Map kernels = MAP_OF(Kernel);
static Map variables = MAP_OF(Variable);

/* A NULL `value` removes the key. */
static void store(Map *map, uint64_t key, const void *value, size_t size) {
    lock_take(LOCK_CODE);
    void *record = value ? map_put(map, key) : NULL;
    if (record)
        memcpy(record, value, size);
    else
        map_remove(map, key);
    lock_drop(LOCK_CODE);
}

static bool fetch(const Map *map, uint64_t key, void *value, size_t size) {
    lock_take(LOCK_CODE);
    const void *record = map_find(map, key);
    if (record)
        memcpy(value, record, size);
    lock_drop(LOCK_CODE);
    return record;
}

void code_set_image(uint64_t code, uint64_t image) {
    store(&images, code, image ? &image : NULL, sizeof image);
}

uint64_t code_image(uint64_t code) {
    uint64_t image = 0;
    fetch(&images, code, &image, sizeof image);
    return image;
}

void code_set_owner(uint64_t module, uint64_t library) {
    store(&owners, module, library ? &library : NULL, sizeof library);
}

uint64_t code_owner(uint64_t code) {
    fetch(&owners, code, &code, sizeof code);
    return code;
}

uint64_t kernels_epoch(void) {
    return epoch;
}

/* Some programs look a kernel up before each launch. */
void kernels_add(uint64_t handle, Kernel kernel) {
    lock_take(LOCK_CODE);
    Kernel *known = map_put(&kernels, handle);
    if (known && known->symbol == kernel.symbol && known->code == kernel.code && known->signature) {
        kernel.signature = known->signature;
    } else if (known && known->signature) {
        epoch++;
    }
    if (known)
        *known = kernel;
    lock_drop(LOCK_CODE);
}

void kernels_unload(uint64_t code) {
    lock_take(LOCK_CODE);
    size_t cursor = 0;
    for (Kernel *kernel; (kernel = map_next(&kernels, &cursor));)
        if (!kernel->code || kernel->code == code)
            *kernel = (Kernel){0};
        else if (!code)
            kernel->signature = NULL;
    epoch++;
    lock_drop(LOCK_CODE);
}

bool kernel_find(uint64_t handle, Kernel *found) {
    return fetch(&kernels, handle, found, sizeof *found);
}

size_t kernels_named(const char *symbol, bool takes_all, uint64_t *handles, size_t capacity) {
    lock_take(LOCK_CODE);
    size_t count = 0;
    size_t cursor = 0;
    for (const Kernel *kernel; count < capacity && (kernel = map_next(&kernels, &cursor));)
        if (kernel->symbol == symbol && (takes_all || (kernel->code && !kernel->is_function)))
            handles[count++] = map_key_of(kernel);
    lock_drop(LOCK_CODE);
    return count;
}

void variables_add(uint64_t stand_in, Variable variable) {
    store(&variables, stand_in, &variable, sizeof variable);
}

bool variable_find(uint64_t stand_in, Variable *found) {
    return fetch(&variables, stand_in, found, sizeof *found);
}
