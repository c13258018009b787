#include "common/option_variables.h"

#include <string.h>

static void describe_unknown(Word variable, Message *problem) {
    size_t prefix = strlen(OPTION_PREFIX);
    Word name = {variable.start + prefix, variable.length - prefix};
    message_add(problem, "unknown variable ");
    message_add_input(problem, variable);
    const Option *nearest = option_nearest(name);
    if (!word_is_near(name, word_of(nearest->name))) {
        message_add(problem, "; see cudacheck --help");
        return;
    }
    message_add(problem, "; did you mean ");
    option_spell(nearest, SPELL_AS_VARIABLE, problem);
    message_add(problem, "?");
}

static bool read_entry(Options *options, const char *entry, Message *problem) {
    const Option *option = option_of_variable(entry);
    /* In lower case the prefix alone proves nothing: CMake users set cudacheck_ROOT. */
    if (!option && strncmp(entry, OPTION_PREFIX, strlen(OPTION_PREFIX)) != 0)
        return true;
    const char *equals = strchr(entry, '=');
    Word value = word_trim(word_of(equals ? equals + 1 : ""));
    if (value.length == 0)
        return true;
    if (option)
        return option_set(options, option, value, SPELL_AS_VARIABLE, problem);
    describe_unknown((Word){entry, (size_t)(equals - entry)}, problem);
    return false;
}

int options_read_environment(Options *options, char *const *environment, LineSink *complain,
                             void *context) {
    int complaints = 0;
    for (; environment && *environment; environment++) {
        Message problem = {0};
        if (!read_entry(options, *environment, &problem)) {
            complain(problem.text, context);
            complaints++;
        }
    }
    return complaints;
}
