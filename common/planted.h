/* Tells what another user has put in a folder that is open to all, such as /tmp. The rule is that
 * of Linux's fs.protected_symlinks, _regular and _fifos, which many machines have off. */
#ifndef CUDACHECK_COMMON_PLANTED_H
#define CUDACHECK_COMMON_PLANTED_H

#include <stdbool.h>

/* As open with O_CREAT and mode 0666, but a planted file, link or pipe gives EACCES. */
int open_unless_planted(const char *path, int flags);

/* For code that is looked for beside `known`: whether `path`, or a folder in it that does not also
 * lead to `known`, was planted by anyone but the owner of `known`. A path that is not there may be
 * planted next, so it counts too. */
bool is_planted_beside(const char *path, const char *known);

#endif
