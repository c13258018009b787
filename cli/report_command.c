#include "cli/report_command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/log_command.h"
#include "cli/log_files.h"
#include "cli/log_reader.h"
#include "cli/usage.h"
#include "common/option_value.h"
#include "report/merge.h"
#include "report/missing_lines.h"
#include "report/record.h"
#include "report/render.h"
#include "report/sarif.h"
#include "report/text.h"

static const char FLAGS[] = "binary|exit-code|format|help";
static const char FORMS[] = "text|json|sarif";

typedef enum {
    FORM_TEXT,
    FORM_JSON,
    FORM_SARIF
} Form;

typedef struct {
    char **paths;
    Binaries *binaries;
    Form form;
    Options options;
} Request;

typedef struct {
    Merge *merge;
    bool met_text_report;
} Reading;

static bool read_form(Request *request, const char *value) {
    int index = word_index_in_list(FORMS, word_trim(word_of(value)));
    if (index >= 0) {
        request->form = (Form)index;
        return true;
    }
    complain("--format must be text, json or sarif, not '%s'", value);
    return false;
}

static bool read_flag(void *context, Flag *flag, char ***rest) {
    Request *request = context;
    if (flag_asks_for_help(flag))
        return request->options.help = true;
    if (flag_is(flag, "binary"))
        return log_command_offer_binary(request->binaries, flag, rest);
    if (flag_is(flag, "format"))
        return flag_take_value(flag, rest) && read_form(request, flag->value);
    if (flag_is(flag, "exit-code"))
        return flag_take_value(flag, rest) &&
               flag_set_option(flag, option_named(flag->name), &request->options);
    flag_reject_among(flag, FLAGS);
    return false;
}

static bool read_arguments(Request *request, char **arguments) {
    if (!flag_read_all(arguments, read_flag, request))
        return false;
    request->paths = arguments;
    if (*request->paths || request->options.help)
        return true;
    complain("report needs JSON logs, a folder of them, or - for standard input");
    return false;
}

static bool take_record(LogReader *reader, json_t *record) {
    Reading *reading = reader->context;
    if (record_is_merged(record)) {
        log_complain(reader, "this is a merged report", "give the logs that it was made from");
        return false;
    }
    merge_add(reading->merge, record);
    return true;
}

static bool take_other_line(LogReader *reader, const char *line) {
    static const char *const reports[] = {HEADLINE_MARK "error: ", HEADLINE_MARK "warning: ", NULL};
    Reading *reading = reader->context;
    if (!reading->met_text_report && text_contains_any(line, reports)) {
        log_complain(reader, "text reports cannot be merged", "run the job with --format=json");
        reading->met_text_report = true;
    }
    return true;
}

static bool read_log(FILE *in, const char *name, void *merge) {
    Reading reading = {.merge = merge};
    LogReader reader = {in, name, take_record, take_other_line, &reading};
    bool done = log_read(&reader) && !reader.met_bad_record && !reading.met_text_report;
    merge_end_log(merge, done && !reader.met_cut_record);
    return done;
}

static bool write_records(Form form, const json_t *records, const Renderer *renderer) {
    bool done = true;
    for (size_t i = 0; i < json_array_size(records); i++) {
        if (form == FORM_JSON)
            done &= record_write(json_array_get(records, i), renderer->out);
        else
            render_record(renderer, json_array_get(records, i));
    }
    return done;
}

static bool write_report(Form form, const json_t *records, bool read_all) {
    char *directory = getcwd(NULL, 0);
    Renderer renderer = {.out = stdout, .directory = directory, .color = log_command_wants_color()};
    bool done = form == FORM_SARIF ? sarif_write(records, directory, read_all, stdout)
                                   : write_records(form, records, &renderer);
    done = done && fflush(stdout) == 0 && !ferror(stdout);
    if (!done)
        complain("cannot write the output: %s", strerror(errno));
    free(directory);
    return done;
}

static void explain_missing_lines(Binaries *binaries, const json_t *records) {
    json_t *notice = NULL;
    for (size_t i = 0; !notice && i < json_array_size(records); i++)
        notice = missing_lines_notice(binaries, json_array_get(records, i));
    if (notice)
        complain("%s", record_text(notice, "message"));
    json_decref(notice);
}

static int report(const Request *request) {
    Merge merge = merge_start(request->binaries);
    bool read_all = log_files_visit(request->paths, read_log, &merge);
    json_t *records = merge_finish(&merge);
    const json_t *summary = json_array_get(records, json_array_size(records) - 1);
    bool has_errors = record_number(summary, "errors");
    /* With nothing read, "no errors" would be a lie. */
    bool is_void = !read_all && !record_number(summary, "processes");
    bool done = !is_void && write_report(request->form, records, read_all) && read_all;
    explain_missing_lines(request->binaries, records);
    json_decref(records);
    if (!done)
        return EXIT_USAGE;
    log_command_name_unused_binaries(request->binaries);
    int code = request->options.exit_code;
    return has_errors && code != OPTION_UNSET ? code : EXIT_SUCCESS;
}

/* A merge that went on without some of its records would look complete. */
static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (memory)
        return memory;
    complain("out of memory");
    exit(EXIT_USAGE);
}

int report_main(char **arguments) {
    json_set_alloc_funcs(allocate_or_exit, free);
    Request request = {.binaries = binaries_create()};
    if (!request.binaries) {
        complain("out of memory");
        return EXIT_USAGE;
    }
    options_set_defaults(&request.options);
    int status = EXIT_USAGE;
    if (read_arguments(&request, arguments))
        status = request.options.help ? usage_print_help() : report(&request);
    binaries_destroy(request.binaries);
    return status;
}
