#include "shim/base/loader_lock.h"

#include "shim/base/lock.h"
#include "shim/base/unsanitized.h"

#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CANDIDATE_LIMIT = 8
};

typedef struct {
    int thread;
    const pthread_mutex_t *held[CANDIDATE_LIMIT];
    size_t count;
} Search;

static const pthread_mutex_t *list_lock;
static bool is_stuck;

UNSANITIZED static bool is_held_by(const pthread_mutex_t *mutex, int thread) {
    return mutex->__data.__owner == thread && mutex->__data.__kind == PTHREAD_MUTEX_RECURSIVE &&
           mutex->__data.__lock && mutex->__data.__count;
}

static int search_loader(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    Search *search = context;
    if (info->dlpi_addr != _r_debug.r_ldbase)
        return 0;
    for (const Elf64_Phdr *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum;
         each++) {
        if (each->p_type != PT_LOAD || !(each->p_flags & PF_W))
            continue;
        uint64_t start = info->dlpi_addr + each->p_vaddr;
        uint64_t last = start + each->p_memsz - sizeof(pthread_mutex_t);
        for (uint64_t at = (start + 7) / 8 * 8; at <= last; at += 8)
            if (search->count < CANDIDATE_LIMIT && is_held_by((void *)at, search->thread))
                search->held[search->count++] = (void *)at;
    }
    return 1;
}

UNSANITIZED static void look_in_child(void) {
    is_stuck = list_lock->__data.__lock;
}

/* The lock has no public name. It is the one in the loader's data that this thread holds during a
 * walk, and not afterwards. */
void loader_lock_watch(void) {
    Search search = {.thread = (int)syscall(SYS_gettid)};
    loader_walk_begin();
    dl_iterate_phdr(search_loader, &search);
    loader_walk_end();
    for (size_t i = 0; i < search.count; i++)
        if (!is_held_by(search.held[i], search.thread))
            list_lock = search.held[i];
    if (list_lock)
        pthread_atfork(NULL, NULL, look_in_child);
}

bool loader_is_stuck(void) {
    return is_stuck;
}
