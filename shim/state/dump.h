/* The GPU core dump that the driver is writing or has written. It is kept in a file that has no
 * name and lies in memory. All but the writer's functions are safe in a signal handler. */
#ifndef CUDACHECK_SHIM_STATE_DUMP_H
#define CUDACHECK_SHIM_STATE_DUMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DUMP_SIZE_LIMIT = 2047 << 20,
    DUMP_SETUP_PATIENCE_MS = 10000,
    DUMP_PATIENCE_MS = 60000
};

/* The driver is getting ready for one. Until it begins, or for DUMP_SETUP_PATIENCE_MS, it counts as
 * expected and in progress; that alone is no proof of a fault. */
void dump_expect(void);
bool dump_is_expected(void);

/* The driver has stopped the GPU. On a full one, the first byte is still seconds away. */
void dump_begin(void);

/* Returns false once the dump is whole, and for one that cannot be kept. */
bool dump_add(const void *bytes, size_t size);
void dump_end(void);

bool dump_has_begun(void);
bool dump_is_in_progress(void);

/* Whether DUMP_PATIENCE_MS have passed since it began, and not a byte has come. */
bool dump_is_overdue(void);

/* Waits for one in progress, at most until DUMP_PATIENCE_MS after it began. */
void dump_await(void);

/* For when the driver has given a fault's status, which it does after its dump. If no byte of that
 * has come, it went another way, and is awaited for only a little longer. */
void dump_stop_hoping(void);

/* As clock_wall_us and clock_ms give them; 0 before that point. */
uint64_t dump_time(void);
uint64_t dump_ended_at(void);

/* The status that the program would have got with no dump, where the driver's is another. */
uint32_t dump_native_status(uint32_t status);

/* Hands over the whole dump's descriptor, once; -1 when there is none. */
int dump_take(void);

/* So that the next fault starts anew. */
void dump_forget(void);

#endif
