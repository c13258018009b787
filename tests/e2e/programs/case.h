/* A test program holds many cases, and `program NAME` runs one. `program NAME fixed` runs its
 * correct twin: `buggy` is then 0, and every call must succeed without a report.
 *
 * Line comments inside a case say what cudacheck must report:
 *   @finds ID   the id of every report      @bug    frame #0 of one report, in order
 *   @says TEXT  in the message or the hint  @note   a site that every report cites
 *   @varies     CUDA leaves the outcome     @quiet  a failure that only SHOW_ALL shows
 *               open, so it is not compared with the native run's
 * A case without @bug must draw no report. */
#ifndef CASE_H
#define CASE_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SIZE = 4096,
    LARGE = 4 << 20
};

/* 1, or 0 in the twin. */
extern int buggy;
/* The program's second argument. */
extern const char *case_argument;
/* Ordinary host memory, with room to spare. */
extern char host[4 * SIZE];

void case_register(const char *name, void (*run)(void));
__attribute__((noreturn)) void case_fail(int line, int code);
void case_tried(int line, int code, int last_error);

static inline void case_require(int line, int code) {
    if (code != 0)
        case_fail(line, code);
}

#ifdef __cplusplus
}
#endif

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        case_register(#name, name);                                                                \
    }                                                                                              \
    static void name(void)

/* Far more than any GPU has. */
#define ABSURD ((size_t)1 << 45)

#ifdef CUDART_VERSION
#define LAST_ERROR() cudaGetLastError()
#define H2D cudaMemcpyHostToDevice
#define D2H cudaMemcpyDeviceToHost
#define D2D cudaMemcpyDeviceToDevice
#else
#define LAST_ERROR() 0
#endif

/* A call that must succeed, and a condition that must hold. */
#define OK(call) case_require(__LINE__, (int)(call))
#define HOLDS(condition) case_require(__LINE__, !(condition))

/* A call that may fail. Its code and the thread's last error are printed, for comparison. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int code = (int)(call);                                                                    \
        case_tried(__LINE__, code, (int)LAST_ERROR());                                             \
    } while (0)

#endif
