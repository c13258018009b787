/* Prints findings, once each, and counts them. Call with no lock held. */
#ifndef CUDACHECK_SHIM_EMIT_EMIT_H
#define CUDACHECK_SHIM_EMIT_EMIT_H

#include "shim/emit/tally.h"

typedef struct {
    unsigned number;   /* of the report that covers the finding; 0 for none */
    bool is_new_error; /* ON_ERROR applies */
} Emitted;

/* `call` is a root call, or NULL. A note on no report is printed every time. */
Emitted emit_finding(const Finding *finding, const Call *call, StackId stack);

/* Frame #0 of one of the finding's stacks, as path:line; empty with no helper. Prints nothing. */
Text emit_location(const Finding *finding, StackId stack);

void emit_notice(const char *message);
void emit_follow_on(void);

/* With repeats. */
uint64_t emitted_error_count(void);

/* Prints the closing summary, once. With no `coverage`, only if there were findings. */
void emit_summary(const Coverage *coverage);

/* A child of fork starts with nothing counted. */
void emit_start_afresh(void);

#endif
