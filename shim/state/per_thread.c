#include "shim/state/per_thread.h"

#include "shim/base/heap.h"
#include "shim/base/hot.h"

#include <pthread.h>

typedef struct Header {
    _Alignas(16) struct Header *next;
    const PerThread *kind;
    void **slot;
} Header;

static pthread_key_t key;
static bool has_key;

/* A later destructor that calls CUDA gets new blocks, and this then runs again. */
static void end_thread(void *first) {
    for (Header *header = first, *next; header; header = next) {
        next = header->next;
        *header->slot = NULL;
        if (header->kind->clear)
            header->kind->clear(header + 1);
        heap_release(header, sizeof *header + header->kind->size);
    }
}

static void make_key(void) {
    has_key = pthread_key_create(&key, end_thread) == 0;
}

COLD void *per_thread_create(const PerThread *kind, void **slot) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    Header *header = heap_allocate(sizeof *header + kind->size);
    if (!header)
        return NULL;
    *header = (Header){has_key ? pthread_getspecific(key) : NULL, kind, slot};
    if (has_key)
        pthread_setspecific(key, header);
    return *slot = header + 1;
}
