#include "report/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report/text.h"

/* The checked program waits while this reads. */
enum {
    LARGEST_FILE = 64 << 20,
    LONGEST_LINE = 1000
};

FILE *source_open(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > LARGEST_FILE)
        return NULL;
    return fopen(path, "re");
}

static char *copy_trimmed(const char *line) {
    if (text_starts_with(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    while (isspace((unsigned char)*line))
        line++;
    size_t length = strnlen(line, LONGEST_LINE);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    return length ? strndup(line, length) : NULL;
}

char *source_line(const char *path, long long number) {
    FILE *file = source_open(path);
    if (!file)
        return NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (number > 0 && getline(&line, &capacity, file) >= 0)
        number--;
    char *found = line && number == 0 ? copy_trimmed(line) : NULL;
    free(line);
    fclose(file);
    return found;
}

static const char *within(const char *path, const char *directory) {
    if (!directory || !*directory || !text_starts_with(path, directory))
        return NULL;
    const char *rest = path + strlen(directory);
    return *rest == '/' ? rest + 1 : NULL;
}

char *source_short_path(const char *path, const char *directory) {
    bool climbs = strstr(path, "/../");
    const char *inside = within(path, directory);
    if (path[0] != '/' || (inside && !climbs))
        return strdup(inside ? inside : path);
    /* Compilers record the folder as the shell named it, links and all. */
    char *real = realpath(path, NULL);
    const char *shortest = within(real, directory);
    if (!shortest)
        shortest = real && climbs ? real : path;
    char *copy = strdup(shortest);
    free(real);
    return copy;
}
