#include "cli/symbolize_command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/flag.h"
#include "cli/saved_log.h"
#include "cli/usage.h"
#include "report/text.h"

static const char FLAGS[] = "binary|format|help";

typedef struct {
    const char *path; /* NULL or "-" for standard input */
    Binaries *binaries;
    Options options;
} Request;

static bool offer_binary(Binaries *binaries, const char *path) {
    if (binaries_offer(binaries, path))
        return true;
    complain("--binary %s: %s", path,
             access(path, R_OK) == 0 ? "not a 64-bit ELF file" : strerror(errno));
    return false;
}

static bool read_flag(Request *request, Flag *flag, char ***rest) {
    if (flag_asks_for_help(flag))
        return request->options.help = true;
    if (flag_is(flag, "binary"))
        return flag_take_value(flag, rest) && offer_binary(request->binaries, flag->value);
    if (flag_is(flag, "format"))
        return flag_take_value(flag, rest) &&
               flag_set_option(flag, option_named(flag->name), &request->options);
    Word nearest = word_in_list(FLAGS, word_nearest_in_list(FLAGS, flag->name));
    flag_reject(flag, word_is_near(flag->name, nearest) ? nearest : word_of(""));
    return false;
}

static bool read_arguments(Request *request, char **arguments) {
    bool flags_ended = false;
    while (*arguments) {
        const char *argument = *arguments++;
        Flag flag;
        if (!flags_ended && flag_parse(argument, &flag)) {
            if (!read_flag(request, &flag, &arguments))
                return false;
        } else if (!flags_ended && text_equals(argument, "--")) {
            flags_ended = true;
        } else if (request->path) {
            complain("symbolize reads one log; did you mean --binary %s?", argument);
            return false;
        } else {
            request->path = argument;
        }
    }
    return true;
}

static bool wants_color(void) {
    const char *no_color = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_color && *no_color);
}

static int symbolize(const Request *request) {
    bool from_file = request->path && !text_equals(request->path, "-");
    FILE *in = from_file ? fopen(request->path, "r") : stdin;
    if (!in) {
        complain("cannot read %s: %s", request->path, strerror(errno));
        return EXIT_USAGE;
    }
    char *directory = getcwd(NULL, 0);
    int status = saved_log_symbolize(&(SavedLog){
        .in = in,
        .name = from_file ? request->path : "standard input",
        .binaries = request->binaries,
        .renderer = {.out = stdout, .directory = directory, .color = wants_color()},
        .as_json = request->options.format == FORMAT_JSON,
    });
    free(directory);
    fclose(in);
    for (size_t i = 0; status == EXIT_SUCCESS && binaries_unused_offer(request->binaries, i); i++)
        complain("--binary %s was not used: no address in the log is from that build",
                 binaries_unused_offer(request->binaries, i));
    return status;
}

int symbolize_main(char **arguments) {
    Request request = {.binaries = binaries_create()};
    if (!request.binaries) {
        complain("out of memory");
        return EXIT_FAILURE;
    }
    options_set_defaults(&request.options);
    int status = EXIT_USAGE;
    if (read_arguments(&request, arguments))
        status = request.options.help ? usage_print_help() : symbolize(&request);
    binaries_destroy(request.binaries);
    return status;
}
