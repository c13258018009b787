/* Reads back the lines of a stack in a text report, as render.c or the library wrote them. */
#ifndef CUDACHECK_REPORT_FRAME_LINE_H
#define CUDACHECK_REPORT_FRAME_LINE_H

#include <jansson.h>

/* What follows "#N" on a frame's line; NULL for any other line. `number` gets N, and `prefix` the
 * length of what a launcher has put before the line, such as a rank. */
const char *frame_line_body(const char *line, unsigned long *number, size_t *prefix);

/* What follows "N | " on a line of quoted source; NULL for any other line. */
const char *frame_line_source(const char *line);

/* A new frame from "[FUNCTION] LOCATION [(build id HEX)]". Its module joins `modules`. */
json_t *frame_line_parse(const char *body, json_t *modules);

#endif
