/* Time, and waits that end. All are safe in a signal handler. */
#ifndef CUDACHECK_SHIM_BASE_CLOCK_H
#define CUDACHECK_SHIM_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Never 0, and never goes back. */
uint64_t clock_ms(void);

/* Since 1970. */
uint64_t clock_wall_us(void);

void pause_ms(unsigned duration);

/* Returns whether `holds` came true in time. */
bool wait_until(bool (*holds)(void), unsigned patience_ms);

#endif
