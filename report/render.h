/* Writes records as text for a person. Whatever comes from a record is made safe for a terminal. */
#ifndef CUDACHECK_REPORT_RENDER_H
#define CUDACHECK_REPORT_RENDER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Follows "==PID" in the first line of each record. */
#define HEADLINE_MARK "== cudacheck: "

/* In a report of a fault or hang, the first heads the guilty launch's stack, and the others precede
 * the call that met the error. */
#define LAUNCH_LABEL "launched here"
#define SURFACED_MARK "surfaced in "
#define WAITING_MARK "the host waits in "

typedef struct {
    FILE *out;
    const char *directory; /* source files inside it are named relative to it; may be NULL */
    const char *prefix;    /* starts each line of a stack; may be NULL */
    bool color;
} Renderer;

/* `record` has passed schema_check, and a finding has been resolved. */
void render_record(const Renderer *renderer, const json_t *record);

void render_stack(const Renderer *renderer, const json_t *finding, const json_t *stack);

/* path:line, or else module+offset, with no newline. Nothing for a NULL frame. */
void render_location(const Renderer *renderer, const json_t *finding, const json_t *frame);

#endif
