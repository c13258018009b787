#include "cli/complain.h"

#include <stdarg.h>
#include <stdlib.h>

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
