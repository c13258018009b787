#include "symbolize/symbolize.h"

#include "symbolize/binary_parts.h"
#include "symbolize/debug_file.h"
#include "symbolize/debug_info.h"
#include "symbolize/nvfortran.h"
#include "symbolize/symbols.h"
#include "symbolize/tail_calls.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct Binary {
    Binary *next;
    Symbolizer *owner;
    char *path;     /* as the caller gave it */
    ElfFile *file;  /* the debug file itself, when the binary is gone */
    ElfFile *debug; /* NULL when there is no separate debug file */
    bool loaded;
    Symbols symbols;
    DebugInfo *info; /* NULL when there is no DWARF */
};

struct Symbolizer {
    Binary *binaries;
    void *strings; /* a tsearch tree */
};

void symbolizer_prefer_speed(void) {
    dwarf_set_de_alloc_flag(false);
}

Symbolizer *symbolizer_create(void) {
    return calloc(1, sizeof(Symbolizer));
}

static void binary_destroy(Binary *binary) {
    debug_info_close(binary->info);
    symbols_free(&binary->symbols);
    elf_file_close(binary->debug);
    elf_file_close(binary->file);
    free(binary->path);
    free(binary);
}

void symbolizer_destroy(Symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    while (symbolizer->binaries) {
        Binary *binary = symbolizer->binaries;
        symbolizer->binaries = binary->next;
        binary_destroy(binary);
    }
    tdestroy(symbolizer->strings, free);
    free(symbolizer);
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(left, right);
}

/* Takes over `text`, and returns the one lasting copy of it. */
static const char *keep_string(Symbolizer *symbolizer, char *text) {
    char **kept = text ? tsearch(text, &symbolizer->strings, compare_strings) : NULL;
    if (!kept || *kept != text)
        free(text);
    return kept ? *kept : NULL;
}

static bool is_build(const ElfFile *file, const char *build_id) {
    return !build_id || (file->build_id && strcasecmp(file->build_id, build_id) == 0);
}

static bool is_overwritten(const Binary *binary) {
    return elf_file_overwritten(binary->file) || elf_file_overwritten(binary->debug) ||
           (binary->info && debug_info_overwritten(binary->info));
}

static ElfFile *open_build(const char *path, const char *build_id) {
    ElfFile *file = elf_file_open(path);
    if (file && is_build(file, build_id))
        return file;
    elf_file_close(file);
    return debug_file_by_build_id(build_id);
}

Binary *symbolizer_open(Symbolizer *symbolizer, const char *path, const char *build_id) {
    if (!path)
        path = "";
    if (build_id && !build_id[0])
        build_id = NULL;
    for (Binary *known = symbolizer->binaries; known; known = known->next)
        if (strcmp(known->path, path) == 0 && is_build(known->file, build_id) &&
            !is_overwritten(known))
            return known;

    Binary *binary = calloc(1, sizeof *binary);
    if (!binary)
        return NULL;
    binary->path = strdup(path);
    binary->file = open_build(path, build_id);
    if (!binary->path || !binary->file) {
        binary_destroy(binary);
        return NULL;
    }
    binary->owner = symbolizer;
    binary->next = symbolizer->binaries;
    symbolizer->binaries = binary;
    return binary;
}

const char *binary_build_id(const Binary *binary) {
    return binary->file->build_id;
}

static void load(Binary *binary) {
    binary->loaded = true;
    binary->debug = debug_file_of(binary->file);
    if (!symbols_read(&binary->symbols, binary->debug, SHT_SYMTAB) &&
        !symbols_read(&binary->symbols, binary->file, SHT_SYMTAB))
        symbols_read(&binary->symbols, binary->file, SHT_DYNSYM);
    binary->info = debug_info_open(binary->file, binary->path);
    if (!binary->info && binary->debug)
        binary->info = debug_info_open(binary->debug, binary->path);
}

static bool make_ready(Binary *binary) {
    if (is_overwritten(binary))
        return false;
    if (!binary->loaded)
        load(binary);
    return true;
}

const ElfFile *binary_file(const Binary *binary) {
    return binary->file;
}

BinaryParts binary_parts(Binary *binary) {
    make_ready(binary);
    return (BinaryParts){binary->file, binary->debug, &binary->symbols, binary->info};
}

static const char *name_function(Binary *binary, const Place *place, const char *symbol) {
    char *name = symbol && !place->scope ? nvfortran_name(&binary->symbols, symbol) : NULL;
    return keep_string(binary->owner, name ? name : place_function(place, symbol));
}

const char *binary_function_of_symbol(Binary *binary, const char *symbol) {
    uint64_t address = make_ready(binary) ? symbols_address_of(&binary->symbols, symbol) : 0;
    if (!address)
        return NULL;
    Place place = binary->info ? debug_info_find(binary->info, address) : (Place){0};
    while (place_move_to_caller(&place))
        continue;
    return name_function(binary, &place, symbol);
}

size_t binary_symbolize(Binary *binary, uint64_t address, SourceFrame *frames, size_t capacity) {
    if (!capacity || !make_ready(binary))
        return 0;
    const char *symbol = symbols_find(&binary->symbols, address);
    Place place = binary->info ? debug_info_find(binary->info, address) : (Place){0};
    if (!symbol && !place.scope && !place.location.file)
        return 0;
    size_t count = 0;
    do {
        const char *file = place.location.file;
        frames[count++] = (SourceFrame){
            .function = name_function(binary, &place, symbol),
            .file = file,
            .line = file ? place.location.line : 0,
        };
    } while (count < capacity && place_move_to_caller(&place));
    return count;
}

static TailCalls find_tail_calls(Binary *binary, uint64_t address, const Arrival *arrival) {
    if (!make_ready(binary) || !binary->info)
        return (TailCalls){0};
    BinaryParts program = binary_parts(binary);
    return tail_calls_find(&program, address, arrival);
}

TailCalls binary_tail_calls(Binary *binary, uint64_t address, Binary *callee,
                            uint64_t callee_address) {
    if (!make_ready(callee))
        return (TailCalls){0};
    Arrival arrival = {.name = symbols_find(&callee->symbols, callee_address),
                       .address = callee == binary ? callee_address : 0};
    return find_tail_calls(binary, address, &arrival);
}

TailCalls binary_tail_calls_to_cuda(Binary *binary, uint64_t address, const char *call) {
    return find_tail_calls(binary, address, &(Arrival){.is_cuda = true, .name = call});
}
