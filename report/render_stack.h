/* Writes the frames of a stack as text. */
#ifndef CUDACHECK_REPORT_RENDER_STACK_H
#define CUDACHECK_REPORT_RENDER_STACK_H

#include <jansson.h>

#include "report/renderer.h"

void render_stack(const Renderer *renderer, const json_t *finding, const json_t *stack);

/* path:line, or else module+offset, with no newline. Nothing for a NULL frame. */
void render_location(const Renderer *renderer, const json_t *finding, const json_t *frame);

#endif
