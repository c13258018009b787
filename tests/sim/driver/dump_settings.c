#include "tests/sim/driver/dump_settings.h"

#include "tests/sim/driver/call.h"
#include "tests/sim/driver/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if CUDA_VERSION < 12010
typedef unsigned CUcoredumpSettings;
#endif

enum {
    FLAGS_SINCE = 12050
};

#define FIELD(name) offsetof(struct dump_settings, name), sizeof global.name

static struct dump_settings global = {
    .triggers_host = true, .file = "core_%t_%h_%p.nvcudmp", .pipe = "corepipe_%h_%p"};

// In the order of CUcoredumpSettings, which starts at 1.
static const struct attribute {
    const char *variable;
    size_t offset, size;
} attributes[] = {
    {"CUDA_ENABLE_COREDUMP_ON_EXCEPTION", FIELD(on_exception)},
    {"CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION", FIELD(triggers_host)},
    {"CUDA_ENABLE_LIGHTWEIGHT_COREDUMP", FIELD(lightweight)},
    {"CUDA_ENABLE_USER_TRIGGERED_COREDUMP", FIELD(on_trigger)},
    {"CUDA_COREDUMP_FILE", FIELD(file)},
    {"CUDA_COREDUMP_PIPE", FIELD(pipe)},
    {"CUDA_COREDUMP_GENERATION_FLAGS", FIELD(flags)},
};

// An old driver lacks the last.
static size_t attribute_count(void) {
    return sizeof attributes / sizeof *attributes - (driver_version() < FLAGS_SINCE);
}

static unsigned parse_flags(const char *text) {
    static const char *const names[] = {"skip_nonrelocated_elf_images",
                                        "skip_global_memory",
                                        "skip_shared_memory",
                                        "skip_local_memory",
                                        "skip_abort",
                                        "skip_constbank_memory"};
    unsigned flags = 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        flags |= strstr(text, names[i]) ? 1U << i : 0;
    return flags;
}

const struct dump_settings *dump_settings_global(void) {
    for (const struct attribute *each = attributes; each < attributes + attribute_count(); each++) {
        const char *text = getenv(each->variable);
        char *field = (char *)&global + each->offset;
        if (text && each->size == DUMP_PATH_SIZE)
            snprintf(field, each->size, "%s", text);
        else if (text && each->size == sizeof(bool))
            *(bool *)field = strcmp(text, "1") == 0;
        else if (text)
            global.flags = parse_flags(text);
    }
    return &global;
}

void dump_settings_expand(char path[DUMP_PATH_SIZE], const char *pattern) {
    for (*path = 0; *pattern; pattern++) {
        char piece[256] = {*pattern};
        int field = *pattern == '%' && pattern[1] && strchr("pht", pattern[1]) ? *++pattern : 0;
        if (field == 'h')
            gethostname(piece, sizeof piece - 1);
        else if (field)
            snprintf(piece, sizeof piece, "%ld", field == 'p' ? getpid() : time(NULL));
        strncat(path, piece, DUMP_PATH_SIZE - 1 - strlen(path));
    }
}

static CUresult find(const struct attribute **attribute, size_t number, const size_t *size) {
    REQUIRE(size, "size cannot be NULL");
    REQUIRE(number >= 1 && number <= attribute_count(), "Unknown attribute %zu", number);
    *attribute = &attributes[number - 1];
    return CUDA_SUCCESS;
}

static CUresult get(const struct dump_settings *settings, size_t number, void *value,
                    size_t *size) {
    const struct attribute *attribute;
    TRY(find(&attribute, number, size));
    const char *field = (const char *)settings + attribute->offset;
    size_t needed = attribute->size == DUMP_PATH_SIZE ? strlen(field) + 1 : attribute->size;
    REQUIRE(!value || *size >= needed, "The value needs %zu bytes", needed);
    if (value)
        memcpy(value, field, needed);
    *size = needed;
    return CUDA_SUCCESS;
}

static CUresult set(struct dump_settings *settings, size_t number, const void *value,
                    const size_t *size) {
    const struct attribute *attribute;
    TRY(find(&attribute, number, size));
    bool is_path = attribute->size == DUMP_PATH_SIZE;
    REQUIRE(value && (is_path ? *size <= DUMP_PATH_SIZE : *size == attribute->size),
            "The value is NULL or has the wrong size");
    if (getenv(attribute->variable))
        return fail(CUDA_ERROR_NOT_PERMITTED, "%s is set", attribute->variable);
    char *field = (char *)settings + attribute->offset;
    if (is_path)
        snprintf(field, attribute->size, "%.*s", (int)*size, (const char *)value);
    else
        memcpy(field, value, attribute->size);
    return CUDA_SUCCESS;
}

CUresult cuCoredumpGetAttributeGlobal(CUcoredumpSettings attribute, void *value, size_t *size) {
    ENTER(NEEDS_INIT);
    return get(dump_settings_global(), attribute, value, size);
}

CUresult cuCoredumpSetAttributeGlobal(CUcoredumpSettings attribute, void *value, size_t *size) {
    ENTER(NEEDS_INIT);
    return set(&global, attribute, value, size);
}

CUresult cuCoredumpGetAttribute(CUcoredumpSettings attribute, void *value, size_t *size) {
    ENTER(NEEDS_CONTEXT);
    return get(&context_current()->dumps, attribute, value, size);
}

CUresult cuCoredumpSetAttribute(CUcoredumpSettings attribute, void *value, size_t *size) {
    ENTER(NEEDS_CONTEXT);
    return set(&context_current()->dumps, attribute, value, size);
}
