#include "shim/base/plain_name.h"

#include <stdlib.h>
#include <string.h>

Phrase plain_name(const char *symbol) {
    if (!starts_with(symbol, "_Z"))
        return phrase("%s", symbol);
    bool nested = symbol[2] == 'N';
    const char *rest = symbol + 2 + nested;
    Phrase name = {""};
    for (rest += *rest == 'L'; *rest >= '1' && *rest <= '9'; rest += *rest == 'L') {
        char *part;
        size_t length = strtoul(rest, &part, 10);
        if (length > strlen(part))
            break;
        /* nvcc puts what is local to a file in a namespace of its own making. */
        if (!starts_with(part, "_INTERNAL") && !starts_with(part, "_GLOBAL__N"))
            name = phrase("%s%s%.*s", name.text, name.text[0] ? "::" : "", (int)length, part);
        rest = part + length;
    }
    return name.text[0] && strcmp(rest, nested ? "E" : "") == 0 ? name : phrase("%s", symbol);
}
