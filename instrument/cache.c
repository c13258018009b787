/* An entry is a file named after its key, which holds a digest and then the result. It appears by a
 * rename, and its time is that of its last use. No lock is taken: many file systems have none. */
#include "instrument/cache.h"

#include "common/option_variables.h"
#include "common/options.h"
#include "common/whole_write.h"
#include "instrument/blake2b.h"
#include "instrument/cache_folder.h"
#include "symbolize/array.h"

#include <dirent.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_SUFFIX ".module"
#define UNFINISHED_SUFFIX ".unfinished-"

enum {
    KEY_LENGTH = sizeof(CacheKey) - 1,
    DEFAULT_MIB = 1024,
    ABANDONED_SECONDS = 3600
};

typedef struct {
    int folder;
    uint64_t limit;
} Cache;

typedef struct {
    char text[KEY_LENGTH + 64];
} Name;

typedef struct {
    Name name;
    uint64_t size;
    struct timespec used;
} Entry;

typedef struct {
    Entry *items;
    size_t count, capacity;
    uint64_t size;
} Entries;

/* The first object is the command itself. */
static int add_own_code(struct dl_phdr_info *object, size_t size, void *hash) {
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            blake2b_add(hash, (const void *)(object->dlpi_addr + segment->p_vaddr),
                        segment->p_filesz);
    }
    return 1;
}

CacheKey cache_key(const Bytes *parts, size_t count) {
    static Blake2b build;
    if (!build.length) {
        build = blake2b_start();
        dl_iterate_phdr(add_own_code, &build);
    }
    Blake2b hash = build;
    for (size_t i = 0; i < count; i++) {
        blake2b_add(&hash, &parts[i].size, sizeof parts[i].size);
        blake2b_add(&hash, parts[i].data, parts[i].size);
    }
    Digest digest = blake2b_finish(&hash);
    CacheKey key;
    for (size_t i = 0; i < sizeof digest.bytes; i++)
        snprintf(key.hex + 2 * i, 3, "%02x", digest.bytes[i]);
    return key;
}

/* The library has complained of bad values already. */
static void ignore_complaint(const char *line, void *context) {
    (void)line;
    (void)context;
}

/* Anew for each use, since a user may remove the folder at any time. */
static bool open_cache(Cache *cache) {
    Options options;
    options_set_defaults(&options);
    options_read_environment(&options, environ, ignore_complaint, NULL);
    int mib = options.cache_size == OPTION_UNSET ? DEFAULT_MIB : options.cache_size;
    *cache = (Cache){mib ? cache_folder_open(options.cache) : -1, (uint64_t)mib << 20};
    return cache->folder >= 0;
}

static Name entry_name(const CacheKey *key) {
    Name name;
    snprintf(name.text, sizeof name.text, "%s" ENTRY_SUFFIX, key->hex);
    return name;
}

static Digest digest_of(const CacheKey *key, const void *result, size_t size) {
    Blake2b hash = blake2b_start();
    blake2b_add(&hash, key->hex, KEY_LENGTH);
    blake2b_add(&hash, result, size);
    return blake2b_finish(&hash);
}

static char *read_entry(int file, const CacheKey *key, uint64_t limit, size_t *size) {
    struct stat status;
    Digest stored;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        (uint64_t)status.st_size > limit || status.st_size < (off_t)sizeof stored ||
        read(file, &stored, sizeof stored) != sizeof stored)
        return NULL;
    *size = (size_t)status.st_size - sizeof stored;
    char *result = calloc(*size + 1, 1);
    if (result && read(file, result, *size) == (ssize_t)*size) {
        Digest found = digest_of(key, result, *size);
        if (memcmp(&found, &stored, sizeof stored) == 0)
            return result;
    }
    free(result);
    return NULL;
}

char *cache_read(const CacheKey *key, size_t *size) {
    Cache cache;
    if (!open_cache(&cache))
        return NULL;
    int file =
        openat(cache.folder, entry_name(key).text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(cache.folder);
    if (file < 0)
        return NULL;
    char *result = read_entry(file, key, cache.limit, size);
    if (result)
        futimens(file, NULL);
    close(file);
    return result;
}

static void write_entry(int folder, const CacheKey *key, Bytes result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    Name unfinished;
    snprintf(unfinished.text, sizeof unfinished.text, "%s" UNFINISHED_SUFFIX "%d-%ld", key->hex,
             getpid(), now.tv_nsec);
    int file =
        openat(folder, unfinished.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    Digest digest = digest_of(key, result.data, result.size);
    bool is_whole = !write_without_signals(file, (const char *)&digest, sizeof digest) &&
                    !write_without_signals(file, (const char *)result.data, result.size);
    if (close(file) != 0 || !is_whole ||
        renameat(folder, unfinished.text, folder, entry_name(key).text) != 0)
        unlinkat(folder, unfinished.text, 0);
}

/* The folder may hold files of the user's, too. */
static void note_file(Entries *entries, int folder, const char *name) {
    struct stat status;
    if (strspn(name, "0123456789abcdef") != KEY_LENGTH ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const char *suffix = name + KEY_LENGTH;
    if (strncmp(suffix, UNFINISHED_SUFFIX, strlen(UNFINISHED_SUFFIX)) == 0 &&
        status.st_mtime < time(NULL) - ABANDONED_SECONDS)
        unlinkat(folder, name, 0);
    if (strcmp(suffix, ENTRY_SUFFIX) != 0)
        return;
    entries->items =
        array_with_room(entries->items, entries->count, &entries->capacity, sizeof(Entry));
    if (entries->count == entries->capacity)
        return;
    Entry *entry = &entries->items[entries->count++];
    *entry = (Entry){.size = (uint64_t)status.st_size, .used = status.st_mtim};
    memcpy(entry->name.text, name, KEY_LENGTH + sizeof ENTRY_SUFFIX);
    entries->size += entry->size;
}

static int compare_use(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    if (a->used.tv_sec != b->used.tv_sec)
        return a->used.tv_sec < b->used.tv_sec ? -1 : 1;
    if (a->used.tv_nsec != b->used.tv_nsec)
        return a->used.tv_nsec < b->used.tv_nsec ? -1 : 1;
    return strcmp(a->name.text, b->name.text);
}

/* Processes that evict at once choose the same entries. */
static void evict(DIR *folder, uint64_t limit) {
    Entries entries = {0};
    for (const struct dirent *file; (file = readdir(folder));)
        note_file(&entries, dirfd(folder), file->d_name);
    if (entries.size > limit)
        qsort(entries.items, entries.count, sizeof(Entry), compare_use);
    for (size_t i = 0; i < entries.count && entries.size > limit; i++) {
        unlinkat(dirfd(folder), entries.items[i].name.text, 0);
        entries.size -= entries.items[i].size;
    }
    free(entries.items);
}

void cache_write(const CacheKey *key, Bytes result) {
    Cache cache;
    if (!open_cache(&cache))
        return;
    if (sizeof(Digest) + result.size <= cache.limit)
        write_entry(cache.folder, key, result);
    DIR *folder = fdopendir(cache.folder);
    if (folder) {
        evict(folder, cache.limit);
        closedir(folder);
    } else {
        close(cache.folder);
    }
}
