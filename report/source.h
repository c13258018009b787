/* Source files: their lines, and their names as a report shows them. */
#ifndef CUDACHECK_REPORT_SOURCE_H
#define CUDACHECK_REPORT_SOURCE_H

/* Line `number` of a regular file, trimmed, for the caller to free. NULL when it is blank or
 * cannot be read. */
char *source_line(const char *path, long long number);

/* `path` relative to `directory` when it lies inside, for the caller to free. `directory` has no
 * links in it, as from getcwd, or is NULL. */
char *source_short_path(const char *path, const char *directory);

#endif
