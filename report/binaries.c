#include "report/binaries.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/file_stamp.h"
#include "report/record.h"
#include "report/text.h"
#include "symbolize/binary_parts.h"

typedef struct {
    const char *path;
    Binary *binary;
    bool used;
} Offer;

struct Binaries {
    Symbolizer *symbolizer;
    Offer *offers;
    size_t offer_count;
};

Binaries *binaries_create(void) {
    Binaries *binaries = calloc(1, sizeof *binaries);
    if (binaries)
        binaries->symbolizer = symbolizer_create();
    if (binaries && binaries->symbolizer)
        return binaries;
    free(binaries);
    return NULL;
}

void binaries_destroy(Binaries *binaries) {
    if (!binaries)
        return;
    symbolizer_destroy(binaries->symbolizer);
    free(binaries->offers);
    free(binaries);
}

bool binaries_offer(Binaries *binaries, const char *path) {
    Binary *binary = symbolizer_open(binaries->symbolizer, path, NULL);
    if (!binary)
        return false;
    Offer *offers = realloc(binaries->offers, (binaries->offer_count + 1) * sizeof *offers);
    if (!offers)
        return false;
    offers[binaries->offer_count++] = (Offer){path, binary, false};
    binaries->offers = offers;
    return true;
}

const char *binaries_unused_offer(const Binaries *binaries, size_t index) {
    for (size_t i = 0; i < binaries->offer_count; i++) {
        if (!binaries->offers[i].used && index-- == 0)
            return binaries->offers[i].path;
    }
    return NULL;
}

static bool offer_matches(const Offer *offer, const char *path, const char *build_id) {
    if (build_id) {
        const char *offered = binary_build_id(offer->binary);
        return offered && strcasecmp(offered, build_id) == 0;
    }
    const char *name = text_file_name(path);
    const char *offered = text_file_name(offer->path);
    return text_starts_with(offered, name) &&
           (offered[strlen(name)] == '\0' || offered[strlen(name)] == '.');
}

/* What was read earlier may be stale too: the program may have loaded the new file in its place. */
static bool bears_stamp(const Binary *binary, const char *path, const char *stamp) {
    struct stat now;
    return text_equals(file_stamp(&binary_file(binary)->status).text, stamp) &&
           stat(path, &now) == 0 && text_equals(file_stamp(&now).text, stamp);
}

static Binary *find(Binaries *binaries, const char *path, const char *build_id, const char *stamp) {
    for (size_t i = 0; i < binaries->offer_count; i++) {
        Offer *offer = &binaries->offers[i];
        if (offer_matches(offer, path, build_id)) {
            offer->used = true;
            return offer->binary;
        }
    }
    Binary *binary = symbolizer_open(binaries->symbolizer, path, build_id);
    return binary && stamp && !bears_stamp(binary, path, stamp) ? NULL : binary;
}

Binary *binaries_find(Binaries *binaries, const json_t *module) {
    char *path = module ? module_path(module) : NULL;
    const char *build_id = record_text(module, "build_id");
    const char *stamp = record_text(module, "stamp");
    Binary *binary =
        path ? find(binaries, path, text_is_hex(build_id) ? build_id : NULL, stamp) : NULL;
    free(path);
    return binary;
}
