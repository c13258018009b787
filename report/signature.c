#include "report/signature.h"

#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"
#include "report/kernel_owner.h"
#include "report/text.h"
#include "symbolize/demangle.h"

enum {
    LONGEST_TYPE = 200
};

static const char *const QUALIFIERS[] = {" const", " volatile", " restrict", " __restrict", NULL};
static const char *const SCALARS[] = {
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "wchar_t",
    "char8_t",
    "char16_t",
    "char32_t",
    "short",
    "unsigned short",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "__int128",
    "unsigned __int128",
    "half",
    "float",
    "double",
    "long double",
    "__float128",
    "_Float16",
    "decltype(nullptr)",
    "std::nullptr_t",
    NULL,
};

static bool ends_with(Word word, const char *suffix) {
    size_t length = strlen(suffix);
    return word.length >= length && memcmp(word.start + word.length - length, suffix, length) == 0;
}

static Word without_qualifiers(Word type) {
    for (const char *const *qualifier = QUALIFIERS; *qualifier;) {
        bool found = ends_with(type, *qualifier);
        type.length -= found ? strlen(*qualifier) : 0;
        qualifier = found ? QUALIFIERS : qualifier + 1;
    }
    return type;
}

/* One character, or all that is in brackets; 0 when they do not close. */
static size_t step_at(const char *at) {
    return strchr("<({[", *at) ? bracketed_length(at) : 1;
}

/* What is between the brackets of "void (*)(int)" or "float (&) [4]"; no start when there are none.
 * Other round brackets belong to decltype, or to a scope such as "f(int)::". */
static Word declarator_of(Word type) {
    size_t step = 1;
    for (size_t i = 0; i < type.length && step; i += step) {
        step = step_at(type.start + i);
        const char *after = type.start + i + step;
        if (type.start[i] == '(' && step && i && strchr(" *&", type.start[i - 1]) &&
            (*after == '(' || text_starts_with(after, " [")))
            return (Word){type.start + i + 1, step - 2};
    }
    return (Word){0};
}

static bool is_scalar(Word type) {
    for (const char *const *scalar = SCALARS; *scalar; scalar++) {
        if (word_is(type, *scalar))
            return true;
    }
    return false;
}

static const char *class_of(Word type) {
    bool leads_to_function = false;
    for (Word inner = declarator_of(type); inner.start; inner = declarator_of(type)) {
        type = inner;
        leads_to_function = type.start[type.length + 1] == '(';
    }
    type = without_qualifiers(type);
    if (ends_with(type, "::*") || (leads_to_function && type.length == 1) || is_scalar(type))
        return "scalar";
    return ends_with(type, "*") || ends_with(type, "&") ? "pointer" : "struct";
}

/* Just inside the round bracket that the last character closes, or NULL. */
static const char *parameters_of(const char *name) {
    size_t depth = 0;
    for (size_t i = strlen(name); i-- > 0;) {
        depth += name[i] == ')';
        if (!depth)
            return NULL;
        if (name[i] == '(' && --depth == 0)
            return name + i + 1;
    }
    return NULL;
}

/* Takes one from a list that ends in ")". It has no start when it cannot be told where it ends, or
 * when it stands for any number of parameters. An empty pack leaves an empty one. */
static Word take_parameter(const char **list) {
    const char *start = *list;
    const char *at = start;
    while (*at && *at != ',' && *at != ')' && step_at(at))
        at += step_at(at);
    Word type = word_trim((Word){start, (size_t)(at - start)});
    if ((*at != ',' && !text_equals(at, ")")) || ends_with(type, "..."))
        return (Word){0};
    *list = at + 1;
    return type;
}

static bool can_be_split(const char *list) {
    while (list && *list) {
        if (!take_parameter(&list).start)
            return false;
    }
    return list;
}

static bool write_parameter(Word type, FILE *out) {
    char *text = strndup(type.start, type.length);
    if (!text)
        return false;
    fprintf(out, "%s\t", class_of(type));
    text_write_at_most(out, text, LONGEST_TYPE);
    fputc('\n', out);
    free(text);
    return true;
}

bool signature_write(const char *symbol, FILE *out) {
    char *name = demangle(symbol);
    if (!name)
        return false;
    bool was_demangled = !text_equals(name, without_static_prefix(symbol));
    const char *list = was_demangled ? parameters_of(name) : NULL;
    bool has_types = can_be_split(list);
    if (kernel_is_of_library(symbol))
        fputs("library\n", out);
    else if (kernel_involves_lambda(name))
        fputs("lambda\n", out);
    else
        fputs(has_types ? "named\n" : "untyped\n", out);
    bool done = true;
    while (has_types && done && *list) {
        Word type = take_parameter(&list);
        done = !type.length || write_parameter(type, out);
    }
    free(name);
    return done;
}

bool signature_write_name(const char *symbol, FILE *out) {
    char *name = demangle(symbol);
    bool done = name && fputs(name, out) >= 0;
    free(name);
    return done;
}
