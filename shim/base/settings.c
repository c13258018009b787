#include "shim/base/settings.h"

#include "common/option_variables.h"
#include "shim/base/clock.h"
#include "shim/base/text.h"

#include <sys/auxv.h>
#include <unistd.h>

static Options options;
static Text complaints;
static char directory[PATH_MAX];
static uint64_t start_time;

static void keep_complaint(const char *line, void *context) {
    text_format(context, "%s\n", line);
}

void settings_load(void) {
    start_time = clock_wall_us();
    options_set_defaults(&options);
    if (environ && !getauxval(AT_SECURE))
        options_read_environment(&options, environ, keep_complaint, &complaints);
    if (options.mode != MODE_DEEP && options.deep_checks != DEEP_CHECK_BOUNDS)
        keep_complaint("DEEP_CHECKS does nothing without MODE=deep", &complaints);
    if (!getcwd(directory, sizeof directory))
        directory[0] = '\0';
}

const Options *settings(void) {
    return &options;
}

const char *settings_complaints(void) {
    return text_string(&complaints);
}

uint64_t settings_start_time(void) {
    return start_time;
}

const char *settings_directory(void) {
    return directory;
}
