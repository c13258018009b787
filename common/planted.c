#include "common/planted.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool stat_folder_of(const char *path, struct stat *status) {
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    size_t size = slash ? (size_t)(slash - path) + 1 : 0;
    if (size + sizeof "." > sizeof folder)
        return false;
    memcpy(mempcpy(folder, path, size), ".", sizeof ".");
    return stat(folder, status) == 0;
}

static bool is_planted(const char *path, const struct stat *entry) {
    const mode_t open_to_all = S_ISVTX | S_IWOTH;
    struct stat folder;
    return entry->st_uid != geteuid() && entry->st_uid != 0 && stat_folder_of(path, &folder) &&
           (folder.st_mode & open_to_all) == open_to_all && entry->st_uid != folder.st_uid;
}

/* In such a folder nobody else can replace an entry of ours, so a look before the open holds. */
int open_unless_planted(const char *path, int flags) {
    struct stat entry;
    if (lstat(path, &entry) != 0) {
        int file = open(path, flags | O_CREAT | O_EXCL, DEFFILEMODE);
        if (file >= 0 || errno != EEXIST || lstat(path, &entry) != 0)
            return file;
    }
    if (!is_planted(path, &entry))
        return open(path, flags | O_CREAT, DEFFILEMODE);
    errno = EACCES;
    return -1;
}

bool is_planted_beside(const char *path, const char *known) {
    struct stat trusted, entry;
    char part[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof part)
        return true;
    uid_t owner = stat(known, &trusted) == 0 ? trusted.st_uid : 0;
    memcpy(part, path, length + 1);
    for (char *end = part + length; end && strncmp(part, known, (size_t)(end - part) + 1) != 0;
         end = strrchr(part, '/')) {
        *end = '\0';
        if (lstat(part, &entry) != 0 || (entry.st_uid != owner && is_planted(part, &entry)))
            return true;
    }
    return false;
}
