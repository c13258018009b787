// Stands for the library that the driver loads to write a dump.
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
