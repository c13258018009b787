#include "instrument/bounds/runs.h"

#include "instrument/ptx/instruction.h"

enum {
    LENGTH_LIMIT = 256, /* statements */
    DEPTH_LIMIT = 8     /* of the arithmetic that is moved */
};

Step *steps_find(Origins *origins) {
    PtxFunction *function = origins->values->function;
    FrameSlots slots = frame_slots(origins->values);
    Step *first = NULL, **end = &first;
    for (PtxStatement *at = function->first; at; at = at->next) {
        Access accesses[ACCESS_LIMIT];
        Step step = {.statement = at};
        for (size_t i = 0, count = accesses_of(at, accesses); i < count; i++) {
            Target target = access_target(origins, &slots, &accesses[i]);
            if (target.kind != TARGET_NONE && step.count < ACCESS_LIMIT)
                step.targets[step.count++] = target;
        }
        if (step.count) {
            *end = ptx_allocate(function->module, 1, sizeof step);
            **end = step;
            end = &(*end)->next;
        }
    }
    return first;
}

static bool can_be_copied(const Values *values, const PtxStatement *statement) {
    return statement->kind == STATEMENT_LOCATION ||
           (ptx_is_solitary(statement) && !touches_product(&values->products, statement));
}

static bool has_length(const Step *step) {
    const Access *last = &step->targets[step->count - 1].access, *first = &step->targets[0].access;
    return first->length || first->ignored || last->length || last->ignored;
}

/* Whether all from `start` through the step can be one run, addresses aside. */
static bool can_reach(const Values *values, const Step *start, const Step *step) {
    size_t length = 0;
    for (const PtxStatement *at = start->statement; at != step->statement->next; at = at->next)
        if (length++ == LENGTH_LIMIT || !can_be_copied(values, at))
            return false;
    return !has_length(start) && !has_length(step);
}

/* The last statement before `end`, from `start` on, that writes the register; or NULL. */
static PtxStatement *last_writer(const PtxSymbol *symbol, const PtxStatement *start,
                                 const PtxStatement *end) {
    for (PtxStatement *at = end->previous; symbol && at != start->previous; at = at->previous)
        if (ptx_writes(at, symbol))
            return at;
    return NULL;
}

typedef struct {
    const PtxSymbol *symbol;
    bool is_found;
} Search;

static void compare_register(PtxSymbol *symbol, void *state) {
    Search *search = state;
    search->is_found |= symbol == search->symbol;
}

static bool is_touched(const PtxSymbol *symbol, const PtxStatement *start,
                       const PtxStatement *end) {
    Search search = {symbol, false};
    for (const PtxStatement *at = start; at != end; at = at->next) {
        ptx_visit_read(at, compare_register, &search);
        ptx_visit_written(at, compare_register, &search);
    }
    return search.is_found;
}

typedef struct {
    PtxStatement *start;
    const PtxStatement *reader;
    int depth;
    bool has_failed;
} Hoist;

/* Has what the reader sees in the register computed before the start. */
static void hoist_register(PtxSymbol *symbol, void *state) {
    Hoist *hoist = state;
    PtxStatement *writer =
        hoist->has_failed ? NULL : last_writer(symbol, hoist->start, hoist->reader);
    if (!writer)
        return;
    Hoist inner = {hoist->start, writer, hoist->depth + 1};
    inner.has_failed = inner.depth > DEPTH_LIMIT || !is_integer_arithmetic(writer) ||
                       is_touched(symbol, hoist->start, writer);
    ptx_visit_read(writer, hoist_register, &inner);
    if (!inner.has_failed)
        ptx_move(writer, hoist->start);
    hoist->has_failed = inner.has_failed;
}

static bool hoist_addresses(const Step *start, const Step *step) {
    Hoist hoist = {start->statement, step->statement};
    for (size_t i = 0; i < step->count; i++)
        hoist_register(step->targets[i].access.address->symbol, &hoist);
    hoist_register(step->statement->guard, &hoist);
    return !hoist.has_failed;
}

static bool is_known_at(const Step *start, const Step *step) {
    bool is_known = !last_writer(step->statement->guard, start->statement, step->statement);
    for (size_t i = 0; i < step->count; i++)
        is_known &= !last_writer(step->targets[i].access.address->symbol, start->statement,
                                 step->statement);
    return is_known;
}

static bool take_step(Run *run, Step *step) {
    Run longer = *run;
    for (size_t i = 0; i < step->count; i++) {
        size_t span = 0;
        while (span < longer.span_count && !span_take(&longer.spans[span], &step->targets[i]))
            span++;
        if (span == RUN_SPAN_LIMIT)
            return false;
        if (span == longer.span_count)
            longer.spans[longer.span_count++] = span_of(&step->targets[i]);
        step->spans[i] = span;
    }
    longer.last = step;
    *run = longer;
    return true;
}

typedef bool Joins(const Step *start, const Step *step);

static Run grow_run(const Values *values, Step *first, Joins *joins) {
    Run run = {first};
    take_step(&run, first);
    Step *step = first->next;
    for (size_t count = 1; step && count < RUN_STEP_LIMIT; count++, step = step->next)
        if (!can_reach(values, first, step) || !joins(first, step) || !take_step(&run, step))
            break;
    return run;
}

void steps_gather(const Values *values, Step *steps) {
    while (steps)
        steps = grow_run(values, steps, hoist_addresses).last->next;
}

Run run_from(const Values *values, Step *first) {
    return grow_run(values, first, is_known_at);
}
