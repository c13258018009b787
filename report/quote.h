/* Gives frames the text of their lines. A file that is newer than the code may have other text
 * there, so its frame also gets `source_is_newer`. The text stays, because a checkout or a copy
 * gives unchanged files a new date. A frame that has text is left as it is. */
#ifndef CUDACHECK_REPORT_QUOTE_H
#define CUDACHECK_REPORT_QUOTE_H

#include "report/binaries.h"

/* The first frame with a line, in one of the finding's stacks. */
void quote_first(Binaries *binaries, const json_t *finding, json_t *stack);

void quote_first_of_python(Binaries *binaries, const json_t *finding, json_t *stack);

#endif
