#include "shim/intercept/static_runtime.h"

#include "shim/base/heap.h"
#include "shim/base/text.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/emit/emit.h"
#include "shim/intercept/bindings.h"
#include "shim/intercept/symtab.h"
#include "shim/intercept/x86_64.h"

#include <string.h>
#include <sys/mman.h>

enum {
    ENTRY_LIMIT = 1024,
    SEARCH_STEP = 1 << 22,
    SEARCH_STEPS = 500
};

typedef struct {
    const char *name;
    uint8_t *code;
    size_t prologue;
} Entry;

typedef struct {
    Entry entries[ENTRY_LIMIT];
    size_t count;
    uint64_t first, last; /* the lowest and the highest entry */
    int major;
    bool is_runtime;
} Runtime;

/* Nothing in a static runtime states its version, but each has functions that the next dropped. */
static void note_version(Runtime *runtime, const char *name) {
    if (strcmp(name, "__cudaRegisterFatBinary") == 0)
        runtime->is_runtime = true;
    else if (strcmp(name, "cudaBindTexture") == 0)
        runtime->major = 11;
    else if (strcmp(name, "cudaGetDeviceProperties_v2") == 0)
        runtime->major = 12;
}

static void note_entry(Runtime *runtime, const Symtab *table, size_t index, const char *name) {
    const ApiFunction *function = api_function(name, API_NEWEST);
    if (!function || function->layer != LAYER_RUNTIME || runtime->count == ENTRY_LIMIT)
        return;
    uint8_t *code = symtab_untouched_code(table, index, PROLOGUE_LIMIT);
    size_t prologue = code ? movable_prologue(code) : 0;
    if (!prologue || prologue > table->symbols[index].st_size)
        return;
    for (size_t i = 0; i < runtime->count; i++)
        if (runtime->entries[i].code == code)
            return;
    runtime->entries[runtime->count++] = (Entry){function->name, code, prologue};
    if (!runtime->first || (uint64_t)code < runtime->first)
        runtime->first = (uint64_t)code;
    if ((uint64_t)code > runtime->last)
        runtime->last = (uint64_t)code;
}

static void find_entries(Runtime *runtime, Module *module) {
    Symtab table;
    module->stripped = !symtab_open(&table, module);
    if (module->stripped)
        return;
    runtime->major = API_NEWEST;
    for (size_t index = 0; index < table.count; index++) {
        const char *name = symtab_function_name(&table, index);
        if (name && api_may_have(name)) {
            note_version(runtime, name);
            note_entry(runtime, &table, index, name);
        }
    }
    symtab_close(&table);
}

static uint8_t *map_if_near(const Runtime *runtime, uint64_t hint, size_t size) {
    uint8_t *pages =
        mmap((void *)hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    uint64_t start = (uint64_t)pages;
    if (jump_reaches(runtime->first, start + size + HOST_PAGE) &&
        jump_reaches(runtime->last, start - HOST_PAGE))
        return pages;
    munmap(pages, size);
    return NULL;
}

/* Below the module first, because an executable's heap grows up from its end. */
static uint8_t *map_near(const Runtime *runtime, const Module *module, size_t size) {
    uint64_t below = (module->start - size - HOST_PAGE) / HOST_PAGE * HOST_PAGE;
    uint64_t above = module->end / HOST_PAGE * HOST_PAGE;
    uint8_t *pages = NULL;
    for (uint64_t step = 0; !pages && step < SEARCH_STEPS && step * SEARCH_STEP < below; step++)
        pages = map_if_near(runtime, below - step * SEARCH_STEP, size);
    for (uint64_t step = SEARCH_STEPS; !pages && step > 0; step--)
        pages = map_if_near(runtime, above + step * SEARCH_STEP, size);
    return pages;
}

static bool protect_entries(const Runtime *runtime, int protection) {
    uint64_t start = runtime->first / HOST_PAGE * HOST_PAGE;
    return mprotect((void *)start, runtime->last + JUMP_SIZE - start, protection) == 0;
}

static bool install(const Runtime *runtime, const Module *module) {
    if (module_segment_at(module, runtime->first) != module_segment_at(module, runtime->last))
        return false;
    size_t size = runtime->count * DETOUR_SIZE;
    Binding *bindings = heap_allocate(runtime->count * sizeof *bindings);
    uint8_t *detours = bindings ? map_near(runtime, module, size) : NULL;
    for (size_t i = 0; detours && i < runtime->count; i++) {
        const Entry *entry = &runtime->entries[i];
        void *real =
            write_detour(detours + i * DETOUR_SIZE, &bindings[i], entry->code, entry->prologue);
        bindings[i] = binding_of(real, api_function(entry->name, runtime->major));
    }
    if (!detours || mprotect(detours, size, PROT_READ | PROT_EXEC) != 0 ||
        !protect_entries(runtime, PROT_READ | PROT_WRITE | PROT_EXEC)) {
        if (detours)
            munmap(detours, size);
        heap_release(bindings, runtime->count * sizeof *bindings);
        return false;
    }
    for (size_t i = 0; i < runtime->count; i++)
        write_jump(runtime->entries[i].code, detours + i * DETOUR_SIZE);
    protect_entries(runtime, PROT_READ | PROT_EXEC);
    return true;
}

void static_runtime_redirect(Module *module) {
    Runtime *runtime = heap_allocate(sizeof *runtime);
    if (!runtime)
        return;
    find_entries(runtime, module);
    if (runtime->is_runtime && runtime->count && !install(runtime, module)) {
        Text notice = {0};
        text_format(&notice,
                    "cannot redirect the CUDA runtime in %s; only its driver calls are checked",
                    module->path);
        emit_notice(text_string(&notice));
        text_release(&notice);
    }
    heap_release(runtime, sizeof *runtime);
}
