#include "cli/symbolize_command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/log_command.h"
#include "cli/saved_log.h"
#include "cli/usage.h"
#include "common/option_value.h"
#include "report/text.h"

static const char FLAGS[] = "binary|format|help";

typedef struct {
    const char *path; /* NULL or "-" for standard input */
    Binaries *binaries;
    Options options;
} Request;

static bool read_flag(void *context, Flag *flag, char ***rest) {
    Request *request = context;
    if (flag_asks_for_help(flag))
        return request->options.help = true;
    if (flag_is(flag, "binary"))
        return log_command_offer_binary(request->binaries, flag, rest);
    if (flag_is(flag, "format"))
        return flag_take_value(flag, rest) &&
               flag_set_option(flag, option_named(flag->name), &request->options);
    flag_reject_among(flag, FLAGS);
    return false;
}

static bool read_arguments(Request *request, char **arguments) {
    if (!flag_read_all(arguments, read_flag, request))
        return false;
    request->path = arguments[0];
    if (!arguments[0] || !arguments[1])
        return true;
    complain("symbolize reads one log; did you mean --binary %s?", arguments[1]);
    return false;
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
        .renderer = {.out = stdout, .directory = directory, .color = log_command_wants_color()},
        .as_json = request->options.format == FORMAT_JSON,
    });
    free(directory);
    fclose(in);
    if (status == EXIT_SUCCESS)
        log_command_name_unused_binaries(request->binaries);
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
