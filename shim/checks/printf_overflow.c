#include "shim/checks/printf_overflow.h"

#include "shim/checks/suspects.h"

enum {
    MIB = 1 << 20
};

typedef struct {
    const PrintfOverflow *overflow;
    uint64_t bytes, threads;
    Work work; /* without its arguments */
} Search;

/* Any kernel may have called the functions that print, and then the largest is the likeliest. */
static bool consider(const Work *work, void *state) {
    Search *search = state;
    if (!work->kernel || work->serial <= search->overflow->last_serial)
        return true;
    const uint64_t *accounts = search->overflow->counts.bytes;
    uint64_t own = accounts[printf_account_of(work->kernel)];
    uint64_t bytes = own > accounts[PRINTF_FUNCTIONS_ACCOUNT] ? own : 0;
    if (bytes > search->bytes || (bytes == search->bytes && work_threads(work) > search->threads))
        *search = (Search){search->overflow, bytes, work_threads(work), *work};
    return true;
}

Finding *printf_overflow_finding(const PrintfOverflow *overflow, StackId *stack) {
    Search search = {.overflow = overflow};
    journal_visit(overflow->context, consider, &search);
    Finding *finding = finding_new(
        "printf-overflow", PROVEN, "device printf lost %s of %s, as its buffer overflowed",
        grouped(overflow->lost).text, counted(overflow->messages, "message").text);
    *stack = search.work.stack;
    if (!finding)
        return NULL;
    finding->severity = SEVERITY_WARNING;
    finding->kernel = search.work.kernel;
    finding_detail(finding, "the messages needed %s, and the buffer has %s",
                   counted(overflow->bytes, "byte").text, grouped(overflow->limit).text);
    if (search.work.kernel)
        finding_detail(finding, "%s %s, launched here:",
                       search.bytes ? "the most came from" : "the largest launch was of",
                       work_words(&search.work).text);
    return finding_hint(finding,
                        "call cudaDeviceSetLimit(cudaLimitPrintfFifoSize, size_t(%llu) << 20) "
                        "before the first launch, or print less between two waits",
                        (unsigned long long)(overflow->bytes + MIB - 1) / MIB);
}
