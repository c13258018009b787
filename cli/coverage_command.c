#include "cli/coverage_command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/flag.h"
#include "cli/usage.h"
#include "common/option_table.h"
#include "report/lcov/read.h"
#include "report/lcov/table.h"
#include "report/text.h"

static bool read_flag(void *wants_help, Flag *flag, char ***rest) {
    (void)rest;
    if (flag_asks_for_help(flag))
        return *(bool *)wants_help = true;
    flag_reject_among(flag, "help");
    return false;
}

static bool read_file(json_t *sources, const char *path) {
    bool is_input = text_equals(path, "-");
    FILE *in = is_input ? stdin : fopen(path, "re");
    Message problem = {0};
    bool is_read = in && tracefile_read(in, sources, NULL, &problem);
    if (!is_read)
        complain("cannot read %s: %s", is_input ? "standard input" : path,
                 in ? problem.text : strerror(errno));
    if (in && !is_input)
        fclose(in);
    return is_read;
}

static int print_table(json_t *sources, char **paths) {
    for (char **path = paths; *path; path++)
        if (!read_file(sources, *path))
            return EXIT_USAGE;
    if (!json_object_size(sources)) {
        complain("there is no coverage in %s%s", paths[0], paths[1] ? " or the other files" : "");
        return EXIT_USAGE;
    }
    char *directory = getcwd(NULL, 0);
    coverage_table_write(sources, directory, stdout);
    free(directory);
    return output_finish("table") ? EXIT_SUCCESS : EXIT_FAILURE;
}

int coverage_main(char **arguments) {
    bool wants_help = false;
    if (!flag_read_all(arguments, read_flag, &wants_help))
        return EXIT_USAGE;
    if (wants_help)
        return usage_print_help();
    char *from_variable[] = {getenv(OPTION_PREFIX "COVERAGE"), NULL};
    char **paths = arguments[0] ? arguments : from_variable;
    if (!paths[0] || !paths[0][0]) {
        complain("name the lcov files to show; `cudacheck --coverage=FILE ./app` writes one");
        return EXIT_USAGE;
    }
    json_t *sources = json_object();
    int status = print_table(sources, paths);
    json_decref(sources);
    return status;
}
