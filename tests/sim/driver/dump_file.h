// Writes a core dump with the calls that the real driver uses, which the library may replace.
#pragma once

#include "tests/sim/driver/dump.h"

// Returns whether the driver takes the dump for written. It may block, so release the lock.
bool dump_write(struct dump *dump, const char *path);
