#include "symbolize/tail_calls.h"

#include "symbolize/callee_names.h"
#include "symbolize/function_name.h"
#include "symbolize/jumps.h"

#include <string.h>

/* Branches multiply the chains to try. */
enum {
    CALLS_FOLLOWED_MAX = 256
};

typedef struct {
    const BinaryParts *program;
    const Arrival *arrival;
    const Scope *arrival_function; /* NULL when it is not described in this program */
    TailCalls path;                /* outermost first */
    TailCalls found;
    bool arrived;
    unsigned calls_followed;
} Search;

/* A place whose scope is the real function at `address`, or NULL. */
static Place function_at(const BinaryParts *program, uint64_t address) {
    Place place = address ? debug_info_find(program->info, address) : (Place){0};
    while (place_move_to_caller(&place))
        ;
    return place;
}

static Linkage linkage_at(const Place *place, uint64_t entry) {
    return function_linkage(place_reader(place), entry);
}

static Place definition_of(const BinaryParts *program, const Place *caller, uint64_t callee) {
    Linkage linkage = linkage_at(caller, callee);
    uint64_t start = scopes_start_of(place_scopes(caller), callee, !linkage.is_external);
    if (start || !linkage.is_external || !linkage.name)
        return function_at(program, start);
    /* The name may be that of another file's static function, and the callee in a library. */
    Place named = function_at(program, symbols_address_of(program->symbols, linkage.name));
    return named.scope && linkage_at(&named, named.scope->die).is_external ? named : (Place){0};
}

static bool names_arrival(const Arrival *arrival, const char *name) {
    if (arrival->is_cuda && is_cuda_function(name))
        return !arrival->name || is_same_cuda_call(name, arrival->name);
    return name[0] && arrival->name && strcmp(name, arrival->name) == 0;
}

static bool arrive(Search *search) {
    if (search->arrived)
        return false;
    search->arrived = true;
    for (size_t i = search->path.count; i-- > 0;)
        search->found.addresses[search->found.count++] = search->path.addresses[i];
    return true;
}

static bool follow_call(Search *search, const Place *caller, const CallSite *call);

static bool follow_tail_calls(Search *search, const Place *function) {
    const Scopes *scopes = place_scopes(function);
    if (!function->scope->lists_tail_calls || search->path.count == TAIL_CALLS_MAX ||
        !jumps_are_listed(search->program->file, scopes, function->scope))
        return false;
    for (size_t i = 0; i < scopes->calls.count; i++) {
        const CallSite *call = &scopes->calls.items[i];
        if (!call->is_tail ||
            scopes_function(scopes, &scopes->items[call->scope]) != function->scope)
            continue;
        search->path.addresses[search->path.count++] = call->address;
        if (!follow_call(search, function, call))
            return false;
        search->path.count--;
    }
    return true;
}

/* False as soon as the answer is in doubt: a second chain arrives, or one cannot be followed. */
static bool follow_call(Search *search, const Place *caller, const CallSite *call) {
    if (!call->callee || ++search->calls_followed > CALLS_FOLLOWED_MAX)
        return false;
    const Arrival *arrival = search->arrival;
    Linkage linkage = linkage_at(caller, call->callee);
    const char *name = linkage.is_external && linkage.name ? linkage.name : "";
    /* The usual case, which needs no search of the symbols. */
    if (!arrival->is_cuda && names_arrival(arrival, name))
        return arrive(search);
    Place callee = definition_of(search->program, caller, call->callee);
    if (callee.scope)
        return callee.scope == search->arrival_function ? arrive(search)
                                                        : follow_tail_calls(search, &callee);
    if (names_arrival(arrival, name))
        return arrive(search);
    return is_cuda_function(name) || is_library_leaf(name);
}

TailCalls tail_calls_find(const BinaryParts *program, uint64_t address, const Arrival *arrival) {
    Place caller = function_at(program, address);
    const CallSite *call =
        caller.scope ? call_sites_find(&place_scopes(&caller)->calls, address) : NULL;
    if (!call)
        return (TailCalls){0};
    Search search = {.program = program,
                     .arrival = arrival,
                     .arrival_function = function_at(program, arrival->address).scope};
    return follow_call(&search, &caller, call) ? search.found : (TailCalls){0};
}
