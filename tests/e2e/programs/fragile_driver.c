/* Built with DRIVER, a driver that any wait kills past all help. Built without, its user. */
#include <signal.h>

int cuStreamCreate(void **stream, unsigned flags);
int cuStreamDestroy_v2(void *stream);
int cuStreamSynchronize(void *stream);

#ifdef DRIVER
int cuStreamCreate(void **stream, unsigned flags) {
    static char only;
    *stream = &only;
    return (int)flags;
}

int cuStreamDestroy_v2(void *stream) {
    return !stream;
}

int cuStreamSynchronize(void *stream) {
    return stream && raise(SIGKILL);
}
#else
int main(void) {
    void *stream;
    cuStreamCreate(&stream, 0);
    cuStreamDestroy_v2(stream);
    return cuStreamSynchronize(stream); // @bug
}
#endif
