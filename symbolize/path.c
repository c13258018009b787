#include "symbolize/path.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void tidy(char *path) {
    char *out = path;
    for (const char *in = path; *in; in++) {
        bool starts_part = out == path || out[-1] == '/';
        if (starts_part && in[0] == '.' && in[1] == '/')
            in += strspn(in + 1, "/");
        else if (*in != '/' || out == path || !starts_part)
            *out++ = *in;
    }
    *out = '\0';
}

char *path_join(const char *folder, const char *name) {
    bool alone = !folder || !folder[0] || name[0] == '/';
    char *path;
    if (asprintf(&path, "%s%s%s", alone ? "" : folder, alone ? "" : "/", name) < 0)
        return NULL;
    tidy(path);
    return path;
}

char *path_beside(const char *file, const char *name) {
    const char *slash = strrchr(file, '/');
    char *folder = strndup(file, slash ? (size_t)(slash - file) + 1 : 0);
    char *path = folder ? path_join(folder, name) : NULL;
    free(folder);
    return path;
}
