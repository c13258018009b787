#include "cli/helper.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/helper_coverage.h"
#include "cli/helper_rewrite.h"
#include "cli/helper_rules.h"
#include "report/dump_reply.h"
#include "report/fingerprint.h"
#include "report/frame_reply.h"
#include "report/lines_of_text.h"
#include "report/missing_lines.h"
#include "report/profile.h"
#include "report/record.h"
#include "report/record_new.h"
#include "report/render.h"
#include "report/resolve.h"
#include "report/schema.h"
#include "report/signature.h"
#include "report/text.h"
#include "symbolize/symbolize.h"

typedef struct {
    Binaries *binaries;
    RuleFile rules;
    bool explained_missing_lines;
} Helper;

typedef struct {
    uint64_t fingerprint;
    FILE *out;   /* writes to `bytes` */
    char *bytes; /* the location, then the report */
    size_t size;
    size_t location_size;
    bool is_suppressed;
} Reply;

static void close_inherited_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        for (int fd = STDERR_FILENO + 1; fd < FD_SETSIZE; fd++)
            close(fd);
        return;
    }
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(folder))
            close(fd);
    }
    closedir(folder);
}

/* A pipe held here would keep its reader waiting, and a Ctrl-C that the program survives must not
 * end its helper. */
static void leave_the_program(void) {
    setsid();
    close_inherited_files();
    int null = open("/dev/null", O_WRONLY);
    if (null > STDERR_FILENO) {
        dup2(null, STDERR_FILENO);
        close(null);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void write_text(Helper *helper, const Renderer *renderer, const json_t *finding) {
    render_record(renderer, finding);
    json_t *notice =
        helper->explained_missing_lines ? NULL : missing_lines_notice(helper->binaries, finding);
    if (notice) {
        render_record(renderer, notice);
        helper->explained_missing_lines = true;
    }
    json_decref(notice);
}

/* Relative paths, of modules and in debug information, start where the program is. When that
 * folder is gone, absolute ones still work. */
static bool follow_program(const char *directory) {
    return directory && chdir(directory) == 0;
}

static bool write_record(Helper *helper, const Renderer *renderer, const json_t *style,
                         const json_t *record) {
    if (text_equals(record_text(style, "format"), "json"))
        return record_write(record, renderer->out);
    if (text_equals(record_text(style, "format"), "frame"))
        frame_reply_write(helper->binaries, renderer, record);
    else
        write_text(helper, renderer, record);
    return true;
}

static void generate_rule(Helper *helper, const Renderer *renderer, const json_t *style,
                          const json_t *paths, const json_t *finding) {
    json_t *problems = json_array();
    helper_rules_generate(paths, finding, problems);
    if (lines_at(problems, 0)) {
        json_t *notice = record_new_notice(finding, lines_at(problems, 0));
        write_record(helper, renderer, style, notice);
        json_decref(notice);
    }
    json_decref(problems);
}

static bool compose(Helper *helper, json_t *record, const json_t *style, const json_t *paths,
                    Reply *reply) {
    Message problem = {0};
    if (!schema_check(record, &problem))
        return false;
    Renderer renderer = {.out = reply->out,
                         .directory = record_text(style, "directory"),
                         .color = json_is_true(json_object_get(style, "color"))};
    if (record_is_profile(record)) {
        profile_complete(record);
        return write_record(helper, &renderer, style, record);
    }
    if (!record_is_finding(record))
        return false;
    follow_program(renderer.directory);
    reply->is_suppressed =
        helper_rules_suppress(&helper->rules, paths, helper->binaries, record, reply->out);
    resolve_finding(helper->binaries, record);
    reply->fingerprint = fingerprint_of(record);
    if (reply->is_suppressed)
        return true;
    const json_t *top = json_array_get(finding_stack(record, 0), 0);
    render_location(&renderer, record, top ? top : json_array_get(finding_device_stack(record), 0));
    bool done = fflush(renderer.out) == 0;
    reply->location_size = reply->size;
    done &= write_record(helper, &renderer, style, record);
    generate_rule(helper, &renderer, style, paths, record);
    return done;
}

static json_t *take_member(json_t *request, const char *name) {
    json_t *member = json_incref(json_object_get(request, name));
    json_object_del(request, name);
    return member;
}

static bool serve(Helper *helper, json_t *request, Reply *reply) {
    if (record_text(request, "parameters"))
        return signature_write(record_text(request, "parameters"), reply->out);
    if (record_text(request, "demangle"))
        return signature_write_name(record_text(request, "demangle"), reply->out);
    if (record_text(request, "dump"))
        return dump_reply_write(record_text(request, "dump"),
                                json_is_true(json_object_get(request, "hang")), reply->out);
    if (json_object_get(request, "rewrite"))
        return helper_rewrite(json_object_get(request, "rewrite"), stdin, reply->out);
    if (json_object_get(request, "coverage"))
        return helper_coverage(json_object_get(request, "coverage"), reply->out);
    if (json_object_get(request, "review")) {
        helper_rules_review(&helper->rules, json_object_get(request, "rules"),
                            json_object_get(request, "used"), reply->out);
        return true;
    }
    json_t *style = take_member(request, "render");
    json_t *paths = take_member(request, "rules");
    bool done = compose(helper, request, style, paths, reply);
    json_decref(paths);
    json_decref(style);
    return done;
}

static void answer(Helper *helper, const char *line, size_t length) {
    json_t *request = json_loadb(line, length, 0, NULL);
    Reply reply = {0};
    reply.out = open_memstream(&reply.bytes, &reply.size);
    bool done = reply.out && serve(helper, request, &reply);
    if (reply.out && fclose(reply.out) == 0 && done) {
        printf("%016" PRIx64 " %zu %zu%s\n", reply.fingerprint, reply.location_size,
               reply.size - reply.location_size, reply.is_suppressed ? " suppressed" : "");
        fwrite(reply.bytes, 1, reply.size, stdout);
    } else {
        puts("0000000000000000 0 0");
    }
    free(reply.bytes);
    json_decref(request);
}

/* A record that lacks a frame would blame another line. With no reply, the library prints its own.
 */
static void *allocate_or_exit(size_t size) {
    void *block = malloc(size);
    if (!block)
        _exit(EXIT_FAILURE);
    return block;
}

int helper_main(void) {
    if (isatty(STDIN_FILENO)) {
        complain("the library starts the helper; to run a program of that name, use ./helper");
        return EXIT_USAGE;
    }
    leave_the_program();
    json_set_alloc_funcs(allocate_or_exit, free);
    symbolizer_prefer_speed();
    Helper helper = {.binaries = binaries_create()};
    if (!helper.binaries)
        return EXIT_FAILURE;
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    while (fflush(stdout) == 0 && (length = getline(&line, &capacity, stdin)) >= 0)
        answer(&helper, line, (size_t)length);
    free(line);
    rule_file_release(&helper.rules);
    binaries_destroy(helper.binaries);
    return EXIT_SUCCESS;
}
