#include "shim/device/swap/links.h"

#include "shim/api/jit_abi.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <elf.h>
#include <string.h>

enum {
    COPY_LIMIT = 256 << 20 /* for all inputs together */
};

static Map by_state = MAP_OF(Link *);
static Map by_result = MAP_OF(Link *);
static Link *oldest, **after_newest = &oldest; /* those of by_result */
static _Atomic size_t copied_bytes;

static Link *find(uint64_t state) {
    lock_take(LOCK_REWRITTEN);
    Link **found = map_find(&by_state, state);
    Link *link = found ? *found : NULL;
    lock_drop(LOCK_REWRITTEN);
    return link;
}

static void release(Link *link) {
    for (LinkInput *input; link && (input = link->inputs);) {
        link->inputs = input->next;
        copied_bytes -= input->size;
        heap_release(input, sizeof *input + input->size);
    }
    heap_release(link, sizeof *link);
}

/* Releases the link if the key has one already. */
static void put(Map *map, uint64_t key, Link *link) {
    link->key = key;
    lock_take(LOCK_REWRITTEN);
    Link **place = map_put(map, key);
    bool is_kept = place && !*place;
    if (is_kept)
        *place = link;
    if (is_kept && map == &by_result) {
        *after_newest = link;
        after_newest = &link->newer;
    }
    lock_drop(LOCK_REWRITTEN);
    if (!is_kept)
        release(link);
}

static Link *take(uint64_t state) {
    Link *link = find(state);
    lock_take(LOCK_REWRITTEN);
    map_remove(&by_state, state);
    lock_drop(LOCK_REWRITTEN);
    return link;
}

static void begin(uint64_t state, const JitOptions *options) {
    release(take(state));
    Link *link = heap_allocate(sizeof *link);
    if (!link)
        return;
    link->options = *options;
    put(&by_state, state, link);
}

/* Gives up the oldest finished link that no load is reading. */
static bool evict(void) {
    lock_take(LOCK_REWRITTEN);
    Link **place = &oldest;
    while (*place && (*place)->readers)
        place = &(*place)->newer;
    Link *link = *place;
    if (link) {
        map_remove(&by_result, link->key);
        *place = link->newer;
        after_newest = link->newer ? after_newest : place;
    }
    lock_drop(LOCK_REWRITTEN);
    release(link);
    return link;
}

static bool make_room(size_t size) {
    while (copied_bytes + size > COPY_LIMIT)
        if (!evict())
            return false;
    return true;
}

static bool keep_input(Link *link, Image image) {
    bool fits = image.size && image.size <= COPY_LIMIT && make_room(image.size);
    LinkInput *input = fits ? heap_allocate(sizeof *input + image.size) : NULL;
    if (!input)
        return false;
    copied_bytes += input->size = image.size;
    memcpy(input->bytes, image.start, image.size);
    LinkInput **end = &link->inputs;
    while (*end)
        end = &(*end)->next;
    *end = input;
    return true;
}

static bool keep_file(Link *link, const char *path) {
    Image image = image_read_file(path, COPY_LIMIT);
    bool is_kept = keep_input(link, image);
    heap_release((void *)image.start, image.size);
    return is_kept;
}

/* Code that does use libcudadevrt is refused later, for the symbols that it lacks. */
static bool keep_argument(Link *link, const Call *call) {
    const char *path = call_parameter_named(call, "path") ? (char *)argument_at(call, 2) : NULL;
    if (argument_at(call, 1) > LINK_INPUT_FATBIN)
        return path && strstr(path, "libcudadevrt");
    if (path)
        return keep_file(link, path);
    return keep_input(link, (Image){(const uint8_t *)argument_at(call, 2), argument_at(call, 3)});
}

/* The program uses a state from one thread at a time. */
static void add(const Call *call, const JitOptions *options) {
    Link *link = find(argument_at(call, 0));
    if (!link)
        return;
    jit_options_add(&link->options, options);
    link->lacks_input |= !keep_argument(link, call);
}

/* Memory and a file end in different places, so only the part that the header vouches for counts.
 */
static uint64_t key_of(Image cubin) {
    if (cubin.size < sizeof(Elf64_Ehdr) || memcmp(cubin.start, ELFMAG, SELFMAG) != 0)
        return 0;
    size_t size = image_at((uint64_t)cubin.start).size;
    return size && size <= cubin.size ? hash_bytes(cubin.start, size) | 1 : 0;
}

static uint64_t output_at(const Call *call, size_t position) {
    const uint64_t *out = (const uint64_t *)argument_at(call, position);
    return out ? *out : 0;
}

static void complete(const Call *call) {
    Link *link = take(argument_at(call, 0));
    if (link && !link->lacks_input)
        put(&by_result, key_of(image_at(output_at(call, 1))), link);
    else
        release(link);
}

uint32_t links_follow(Call *call, Forward *forward) {
    OperationKind kind = call->operation->kind;
    JitOptions options = {0};
    jit_options_read(&options, call);
    if (kind == OP_END_LINK)
        release(take(argument_at(call, 0)));
    uint32_t status = forward(call);
    if (status != STATUS_SUCCESS)
        return status;
    if (kind == OP_BEGIN_LINK)
        begin(output_at(call, 3), &options);
    else if (kind == OP_ADD_TO_LINK)
        add(call, &options);
    else if (kind == OP_COMPLETE_LINK)
        complete(call);
    return status;
}

Link *link_that_made(Image cubin) {
    if (!copied_bytes)
        return NULL;
    uint64_t key = key_of(cubin);
    lock_take(LOCK_REWRITTEN);
    Link **found = map_find(&by_result, key);
    Link *link = found ? *found : NULL;
    if (link)
        link->readers++;
    lock_drop(LOCK_REWRITTEN);
    return link;
}

void link_put_back(Link *link) {
    if (link)
        link->readers--;
}
