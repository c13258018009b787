/* Keeps the tables in step with the calls. */
#ifndef CUDACHECK_SHIM_STATE_RECORD_H
#define CUDACHECK_SHIM_STATE_RECORD_H

#include "shim/api/call.h"

/* Just before a call is forwarded, and just after it has returned. */
void record_before(Call *call);
void record_after(Call *call);

#endif
