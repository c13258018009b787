/* Symbolizes the stacks of a text log, and copies its other lines. */
#ifndef CUDACHECK_REPORT_TEXT_LOG_H
#define CUDACHECK_REPORT_TEXT_LOG_H

#include "report/binaries.h"
#include "report/render.h"

/* Start with `renderer` and `binaries` set, and the rest zero. */
typedef struct {
    const Renderer *renderer;
    Binaries *binaries;
    json_t *finding; /* what folding needs of the current report, and the stack being read */
    json_t *lines;   /* those of that stack, kept for when nothing can be added to them */
    size_t prefix;   /* the length of what a launcher has put before the report's lines */
    bool is_related; /* the stack follows a label */
    json_t *notice;  /* of the first report left without lines; the caller releases it */
} TextLog;

/* `line` has no line ending and no colour. A stack is written once it is complete. */
void text_log_add(TextLog *log, const char *line);

/* Ends the current report, if any. */
void text_log_finish(TextLog *log);

#endif
