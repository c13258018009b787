// The attributes and environment variables of core dumps. A new context copies the global ones.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    DUMP_PATH_SIZE = 1024,
    DUMP_SKIP_ABORT = 1 << 4
};

struct dump_settings {
    bool on_exception, triggers_host, lightweight, on_trigger;
    char file[DUMP_PATH_SIZE], pipe[DUMP_PATH_SIZE];
    unsigned flags;
};

const struct dump_settings *dump_settings_global(void);
// Fills in %p, %h and %t.
void dump_settings_expand(char path[DUMP_PATH_SIZE], const char *pattern);
