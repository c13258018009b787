// What the driver does with libcudadebugger before a dump is written. Call without the lock.
#pragma once

#include <stdbool.h>

void writer_set_up(void);

// Crashes while the writer is being set up.
void writer_tell_of_work(void);

// Returns false when a request to the kernel has failed, and the dump is given up.
bool writer_read_gpu(void);
