// Stands for the library that the driver loads to write a dump.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

// The real one's thread may wake after its state has been destroyed.
static void destroy_state(void) {
    if (getenv("SIM_WRITER_SETUP_MS"))
        raise(SIGSEGV);
}

__attribute__((constructor)) static void create_state(void) {
    atexit(destroy_state);
}

void *cudbgRunOnOwnThread(void *(*routine)(void *)) {
    pthread_t thread;
    void *result;
    if (pthread_create(&thread, NULL, routine, NULL) != 0)
        abort();
    pthread_join(thread, &result);
    return result;
}
