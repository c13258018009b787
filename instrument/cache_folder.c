#include "instrument/cache_folder.h"

#include "common/folders.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_private(int folder) {
    struct stat status;
    return fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & ACCESSPERMS) == S_IRWXU && faccessat(folder, ".", W_OK, 0) == 0;
}

static int open_private(const char *parent, const char *rest) {
    char path[PATH_MAX];
    if (!parent || !*parent || snprintf(path, sizeof path, "%s%s", parent, rest) >= PATH_MAX)
        return -1;
    make_folders_for(path, S_IRWXU);
    mkdir(path, S_IRWXU);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || is_private(folder))
        return folder;
    close(folder);
    return -1;
}

static int open_in_shared(const char *parent) {
    char name[32];
    snprintf(name, sizeof name, "/cudacheck-%u", (unsigned)geteuid());
    return open_private(parent, name);
}

/* Under sudo, the variable may still name the folder of another user. */
static const char *own_folder(const char *variable) {
    const char *path = secure_getenv(variable);
    struct stat status;
    bool is_foreign = path && stat(path, &status) == 0 && status.st_uid != geteuid();
    return path && path[0] == '/' && !is_foreign ? path : NULL;
}

int cache_folder_open(const char *named) {
    if (*named) {
        int folder = open_private(named, "");
        return folder >= 0 ? folder : open_in_shared(named);
    }
    int folder = open_private(own_folder("XDG_CACHE_HOME"), "/cudacheck");
    if (folder < 0)
        folder = open_private(own_folder("HOME"), "/.cache/cudacheck");
    if (folder < 0)
        folder = open_in_shared(secure_getenv("TMPDIR"));
    return folder >= 0 ? folder : open_in_shared(P_tmpdir);
}
