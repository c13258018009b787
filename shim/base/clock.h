/* Time, and waits that end. All are safe in a signal handler. */
#ifndef CUDACHECK_SHIM_BASE_CLOCK_H
#define CUDACHECK_SHIM_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* In nanoseconds. */
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

/* These never go back, and the second is never 0. */
uint64_t clock_ns(void);
uint64_t clock_ms(void);

/* Since 1970. */
uint64_t clock_wall_us(void);

void pause_ms(unsigned duration);

/* Returns whether `holds` came true in time. */
bool wait_until(bool (*holds)(void), unsigned patience_ms);

#endif
