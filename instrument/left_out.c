/* The notes are an object of functions' symbols, each with an object of reasons by check. */
#include "instrument/left_out.h"

#include "instrument/ptx/instruction.h"

#include <jansson.h>
#include <stdlib.h>

/* Without it a kernel would pass for checked. */
static void put(json_t *object, const char *name, json_t *value) {
    if (json_object_set_new_nocheck(object, name, value) != 0)
        abort();
}

static bool add_reason(json_t *notes, const char *symbol, const char *check, const char *reason) {
    if (!json_object_get(notes, symbol))
        put(notes, symbol, json_object());
    json_t *reasons = json_object_get(notes, symbol);
    if (json_object_get(reasons, check))
        return false;
    put(reasons, check, json_string_nocheck(reason));
    return true;
}

void rewrite_leave_out(Rewrite *rewrite, const PtxFunction *function, const char *check,
                       const char *reason) {
    if (!rewrite->left_out)
        rewrite->left_out = json_object();
    add_reason(rewrite->left_out, function->symbol->name, check, reason);
}

static bool inherit(json_t *notes, const PtxFunction *caller, const PtxSymbol *callee) {
    json_t *reasons = json_object_get(notes, callee->name);
    bool is_changed = false;
    for (void *at = json_object_iter(reasons); at; at = json_object_iter_next(reasons, at))
        is_changed |= add_reason(notes, caller->symbol->name, json_object_iter_key(at),
                                 json_string_value(json_object_iter_value(at)));
    return is_changed;
}

static bool inherit_from_callees(json_t *notes, const PtxFunction *caller) {
    bool is_changed = false;
    bool calls_pointer = false;
    for (const PtxStatement *each = caller->first; each; each = each->next) {
        if (ptx_callee(each))
            is_changed |= inherit(notes, caller, ptx_callee(each));
        else
            calls_pointer |= ptx_is(each, "call");
    }
    if (!calls_pointer)
        return is_changed;
    for (const PtxFunction *each = caller->module->functions; each; each = each->next)
        is_changed |= !each->is_kernel && inherit(notes, caller, each->symbol);
    return is_changed;
}

static void write_kernel(FILE *out, json_t *notes, const char *symbol) {
    json_t *reasons = json_object_get(notes, symbol);
    for (void *at = json_object_iter(reasons); at; at = json_object_iter_next(reasons, at))
        fprintf(out, "%s %s %s\n", symbol, json_object_iter_key(at),
                json_string_value(json_object_iter_value(at)));
}

void left_out_write(Rewrite *rewrite) {
    FILE *out = rewrite_section(rewrite, "left_out");
    for (bool is_changed = rewrite->left_out; is_changed;) {
        is_changed = false;
        for (const PtxFunction *each = rewrite->module->functions; each; each = each->next)
            is_changed |= inherit_from_callees(rewrite->left_out, each);
    }
    for (const PtxFunction *each = rewrite->module->functions; each; each = each->next)
        if (each->is_kernel && each->first)
            write_kernel(out, rewrite->left_out, each->symbol->name);
    json_decref(rewrite->left_out);
    rewrite->left_out = NULL;
}
