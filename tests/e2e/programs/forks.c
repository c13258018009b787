/* Forks while another thread walks the loader's list. glibc leaves that list's lock taken in the
 * child. A walk is too short to hit by chance, so this program draws it out. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"

typedef int Visit(struct dl_phdr_info *, size_t, void *);

static _Thread_local int draws_out_next_walk;
static sem_t walking, forked;
static void *libc;

static int linger(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)info, (void)size, (void)unused;
    OK(sem_post(&walking));
    usleep(20000);
    return 1;
}

int dl_iterate_phdr(Visit *callback, void *data) {
    static int (*_Atomic walk)(Visit *, void *);
    if (!walk)
        walk = dlvsym(RTLD_NEXT, "dl_iterate_phdr", "GLIBC_2.2.5");
    if (draws_out_next_walk) {
        draws_out_next_walk = 0;
        walk(linger, NULL);
    }
    return walk(callback, data);
}

static void *allocate(void *slowly) {
    void *block;
    draws_out_next_walk = slowly != NULL;
    OK(cudaMalloc(&block, SIZE));
    HOLDS(!draws_out_next_walk);
    return block;
}

static void fork_during_an_allocation(void *(*use_loader)(void)) {
    pthread_t worker;
    int status;
    libc = dlopen("libc.so.6", RTLD_NOW);
    allocate(NULL);
    OK(sem_init(&walking, 0, 0));
    OK(pthread_create(&worker, NULL, allocate, &walking));
    OK(sem_wait(&walking));
    pid_t child = fork();
    if (child == 0)
        _exit(!use_loader());
    HOLDS(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    OK(pthread_join(worker, NULL));
}

static void *open_library(void) {
    return dlopen("libresolv.so.2", RTLD_NOW);
}

static void *find_symbol(void) {
    return dlsym(libc, "puts");
}

CASE(child_calls_dlopen) {
    fork_during_an_allocation(open_library);
}

CASE(child_calls_dlsym) {
    fork_during_an_allocation(find_symbol);
}

static int stay_until_forked(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)info, (void)size, (void)unused;
    OK(sem_post(&walking));
    OK(sem_wait(&forked));
    return 1;
}

/* dlopen and dlclose take the same lock. */
static void *walk_for_the_program(void *unused) {
    dl_iterate_phdr(stay_until_forked, NULL);
    return unused;
}

CASE(child_inherits_the_programs_walk) {
    pthread_t walker;
    int status;
    libc = dlopen("libc.so.6", RTLD_NOW);
    OK(sem_init(&walking, 0, 0));
    OK(sem_init(&forked, 0, 0));
    OK(cudaFree(NULL));
    OK(pthread_create(&walker, NULL, walk_for_the_program, NULL));
    OK(sem_wait(&walking));
    pid_t child = fork();
    if (child == 0) {
        HOLDS(find_symbol());
        TRY(cudaSetDevice(77)); // @bug
        _exit(0);
    }
    OK(sem_post(&forked));
    HOLDS(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    OK(pthread_join(walker, NULL));
}
