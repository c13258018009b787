#include "common/option_value.h"

#include <stdlib.h>
#include <string.h>

/* In pairs, so that an odd index means true. */
static const char BOOLEANS[] =
    "off|on|0|1|false|true|no|yes|n|y|f|t|disable|enable|disabled|enabled";

static void *field_of(Options *options, const Option *option) {
    return (char *)options + option->offset;
}

static void store(Options *options, const Option *option, int value) {
    if (option->kind == OPTION_KIND_BOOLEAN)
        *(bool *)field_of(options, option) = value != 0;
    else
        *(int *)field_of(options, option) = value;
}

static void option_reset(Options *options, const Option *option) {
    if (option->kind == OPTION_KIND_PATH || option->kind == OPTION_KIND_PATTERN ||
        option->takes_folder)
        *(char *)field_of(options, option) = '\0';
    else if (option->kind == OPTION_KIND_SIZES)
        ((Sizes *)field_of(options, option))->count = 0;
    else
        store(options, option, option->initial);
}

void options_set_defaults(Options *options) {
    for (size_t i = 0; option_at(i); i++)
        option_reset(options, option_at(i));
}

/* -1 when `value` is none of them. */
static int find_choice(const Option *option, Word value, Message *problem) {
    bool is_boolean = option->kind == OPTION_KIND_BOOLEAN;
    const char *list = is_boolean ? BOOLEANS : option->choices;
    int index = word_index_in_list(list, value);
    if (index >= 0)
        return is_boolean ? index % 2 : index;
    message_add(problem, "expected ");
    message_add(problem, is_boolean ? "on|off" : list);
    Word nearest = word_nearest_in_list(list, value);
    /* The nearest boolean is often the opposite: "of" and "none" are one step or two from "on". */
    if (!is_boolean && word_is_near(value, nearest)) {
        message_add(problem, "; did you mean ");
        message_add_word(problem, nearest);
        message_add(problem, "?");
    }
    return -1;
}

static bool set_choice(Options *options, const Option *option, Word value, Message *problem) {
    int index = find_choice(option, value, problem);
    if (index >= 0)
        store(options, option, index);
    return index >= 0;
}

static int all_choices(const Option *option) {
    int count = 0;
    while (word_in_list(option->choices, count).start)
        count++;
    return (1 << count) - 1;
}

static bool set_choices(Options *options, const Option *option, Word value, Message *problem) {
    int chosen = 0;
    for (size_t start = 0, end; start < value.length; start = end + 1) {
        for (end = start; end < value.length && !strchr(",;:+| \t", value.start[end]);)
            end++;
        Word word = word_trim((Word){value.start + start, end - start});
        if (word_matches(word, word_of("all"))) {
            chosen = all_choices(option);
        } else if (word.length) {
            int index = find_choice(option, word, problem);
            if (index < 0)
                return false;
            chosen |= 1 << index;
        }
    }
    if (!chosen)
        return find_choice(option, word_of(""), problem) >= 0;
    store(options, option, chosen);
    return true;
}

static bool parse_number(Word value, int highest, int *number) {
    size_t first = value.length > 1 && value.start[0] == '+';
    long long total = 0;
    for (size_t i = first; i < value.length; i++) {
        if (value.start[i] < '0' || value.start[i] > '9')
            return false;
        total = total * 10 + (value.start[i] - '0');
        if (total > highest)
            return false;
    }
    *number = (int)total;
    return true;
}

static bool set_number(Options *options, const Option *option, Word value, Message *problem) {
    int number = 0;
    if (parse_number(value, option->highest, &number) && number >= option->lowest) {
        store(options, option, number);
        return true;
    }
    message_add(problem, "expected a whole number from ");
    message_add_number(problem, option->lowest);
    message_add(problem, " to ");
    message_add_number(problem, option->highest);
    return false;
}

static bool check_percent_codes(Word path, Message *problem) {
    for (size_t i = 0; i < path.length; i++) {
        if (path.start[i] != '%')
            continue;
        size_t length = i + 1 < path.length ? 2 : 1;
        if (length == 1 || !strchr("prh%", path.start[i + 1])) {
            message_add(problem, "unknown code ");
            message_add_word(problem, (Word){path.start + i, length});
            message_add(problem, "; use %p (pid), %r (rank), %h (host) or %% (a percent sign)");
            return false;
        }
        i++;
    }
    return true;
}

static bool names_standard_error(Word path) {
    return word_matches(path, word_of("-")) || word_matches(path, word_of("stderr"));
}

/* The shell leaves the ~ of --log=~/run.log alone. Takes it off `path`. */
static Word take_home(Word *path) {
    bool has_tilde =
        path->length && path->start[0] == '~' && (path->length == 1 || path->start[1] == '/');
    const char *home = has_tilde ? secure_getenv("HOME") : NULL;
    if (home)
        *path = (Word){path->start + 1, path->length - 1};
    return word_of(home ? home : "");
}

static bool set_text(Options *options, const Option *option, Word value, Message *problem) {
    bool is_pattern = option->kind == OPTION_KIND_PATTERN;
    int size = is_pattern ? PATTERN_SIZE : PATH_MAX;
    Word home = is_pattern ? word_of("") : take_home(&value);
    if (home.length + value.length >= (size_t)size) {
        message_add(problem, is_pattern ? "a pattern holds at most " : "a path holds at most ");
        message_add_number(problem, size - 1);
        message_add(problem, " bytes");
        return false;
    }
    char *text = field_of(options, option);
    if ((text == options->log || text == options->coverage) && !check_percent_codes(value, problem))
        return false;
    if (text == options->log && names_standard_error(value))
        value.length = 0;
    memcpy(text, home.start, home.length);
    memcpy(text + home.length, value.start, value.length);
    text[home.length + value.length] = '\0';
    return true;
}

static Word folder_meant_by(Word value) {
    int index = word_index_in_list(BOOLEANS, value);
    if (index < 0)
        return value;
    return word_of(index % 2 ? "." : "");
}

bool option_set(Options *options, const Option *option, Word value, OptionSpelling spelling,
                Message *problem) {
    option_spell(option, spelling, problem);
    message_add(problem, "=");
    message_add_input(problem, value);
    message_add(problem, ": ");
    if (option->takes_folder)
        return set_text(options, option, folder_meant_by(value), problem);
    if (option->kind == OPTION_KIND_PATH || option->kind == OPTION_KIND_PATTERN)
        return set_text(options, option, value, problem);
    if (option->kind == OPTION_KIND_SIZES)
        return sizes_parse(field_of(options, option), value, problem);
    if (option->kind == OPTION_KIND_NUMBER)
        return set_number(options, option, value, problem);
    if (option->kind == OPTION_KIND_LIST)
        return set_choices(options, option, value, problem);
    return set_choice(options, option, value, problem);
}
