/* The command's own errors. */
#ifndef CUDACHECK_CLI_COMPLAIN_H
#define CUDACHECK_CLI_COMPLAIN_H

#include <stdbool.h>

/* The last two are a shell's. */
enum {
    EXIT_USAGE = 2,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Prints one line on standard error, safe for a terminal. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Flushes standard output. False, after a complaint about `what`, unless all of it was written. */
bool output_finish(const char *what);

#endif
