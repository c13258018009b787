#include "shim/state/rewritten.h"

#include "common/message.h"
#include "common/sections.h"
#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/names.h"
#include "shim/base/rewriting.h"
#include "shim/state/kernel_code.h"

#include <string.h>

/* What became of one module or library. */
typedef struct {
    const Rewritten *rewritten;
    const char *refusal;
    uint64_t context;
    int device;
} Load;

static Map by_code = MAP_OF(Load);
static Map by_number = MAP_OF(const Rewritten *);
static _Atomic uint32_t count;

uint32_t rewritten_count(void) {
    return count;
}

const Rewritten *rewritten_by_number(uint32_t number) {
    lock_take(LOCK_REWRITTEN);
    const Rewritten **found = map_find(&by_number, number);
    const Rewritten *module = found ? *found : NULL;
    lock_drop(LOCK_REWRITTEN);
    return module;
}

static Load load_of(uint64_t code) {
    lock_take(LOCK_REWRITTEN);
    const Load *found = map_find(&by_code, code);
    Load load = found ? *found : (Load){0};
    lock_drop(LOCK_REWRITTEN);
    return load;
}

const Rewritten *rewritten_of_kernel(uint64_t handle) {
    return count ? load_of(kernel_code(handle)).rewritten : NULL;
}

const char *rewritten_refusal(uint64_t handle) {
    const char *refusal = load_of(kernel_code(handle)).refusal;
    return refusal ? refusal : "it was loaded in a way that cudacheck does not see";
}

static Word section_of(const Rewritten *module, const char *name) {
    return sections_find((Word){module->sections, module->sections_size}, name);
}

const char *rewritten_section(const Rewritten *module, const char *name, size_t *size) {
    Word section = section_of(module, name);
    *size = section.length;
    return section.length ? section.start : NULL;
}

static bool find_kernel(const Rewritten *module, const char *symbol, Word *registers) {
    Word kernels = section_of(module, "kernels");
    return section_take_line(&kernels, symbol, registers);
}

bool rewritten_has_kernel(const Rewritten *module, const char *symbol) {
    return find_kernel(module, symbol, &(Word){0});
}

unsigned rewritten_native_registers(const Rewritten *module, const char *symbol) {
    Word registers;
    return find_kernel(module, symbol, &registers) ? (unsigned)section_number(registers) : 0;
}

unsigned rewritten_native_target(const Rewritten *module) {
    return (unsigned)section_number(section_of(module, "target"));
}

Word rewritten_left_out(const Rewritten *module, const char *symbol, const char *check) {
    Word lines = section_of(module, "left_out");
    for (Word rest, reason; section_take_line(&lines, symbol, &rest);)
        if (section_take_line(&rest, check, &reason))
            return reason;
    return (Word){0};
}

static bool is_asked_for(const char *check) {
    for (int i = 0; check_name(i); i++)
        if (strcmp(check_name(i), check) == 0)
            return rewriting_checks() >> i & 1;
    return false;
}

bool rewritten_checks(const Rewritten *module, const char *symbol, const char *check) {
    return is_asked_for(check) && rewritten_has_kernel(module, symbol) &&
           !rewritten_left_out(module, symbol, check).start;
}

bool rewritten_variable(const Rewritten *module, const char *name, uint64_t *address,
                        uint64_t *size) {
    return driver_call(module->is_library ? "cuLibraryGetGlobal" : "cuModuleGetGlobal_v2",
                       (const uint64_t[DRIVER_WORDS]){(uint64_t)address, (uint64_t)size,
                                                      module->code, (uint64_t)name}) ==
           STATUS_SUCCESS;
}

static Load load_in(uint64_t context) {
    return (Load){.context = context, .device = context ? driver_current_device() : -1};
}

bool rewritten_add(uint64_t code, uint64_t context, Word sections) {
    Rewritten *module = heap_allocate(sizeof *module + sections.length);
    if (!module)
        return false;
    Load load = load_in(context);
    load.rewritten = module;
    memcpy(module + 1, sections.start, sections.length);
    lock_take(LOCK_REWRITTEN);
    *module =
        (Rewritten){count + 1, code, !context, context, (char *)(module + 1), sections.length};
    const Rewritten **numbered = map_put(&by_number, module->number);
    Load *place = numbered ? map_put(&by_code, code) : NULL;
    if (place) {
        *numbered = module;
        *place = load;
        count++;
    }
    lock_drop(LOCK_REWRITTEN);
    if (!place)
        heap_release(module, sizeof *module + sections.length);
    return place;
}

void rewritten_add_refusal(uint64_t code, uint64_t context, const char *reason) {
    Load load = load_in(context);
    load.refusal = name_keep(reason, sizeof(Message));
    lock_take(LOCK_REWRITTEN);
    Load *place = map_put(&by_code, code);
    if (place)
        *place = load;
    lock_drop(LOCK_REWRITTEN);
}

void rewritten_unload(uint64_t code) {
    lock_take(LOCK_REWRITTEN);
    map_remove(&by_code, code);
    lock_drop(LOCK_REWRITTEN);
}

void rewritten_reset(const Teardown *teardown) {
    lock_take(LOCK_REWRITTEN);
    size_t cursor = 0;
    for (Load *load; (load = map_next(&by_code, &cursor));)
        if (load->context && teardown_takes(teardown, load->context, load->device))
            *load = (Load){0};
    lock_drop(LOCK_REWRITTEN);
}
