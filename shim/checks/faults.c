#include "shim/checks/faults.h"

#include "shim/api/fault_statuses.h"
#include "shim/base/plain_name.h"
#include "shim/base/settings.h"
#include "shim/checks/blame.h"
#include "shim/checks/launch_evidence.h"
#include "shim/state/asserts.h"

#include <string.h>

static Phrase surfacing(const GpuFault *fault) {
    return fault->call ? phrase("; the error surfaced in %s", call_name(fault->call).text)
                       : phrase("; no call has returned the error yet");
}

static Finding *explain_hardware(const GpuFault *fault) {
    Finding *finding = finding_new("gpu-hardware-error", PROVEN, "%s%s", fault_words(fault->status),
                                   surfacing(fault).text);
    if (finding)
        name_gpu(finding, fault->device, fault->time);
    return finding_hint(finding,
                        "%s; look for Xid lines in dmesg at this time, and give the GPU's UUID to "
                        "whoever runs the machine",
                        fault->status == STATUS_CONTAINED
                            ? "unless a kernel strayed in a peer's memory, the program is not at "
                              "fault"
                            : "no line of the program is at fault");
}

static Phrase subject_of(const Work *work, const Culprit *culprit) {
    if (culprit && culprit->kernel[0])
        return phrase("kernel %s", plain_function_name(culprit->kernel).text);
    return work ? work_words(work) : phrase("a kernel");
}

/* An assert on another device may have come first. */
static const DeviceAssert *assert_behind(const GpuFault *fault) {
    return !fault->status || fault->status == STATUS_ASSERT ? assert_heard() : NULL;
}

static Finding *headline(const GpuFault *fault, const char *subject) {
    static const char anyone[] = "a kernel";
    const DeviceAssert *heard = assert_behind(fault);
    if (heard)
        return finding_new("gpu-fault", PROVEN, "assert(%.300s) failed in %s%s", heard->expression,
                           subject, surfacing(fault).text);
    const char *words = fault_words(fault->status ? fault->status : STATUS_LAUNCH_FAILED);
    const char *rest = strstr(words, anyone);
    return finding_new("gpu-fault", PROVEN, "%.*s%s%s%s", (int)(rest - words), words, subject,
                       rest + strlen(anyone), surfacing(fault).text);
}

static void hint_at_cause(Finding *finding, const GpuFault *fault) {
    bool guarded = settings()->mode == MODE_GUARD;
    if (fault->status == STATUS_MISALIGNED_ADDRESS && guarded && settings()->fence == FENCE_TIGHT)
        finding_hint(finding, "FENCE=tight gives up 256-byte alignment; if the program may count "
                              "on that, use FENCE=after");
    else if (fault->status == STATUS_MISALIGNED_ADDRESS)
        finding_hint(finding, "an access must be aligned to its own size, such as 16 bytes for a "
                              "float4; look at offsets and casts");
    else if (fault->status == STATUS_ILLEGAL_ADDRESS && guarded)
        finding_hint(finding, "under MODE=guard, even a small overrun or a freed buffer faults");
}

static void hint_at_certainty(Finding *finding, const GpuFault *fault, bool knows_launch,
                              const Culprit *culprit) {
    if (!knows_launch && !settings()->sync)
        finding_hint(finding, "%sCUDACHECK_SYNC=1 finds the exact launch",
                     finding->hint.length ? "; " : "");
    if (!culprit && fault->no_dump)
        finding_hint(finding, "%s%s", finding->hint.length ? "; " : "", fault->no_dump);
}

/* The place to blame is the launch where that is known, and otherwise the call that came last. */
static StackId complete(Finding *finding, const GpuFault *fault, const Suspects *suspects,
                        const Culprit *culprit, const char *label) {
    const Work *work = suspects_agree(suspects, culprit);
    blame(finding, suspects, culprit);
    name_gpu(finding, fault->device, fault->time);
    if (!work)
        return fault->stack;
    if (finding->citation_count == CITATION_LIMIT && fault->stack)
        finding->citation_count--;
    finding_cite(finding, 0, fault->stack, label);
    return work->stack;
}

Finding *explain_fault(const GpuFault *fault, const Culprit *culprit, StackId *stack) {
    *stack = fault->stack;
    if (status_blames_hardware(fault->status))
        return explain_hardware(fault);
    if (!culprit)
        launch_suspicion_prepare(fault->context);
    Suspects *suspects = suspects_find(fault->context, culprit);
    const Work *work = suspects_agree(suspects, culprit);
    const DeviceAssert *heard = assert_behind(fault);
    Finding *finding = headline(fault, subject_of(work, culprit).text);
    if (finding) {
        if (heard)
            finding_detail(finding, "the assert is at %.400s (%s)", heard->place, heard->thread);
        *stack = complete(finding, fault, suspects, culprit, "the error surfaced here");
        hint_at_cause(finding, fault);
        hint_at_certainty(finding, fault, work, culprit);
        finding->note_on = work ? work->report : 0;
        finding->severity = finding->note_on ? SEVERITY_NOTE : SEVERITY_ERROR;
    }
    suspects_release(suspects);
    return finding;
}

Finding *explain_hang(const GpuFault *fault, const Wait *wait, const Culprit *culprit,
                      StackId *stack) {
    Suspects *suspects = suspects_find(fault->context, culprit);
    const Work *work = suspects_agree(suspects, culprit);
    CallName name = function_name(wait->function);
    Finding *finding = finding_new("gpu-hang", PROVEN, "%s has waited %s for %s", name.text,
                                   counted(settings()->hang_timeout, "second").text,
                                   work || culprit ? subject_of(work, culprit).text : "the GPU");
    if (finding) {
        *stack =
            complete(finding, fault, suspects, culprit, phrase("%s waits here", name.text).text);
        finding_hint(finding, "if the work is only slow, raise CUDACHECK_HANG_TIMEOUT%s%s",
                     culprit ? "" : "; ", culprit ? "" : fault->no_dump);
    }
    suspects_release(suspects);
    return finding;
}
