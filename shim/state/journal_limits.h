/* How much the journal keeps. */
#ifndef CUDACHECK_SHIM_STATE_JOURNAL_LIMITS_H
#define CUDACHECK_SHIM_STATE_JOURNAL_LIMITS_H

enum {
    JOURNAL_STREAM_LIMIT = 1024,  /* entries; a replay is one */
    JOURNAL_CLOSED_LIMIT = 256,   /* destroyed streams that are sure to be kept */
    JOURNAL_BYTE_LIMIT = 16 << 20 /* over all streams */
};

#endif
