#include "shim/emit/output.h"

#include "common/job.h"
#include "common/planted.h"
#include "common/whole_write.h"
#include "shim/base/environment.h"
#include "shim/base/json.h"
#include "shim/base/settings.h"
#include "shim/emit/standard_error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool log_has_failed;

Text output_path(const char *pattern) {
    Text path = {0};
    if (pattern[0] != '/' && settings_directory()[0])
        text_format(&path, "%s/", settings_directory());
    for (; *pattern; pattern++) {
        bool is_field = pattern[0] == '%' && pattern[1] && strchr("prh%", pattern[1]);
        pattern += is_field;
        if (!is_field || *pattern == '%')
            text_add_bytes(&path, pattern, 1);
        else if (*pattern == 'p')
            text_format(&path, "%d", (int)getpid());
        else if (*pattern == 'r')
            text_add(&path, job_rank_for_names());
        else
            text_add(&path, job_host().text);
    }
    return path;
}

Text output_log_path(void) {
    return output_path(settings()->log);
}

static Text record_line(const char *type, const char *message, const char *members) {
    Text line = {0};
    if (settings()->format == FORMAT_JSON) {
        json_begin_record(&line, type, message);
        text_format(&line, "%s}\n", members);
        return line;
    }
    text_format(&line, "==%d== cudacheck: %s: ", (int)getpid(), type);
    text_add_printable(&line, message);
    text_format(&line, "%s\n", job_tag().text);
    return line;
}

static void complain_of_log(const Text *path, int error) {
    Text message = {0};
    text_format(&message, "cannot write the log %s: %s; using standard error", text_string(path),
                strerror(error));
    Text line = record_line("notice", text_string(&message), "");
    if (!line.failed)
        standard_error_write(line.data, line.length);
    text_release(&line);
    text_release(&message);
    log_has_failed = true;
}

/* Opened for each write, since a program may close or reuse any descriptor that is kept. */
static bool write_log(const char *bytes, size_t size) {
    Text path = output_log_path();
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    int file = path.failed ? -1 : open_unless_planted(path.data, flags);
    int error = path.failed ? ENOMEM : errno;
    if (file >= 0) {
        error = whole_write(file, bytes, size);
        close(file);
    }
    if (error && !log_has_failed)
        complain_of_log(&path, error);
    text_release(&path);
    return !error;
}

void output_write(const char *bytes, size_t size) {
    if (!settings()->log[0] || !write_log(bytes, size))
        standard_error_write(bytes, size);
}

void output_record(const char *type, const char *message, const char *members) {
    Text line = record_line(type, message, members);
    if (!line.failed)
        output_write(line.data, line.length);
    text_release(&line);
}

static const char *value_now_or_at_start(const char *variable) {
    const char *value = secure_getenv(variable);
    return value ? value : environment_value(variable);
}

bool output_wants_color(void) {
    const char *no_color = value_now_or_at_start("NO_COLOR");
    const char *terminal = value_now_or_at_start("TERM");
    return !settings()->log[0] && isatty(STDERR_FILENO) && !(no_color && no_color[0]) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
