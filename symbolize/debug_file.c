#include "symbolize/debug_file.h"

#include "symbolize/path.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *build_id; /* NULL when there is none */
    bool has_checksum;
    uint32_t checksum;
} Identity;

static uint32_t crc32_of(Bytes bytes) {
    uint32_t table[256];
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < bytes.size; i++)
        crc = table[(crc ^ bytes.data[i]) & 0xff] ^ crc >> 8;
    return ~crc;
}

/* Build ids come first because the checksum reads the whole file. */
static bool has_identity(const ElfFile *file, const Identity *identity) {
    if (identity->build_id && file->build_id)
        return strcmp(identity->build_id, file->build_id) == 0;
    return identity->has_checksum && crc32_of(file->contents) == identity->checksum;
}

static bool has_debug_contents(const ElfFile *file) {
    return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info") ||
           elf_file_section(file, ".symtab");
}

static ElfFile *open_matching(const char *path, const Identity *identity) {
    ElfFile *file = elf_file_open(path);
    if (file && has_debug_contents(file) && has_identity(file, identity))
        return file;
    elf_file_close(file);
    return NULL;
}

static ElfFile *search_folders(const char *folders, const char *name, const Identity *identity) {
    ElfFile *file = NULL;
    while (!file && folders && *folders) {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        if (length && snprintf(path, sizeof path, "%.*s/%s", length, folders, name) < PATH_MAX)
            file = open_matching(path, identity);
        folders += length + (folders[length] == ':');
    }
    return file;
}

static ElfFile *search_debug_folders(const char *name, const Identity *identity) {
    ElfFile *file = search_folders(getenv("DEBUG_FILE_DIRECTORY"), name, identity);
    return file ? file : search_folders("/usr/lib/debug", name, identity);
}

ElfFile *debug_file_by_build_id(const char *build_id) {
    char id[NAME_MAX];
    size_t length = build_id ? strlen(build_id) : 0;
    if (length <= 2 || length >= sizeof id || strspn(build_id, "0123456789abcdefABCDEF") < length)
        return NULL;
    for (size_t i = 0; i <= length; i++)
        id[i] = (char)tolower((unsigned char)build_id[i]);
    char name[PATH_MAX];
    snprintf(name, sizeof name, ".build-id/%.2s/%s.debug", id, id + 2);
    return search_debug_folders(name, &(Identity){.build_id = id});
}

static ElfFile *follow_debug_link(const ElfFile *binary) {
    Bytes link = elf_file_read(binary, elf_file_section(binary, ".gnu_debuglink"));
    const char *name = bytes_string_at(link, 0);
    if (!name || strchr(name, '/'))
        return NULL;
    Identity identity = {.build_id = binary->build_id};
    identity.checksum = (uint32_t)bytes_number_at(&link, strlen(name) / 4 + 1, 4);
    identity.has_checksum = !link.failed;

    char *beside = path_beside(binary->path, name);
    char *hidden_name = path_join(".debug", name);
    char *hidden = hidden_name ? path_beside(binary->path, hidden_name) : NULL;
    ElfFile *file = NULL;
    if (beside && strcmp(beside, binary->path) != 0)
        file = open_matching(beside, &identity);
    if (!file)
        file = open_matching(hidden, &identity);
    if (!file && beside)
        file = search_debug_folders(beside, &identity);
    if (!file)
        file = search_debug_folders(name, &identity);
    free(hidden);
    free(hidden_name);
    free(beside);
    return file;
}

ElfFile *debug_file_of(const ElfFile *binary) {
    ElfFile *file = debug_file_by_build_id(binary->build_id);
    return file ? file : follow_debug_link(binary);
}

ElfFile *debug_file_supplement(const ElfFile *debug) {
    Bytes link = elf_file_read(debug, elf_file_section(debug, ".gnu_debugaltlink"));
    const char *name = bytes_string_at(link, 0);
    char *build_id = name ? bytes_to_hex(bytes_from(link, strlen(name) + 1)) : NULL;
    if (!build_id)
        return NULL;
    char *path = path_beside(debug->path, name);
    ElfFile *file = open_matching(path, &(Identity){.build_id = build_id});
    if (!file)
        file = debug_file_by_build_id(build_id);
    free(path);
    free(build_id);
    return file;
}
