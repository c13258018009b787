/* This process's place in a parallel job. Read anew each time, since frameworks set the variables
 * once they run. */
#ifndef CUDACHECK_COMMON_JOB_H
#define CUDACHECK_COMMON_JOB_H

#include "common/phrase.h"

enum {
    NO_RANK = -1
};

/* The rank of this moment then outlasts a cleared environment. Call while there is one thread. */
void job_remember(void);

/* NO_RANK outside a job. */
int job_rank(void);

/* For %r in a path: a bare RANK counts too, and with no rank at all it is "0". */
const char *job_rank_for_names(void);

Phrase job_host(void);

/* " [rank 3 on node7]", which ends a record's first line; empty outside a job. */
Phrase job_tag(void);

/* For after a shell command that ends a message, so that the tag is pasted as a comment. */
const char *job_command_end(void);

#endif
