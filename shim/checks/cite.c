#include "shim/checks/cite.h"

#include "shim/api/arguments.h"
#include "shim/base/peek.h"
#include "shim/base/plain_name.h"
#include "shim/checks/allocators.h"
#include "shim/state/pool_lookup.h"

#include <string.h>

static const struct {
    const char *noun, *began, *ended;
} WORDS[] = {
    [MEMORY_DEVICE] = {"device buffer", "was allocated", "was freed"},
    [MEMORY_PITCHED] = {"pitched device buffer", "was allocated", "was freed"},
    [MEMORY_PINNED] = {"pinned host buffer", "was allocated", "was freed"},
    [MEMORY_REGISTERED] = {"registered host buffer", "was registered", "was unregistered"},
    [MEMORY_MANAGED] = {"managed buffer", "was allocated", "was freed"},
    [MEMORY_POOL] = {"stream-ordered buffer", "was allocated", "was freed"},
    [MEMORY_GRAPH] = {"graph buffer", "was allocated", "was freed"},
    [MEMORY_VMM] = {"mapped buffer", "was mapped", "was unmapped"},
    [MEMORY_IPC] = {"IPC buffer", "was opened", "was closed"},
    [MEMORY_SYMBOL] = {"device symbol", "was first used", "was unloaded"},
};

/* What holds a pool's block says nothing of how that began and ended. */
static MemoryKind kind_for_words(const Allocation *block) {
    return block->marks & MARK_POOLED ? MEMORY_DEVICE : block->kind;
}

const char *memory_noun(const Allocation *block) {
    return block->marks & MARK_POOLED ? "pool block" : WORDS[block->kind].noun;
}

/* Eight, eighty, eleven and eighteen start with a vowel. */
static const char *article_for(const char *number) {
    bool teen = strcspn(number, ",") == 2 && number[0] == '1' && strchr("18", number[1]);
    return number[0] == '8' || teen ? "an" : "a";
}

Phrase allocation_words(const Allocation *block) {
    Phrase size = grouped(block->size);
    if (block->name)
        return phrase("the %s-byte %s \"%s\"", size.text, memory_noun(block),
                      kind_for_words(block) == MEMORY_SYMBOL ? plain_name(block->name).text
                                                             : block->name);
    return phrase("%s %s-byte %s", article_for(size.text), size.text, memory_noun(block));
}

const char *ending_words(const Allocation *block) {
    return block->fate == FATE_RESET ? "was lost with its context"
                                     : WORDS[kind_for_words(block)].ended;
}

Phrase fate_clause(const Allocation *block) {
    return block->fate == FATE_LIVE ? (Phrase){""} : phrase(" that %s", ending_words(block));
}

const char *cache_clause(const Allocation *block) {
    if (!block_is_cached(block))
        return "";
    return block->kind == MEMORY_PINNED
               ? ", as a framework's cache grew"
               : ", as a framework's cache grew (UNCACHED=1 gives each tensor's own line)";
}

Finding *cite_allocation(Finding *finding, const char *parameter, const Allocation *block) {
    if (!finding || finding_cites(finding, block->serial))
        return finding;
    Phrase subject = parameter ? phrase("%s, in %s,", parameter, allocation_words(block).text)
                               : phrase("the %s", block->marks & MARK_POOLED     ? "block"
                                                  : block->kind == MEMORY_SYMBOL ? "symbol"
                                                                                 : "buffer");
    finding_cite(finding, block->serial, block->made,
                 phrase("%s %s here%s", subject.text, WORDS[kind_for_words(block)].began,
                        cache_clause(block))
                     .text);
    if (block->fate == FATE_LIVE)
        return finding;
    return finding_cite(finding, block->serial, block->ended,
                        phrase("it %s here", ending_words(block)).text);
}

Finding *cite_handle(Finding *finding, const char *parameter, uint64_t value,
                     const Handle *handle) {
    if (finding_cites(finding, value))
        return finding;
    const char *noun = handle->kind == API_STREAM ? "stream" : "event";
    bool needs_name = parameter && !strcasestr(parameter, noun);
    Phrase subject = needs_name ? phrase("the %s in %s", noun, parameter) : phrase("the %s", noun);
    finding_cite(finding, value, handle->made, phrase("%s was created here", subject.text).text);
    if (handle->fate == FATE_LIVE)
        return finding;
    return finding_cite(finding, value, handle->ended,
                        handle->fate == FATE_RESET ? "it was lost with its context here"
                                                   : "it was destroyed here");
}

uint64_t cite_address_of_pointer(Finding *finding, uint64_t address) {
    Allocation meant;
    uint64_t word;
    if (!peek(&word, address, sizeof word) || !allocation_live_at(word, &meant))
        return 0;
    finding_hint(finding,
                 "that is where a pointer to %s is kept; was it passed with an & too many?",
                 allocation_words(&meant).text);
    cite_allocation(finding, NULL, &meant);
    return word;
}

static void cite_argument(const char *name, ApiKind kind, uint64_t value, void *finding) {
    Allocation block;
    Handle handle;
    if (kind != API_ADDRESS) {
        if (handle_find(value, kind, &handle))
            cite_handle(finding, name, value, &handle);
        return;
    }
    /* The host may have put something else where an ended block was. */
    if (pool_block_containing(value, &block) ||
        (allocation_containing(value, &block) &&
         (block.fate < FATE_FREED || !host_can_read(value))))
        cite_allocation(finding, name, &block);
}

void cite_arguments(Finding *finding, const Call *call) {
    if (finding)
        arguments_visit(call, cite_argument, finding);
}
