/* File names as debug information spells them. Each result is the caller's to free, and NULL when
 * memory runs out. */
#ifndef CUDACHECK_SYMBOLIZE_PATH_H
#define CUDACHECK_SYMBOLIZE_PATH_H

/* `name` within `folder`, or `name` alone when it is absolute or `folder` is NULL or empty. Drops
 * "." and doubled slashes. ".." stays, because the folder before it may be a link. */
char *path_join(const char *folder, const char *name);

/* `name` within the folder that holds `file`. */
char *path_beside(const char *file, const char *name);

#endif
