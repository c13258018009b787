/* Keeps the library's descriptors away from the low numbers, which a program may count on, or close
 * and use again. */
#ifndef CUDACHECK_SHIM_BASE_DESCRIPTORS_H
#define CUDACHECK_SHIM_BASE_DESCRIPTORS_H

#include <stdbool.h>
#include <sys/types.h>

/* A descriptor, and the file that it stood for when it was noted. */
typedef struct {
    int number; /* -1 for none */
    dev_t device;
    ino_t inode;
} Descriptor;

#define NO_DESCRIPTOR ((Descriptor){.number = -1})

/* Closes `file`, and returns a close-on-exec copy above standard error, or -1. */
int descriptor_move_up(int file);

/* NO_DESCRIPTOR when `file` is not open. */
Descriptor descriptor_note(int file);

/* False once the program has closed it, even if a file of the program's has its number now. */
bool descriptor_is_intact(const Descriptor *descriptor);

/* Leaves one that is not intact open. */
void descriptor_close(Descriptor *descriptor);

#endif
