/* The first device assert, as read from the line that the driver prints for it. */
#ifndef CUDACHECK_SHIM_STATE_ASSERTS_H
#define CUDACHECK_SHIM_STATE_ASSERTS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    ASSERT_LINE_LIMIT = 8192
};

typedef struct {
    const char *place; /* file:line */
    const char *function;
    const char *thread; /* "block: [1,0,0], thread: [37,0,0]" */
    const char *expression;
} DeviceAssert;

/* Takes the driver's standard error, in pieces of any size. */
void asserts_overhear(const char *piece, size_t size);

/* NULL while there is none. It lasts until asserts_forget. */
const DeviceAssert *assert_heard(void);
void asserts_forget(void);

#endif
