/* The little that the library itself reads of a GPU core dump, so that the program's status does
 * not depend on the helper. The format is that of cuda-gdb's cudacoredump.h. */
#ifndef CUDACHECK_SHIM_STATE_DUMP_LAYOUT_H
#define CUDACHECK_SHIM_STATE_DUMP_LAYOUT_H

#include <stdint.h>

/* The least size of the whole dump, going by the bytes that are in `file` so far: ask again when it
 * has that many. 0 when it is no dump. */
uint64_t dump_layout_end(int file);

typedef enum {
    EXCEPTION_OTHER,
    EXCEPTION_ASSERT,
    EXCEPTION_STRAY_JUMP, /* an illegal instruction, outside any function */
} Exception;

Exception dump_layout_exception(int file);

#endif
