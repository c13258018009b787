/* What a check has found, as plain data. Every function accepts a NULL finding, which is what
 * finding_new gives when memory has run out. */
#ifndef CUDACHECK_SHIM_CHECKS_FINDING_H
#define CUDACHECK_SHIM_CHECKS_FINDING_H

#include "shim/api/call.h"
#include "shim/base/text.h"

typedef enum {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE
} Severity;

typedef enum {
    EXPLAINS_FAILURE, /* says why a call failed, which its caller may have expected */
    PROVEN_IF_FAILED, /* a bug, unless CUDA accepts the call and so shows the tables wrong */
    PROVEN,
} Certainty;

enum {
    CITATION_LIMIT = 24
};

typedef struct {
    Phrase label;
    StackId stack;
    uint64_t subject; /* the allocation's serial or the handle, so that each is cited once */
} Citation;

typedef struct Finding {
    const char *id;
    Severity severity;
    Certainty certainty;
    unsigned note_on;     /* the report that a note adds to */
    uint64_t cause;       /* findings with one nonzero cause make one report */
    uint64_t blamed;      /* an address in the block that a free failed on */
    uint64_t device_line; /* if not 0, it tells repeats, in place of the stack */
    Text message;
    Text details; /* lines, each with its newline */
    Text hint;
    Text members;       /* more JSON, each member with its comma before it */
    const char *kernel; /* lasting */
    Citation citations[CITATION_LIMIT];
    size_t citation_count;
} Finding;

PRINTF_LIKE(3) Finding *finding_new(const char *id, Certainty certainty, const char *format, ...);
void finding_release(Finding *finding);

/* These return `finding`. A hint adds to what is there; a detail is a line of its own. */
PRINTF_LIKE(2) Finding *finding_detail(Finding *finding, const char *format, ...);
PRINTF_LIKE(2) Finding *finding_hint(Finding *finding, const char *format, ...);
Finding *finding_cite(Finding *finding, uint64_t subject, StackId stack, const char *label);

/* Whether memory has run out, and the finding would need a failure to confirm it. */
bool finding_is_in_doubt(const Finding *finding);

bool finding_cites(const Finding *finding, uint64_t subject);

/* Keeps the surer of the two, or else the first, and releases the other. */
Finding *finding_surer(Finding *first, Finding *second);

#endif
