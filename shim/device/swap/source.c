#include "shim/device/swap/source.h"

#include "common/fatbin_abi.h"
#include "common/rewrite_limits.h"
#include "shim/api/jit_abi.h"
#include "shim/base/heap.h"
#include "shim/base/peek.h"

#include <string.h>

static const char UNREADABLE[] = "its image cannot be read, or is larger than 1 GiB";

static bool add(Source *source, Image image) {
    if (!image.size || image.size > REWRITE_SIZE_LIMIT)
        return false;
    if (source->count == source->capacity) {
        size_t capacity = 2 * source->capacity + 1;
        Word *larger =
            heap_grow(source->images, source->capacity * sizeof(Word), capacity * sizeof(Word));
        if (!larger)
            return false;
        source->images = larger;
        source->capacity = capacity;
    }
    source->images[source->count++] = (Word){(const char *)image.start, image.size};
    return true;
}

/* The driver takes anything else for text too. */
static Image image_or_text_at(uint64_t address) {
    Image image = image_at(address);
    if (!image.size && host_can_read(address))
        image = (Image){(const uint8_t *)address, strlen((const char *)address)};
    return image;
}

static bool add_wrapped_objects(Source *source, uint64_t address) {
    FatbinWrapper wrapper;
    if (!peek(&wrapper, address, sizeof wrapper) || wrapper.magic != FATBIN_WRAPPER_MAGIC ||
        wrapper.version != FATBIN_WRAPPER_LINKED || !wrapper.objects)
        return true;
    for (uint64_t at = wrapper.objects, object; peek(&object, at, sizeof object);
         at += sizeof object) {
        if (!object)
            return true;
        if (!add(source, image_at(object)))
            break;
    }
    return false;
}

static bool add_link_inputs(Source *source, Image image, JitOptions *options) {
    const Link *link = source->link = link_that_made(image);
    if (!link)
        return true;
    *options = link->options;
    for (const LinkInput *input = link->inputs; input; input = input->next)
        if (!add(source, (Image){input->bytes, input->size}))
            return false;
    return true;
}

/* A table of host functions is tied to the places of those in the original code. */
static bool has_only_plain_options(const Call *call) {
    const ApiMember *count = call_parameter_named(call, "numLibraryOptions");
    for (uint64_t i = 0; count && i < call_value(call, count); i++) {
        uint32_t key;
        uint64_t keys = call_value(call, call_parameter_named(call, "libraryOptions"));
        if (!peek(&key, keys + i * sizeof key, sizeof key) || key != LIBRARY_IS_PRESERVED)
            return false;
    }
    return true;
}

const char *source_read(Source *source, const Call *call, JitOptions *options) {
    if (!has_only_plain_options(call))
        return "it is loaded with a table of host functions, or an option that is not known";
    const char *path = (const char *)call_get(call, ROLE_PATH);
    uint64_t address = call_get(call, ROLE_IMAGE);
    if (path)
        source->file = image_read_file(path, REWRITE_SIZE_LIMIT);
    Image image = path ? source->file : image_or_text_at(address);
    bool is_read = add(source, image) && add_wrapped_objects(source, address) &&
                   add_link_inputs(source, image, options);
    return is_read ? NULL : UNREADABLE;
}

void source_release(Source *source) {
    link_put_back(source->link);
    heap_release(source->images, source->capacity * sizeof(Word));
    heap_release((void *)source->file.start, source->file.size);
}
