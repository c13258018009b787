#include "cli/complain.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/text.h"

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    fputs("cudacheck: ", stderr);
    text_write(stderr, text ? text : "out of memory");
    fputc('\n', stderr);
    free(text);
}

bool output_finish(const char *what) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    complain("cannot write the %s: %s", what, strerror(errno));
    return false;
}
