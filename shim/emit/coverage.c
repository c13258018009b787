#include "shim/emit/coverage.h"

#include "common/coverage_map.h"
#include "shim/base/has_section.h"
#include "shim/base/json.h"
#include "shim/base/json_path.h"
#include "shim/base/modules.h"
#include "shim/base/plain_name.h"
#include "shim/base/self.h"
#include "shim/base/settings.h"
#include "shim/device/coverage/counts.h"
#include "shim/device/coverage/uncounted.h"
#include "shim/emit/emit.h"
#include "shim/emit/output.h"
#include "shim/helper/channel.h"

enum {
    EXIT_PATIENCE_MS = 10000
};

/* The lines of those up to these numbers are in the file, or are a parent's to put there. */
static _Atomic uint32_t listed_modules;
static atomic_uint listed_binaries;

static bool add_module(Text *json, const Rewritten *module, bool is_listed) {
    size_t size;
    const char *section = rewritten_section(module, COVERAGE_MAP_SECTION, &size);
    Text counts = {0}, map = {0};
    counts_take(module, &counts);
    bool is_news = section && (counts.length || !is_listed);
    if (is_news) {
        text_add_bytes(&map, section, size);
        json_separate(json);
        text_format(json, "{\"counts\":[%s]", text_string(&counts));
        json_path(json, "map", text_string(&map));
        text_add(json, "}");
    }
    json->failed |= counts.failed || map.failed;
    text_release(&map);
    text_release(&counts);
    return is_news;
}

static bool add_modules(Text *json) {
    uint32_t count = rewritten_count();
    uint32_t listed = atomic_exchange(&listed_modules, count);
    bool has_news = false;
    for (uint32_t number = 1; number <= count; number++)
        has_news |= add_module(json, rewritten_by_number(number), number <= listed);
    return has_news;
}

/* The runtime loads a module only when it is used. NVIDIA's libraries and the frameworks have
 * gigabytes of them, with no lines. */
static bool add_binaries(Text *json) {
    modules_refresh();
    bool has_news = false;
    for (const Module *binary; (binary = module_numbered(listed_binaries + 1)); listed_binaries++) {
        if (binary->origin == ORIGIN_PROGRAM && file_has_section(binary->path, ".nv_fatbin")) {
            json_path(json, NULL, binary->path);
            has_news = true;
        }
    }
    return has_news;
}

static void send(const Text *request) {
    Reply reply;
    self_locate();
    int error = helper_ask(request, &reply);
    if (error || !reply.text.length)
        emit_notice(phrase("the coverage of this process is lost, since the cudacheck command "
                           "could not write it: %s",
                           error ? helper_failure(error) : "it gave no answer")
                        .text);
    emit_notices(text_string(&reply.text));
    reply_release(&reply);
}

static void save(void) {
    Text request = {0}, path = output_path(settings()->coverage);
    text_add(&request, "{\"coverage\":{\"modules\":[");
    bool has_news = add_modules(&request);
    text_add(&request, "],\"binaries\":[");
    has_news |= add_binaries(&request);
    text_add(&request, "],\"uncounted\":[");
    uncounted_list_refused(&request);
    text_format(&request, "],\"architecture\":%u", counts_architecture());
    json_path(&request, "file", text_string(&path));
    json_path(&request, "directory", settings_directory());
    text_add(&request, "}}\n");
    if (has_news)
        send(&request);
    text_release(&path);
    text_release(&request);
}

static void own_up(void) {
    int mishaps = counts_take_mishaps();
    if (mishaps & COUNTS_LOST_TO_FAULT)
        emit_notice("coverage is incomplete: the GPU's fault took the counts that had not been "
                    "read yet, such as those of the kernel that faulted");
    else if (mishaps & COUNTS_UNREADABLE)
        emit_notice("coverage is incomplete: the counts of some kernels could not be read");
    if (mishaps & COUNTS_UNFINISHED)
        emit_notice("coverage is incomplete: kernels were still running when it was read");
    const char *example;
    size_t count = uncounted_take_lineless(&example);
    if (!count)
        return;
    Text notice = {0};
    text_format(&notice,
                "coverage leaves out %s that ran with no line information (%s%s); build with "
                "-lineinfo or -G",
                counted(count, "kernel").text, count > 1 ? "such as " : "",
                plain_function_name(example).text);
    emit_notice(text_string(&notice));
    text_release(&notice);
}

void coverage_save(bool in_haste) {
    if (!settings()->coverage[0])
        return;
    counts_collect(in_haste ? 0 : EXIT_PATIENCE_MS);
    save();
    own_up();
}

void coverage_start_afresh(void) {
    if (!settings()->coverage[0])
        return;
    counts_forget();
    uncounted_take_lineless(&(const char *){NULL});
    listed_modules = rewritten_count();
    while (module_numbered(listed_binaries + 1))
        listed_binaries++;
}
