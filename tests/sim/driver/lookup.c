// Finds entry points, private tables and error names.
#include "tests/sim/driver/call.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/log.h"
#include "tests/sim/errors.h"
#include "tests/sim/export_table.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

#undef cuGetProcAddress
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags);

extern char __ehdr_start[];

// Forms that replaced an older one. Any other _v2 is older than every caller.
static const struct {
    const char *name;
    int since;
} later_forms[] = {
    {"cuCtxCreate_v4", 12050},
    {"cuCtxGetDevice_v2", 13000},
    {"cuCtxSynchronize_v2", 13000},
    {"cuDevicePrimaryCtxRelease_v2", 11000},
    {"cuDevicePrimaryCtxReset_v2", 11000},
    {"cuDeviceGetUuid_v2", 11040},
    {"cuGetProcAddress_v2", 12000},
    {"cuStreamGetCaptureInfo_v2", 11030},
    {"cuStreamGetCaptureInfo_v3", 12030},
};

static const void *dynamic_table(Elf64_Sxword tag) {
    const Elf64_Dyn *entry = _DYNAMIC;
    while (entry->d_tag != tag)
        entry++;
    return (const void *)entry->d_un.d_ptr;
}

// Reads the driver's own symbol table, since dlsym may be hooked by the library under test.
static void *exported(const char *name) {
    const Elf64_Sym *symbols = dynamic_table(DT_SYMTAB);
    const char *names = dynamic_table(DT_STRTAB);
    Elf64_Word count = ((const Elf64_Word *)dynamic_table(DT_HASH))[1];
    for (Elf64_Word i = 0; i < count; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
            return __ehdr_start + symbols[i].st_value;
    }
    return NULL;
}

static void *exported_form(const char *name, int version, bool per_thread) {
    for (size_t i = 0; i < sizeof later_forms / sizeof *later_forms; i++) {
        if (strcmp(later_forms[i].name, name) == 0 && version < later_forms[i].since)
            return NULL;
    }
    static const char *const suffixes[] = {"_ptds", "_ptsz"};
    for (size_t i = 0; per_thread && i < 2; i++) {
        char form[160];
        snprintf(form, sizeof form, "%s%s", name, suffixes[i]);
        void *function = exported(form);
        if (function)
            return function;
    }
    return exported(name);
}

static CUresult find_function(const char *name, void **function, int version, cuuint64_t flags) {
    REQUIRE(name && function, "Symbol and pfn cannot be NULL");
    REQUIRE(version <= driver_version(), "Version %d is newer than the driver", version);
    static const char *const revisions[] = {"_v4", "_v3", "_v2", ""};
    *function = NULL;
    for (size_t i = 0; i < 4 && !*function; i++) {
        char revised[128];
        snprintf(revised, sizeof revised, "%s%s", name, revisions[i]);
        *function =
            exported_form(revised, version, flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    }
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags) {
    ENTER(NEEDS_NOTHING);
    TRY(find_function(name, function, version, flags));
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *result) {
    ENTER(NEEDS_NOTHING);
    TRY(find_function(name, function, version, flags));
    if (result)
        *result = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    static const struct export_table exports = {.log_error = log_error};
    if (!table || !id || memcmp(id->bytes, EXPORT_TABLE_ID, sizeof id->bytes) != 0)
        return CUDA_ERROR_INVALID_VALUE;
    *table = &exports;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult status, const char **name) {
    const struct error *error = error_find((int)status);
    *name = error ? error->driver_name : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char **text) {
    const struct error *error = error_find((int)status);
    *text = error && error->driver_name ? error->text : NULL;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
