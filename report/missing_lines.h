/* Explains why a report has addresses in place of lines. */
#ifndef CUDACHECK_REPORT_MISSING_LINES_H
#define CUDACHECK_REPORT_MISSING_LINES_H

#include "report/binaries.h"

/* A notice record for the caller to release, or NULL when the resolved `finding` needs none. */
json_t *missing_lines_notice(Binaries *binaries, const json_t *finding);

/* Whether a line of a text log is such a notice. */
bool is_missing_lines_notice(const char *line);

#endif
