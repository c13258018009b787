#include "cli/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/closing.h"
#include "cli/complain.h"
#include "cli/flag.h"
#include "cli/ledger.h"
#include "cli/preload.h"
#include "cli/supervise.h"
#include "cli/usage.h"
#include "common/option_variables.h"
#include "report/lines_of_text.h"
#include "report/rule_file.h"
#include "report/rule_writer.h"
#include "report/text.h"

/* The entry that gives the option a value, in any spelling; NULL when there is none. */
static const char *entry_of(const Option *option) {
    for (char **entry = environ; entry && *entry; entry++) {
        if (option_of_variable(*entry) == option &&
            word_trim(word_of(strchr(*entry, '=') + 1)).length)
            return *entry;
    }
    return NULL;
}

static bool unset_entry(const char *entry) {
    char *name = strndup(entry, strcspn(entry, "="));
    bool done = name && unsetenv(name) == 0;
    free(name);
    return done;
}

static void unset_option(const Option *option) {
    for (const char *entry = entry_of(option); entry && unset_entry(entry);)
        entry = entry_of(option);
}

static bool export_option(const Option *option, const char *value) {
    unset_option(option);
    Message variable = {0};
    option_spell(option, SPELL_AS_VARIABLE, &variable);
    if (setenv(variable.text, value, 1) == 0)
        return true;
    complain("cannot set %s: %s", variable.text, strerror(errno));
    return false;
}

/* NAME of --no-NAME; empty for any other flag. */
static Word negated_name(const Flag *flag) {
    if (flag->value || strncasecmp(flag->name.start, "no", 2) != 0)
        return word_of("");
    const char *name = flag->name.start + 2;
    return word_of(*name == '-' || *name == '_' ? name + 1 : name);
}

static void reject_unknown(const Flag *flag) {
    Word negated = negated_name(flag);
    Word name = negated.length ? negated : flag->name;
    const Option *nearest = option_nearest(name);
    Message spelled = {0};
    option_spell(nearest, SPELL_AS_FLAG, &spelled);
    Message advice = {0};
    if (flag_is(flag, "v") || word_is_near(flag->name, word_of("version"))) {
        message_add(&advice, "version");
    } else if (word_is_near(name, word_of(nearest->name))) {
        message_add(&advice, negated.length && nearest->kind == OPTION_KIND_BOOLEAN ? "no-" : "");
        message_add(&advice, spelled.text + strlen("--"));
    }
    flag_reject(flag, word_of(advice.text));
}

static bool export_flag(Flag *flag, char ***rest) {
    const Option *option = option_named(negated_name(flag));
    if (option && option->kind == OPTION_KIND_BOOLEAN)
        return export_option(option, "off");
    option = option_named(flag->name);
    if (!option) {
        reject_unknown(flag);
        return false;
    }
    if (option->kind == OPTION_KIND_BOOLEAN && !flag->value)
        return export_option(option, "on");
    Options checked;
    return flag_take_value(flag, rest) && flag_set_option(flag, option, &checked) &&
           export_option(option, flag->value);
}

static void complain_of_variable(const char *line, void *context) {
    (void)context;
    complain("%s", line);
}

/* Bad lines are left to the library, which has the log and its format. */
static bool open_rules(const Options *options, RuleFile *rules) {
    if (options->unused_suppressions && !options->suppressions[0]) {
        complain("--unused-suppressions needs --suppressions=PATH");
        return false;
    }
    json_t *problems = json_array();
    bool done = !options->generate_suppressions[0] ||
                rule_append(options->generate_suppressions, NULL, problems);
    if (done && options->suppressions[0] && !rule_file_read(rules, options->suppressions)) {
        json_array_extend(problems, rules->problems);
        done = false;
    }
    if (!done)
        complain("%s", lines_at(problems, 0));
    json_decref(problems);
    return done;
}

static int run_and_add_up(char **command, const Options *options, const RuleFile *rules) {
    if (supervise_would_exec())
        return end_like(supervise(command));
    FILE *ledger = ledger_open();
    if (!ledger) {
        complain("cannot add up the processes' reports, so each counts only its own: %s",
                 strerror(errno));
        return end_like(supervise(command));
    }
    /* No one process knows which rules the others have used. */
    unset_option(option_named(word_of("UNUSED_SUPPRESSIONS")));
    Ending ending = supervise(command);
    Totals totals = totals_read(ledger, ending.pid, options->suppressions);
    fclose(ledger);
    json_t *unused =
        options->unused_suppressions ? rule_file_unused(rules, totals.used_lines) : NULL;
    closing_write(options, &totals, unused);
    bool overrides = ending.status == 0 && totals.errors && options->exit_code != OPTION_UNSET;
    json_decref(unused);
    totals_release(&totals);
    return overrides ? options->exit_code : end_like(ending);
}

static int run(char **command) {
    Options options;
    options_set_defaults(&options);
    if (options_read_environment(&options, environ, complain_of_variable, NULL))
        return EXIT_USAGE;
    if (!*command && options.help)
        return usage_print_help();
    if (!*command) {
        complain("name a program to run, as in `cudacheck ./app`; see cudacheck --help");
        return EXIT_USAGE;
    }
    if (options.disable)
        return end_like(supervise(command));
    const Option *summary = option_named(word_of("SUMMARY"));
    options.summary |= !entry_of(summary);
    RuleFile rules = {0};
    bool is_ready = (entry_of(summary) || export_option(summary, "on")) && preload_library() &&
                    open_rules(&options, &rules);
    int status = is_ready ? run_and_add_up(command, &options, &rules) : EXIT_USAGE;
    rule_file_release(&rules);
    return status;
}

int run_main(char **arguments) {
    Flag flag;
    while (*arguments && flag_parse(*arguments, &flag)) {
        arguments++;
        if (flag_asks_for_help(&flag))
            return usage_print_help();
        if (flag_is(&flag, "version"))
            return usage_print_version();
        if (flag_is(&flag, "print-library"))
            return preload_print_library() ? EXIT_SUCCESS : EXIT_USAGE;
        if (!export_flag(&flag, &arguments))
            return EXIT_USAGE;
    }
    return run(text_equals(*arguments, "--") ? arguments + 1 : arguments);
}
