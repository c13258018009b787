/* What is said at the start and the end of a run, and the counts behind that. */
#ifndef CUDACHECK_SHIM_EMIT_RUN_SUMMARY_H
#define CUDACHECK_SHIM_EMIT_RUN_SUMMARY_H

#include <stdbool.h>

/* Prints the help and the complaints about options, if this is the outermost checked process. The
 * others do at their first call. */
void run_greet(void);

/* Call at the start of each root call, with no lock held. */
void run_note_call(void);

/* For the summary; `path` must last. */
void run_note_stripped_runtime(const char *path);

bool run_used_cuda(void);

/* Saves the coverage, and prints the profile and the summary, where those are due. */
void run_summarize(void);

/* For the child of a fork. */
void run_count_afresh(void);

#endif
