#include "shim/emit/emit.h"

#include "shim/base/json.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/settings.h"
#include "shim/emit/output.h"
#include "shim/emit/raw.h"
#include "shim/helper/channel.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

static bool summary_printed, complained;

/* A thread that was cancelled in a write would take the lock with it. */
static int enter(void) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lock_take(LOCK_REPORTS);
    return cancel_state;
}

static void leave(int cancel_state) {
    lock_drop(LOCK_REPORTS);
    pthread_setcancelstate(cancel_state, NULL);
}

static void complain_of_helper(int error) {
    const char *cause =
        error == ENOENT ? "it is neither beside libcudacheck.so nor in ../bin" : strerror(error);
    if (!complained)
        output_record("notice",
                      phrase("the cudacheck command cannot give source lines (%s); `cudacheck "
                             "symbolize` can add them to a saved log",
                             cause)
                          .text,
                      "");
    complained = true;
}

static Reply render(const Report *report, int format) {
    bool is_json = format == FORMAT_JSON;
    Reply rendering;
    Text request = {0};
    raw_json(&request, report);
    size_t record_size = request.length;
    text_format(&request, ",\"render\":{\"format\":\"%s\",\"color\":%s", is_json ? "json" : "text",
                output_wants_color() ? "true" : "false");
    json_string(&request, "directory", settings_directory());
    text_add(&request, "}}\n");
    int error = helper_ask(&request, &rendering);
    if (error)
        complain_of_helper(error);
    if (error || !rendering.text.length) {
        text_release(&rendering.text);
        rendering.fingerprint = 0;
        if (!is_json) {
            raw_text(&rendering.text, report);
        } else if (!request.failed) {
            text_add_bytes(&rendering.text, request.data, record_size);
            text_add(&rendering.text, "}\n");
        }
    }
    text_release(&request);
    return rendering;
}

/* What must match, besides the place, for two findings to be one. */
static uint64_t kind_of(const Report *report) {
    const Finding *finding = report->finding;
    uint64_t kind = hash_mix(hash_bytes(finding->id, strlen(finding->id)), finding->severity);
    return strcmp(finding->id, "call-failed") == 0 ? hash_mix(kind, report->call->status) : kind;
}

/* An unrolled loop has many stacks for one line, which only the helper can tell. */
static Tally *print_unless_known(const Report *report, Emitted *emitted) {
    Reply rendering = render(report, settings()->format);
    uint64_t key = rendering.fingerprint ? hash_mix(~kind_of(report), rendering.fingerprint) : 0;
    Tally *tally = tally_find(key);
    if (!tally) {
        output_write(rendering.text.data, rendering.text.length);
        tally = tally_open(report->finding, rendering.location.data);
        tally_file_under(tally, key);
        emitted->is_new_error = report->finding->severity == SEVERITY_ERROR;
    }
    reply_release(&rendering);
    return tally;
}

static Emitted count_and_print(const Report *report) {
    const Finding *finding = report->finding;
    Emitted emitted = {0};
    uint64_t key = hash_mix(kind_of(report), report->stack);
    uint64_t cause = finding->severity == SEVERITY_ERROR ? finding->cause : 0;
    Tally *tally = tally_find(cause);
    if (tally && tally != tally_find(key)) {
        tally_follow_on();
        return (Emitted){.number = tally->number};
    }
    tally = tally_find(key);
    if (!tally)
        tally = print_unless_known(report, &emitted);
    if (!tally)
        return emitted;
    tally_file_under(tally, key);
    tally_file_under(tally, cause);
    tally_count(tally);
    emitted.number = tally->number;
    return emitted;
}

Emitted emit_finding(const Finding *finding, const Call *call, StackId stack) {
    Emitted emitted = {0};
    int cancel_state = enter();
    bool is_note = finding->severity == SEVERITY_NOTE;
    Report report = {finding, call, stack, is_note ? finding->note_on : tally_next_number()};
    if (report.number) {
        emitted = count_and_print(&report);
    } else {
        Reply rendering = render(&report, settings()->format);
        output_write(rendering.text.data, rendering.text.length);
        reply_release(&rendering);
    }
    leave(cancel_state);
    return emitted;
}

Text emit_location(const Finding *finding, StackId stack) {
    int cancel_state = enter();
    /* Text would use up the helper's one piece of advice about -g. */
    Reply rendering = render(&(Report){.finding = finding, .stack = stack}, FORMAT_JSON);
    leave(cancel_state);
    text_release(&rendering.text);
    return rendering.location;
}

void emit_notice(const char *message) {
    int cancel_state = enter();
    output_record("notice", message, "");
    leave(cancel_state);
}

void emit_follow_on(void) {
    tally_follow_on();
}

uint64_t emitted_error_count(void) {
    return tally_error_count();
}

void emit_summary(const Coverage *coverage) {
    int cancel_state = enter();
    if (!summary_printed && (coverage || !tally_is_empty())) {
        tally_print_summary(coverage);
        summary_printed = true;
    }
    leave(cancel_state);
}

void emit_start_afresh(void) {
    int cancel_state = enter();
    tally_clear();
    helper_forget();
    summary_printed = false;
    leave(cancel_state);
}
