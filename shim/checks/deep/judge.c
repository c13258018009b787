#include "shim/checks/deep.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/heap.h"
#include "shim/checks/deep/stray.h"
#include "shim/checks/stray_writes.h"

/* A pool's redzone is live to CUDA, but holds nothing of the program's. */
static bool lands_in_live_memory(const Offence *offence) {
    const DeepQuestion *question = &offence->asker.question;
    uint64_t last = question->address + question->size - 1;
    Allocation before;
    if (!ground_is_live(&offence->ground) || pool_block_before(question->address, &before))
        return false;
    if (range_holds(offence->ground.range, last, 1) ||
        range_holds(page_at(question->address), last, 1))
        return true;
    Ground end = ground_at(last, 0, &offence->asker.moment);
    return ground_is_live(&end) || end.kind == GROUND_PADDING;
}

static bool is_allowed(Offence *offence, DeepPermit *permit) {
    const Asker *asker = &offence->asker;
    const DeepQuestion *question = &asker->question;
    if (question->kind != DEEP_STRAY && question->kind != DEEP_OUTSIDE_VARIABLE) {
        if (question->kind == DEEP_MISALIGNED || question->kind == DEEP_UNWRITTEN)
            offence->block = block_at_launch(question->address, asker);
        offence->is_skipped = question->kind < DEEP_UNWRITTEN && question->would_skip;
        return false;
    }
    /* The buffer that a right access is in may be missing from the table. */
    if (question->kind == DEEP_STRAY && heap_ran_out()) {
        *permit = (DeepPermit){{0, DEEP_UNBOUNDED}, {0, DEEP_UNBOUNDED}};
        return true;
    }
    offence->ground = ground_at(question->address, question->origin, &asker->moment);
    if (question->kind == DEEP_STRAY && stray_is_allowed(offence, permit))
        return true;
    offence->is_skipped = !lands_in_live_memory(offence);
    return false;
}

static DeepRange live_around(const Offence *offence) {
    const DeepQuestion *question = &offence->asker.question;
    DeepRange range = offence->ground.range;
    /* The program may be correct, so nothing on that line may be skipped unasked. */
    if (offence->excuse != EXCUSE_NONE && !offence->is_skipped)
        return (DeepRange){0, DEEP_UNBOUNDED};
    if (offence->is_skipped || range.low == range.high)
        return (DeepRange){0};
    if (range.high < question->address + question->size)
        range.high = question->address + question->size;
    return range;
}

/* The threads that follow are judged by hints, and may yet reach a redzone. */
static void spare_redzones(const Offence *offence) {
    Allocation before;
    if (offence->asker.question.kind != DEEP_STRAY || offence->asker.site.action == DEEP_READ)
        return;
    stray_writes_explain(offence->block.serial);
    if (offence->ground.kind != GROUND_BLOCK)
        stray_writes_explain(offence->ground.block.serial);
    if (pool_block_before(offence->asker.question.address, &before))
        stray_writes_explain(before.serial);
}

Offence *deep_judge(const DeepQuestion *question, uint64_t context, DeepAnswer *answer) {
    Offence found = {.suspects = NULL};
    DeepPermit permit = {0};
    asker_find(&found.asker, question, context);
    if (is_allowed(&found, &permit)) {
        answer->verdict = DEEP_ALLOWED;
        answer->permit = permit;
        return NULL;
    }
    answer->verdict = found.is_skipped ? DEEP_WRONG_SKIP : DEEP_WRONG;
    answer->permit = (DeepPermit){.reach = live_around(&found)};
    Offence *offence = heap_allocate(sizeof *offence);
    if (!offence)
        return NULL;
    *offence = found;
    offence->suspects = asker_suspects(&offence->asker);
    offence->device = driver_current_device();
    offence->time = clock_wall_us();
    spare_redzones(offence);
    return offence;
}

bool offence_is_over(const Offence *offence) {
    return asker_has_finished(&offence->asker);
}
