/* How many calls the program has made. Threads that count do not slow each other down. */
#ifndef CUDACHECK_SHIM_STATE_CALL_COUNT_H
#define CUDACHECK_SHIM_STATE_CALL_COUNT_H

#include <stdint.h>

void call_count_add(void);
uint64_t call_count(void);

/* For the child of a fork. */
void call_count_clear(void);

#endif
