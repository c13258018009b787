#include "shim/emit/standard_error.h"

#include "common/whole_write.h"
#include "shim/base/descriptors.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static Descriptor at_start;
static FILE *stream; /* glibc never frees it, unlike one that the program assigns to stderr */

void standard_error_note(void) {
    at_start = descriptor_note(STDERR_FILENO);
    stream = stderr;
}

/* A redirection with dup2 or freopen keeps the stream open, and is handed on to children. A bare
 * close and open may be one too, and cannot be told from an accident. */
static bool is_redirected(void) {
    return at_start.number >= 0 && fcntl(STDERR_FILENO, F_GETFD) == 0 &&
           (fileno_unlocked(stream) == STDERR_FILENO || stderr != stream);
}

void standard_error_write(const char *bytes, size_t size) {
    if (descriptor_is_intact(&at_start) || is_redirected())
        whole_write(STDERR_FILENO, bytes, size);
}
