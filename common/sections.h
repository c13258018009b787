/* What comes of rewriting a module: named sections, each the line "NAME SIZE" and that many bytes.
 * The passes have their own, and these are the rewriter's:
 *     refusal    why the module is to run as it was, in words that follow "because"; it comes alone
 *     kernels    a line "SYMBOL REGISTERS" for each, with its native count, or 0
 *     left_out   a line "SYMBOL CHECK REASON" for each check that a kernel goes without, if any
 *     target     the architecture that the PTX was written for, such as 52
 *     ptx        the module; it comes last */
#ifndef CUDACHECK_COMMON_SECTIONS_H
#define CUDACHECK_COMMON_SECTIONS_H

#include "common/spelling.h"

/* Consumes the next section. False at the end, and at damage. */
bool sections_take(Word *sections, Word *name, Word *contents);

/* Its start is NULL when there is none. */
Word sections_find(Word sections, const char *name);

Word sections_before(Word sections, const char *name);

/* Consumes `text` through the next `separator`, or to its end, and returns what came before. */
Word section_take_until(Word *text, char separator);

/* Consumes `text` through the next line whose first word is `first`, and gives the rest of that. */
bool section_take_line(Word *text, const char *first, Word *rest);

/* The digits that `text` starts with. */
size_t section_number(Word text);

#endif
