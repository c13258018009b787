/* libunwind tests an address by writing it to a pipe, and trusts the pipe's numbers for ever. Once
 * the program has used them again, it would read, write and close the program's files. */
#ifndef CUDACHECK_SHIM_STATE_UNWIND_PIPE_H
#define CUDACHECK_SHIM_STATE_UNWIND_PIPE_H

/* `function` is any of libunwind's, or NULL. Call before its first use, with no lock held. */
void unwind_pipe_guard(const void *function);

#endif
