/* Reads PTX text. Nothing in it is trusted. An instruction needs only to have the form of one. */
#ifndef CUDACHECK_INSTRUMENT_PTX_PARSE_H
#define CUDACHECK_INSTRUMENT_PTX_PARSE_H

#include "common/message.h"
#include "instrument/ptx/ptx.h"

enum {
    PTX_SIZE_LIMIT_MIB = 256
};

/* NULL, with the line and the cause in `problem`, when it is not PTX or is past a limit. */
PtxModule *ptx_parse(const char *text, size_t size, Message *problem);

#endif
