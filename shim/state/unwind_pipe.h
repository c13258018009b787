/* libunwind tests an address by writing it to a pipe. It trusts the pipe's numbers for ever, so it
 * would read, write and close the files that a program opens under them. And threads that first
 * unwind together close the pipe under each other, which ends the program with SIGPIPE. So it gets
 * a pipe that does not exist, whose writes are answered here. */
#ifndef CUDACHECK_SHIM_STATE_UNWIND_PIPE_H
#define CUDACHECK_SHIM_STATE_UNWIND_PIPE_H

/* `function` is any of libunwind's, or NULL. Call before its first use, with no lock held. */
void unwind_pipe_guard(const void *function);

#endif
