#include "tests/sim/driver/handle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Lies just before its object.
struct header {
    struct header *next;
    const void *owner;
};

static struct header *lists[HANDLE_KINDS];

void *allocate_or_abort(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) {
        fputs("The simulated CUDA driver is out of host memory\n", stderr);
        abort();
    }
    return memory;
}

void *copy_or_abort(const void *data, size_t size) {
    return memcpy(allocate_or_abort(size + 1), data, size);
}

void *handle_create(enum handle_kind kind, size_t size, const void *owner) {
    struct header *header = allocate_or_abort(sizeof *header + size);
    *header = (struct header){lists[kind], owner};
    lists[kind] = header;
    return header + 1;
}

static struct header **link_to(enum handle_kind kind, const void *object) {
    struct header **link = &lists[kind];
    while (*link && *link + 1 != object)
        link = &(*link)->next;
    return link;
}

bool handle_exists(enum handle_kind kind, const void *object) {
    return *link_to(kind, object) != NULL;
}

CUresult handle_check(enum handle_kind kind, const void *object) {
    if (!handle_exists(kind, object))
        return fail(CUDA_ERROR_INVALID_HANDLE, "Handle %p is not valid", object);
    return CUDA_SUCCESS;
}

static void unlink_and_free(struct header **link) {
    struct header *header = *link;
    *link = header->next;
    free(header);
}

void handle_destroy(enum handle_kind kind, void *object) {
    struct header **link = link_to(kind, object);
    if (*link)
        unlink_and_free(link);
}

void handles_destroy_owned_by(const void *owner) {
    for (int kind = 0; kind < HANDLE_KINDS; kind++) {
        for (struct header **link = &lists[kind]; *link;) {
            if ((*link)->owner == owner)
                unlink_and_free(link);
            else
                link = &(*link)->next;
        }
    }
}

void *handle_next(enum handle_kind kind, const void *previous) {
    struct header *header = previous ? ((const struct header *)previous - 1)->next : lists[kind];
    return header ? header + 1 : NULL;
}
