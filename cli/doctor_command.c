#include "cli/doctor_command.h"

#include <stdlib.h>

#include "cli/complain.h"
#include "cli/find_binary.h"
#include "cli/flag.h"
#include "cli/gpu_flag.h"
#include "cli/usage.h"
#include "doctor/doctor.h"

static const char FLAGS[] = "gpu|help";

typedef struct {
    unsigned architecture;
    bool help;
} Request;

static bool read_flag(void *context, Flag *flag, char ***rest) {
    Request *request = context;
    if (flag_asks_for_help(flag))
        return request->help = true;
    if (flag_is(flag, "gpu"))
        return gpu_flag_read(flag, rest, &request->architecture);
    flag_reject_among(flag, FLAGS);
    return false;
}

static bool examine(char *const *paths, unsigned architecture) {
    if (doctor_examine(paths, architecture))
        return output_finish("diagnosis");
    complain("out of memory");
    return false;
}

/* Puts each program's path in the place of its name. */
static int find_and_examine(char **names, unsigned architecture) {
    size_t found = 0;
    for (char *path; names[found] && (path = find_binary(names[found]));)
        names[found++] = path;
    int status = EXIT_USAGE;
    if (!names[found])
        status = examine(names, architecture) ? EXIT_SUCCESS : EXIT_FAILURE;
    while (found)
        free(names[--found]);
    return status;
}

int doctor_main(char **arguments) {
    Request request = {0};
    if (!flag_read_all(arguments, read_flag, &request))
        return EXIT_USAGE;
    if (request.help)
        return usage_print_help();
    if (*arguments)
        return find_and_examine(arguments, request.architecture);
    complain("name a program to examine, as in `cudacheck doctor ./app`");
    return EXIT_USAGE;
}
