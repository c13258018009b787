#include "shim/checks/blame.h"

#include "shim/api/driver.h"
#include "shim/base/json.h"
#include "shim/base/names.h"
#include "shim/checks/launch_evidence.h"
#include "shim/state/code.h"

#include <inttypes.h>

enum {
    LISTED_LIMIT = 5
};

/* With no dump, a lone copy proves little: the fault may come from work that was never seen. */
static bool agree(const Suspects *suspects, const Culprit *culprit) {
    return suspects && suspects->count == 1 && suspects->complete &&
           (culprit || suspects->items[0].work->kernel);
}

const Work *suspects_agree(const Suspects *suspects, const Culprit *culprit) {
    return agree(suspects, culprit) ? suspects->items[0].work : NULL;
}

static void cite_replay(Finding *finding, const Work *work) {
    finding_cite(finding, 0, work->replay, "its graph was replayed here");
}

static void name_launch(Finding *finding, const Suspect *suspect, const Culprit *culprit) {
    const Work *work = suspect->work;
    const uint32_t *grid = culprit && culprit->grid[0] ? culprit->grid : work->grid;
    const uint32_t *block = culprit && culprit->grid[0] ? culprit->block : work->block;
    if (!finding->kernel && work->kernel[0])
        finding->kernel = work->kernel;
    text_format(&finding->members, ",\"launch\":{\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u]}",
                grid[0], grid[1], grid[2], block[0], block[1], block[2]);
    if (!culprit)
        finding_detail(finding, "no other work was in flight");
    if (suspect->differ)
        finding_detail(
            finding,
            "%s launches from there cannot be told apart; the grid and arguments shown are the "
            "likeliest one's",
            grouped(suspect->count).text);
    cite_replay(finding, work);
    describe_arguments(finding, work);
}

static void list_launch(Finding *finding, const Suspect *suspect, size_t rank) {
    const Work *work = suspect->work;
    Phrase times =
        suspect->count > 1 ? phrase(" %s times", grouped(suspect->count).text) : (Phrase){""};
    const char *verb = work->replay ? "captured" : work->kernel ? "launched" : "called";
    finding_cite(finding, 0, work->stack,
                 phrase("suspect %zu: %s, %s here%s", rank, work_words(work).text, verb,
                        work->replay ? "" : times.text)
                     .text);
    cite_replay(finding, work);
}

static void list_launches(Finding *finding, const Suspects *suspects, const Culprit *culprit) {
    size_t listed = suspects->count < LISTED_LIMIT ? suspects->count : LISTED_LIMIT;
    uint64_t left_out = suspects->launches;
    finding_detail(finding, culprit ? "it is not known which launch of it this was; the suspects "
                                      "follow, likeliest first"
                                    : "it is not known which of the work in flight this was; the "
                                      "suspects follow, likeliest first");
    for (size_t i = 0; i < listed; i++) {
        list_launch(finding, &suspects->items[i], i + 1);
        left_out -= suspects->items[i].count;
    }
    if (left_out)
        finding_detail(finding, "%s less likely ones are left out", grouped(left_out).text);
    if (suspects->items[0].work->kernel) {
        finding_detail(finding, "the arguments are those of suspect 1");
        describe_arguments(finding, suspects->items[0].work);
    }
}

void blame(Finding *finding, const Suspects *suspects, const Culprit *culprit) {
    if (culprit && culprit->kernel[0])
        finding->kernel = name_keep(culprit->kernel, KERNEL_NAME_LIMIT);
    if (culprit && culprit->device)
        text_format(&finding->members, ",\"device\":%s", culprit->device);
    if (agree(suspects, culprit))
        name_launch(finding, &suspects->items[0], culprit);
    else if (suspects && suspects->count)
        list_launches(finding, suspects, culprit);
    else if (culprit)
        finding_detail(finding, "its launch was not seen; did another kernel launch it?");
    if (suspects && !suspects->complete)
        finding_detail(finding, "older work has left the journal, and may be the cause too");
}

static void add_uuid(Text *json, int device) {
    uint8_t bytes[16];
    if (DRIVER_CALL(cuDeviceGetUuid_v2, (uint64_t)bytes, device) != STATUS_SUCCESS &&
        DRIVER_CALL(cuDeviceGetUuid, (uint64_t)bytes, device) != STATUS_SUCCESS)
        return;
    text_add(json, ",\"uuid\":\"GPU");
    for (int i = 0; i < 16; i++)
        text_format(json, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                    bytes[i]);
    text_add(json, "\"");
}

void name_gpu(Finding *finding, int device, uint64_t time) {
    Text *json = &finding->members;
    char pci[32] = "";
    text_format(json, ",\"gpu\":{\"time\":%" PRIu64 ".%06" PRIu64, time / 1000000, time % 1000000);
    if (device >= 0)
        add_uuid(json, device);
    if (device >= 0 &&
        DRIVER_CALL(cuDeviceGetPCIBusId, (uint64_t)pci, sizeof pci - 1, device) == STATUS_SUCCESS)
        json_string(json, "pci", pci);
    text_add(json, "}");
}
