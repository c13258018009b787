#include "symbolize/callee_names.h"

#include <ctype.h>
#include <string.h>

static const char *const LIBRARY_LEAVES[] = {
    "free",   "puts",   "printf",  "fprintf", "__printf_chk", "__fprintf_chk", "fputs", "fwrite",
    "perror", "memcpy", "memmove", "memset",  NULL,
};

static bool starts_family(const char *symbol, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(symbol, prefix, length) == 0 && isupper((unsigned char)symbol[length]);
}

bool is_cuda_function(const char *symbol) {
    return starts_family(symbol, "cu") || starts_family(symbol, "cuda") ||
           starts_family(symbol, "__cuda");
}

bool is_same_cuda_call(const char *symbol, const char *call) {
    symbol += strspn(symbol, "_");
    call += strspn(call, "_");
    size_t length = strcspn(symbol, "_");
    return length == strcspn(call, "_") && strncmp(symbol, call, length) == 0;
}

bool is_library_leaf(const char *symbol) {
    for (const char *const *leaf = LIBRARY_LEAVES; *leaf; leaf++)
        if (strcmp(symbol, *leaf) == 0)
            return true;
    return false;
}
