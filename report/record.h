/* The records of docs/json.md, held as jansson values.
 *
 * In memory a string is any bytes, so that a file name stays usable; record_write makes it UTF-8.
 */
#ifndef CUDACHECK_REPORT_RECORD_H
#define CUDACHECK_REPORT_RECORD_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "symbolize/symbolize.h"

/* A member's value; NULL or 0 when it or `object` is absent. */
const char *record_text(const json_t *object, const char *name);
long long record_number(const json_t *object, const char *name);

/* Copies `text` into a member. NULL sets nothing. */
void record_set_text(json_t *object, const char *name, const char *text);

/* The object that is a member of `parent`, which gets an empty one if need be. */
json_t *record_within(json_t *parent, const char *name);

/* A new JSON string. */
__attribute__((format(printf, 1, 2))) json_t *record_format(const char *format, ...);

/* Copies those of the members `names`, a list that ends with NULL, that `record` has. */
void record_copy_members(json_t *object, const json_t *record, const char *const *names);

/* Copies the members that say who wrote the record, and when. */
void record_copy_writer(json_t *object, const json_t *record);

bool record_is_finding(const json_t *record);
bool record_has_rank(const json_t *record);

/* Whether it stands for the records of several processes; see merge.h. */
bool record_is_merged(const json_t *record);

/* Writes one line of ASCII. */
bool record_write(const json_t *record, FILE *out);

/* A finding's own stack at index 0, then those of its related places; NULL past the last. */
json_t *finding_stack(const json_t *finding, size_t index);

/* The stack on the GPU; NULL when there is none. */
json_t *finding_device_stack(const json_t *finding);

/* Whether it is about one access that deep mode has caught; and, for a race, the stack of the
 * other access, or else NULL. */
bool finding_is_of_access(const json_t *finding);
json_t *finding_earlier_stack(const json_t *finding);

/* A finding about a GPU's fault or hang has as its call the one that met the error. Its stack is
 * that of the guilty launch where that is known, and else that call's. */
bool finding_is_of_gpu(const json_t *finding);
bool finding_blames_launch(const json_t *finding);

/* NULL for code outside any module. */
const json_t *frame_module(const json_t *finding, const json_t *frame);

/* False when the frame has no offset, or one that is not hex. */
bool frame_offset(const json_t *frame, uint64_t *offset);

/* Adds the function, line and inlining to `frame`. */
void frame_describe(json_t *frame, const SourceFrame *source, bool inlined);

bool frame_has_line(const json_t *frame);
bool frame_is_python(const json_t *frame);

/* NULL when no frame has a line. */
json_t *stack_first_with_line(const json_t *stack);

/* The exact bytes of a module's path, for the caller to free. */
char *module_path(const json_t *module);

#endif
