#include "shim/checks/launch_evidence.h"

#include "shim/base/lock.h"
#include "shim/base/modules.h"
#include "shim/checks/bad_arguments.h"
#include "shim/checks/cite.h"
#include "shim/checks/clues.h"
#include "shim/checks/null_pointer.h"
#include "shim/state/holders.h"
#include "shim/state/regions.h"

#include <inttypes.h>

enum {
    DETAIL_LIMIT = 8,
    HOST_WORD_LIMIT = 3,
    SYMBOL_LIMIT = 2,
    PREPARED_LIMIT = 32,
    CITATIONS_LEFT_TO_CALLER = 8
};

typedef struct {
    const Signature *signatures[PREPARED_LIMIT];
    size_t count;
} Untyped;

static bool collect_untyped(const Work *work, void *state) {
    Untyped *untyped = state;
    const Signature *signature = work->signature;
    bool is_wanted = signature && !work->finished && signature->notes->caller != CALLER_LIBRARY;
    for (size_t i = 0; i < untyped->count; i++)
        is_wanted &= untyped->signatures[i] != signature;
    for (ArgumentWord word = {0}; is_wanted && work_next_word(work, &word);) {
        if (word.is_whole && address_is_null(word.value)) {
            untyped->signatures[untyped->count++] = signature;
            break;
        }
    }
    return untyped->count < PREPARED_LIMIT;
}

void launch_suspicion_prepare(uint64_t context) {
    Untyped untyped = {0};
    journal_visit(context, collect_untyped, &untyped);
    for (size_t i = 0; i < untyped.count; i++)
        types_of(untyped.signatures[i]);
}

/* Null and stale words are a library's daily bread, and an address that the table lacks may be in
 * the device's own heap. */
unsigned launch_suspicion(const Work *work) {
    static const unsigned WEIGHTS[SIGN_COUNT] = {[SIGN_NULL] = 1,
                                                 [SIGN_WILD] = 1,
                                                 [SIGN_CARRIES_HOST] = 2,
                                                 [SIGN_HOST] = 2,
                                                 [SIGN_ENDED] = 3};
    if (!work->signature)
        return 0;
    const KernelTypes *types = types_of(work->signature);
    bool is_librarys = kernel_is_a_librarys(work, types);
    unsigned most = 0;
    for (ArgumentWord word = {0}; work_next_word(work, &word);) {
        if (is_librarys && !regions_may_hold(word.value))
            continue;
        Sign sign = clue_in(work, types, &word).sign;
        unsigned weight = WEIGHTS[sign] + (word.is_whole && sign >= SIGN_HOST);
        if (is_librarys && sign != SIGN_ENDED)
            weight = 0;
        most = weight > most ? weight : most;
    }
    return most;
}

static Phrase place_words(const Allocation *block, uint64_t value) {
    if (value < block->base)
        return phrase("%s before", counted(block->base - value, "byte").text);
    if (value == block->base || value == block->base + block->size)
        return phrase("to the %s of", value == block->base ? "start" : "end");
    return phrase("%s into", counted(value - block->base, "byte").text);
}

static bool has_room_to_cite(const Finding *finding) {
    return finding && finding->citation_count + CITATIONS_LEFT_TO_CALLER < CITATION_LIMIT;
}

static void describe_carried(Finding *finding, const Work *work, const char *holder,
                             const Clue *clue) {
    finding_detail(finding, "%s was given a pointer to %s memory, 0x%" PRIx64 " at byte %s%s",
                   holder, host_region(work, clue->carried.value), clue->carried.value,
                   grouped(clue->carried.offset).text,
                   clue->carried_count > 1 ? ", and more after it" : "");
    uint64_t subject = ~(uint64_t)clue->carried.copied;
    if (!finding_cites(finding, subject))
        finding_cite(finding, subject, clue->carried.copied,
                     "the host pointer was copied to the device here");
}

/* Its address may have a new owner by now. */
static Allocation block_given(const Work *work, uint64_t value, const Clue *clue) {
    Holders holders = {.count = 0};
    if (clue->block.serial > work->newest_block)
        holders_at(value, &(Moment){.epoch = work->epoch, .ordered_epoch = work->epoch}, &holders);
    for (size_t i = 0; i < holders.count; i++)
        if (holders.items[i].serial <= work->newest_block)
            return holders.items[i];
    return clue->block;
}

static void describe_block(Finding *finding, const Work *work, const char *name, uint64_t value,
                           const Clue *clue) {
    const Allocation given = block_given(work, value, clue);
    const Allocation *block = &given;
    if (block->serial > work->newest_block) {
        finding_detail(finding,
                       "%s is 0x%" PRIx64 ", in memory that was allocated after the launch", name,
                       value);
        return;
    }
    const char *when = block->ended_at > work->epoch ? " after the launch" : " before the launch";
    finding_detail(finding, "%s points %s %s%s%s", name, place_words(block, value).text,
                   allocation_words(block).text, fate_clause(block).text,
                   block->fate == FATE_LIVE ? "" : when);
    if (has_room_to_cite(finding))
        cite_allocation(finding, name, block);
    if (clue->sign == SIGN_CARRIES_HOST)
        describe_carried(finding, work, "that buffer", clue);
}

static void describe_null(Finding *finding, const char *name, uint64_t value) {
    if (value)
        finding_detail(finding, "%s is %s past a null pointer", name, counted(value, "byte").text);
    else
        finding_detail(finding, "%s is a null pointer", name);
}

static void describe(Finding *finding, const Work *work, const char *name, uint64_t value,
                     const Clue *clue) {
    if (clue->sign == SIGN_NULL)
        describe_null(finding, name, value);
    else if (clue->sign == SIGN_WILD)
        finding_detail(finding, "%s is 0x%" PRIx64 ", which is in no known buffer", name, value);
    else if (clue->sign == SIGN_HOST)
        finding_detail(finding, "%s points to %s memory at 0x%" PRIx64, name,
                       host_region(work, value), value);
    else
        describe_block(finding, work, name, value, clue);
}

/* A kernel reaches these without an argument. */
static void describe_symbols(Finding *finding, const Work *work) {
    Payload payload;
    size_t cursor = 0;
    for (int count = 0; count < SYMBOL_LIMIT && payload_of_next_symbol(&cursor, &payload);) {
        Clue clue = {SIGN_NONE};
        if (allocation_live_at(payload.base, &clue.block))
            clue_find_carried(&clue);
        if (clue.sign == SIGN_CARRIES_HOST) {
            describe_carried(finding, work, allocation_words(&clue.block).text, &clue);
            count++;
        }
    }
}

/* Only the type could tell a null pointer from a zero here, and a struct's name does not give it.
 */
static void describe_zeros(Finding *finding, const Work *work, const KernelTypes *types) {
    size_t count = 0;
    Phrase first = {""};
    for (ArgumentWord word = {0}; work_next_word(work, &word);) {
        TypeClass type_class = parameter_class(types, word.index);
        if (!word.value && type_class != CLASS_POINTER && type_class != CLASS_SCALAR && !count++)
            first = argument_words(types, &word);
    }
    if (count == 1)
        finding_detail(finding, "%s is 0, which may be a null pointer", first.text);
    else if (count)
        finding_detail(finding, "%s and %s are 0, and may be null pointers", first.text,
                       counted(count - 1, "other word").text);
}

typedef enum {
    GROUP_WRONG,
    GROUP_BUFFERS,
    GROUP_HOST_WORDS /* of a struct, whose unused members may hold anything */
} Group;

static Group group_of(const Clue *clue, const ArgumentWord *word) {
    if (clue->sign == SIGN_HOST && !word->is_whole)
        return GROUP_HOST_WORDS;
    return clue->sign == SIGN_BUFFER ? GROUP_BUFFERS : GROUP_WRONG;
}

/* Returns how many were left out. */
static size_t describe_group(Finding *finding, const Work *work, Group group, size_t limit) {
    const KernelTypes *types = types_of(work->signature);
    size_t count = 0;
    for (ArgumentWord word = {0}; work_next_word(work, &word);) {
        Clue clue = clue_in(work, types, &word);
        if (clue.sign != SIGN_NONE && group_of(&clue, &word) == group && count++ < limit)
            describe(finding, work, argument_words(types, &word).text, word.value, &clue);
    }
    return count > limit ? count - limit : 0;
}

void describe_arguments(Finding *finding, const Work *work) {
    if (!work->signature)
        return;
    const KernelTypes *types = types_of(work->signature);
    bool is_librarys = kernel_is_a_librarys(work, types);
    if (!lock_held_here())
        modules_refresh();
    size_t left_out = describe_group(finding, work, GROUP_WRONG, DETAIL_LIMIT);
    left_out += describe_group(finding, work, GROUP_BUFFERS, DETAIL_LIMIT);
    if (left_out)
        finding_detail(finding, "and %s", counted(left_out, "more pointer").text);
    left_out = describe_group(finding, work, GROUP_HOST_WORDS, is_librarys ? 0 : HOST_WORD_LIMIT);
    if (left_out)
        finding_detail(finding, "host addresses, which may be unused, are in %s of the arguments",
                       counted(left_out, is_librarys ? "word" : "more word").text);
    if (is_librarys)
        return;
    describe_zeros(finding, work, types);
    describe_symbols(finding, work);
}
