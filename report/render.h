/* Writes records as text for a person. Whatever comes from a record is made safe for a terminal. */
#ifndef CUDACHECK_REPORT_RENDER_H
#define CUDACHECK_REPORT_RENDER_H

#include "report/render_stack.h"

/* Follows "==PID" in the first line of each record. */
#define HEADLINE_MARK "== cudacheck: "

/* In a report of a fault or hang, the first heads the guilty launch's stack, and the others precede
 * the call that met the error. */
#define LAUNCH_LABEL "launched here"
#define SURFACED_MARK "surfaced in "
#define WAITING_MARK "the host waits in "

/* `record` has passed schema_check, and a finding has been resolved. */
void render_record(const Renderer *renderer, const json_t *record);

#endif
