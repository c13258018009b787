#include "cli/preload.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "cli/complain.h"
#include "common/planted.h"
#include "report/text.h"
#include "symbolize/path.h"

#define LIBRARY "libcudacheck.so"

/* The loader has no way to quote these. */
static const char PRELOAD_SEPARATORS[] = " :";
static const char SEARCH_PATH_SEPARATORS[] = ":;";

/* Two copies in one process would each report everything. */
static bool is_preloaded(void) {
    const char *list = getenv("LD_PRELOAD");
    for (const char *at = list ? strstr(list, LIBRARY) : NULL; at; at = strstr(at + 1, LIBRARY)) {
        if ((at == list || strchr("/ :", at[-1])) &&
            strchr(PRELOAD_SEPARATORS, at[strlen(LIBRARY)]))
            return true;
    }
    return false;
}

static char *command_path(void) {
    char *path = realpath("/proc/self/exe", NULL);
    return path ? path : realpath((const char *)getauxval(AT_EXECFN), NULL);
}

static char *library_in(const char *folder, const char *command) {
    char *path = path_join(folder, LIBRARY);
    if (path && !is_planted_beside(path, command) && access(path, R_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static char *find_library(void) {
    char *command = command_path();
    char *copy = command ? strdup(command) : NULL;
    if (!copy) {
        complain("cannot tell where the command is installed: %s", strerror(errno));
        free(command);
        return NULL;
    }
    char *folder = dirname(copy);
    char *library = library_in(folder, command);
    char *lib = library ? NULL : path_beside(folder, "lib");
    if (lib)
        library = library_in(lib, command);
    if (!library)
        complain("cannot find " LIBRARY " in %s or in %s/../lib", folder, folder);
    free(lib);
    free(copy);
    free(command);
    return library;
}

bool variable_append(const char *variable, const char *separator, const char *entry) {
    const char *old = getenv(variable);
    char *list;
    if (asprintf(&list, "%s%s%s", old ? old : "", old && *old ? separator : "", entry) < 0)
        list = NULL;
    bool done = list && setenv(variable, list, 1) == 0;
    if (!done)
        complain("cannot set %s: %s", variable, strerror(errno));
    free(list);
    return done;
}

/* At the end, because a sanitizer's runtime insists on being first. */
static bool append_to(const char *variable, const char *entry) {
    return variable_append(variable, ":", entry);
}

static bool preload(char *library) {
    if (!strpbrk(library, PRELOAD_SEPARATORS))
        return append_to("LD_PRELOAD", library);
    if (!strpbrk(library, SEARCH_PATH_SEPARATORS))
        return append_to("LD_LIBRARY_PATH", dirname(library)) && append_to("LD_PRELOAD", LIBRARY);
    complain("cannot preload %s: the loader splits its path at '%c'; move it to another folder",
             library, *strpbrk(library, SEARCH_PATH_SEPARATORS));
    return false;
}

bool preload_library(void) {
    if (is_preloaded())
        return true;
    char *library = find_library();
    bool done = library && preload(library);
    free(library);
    return done;
}

bool preload_print_library(void) {
    char *library = find_library();
    if (library)
        text_write_data(stdout, library, strlen(library));
    bool done = library && putchar('\n') != EOF && fflush(stdout) == 0;
    free(library);
    return done;
}
