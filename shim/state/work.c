#include "shim/state/work.h"

#include "shim/base/heap.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    Work work;
    atomic_size_t shares;
    uint8_t arguments[];
} Copy;

static Work *work_share(Work *work) {
    ((Copy *)work)->shares++;
    return work;
}

Work *work_copy(const Work *work) {
    Copy *copy = heap_allocate(sizeof *copy + work->argument_size);
    if (!copy)
        return NULL;
    copy->work = *work;
    copy->work.arguments = copy->arguments;
    if (work->argument_size)
        memcpy(copy->arguments, work->arguments, work->argument_size);
    return work_share(&copy->work);
}

void work_release(Work *work) {
    if (work && --((Copy *)work)->shares == 0)
        heap_release(work, sizeof(Copy) + work->argument_size);
}

static size_t list_size(size_t capacity) {
    return sizeof(WorkList) + capacity * sizeof(void *);
}

WorkList *work_list_new(size_t capacity) {
    WorkList *list = heap_allocate(list_size(capacity));
    if (!list)
        return NULL;
    list->capacity = capacity;
    list->unpaid_bytes = list_size(capacity);
    return work_list_share(list);
}

void work_list_add(WorkList *list, Work *work) {
    list->kernels[list->count++] = work_share(work);
    list->unpaid_bytes += sizeof(Copy) + work->argument_size;
}

WorkList *work_list_share(WorkList *list) {
    list->shares++;
    return list;
}

void work_list_release(WorkList *list) {
    if (!list || --list->shares)
        return;
    for (size_t i = 0; i < list->count; i++)
        work_release(list->kernels[i]);
    heap_release(list, list_size(list->capacity));
}
