/* options.inc as data, for code that handles any option by its name. */
#ifndef CUDACHECK_COMMON_OPTION_TABLE_H
#define CUDACHECK_COMMON_OPTION_TABLE_H

#include "common/message.h"
#include "common/options.h"

#define OPTION_PREFIX "CUDACHECK_"

typedef enum {
    OPTION_KIND_BOOLEAN,
    OPTION_KIND_NUMBER,
    OPTION_KIND_CHOICE,
    OPTION_KIND_LIST,
    OPTION_KIND_PATH,
    OPTION_KIND_SIZES,
    OPTION_KIND_PATTERN
} OptionKind;

typedef struct {
    const char *name; /* as in the variable, without OPTION_PREFIX */
    const char *help;
    const char *choices; /* "a|b|c" */
    size_t offset;       /* of its field in Options */
    OptionKind kind;
    bool takes_folder; /* a boolean that may name a folder in place of "on" */
    int initial;
    int lowest;
    int highest;
} Option;

typedef enum {
    SPELL_AS_VARIABLE,
    SPELL_AS_FLAG
} OptionSpelling;

/* Receives one line of text, with no newline and no control codes. */
typedef void LineSink(const char *line, void *context);

/* NULL past the last option. */
const Option *option_at(size_t index);

/* NULL when no option has this name, in any spelling. */
const Option *option_named(Word name);
const Option *option_nearest(Word name);

/* The option that an environment entry, NAME=value, sets; NULL for any other entry. */
const Option *option_of_variable(const char *entry);

void option_spell(const Option *option, OptionSpelling spelling, Message *message);

/* Sends `print` the help for every option. */
void options_describe(OptionSpelling spelling, LineSink *print, void *context);

#endif
