#include "shim/state/work.h"

#include "shim/base/heap.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    Work work;
    atomic_size_t shares;
    uint8_t arguments[];
} Copy;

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

Work *work_share(Work *work) {
    ((Copy *)work)->shares++;
    return work;
}

void work_release(Work *work) {
    if (work && --((Copy *)work)->shares == 0)
        heap_release(work, sizeof(Copy) + work->argument_size);
}

uint64_t work_word(const Work *work, size_t offset) {
    uint64_t word = 0;
    if (offset + sizeof word <= work->argument_size)
        memcpy(&word, work->arguments + offset, sizeof word);
    return word;
}

bool work_next_word(const Work *work, ArgumentWord *word) {
    const Signature *signature = work->signature;
    size_t at = word->next;
    Parameter parameter = {0, UINT16_MAX};
    if (!signature->has_layout)
        word->index = NO_PARAMETER;
    for (; signature->has_layout; word->index++) {
        if (word->index >= signature->count)
            return false;
        parameter = signature->parameters[word->index];
        if (at < parameter.offset)
            at = parameter.offset;
        /* A parameter that holds a pointer is aligned like one. */
        if (parameter.offset % sizeof(uint64_t) == 0 &&
            at + sizeof(uint64_t) <= (size_t)parameter.offset + parameter.size)
            break;
        at = word->next;
    }
    word->value = work_word(work, at);
    word->offset = at - parameter.offset;
    word->is_whole = parameter.size == sizeof(uint64_t);
    word->next = at + sizeof(uint64_t);
    return word->next <= work->argument_size;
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
