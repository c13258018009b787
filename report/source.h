/* Source files: their lines, and their names as a report shows them. */
#ifndef CUDACHECK_REPORT_SOURCE_H
#define CUDACHECK_REPORT_SOURCE_H

#include <stdio.h>

/* NULL unless it is a regular file of a likely size. */
FILE *source_open(const char *path);

/* The line's text, trimmed, for the caller to free; NULL when it is empty or cannot be read. */
char *source_line(const char *path, long long number);

/* `path` relative to `directory` when it lies inside, for the caller to free. `directory` has no
 * links in it, as from getcwd, or is NULL. */
char *source_short_path(const char *path, const char *directory);

#endif
