#include "shim/base/mappings.h"

#include "shim/base/names.h"
#include "shim/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Text read_file(const char *path) {
    Text text = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return text;
    char piece[1024];
    for (ssize_t size; (size = read(file, piece, sizeof piece)) != 0;) {
        if (size > 0)
            text_add_bytes(&text, piece, (size_t)size);
        else if (errno != EINTR)
            break;
    }
    close(file);
    return text;
}

/* The kernel writes a newline as \012, and marks a file that has been unlinked. */
static const char *keep_path(char *path) {
    static const char deleted[] = " (deleted)";
    for (char *escape = path; (escape = strstr(escape, "\\012"));) {
        *escape++ = '\n';
        memmove(escape, escape + 3, strlen(escape + 3) + 1);
    }
    size_t length = strlen(path);
    if (length >= sizeof deleted && strcmp(path + length - strlen(deleted), deleted) == 0)
        length -= strlen(deleted);
    return name_keep(path, length);
}

const char *mapped_file_at(uint64_t address) {
    Text maps = read_file("/proc/self/maps");
    const char *path = NULL;
    char *rest = maps.data;
    for (char *line; !path && (line = strsep(&rest, "\n")) && *line;) {
        uint64_t start = strtoull(line, &line, 16);
        uint64_t end = *line ? strtoull(line + 1, &line, 16) : 0;
        char *name = strchr(line, '/');
        if (start <= address && address < end && name)
            path = keep_path(name);
    }
    text_release(&maps);
    return path;
}

bool process_maps_file(pid_t process, const char *part) {
    Text maps = read_file(phrase("/proc/%d/maps", (int)process).text);
    bool found = strstr(text_string(&maps), part);
    text_release(&maps);
    return found;
}
