#include "shim/checks/finding.h"

#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/reserve.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    SENTENCE_LIMIT = 640
};

__attribute__((format(printf, 2, 0))) static void add_sentence(Text *text, const char *format,
                                                               va_list arguments) {
    char sentence[SENTENCE_LIMIT];
    vsnprintf(sentence, sizeof sentence, format, arguments);
    text_add(text, sentence);
}

COLD Finding *finding_new(const char *id, Certainty certainty, const char *format, ...) {
    Finding *finding = reserve_allocate(sizeof *finding);
    if (!finding)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&finding->message, format, arguments);
    va_end(arguments);
    finding->id = id;
    /* Tables that may lack entries prove nothing by themselves. */
    finding->certainty = certainty == PROVEN && heap_ran_out() ? PROVEN_IF_FAILED : certainty;
    return finding;
}

void finding_release(Finding *finding) {
    if (!finding)
        return;
    text_release(&finding->message);
    text_release(&finding->details);
    text_release(&finding->hint);
    text_release(&finding->members);
    reserve_release(finding, sizeof *finding);
}

Finding *finding_detail(Finding *finding, const char *format, ...) {
    if (!finding)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&finding->details, format, arguments);
    va_end(arguments);
    text_add(&finding->details, "\n");
    return finding;
}

Finding *finding_hint(Finding *finding, const char *format, ...) {
    if (!finding)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&finding->hint, format, arguments);
    va_end(arguments);
    return finding;
}

Finding *finding_cite(Finding *finding, uint64_t subject, StackId stack, const char *label) {
    if (finding && stack && finding->citation_count < CITATION_LIMIT)
        finding->citations[finding->citation_count++] =
            (Citation){phrase("%s", label), stack, subject};
    return finding;
}

bool finding_is_in_doubt(const Finding *finding) {
    return finding->id && finding->certainty == PROVEN_IF_FAILED && heap_ran_out();
}

bool finding_cites(const Finding *finding, uint64_t subject) {
    for (size_t i = 0; finding && i < finding->citation_count; i++)
        if (finding->citations[i].subject == subject)
            return true;
    return false;
}

Finding *finding_surer(Finding *first, Finding *second) {
    bool keeps_first = first && (!second || first->certainty >= second->certainty);
    finding_release(keeps_first ? second : first);
    return keeps_first ? first : second;
}
