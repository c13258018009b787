/* PTX's words for types and spaces, each without its dot. */
#ifndef CUDACHECK_INSTRUMENT_PTX_TYPES_H
#define CUDACHECK_INSTRUMENT_PTX_TYPES_H

#include "instrument/ptx/ptx.h"

/* No memory is this large. Sizes and offsets beyond it count as unknown, so that the passes can add
 * a few of them with no overflow. */
#define PTX_FARTHEST (INT64_C(1) << 60)

/* In bytes; 0 for a predicate, and for a word that is no type. */
uint32_t ptx_type_size(const char *word);

/* The 4 of v4; 0 for any other word. */
uint32_t ptx_vector_length(const char *word);

/* SPACE_GENERIC for a word that is no space. */
PtxSpace ptx_space_named(const char *word);

#endif
