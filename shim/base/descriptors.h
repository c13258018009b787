/* Keeps the library's descriptors away from the low numbers, which a program may count on, or close
 * and use again. */
#ifndef CUDACHECK_SHIM_BASE_DESCRIPTORS_H
#define CUDACHECK_SHIM_BASE_DESCRIPTORS_H

/* Closes `file`, and returns a close-on-exec copy above standard error, or -1. */
int descriptor_move_up(int file);

/* As pipe2. */
int descriptors_open_pipe(int ends[2], int flags);

#endif
