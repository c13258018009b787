#include "shim/emit/emit.h"

#include "shim/base/json.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/settings.h"
#include "shim/emit/ledger.h"
#include "shim/emit/output.h"
#include "shim/emit/raw.h"
#include "shim/emit/standard_error.h"
#include "shim/emit/suppressions.h"
#include "shim/helper/channel.h"
#include "shim/state/alerts.h"
#include "shim/state/launched.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static bool summary_printed, complained;
static atomic_bool fault_is_suppressed;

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
    if (!complained)
        output_record("notice",
                      phrase("the cudacheck command cannot give source lines (%s); `cudacheck "
                             "symbolize` can add them to a saved log",
                             helper_failure(error))
                          .text,
                      "");
    complained = true;
}

/* Closes the record that `request` holds, and sends it. */
static int ask_to_render(Text *request, int format, Reply *rendering) {
    text_format(request, ",\"render\":{\"format\":\"%s\",\"color\":%s",
                format == FORMAT_JSON ? "json" : "text", output_wants_color() ? "true" : "false");
    json_string(request, "directory", settings_directory());
    text_add(request, "}}\n");
    int error = helper_ask(request, rendering);
    if (error)
        complain_of_helper(error);
    return error;
}

static Reply render(const Report *report, int format) {
    bool is_json = format == FORMAT_JSON;
    Reply rendering;
    Text request = {0};
    raw_json(&request, report);
    size_t record_size = request.length;
    if (report->number && report->finding->severity != SEVERITY_NOTE)
        suppressions_add_to_request(&request);
    int error = ask_to_render(&request, format, &rendering);
    if (error || !rendering.text.length) {
        text_release(&rendering.text);
        rendering.fingerprint = 0;
        rendering.is_suppressed = false;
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
    bool goes_by_status = report->call && strcmp(finding->id, "call-failed") == 0;
    return goes_by_status ? hash_mix(kind, report->call->status) : kind;
}

/* One stack may launch many kernels, and a rule may name only one of them. */
static uint64_t key_of(const Report *report) {
    uint64_t line = report->finding->device_line;
    uint64_t key = hash_mix(kind_of(report), line ? line : report->stack + report->caller);
    if (!settings()->suppressions[0])
        return key;
    key = hash_mix(key, (uint64_t)report->finding->kernel);
    return hash_mix(key, report->call ? (uint64_t)report->call->function : 0);
}

static Tally *open_suppressed(const Reply *rendering) {
    suppressions_note_match(text_string(&rendering->text));
    return tally_open_suppressed();
}

/* The ledger comes first, since a write to a full pipe may never end. */
static Tally *open_and_print(const Finding *finding, const Reply *rendering) {
    ledger_add_finding(finding, text_string(&rendering->location));
    output_write(rendering->text.data, rendering->text.length);
    return tally_open(finding, rendering->location.data);
}

/* An unrolled loop has many stacks for one line, which only the helper can tell. */
static Tally *print_unless_known(const Report *report, Emitted *emitted) {
    Reply rendering = render(report, settings()->format);
    uint64_t key = rendering.fingerprint ? hash_mix(~kind_of(report), rendering.fingerprint) : 0;
    if (rendering.is_suppressed)
        key = hash_mix(key, hash_bytes(rendering.text.data, rendering.text.length));
    Tally *tally = tally_find(key);
    if (!tally) {
        tally = rendering.is_suppressed ? open_suppressed(&rendering)
                                        : open_and_print(report->finding, &rendering);
        tally_file_under(tally, key);
        emitted->is_new_error =
            !rendering.is_suppressed && report->finding->severity == SEVERITY_ERROR;
    }
    reply_release(&rendering);
    return tally;
}

/* Stray writes to one buffer share a cause, but a rule for one kernel must not hide another's. */
static Tally *tally_of_cause(const Report *report, uint64_t cause) {
    Tally *tally = tally_find(cause);
    bool stands_alone = !report->call && report->finding->kernel;
    return tally && tally->number == SUPPRESSED_REPORT && stands_alone ? NULL : tally;
}

static Emitted count_and_print(const Report *report) {
    const Finding *finding = report->finding;
    Emitted emitted = {0};
    uint64_t key = key_of(report);
    uint64_t cause = finding->severity == SEVERITY_ERROR ? finding->cause : 0;
    Tally *tally = tally_of_cause(report, cause);
    if (tally && tally != tally_find(key)) {
        if (tally->number != SUPPRESSED_REPORT)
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
    bool is_ahead_of_launch = call && !call->returned && finding->kernel;
    if ((is_ahead_of_launch && finding_is_in_doubt(finding)) || alert_is_raised(ALERT_LOST_TRACK))
        return emitted;
    int cancel_state = enter();
    bool is_note = finding->severity == SEVERITY_NOTE;
    Report report = {finding, call, stack, is_note ? finding->note_on : tally_next_number()};
    /* A finding about a kernel may blame another call than this one. */
    if (!stack && call && !finding->kernel && !finding->members.length)
        report.caller = call->return_address - 1;
    if (report.number == SUPPRESSED_REPORT) {
        emitted.number = SUPPRESSED_REPORT;
    } else if (report.number) {
        emitted = count_and_print(&report);
    } else {
        Reply rendering = render(&report, settings()->format);
        output_write(rendering.text.data, rendering.text.length);
        reply_release(&rendering);
    }
    if (starts_with(finding->id, "gpu-"))
        fault_is_suppressed = emitted.number == SUPPRESSED_REPORT;
    leave(cancel_state);
    return emitted;
}

static Text locate(const Report *report) {
    int cancel_state = enter();
    /* Text would use up the helper's one piece of advice about -g. */
    Reply rendering = render(report, FORMAT_JSON);
    leave(cancel_state);
    text_release(&rendering.text);
    return rendering.location;
}

Text emit_location(const Finding *finding, StackId stack) {
    return locate(&(Report){.finding = finding, .stack = stack});
}

Text emit_call_location(const Call *call, const char *kernel, StackId stack) {
    return locate(&(Report){&(Finding){.id = "call", .kernel = kernel}, call, stack});
}

void emit_record(const char *type, const char *message, const char *members) {
    int cancel_state = enter();
    Text request = {0};
    Reply rendering;
    json_begin_record(&request, type, message);
    text_add(&request, members);
    if (ask_to_render(&request, settings()->format, &rendering) == 0 && rendering.text.length)
        output_write(rendering.text.data, rendering.text.length);
    else
        output_record(type, message, members);
    reply_release(&rendering);
    text_release(&request);
    leave(cancel_state);
}

void emit_suppression_problems(void) {
    int cancel_state = enter();
    suppressions_check_files();
    leave(cancel_state);
}

void emit_notice(const char *message) {
    int cancel_state = enter();
    output_record("notice", message, "");
    leave(cancel_state);
}

void emit_notices(const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        Text line = {0};
        text_add_bytes(&line, lines, (size_t)(end - lines));
        if (line.length)
            emit_notice(text_string(&line));
        text_release(&line);
    }
}

void emit_to_standard_error(const Text *text) {
    int cancel_state = enter();
    if (!text->failed)
        standard_error_write(text->data, text->length);
    leave(cancel_state);
}

void emit_follow_on(void) {
    if (!fault_is_suppressed)
        tally_follow_on();
}

uint64_t emitted_error_count(void) {
    return tally_error_count();
}

static void summarize(const Coverage *coverage, bool used_cuda, bool is_outermost) {
    if (used_cuda && settings()->unused_suppressions)
        suppressions_list_unused();
    bool is_wanted = settings()->summary && used_cuda;
    bool is_due = is_wanted || !tally_is_empty() || launched_any_unchecked();
    bool command_knows =
        (used_cuda || is_outermost) && tally_hand_in(coverage->calls, used_cuda, is_due);
    is_wanted |= settings()->summary && is_outermost && !command_knows;
    if (is_wanted || is_due)
        tally_print_summary(is_wanted ? coverage : NULL);
}

void emit_summary(const Coverage *coverage, bool used_cuda, bool is_outermost) {
    int cancel_state = enter();
    if (!summary_printed)
        summarize(coverage, used_cuda, is_outermost);
    summary_printed = true;
    leave(cancel_state);
}

void emit_start_afresh(void) {
    int cancel_state = enter();
    tally_clear();
    launched_clear();
    suppressions_forget_matches();
    helper_forget();
    fault_is_suppressed = false;
    summary_printed = false;
    leave(cancel_state);
}
