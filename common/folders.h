/* Makes the folders that a new file needs. */
#ifndef CUDACHECK_COMMON_FOLDERS_H
#define CUDACHECK_COMMON_FOLDERS_H

#include <sys/types.h>

/* Up to the last slash of `path`, which is not empty, and is changed only meanwhile. A failure
 * shows when the file is made. */
void make_folders_for(char *path, mode_t mode);

#endif
