#include "cli/flag.h"

#include <string.h>

#include "cli/complain.h"
#include "common/option_value.h"
#include "report/text.h"

bool flag_parse(const char *argument, Flag *flag) {
    if (argument[0] != '-' || text_equals(argument, "-") || text_equals(argument, "--"))
        return false;
    size_t dashes = argument[1] == '-' ? 2 : 1;
    size_t length = strcspn(argument, "=");
    *flag = (Flag){.typed = {argument, length},
                   .name = {argument + dashes, length - dashes},
                   .value = argument[length] ? argument + length + 1 : NULL};
    return true;
}

bool flag_read_all(char **arguments, FlagReader *read, void *context) {
    char **kept = arguments;
    bool flags_ended = false;
    while (*arguments) {
        char *argument = *arguments++;
        Flag flag;
        if (!flags_ended && flag_parse(argument, &flag)) {
            if (!read(context, &flag, &arguments))
                return false;
        } else if (!flags_ended && text_equals(argument, "--")) {
            flags_ended = true;
        } else {
            *kept++ = argument;
        }
    }
    *kept = NULL;
    return true;
}

bool flag_is(const Flag *flag, const char *name) {
    return word_matches(flag->name, word_of(name));
}

bool flag_asks_for_help(const Flag *flag) {
    return !flag->value && (flag_is(flag, "help") || flag_is(flag, "h"));
}

bool flag_take_value(Flag *flag, char ***rest) {
    if (!flag->value && **rest && !text_starts_with(**rest, "--"))
        flag->value = *(*rest)++;
    if (flag->value && word_trim(word_of(flag->value)).length)
        return true;
    complain("%.*s needs a value; see cudacheck --help", (int)flag->typed.length,
             flag->typed.start);
    return false;
}

bool flag_set_option(const Flag *flag, const Option *option, Options *options) {
    Message problem = {0};
    if (option_set(options, option, word_trim(word_of(flag->value)), SPELL_AS_FLAG, &problem))
        return true;
    complain("%s", problem.text);
    return false;
}

void flag_reject(const Flag *flag, Word nearest) {
    Message typed = {0};
    message_add_input(&typed, flag->typed);
    if (nearest.length)
        complain("unknown flag %s; did you mean --%.*s?", typed.text, (int)nearest.length,
                 nearest.start);
    else
        complain("unknown flag %s; see cudacheck --help", typed.text);
}

void flag_reject_among(const Flag *flag, const char *flags) {
    Word nearest = word_nearest_in_list(flags, flag->name);
    flag_reject(flag, word_is_near(flag->name, nearest) ? nearest : word_of(""));
}
