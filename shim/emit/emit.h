/* Prints findings, once each, and counts them. Call with no lock held. */
#ifndef CUDACHECK_SHIM_EMIT_EMIT_H
#define CUDACHECK_SHIM_EMIT_EMIT_H

#include "shim/emit/tally.h"

typedef struct {
    unsigned number;   /* of the report that covers the finding; 0 for none, or SUPPRESSED_REPORT */
    bool is_new_error; /* ON_ERROR applies */
} Emitted;

/* `call` is a root call, or NULL. A note on no report is printed every time. */
Emitted emit_finding(const Finding *finding, const Call *call, StackId stack);

/* Frame #0 of one of the finding's stacks, as path:line; empty with no helper. Prints nothing. */
Text emit_location(const Finding *finding, StackId stack);

/* The same for a root call that has not failed. `kernel` may be NULL. */
Text emit_call_location(const Call *call, const char *kernel, StackId stack);

/* A record that the helper lays out; with none, its text is only the message. `members` is more
 * JSON, each with its comma before it. */
void emit_record(const char *type, const char *message, const char *members);

/* Says what is wrong with the files of suppressions. Call at the start. */
void emit_suppression_problems(void);

void emit_notice(const char *message);

/* One for each line that has its newline and is not empty. */
void emit_notices(const char *lines);

/* Whatever LOG and FORMAT say. */
void emit_to_standard_error(const Text *text);
void emit_follow_on(void);

/* With repeats. */
uint64_t emitted_error_count(void);

/* Closes the process's output, once. The summary is printed if there were findings or unchecked
 * kernels, or SUMMARY is on and the process has used CUDA or is the outermost, with no command to
 * speak for it. */
void emit_summary(const Coverage *coverage, bool used_cuda, bool is_outermost);

/* A child of fork starts with nothing counted. */
void emit_start_afresh(void);

#endif
