#include "instrument/image.h"

#include "instrument/image_choice.h"
#include "instrument/linked_parts.h"
#include "instrument/ptxas_options.h"
#include "instrument/recover/recover.h"
#include "instrument/unfuse.h"
#include "symbolize/array.h"
#include "symbolize/cubin_build.h"

#include <stdlib.h>
#include <string.h>

#define DAMAGED "its code is damaged, or is packed and libzstd.so.1 is missing"
#define NO_PTX "it has no PTX for this GPU's code; build it with -lineinfo"
#define NO_PTX_FOR_PART "a part of its linked code has no PTX; build every part with -lineinfo"
#define USES_DEVICE_RUNTIME "its module launches kernels or calls the CUDA runtime from the device"

typedef struct {
    ImagePtx *found;
    size_t capacity;
    PtxasOptions options; /* of the code at hand */
    bool knows_options;
    const char *lack; /* what to say when that has no PTX */
    Message *reason;  /* empty while all is well */
} Search;

static void refuse(Search *search, const char *words) {
    if (!search->reason->length)
        message_add(search->reason, words);
}

static void refuse_option(Search *search, const char *name) {
    message_add(search->reason, "it may rely on the ptxas option ");
    message_add(search->reason, name);
    message_add(search->reason, "; build it without that");
}

/* ptxas fuses nothing in it. Saying so keeps it apart from optimized code that it is linked with.
 */
static bool is_debug(const char *text) {
    const char *target = strstr(text, "\n.target");
    return target && memmem(target, 1 + strcspn(target + 1, "\n"), "debug", strlen("debug"));
}

static void add_text(void *context, char *text, bool is_seen_unfused) {
    Search *search = context;
    ImagePtx *found = search->found;
    if (search->options.forbids_fusing || is_debug(text) ||
        (!search->knows_options && is_seen_unfused))
        text = unfuse(text);
    found->texts = array_with_room(found->texts, found->count, &search->capacity, sizeof text);
    if (text && found->count < search->capacity) {
        found->texts[found->count++] = text;
    } else {
        free(text);
        refuse(search, "memory ran out");
    }
}

static void add_stored(Search *search, const FatbinImage *ptx) {
    size_t size;
    char *text = fatbin_unpack(ptx, &size);
    if (text)
        add_text(search, text, false);
    else
        refuse(search, DAMAGED);
}

static void add_recovered(Search *search, const ElfFile *cubin) {
    if (cubin_uses_device_runtime(cubin)) {
        refuse(search, USES_DEVICE_RUNTIME);
        return;
    }
    Recovery recovery = recover_ptx(cubin, add_text, search);
    if (recovery == RECOVERY_NO_PTX)
        refuse(search, search->lack);
    else if (recovery == RECOVERY_PARTIAL)
        refuse(search, NO_PTX_FOR_PART);
    else if (recovery == RECOVERY_DAMAGED)
        refuse(search, "the PTX in its cubin is not whole; build it with PTX as well");
}

static void add_choice(Search *search, const ImageChoice *choice) {
    Bytes options = choice->ptx.options;
    if (choice->cubin && cubin_build(choice->cubin).options.size)
        options = cubin_build(choice->cubin).options;
    search->options = ptxas_options_read(options);
    search->knows_options = options.size;
    if (choice->is_damaged)
        refuse(search, DAMAGED);
    else if (search->options.unmatched)
        refuse_option(search, search->options.unmatched);
    else if (choice->ptx.header.kind)
        add_stored(search, &choice->ptx);
    else if (choice->cubin)
        add_recovered(search, choice->cubin);
    else
        refuse(search, "it has no code for this GPU");
}

/* libcudadevrt is among them whether or not it is used. */
static void add_objects(Search *search, const Bytes *objects, size_t count, unsigned architecture) {
    for (size_t i = 0; i < count && !search->reason->length; i++) {
        if (image_is_device_runtime(objects[i]))
            continue;
        ImageChoice choice = image_choose(objects[i], architecture);
        add_choice(search, &choice);
        elf_file_close(choice.cubin);
    }
}

/* With -dlto, code is compiled anew as it is linked, and the objects' PTX is not what runs. */
static bool are_compiled_again(const Bytes *objects, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (image_is_for_link_time_optimization(objects[i]) && !image_is_device_runtime(objects[i]))
            return true;
    return false;
}

bool image_find_ptx(Bytes image, const Bytes *objects, size_t object_count, unsigned architecture,
                    ImagePtx *found, Message *reason) {
    *found = (ImagePtx){0};
    Message words = {0};
    Search search = {found, .lack = object_count ? NO_PTX_FOR_PART : NO_PTX, .reason = &words};
    ImageChoice whole = image_choose(image, architecture);
    const ElfFile *cubin = whole.is_damaged ? NULL : whole.cubin;
    if (!object_count || (cubin && are_compiled_again(objects, object_count)))
        add_choice(&search, &whole);
    else if (cubin_uses_device_runtime(cubin))
        refuse(&search, USES_DEVICE_RUNTIME);
    else
        add_objects(&search, objects, object_count,
                    cubin ? cubin_build(cubin).architecture : architecture);
    if (!words.length && cubin && !whole.ptx.header.kind &&
        !linked_parts_are_in(cubin, found->texts, found->count))
        refuse(&search, search.lack);
    if (!found->count)
        refuse(&search, "its module has no kernel");
    elf_file_close(whole.cubin);
    message_add(reason, words.text);
    if (words.length)
        image_ptx_release(found);
    return !words.length;
}

void image_ptx_release(ImagePtx *found) {
    for (size_t i = 0; i < found->count; i++)
        free(found->texts[i]);
    free(found->texts);
    *found = (ImagePtx){0};
}
