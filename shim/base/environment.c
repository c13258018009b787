#include "shim/base/environment.h"

#include "shim/base/reserve.h"
#include "shim/base/text.h"

#include <string.h>
#include <unistd.h>

static char *const EMPTY[] = {NULL};
static char *const *kept = EMPTY;

void environment_keep(void) {
    size_t count = 0;
    size_t size = 0;
    for (; environ && environ[count]; count++)
        size += strlen(environ[count]) + 1;
    char **copy = reserve_allocate((count + 1) * sizeof *copy + size);
    if (!copy)
        return;
    kept = copy;
    char *end = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        if (starts_with(environ[i], "LD_PRELOAD=") || starts_with(environ[i], "LD_AUDIT="))
            continue;
        *copy++ = end;
        end = stpcpy(end, environ[i]) + 1;
    }
}

char *const *environment_for_helper(void) {
    return kept;
}

const char *environment_value(const char *name) {
    for (char *const *entry = kept; *entry; entry++)
        if (starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}
