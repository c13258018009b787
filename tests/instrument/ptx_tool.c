/* Runs one part of instrument/ptx, and prints what came of it: ptx_tool VERB FILE [MORE...]
 * A refusal goes to standard error, with status 1. */
#include "instrument/access.h"
#include "instrument/ptx/cfg.h"
#include "instrument/ptx/edit.h"
#include "instrument/ptx/instruction.h"
#include "instrument/ptx/link.h"
#include "instrument/ptx/parse.h"
#include "instrument/ptx/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static FILE *out;

static _Noreturn void refuse(const char *why) {
    fprintf(stderr, "%s\n", why);
    _Exit(1);
}

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        refuse("cannot read the file");
    *size = (size_t)ftell(file);
    rewind(file);
    char *text = calloc(*size + 1, 1);
    if (!text || fread(text, 1, *size, file) != *size)
        refuse("cannot read the file");
    fclose(file);
    return text;
}

static PtxModule *parse_file(const char *path) {
    size_t size;
    char *text = read_file(path, &size);
    Message problem = {0};
    PtxModule *module = ptx_parse(text, size, &problem);
    free(text);
    if (!module)
        refuse(problem.text);
    return module;
}

static PtxModule *link_files(char **paths, size_t count) {
    size_t size;
    for (size_t i = 0; i < count; i++)
        paths[i] = read_file(paths[i], &size);
    Message reason = {0};
    PtxModule *module = ptx_link(paths, count, &reason);
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    if (!module)
        refuse(reason.text);
    return module;
}

static void print_graph(PtxFunction *function) {
    PtxGraph graph = ptx_graph(function);
    for (const PtxBlock *block = graph.blocks; block < graph.blocks + graph.count; block++) {
        fprintf(out, "%zu to", block->index);
        for (size_t i = 0; i < block->successor_count; i++)
            fprintf(out, " %zu", block->successors[i]->index);
        fputs("; from", out);
        for (size_t i = 0; i < block->predecessor_count; i++)
            fprintf(out, " %zu", block->predecessors[i]->index);
        fputs("; under", out);
        for (const PtxBlock *above = block->dominator; above; above = above->dominator)
            fprintf(out, " %zu", above->index);
        fputs("; over", out);
        for (size_t i = 0; i < graph.count; i++)
            if (ptx_dominates(block, &graph.blocks[i]))
                fprintf(out, " %zu", i);
        fprintf(out, ";%s%s%s\n", block->is_reached ? "" : " unreached",
                block->is_in_loop ? " loop" : "", block->may_leave ? " leaves" : "");
    }
}

static void print_member(PtxModule *module, const char *name, const PtxOperand *operand) {
    if (operand)
        fprintf(out, " %s=%s", name, ptx_operand_text(module, operand));
}

static void print_accesses(PtxModule *module, PtxStatement *statement) {
    static const char *const actions[] = {"read", "write", "update"};
    static const char *const spaces[] = {"generic", "register", "global", "shared", "cluster",
                                         "local",   "const",    "param",  "other"};
    Access accesses[ACCESS_LIMIT];
    size_t count = accesses_of(statement, accesses);
    for (const Access *access = accesses; access < accesses + count; access++) {
        fprintf(out, "%s %s %s %" PRIu32 "/%" PRIu32, actions[access->action],
                spaces[access->space], ptx_operand_text(module, access->address), access->size,
                access->alignment);
        print_member(module, "length", access->length);
        print_member(module, "ignored", access->ignored);
        print_member(module, "value", access->value);
        fprintf(out, "%s; ", access->is_ordered ? " ordered" : "");
    }
    fputs(writes_unseen(statement, SPACE_GLOBAL) ? "unseen global; " : "", out);
    fputs(writes_unseen(statement, SPACE_SHARED) ? "unseen shared; " : "", out);
}

static void print_register(PtxSymbol *symbol, void *state) {
    fprintf(out, "%s%s ", (const char *)state, symbol->name);
}

static void print_effects(PtxModule *module, PtxStatement *statement) {
    (void)module;
    ptx_visit_written(statement, print_register, (char[]){">"});
    ptx_visit_read(statement, print_register, (char[]){"<"});
    if (ptx_callee(statement))
        fprintf(out, "calls %s ", ptx_callee(statement)->name);
    fputs(ptx_is_solitary(statement) ? "solitary" : "", out);
}

static void print_location(PtxModule *module, PtxStatement *statement) {
    fprintf(out, "%s", statement->opcode);
    for (const PtxLocation *at = statement->location; at; at = at->inlined_at) {
        const char *path = ptx_file(module, at->file);
        fprintf(out, " %s@%s:%" PRIu32, at->function ? at->function : "", path ? path : "?",
                at->line);
    }
}

static void print_symbols(PtxModule *module, PtxStatement *statement) {
    (void)module;
    for (size_t i = 0; i < statement->operand_count; i++) {
        const PtxSymbol *symbol = statement->operands[i].symbol;
        if (symbol && symbol->kind != SYMBOL_REGISTER)
            fprintf(out, "%s %" PRIu64 "/%" PRIu32 " ", symbol->name, symbol->size, symbol->align);
    }
}

static const struct {
    const char *verb;
    void (*describe)(PtxModule *module, PtxStatement *statement);
} descriptions[] = {{"accesses", print_accesses},
                    {"effects", print_effects},
                    {"locations", print_location},
                    {"symbols", print_symbols}};

/* A line for each instruction. False when the verb is not one of these. */
static bool describe(PtxModule *module, const char *verb) {
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++) {
        if (strcmp(verb, descriptions[i].verb) != 0)
            continue;
        for (PtxFunction *function = module->functions; function; function = function->next)
            for (PtxStatement *at = function->first; at; at = at->next)
                if (at->kind == STATEMENT_INSTRUCTION) {
                    descriptions[i].describe(module, at);
                    fputc('\n', out);
                }
        return true;
    }
    return false;
}

/* As the bounds pass does: each access may instead run as a copy at the end of the body. */
static void add_detours(PtxFunction *function) {
    PtxStatement *end = ptx_insert(function, function->last, "ret;");
    for (PtxStatement *at = function->first; at != end; at = at->next) {
        Access accesses[ACCESS_LIMIT];
        if (!accesses_of(at, accesses))
            continue;
        const char *away = ptx_new_label(function), *back = ptx_new_label(function);
        const char *time = ptx_new_register(function, "b32");
        const char *is_due = ptx_new_register(function, "pred");
        ptx_insert(function, at, "mov.u32 %s, %%clock; setp.eq.u32 %s, %s, 0; @%s bra %s;", time,
                   is_due, time, is_due, away);
        ptx_insert(function, at->next, "%s:", back);
        ptx_insert(function, function->last, "%s:", away);
        ptx_insert_copy(function, function->last, at, NULL);
        ptx_insert(function, function->last, "bra %s;", back);
    }
}

static void edit(PtxFunction *function, const char *verb, char **more) {
    ptx_flatten(function);
    if (strcmp(verb, "detour") == 0) {
        ptx_graph(function);
        add_detours(function);
    } else if (strcmp(verb, "insert") == 0) {
        ptx_insert(function, function->first->next, "%s", more[0]);
    } else if (strcmp(verb, "import") == 0 && function->is_kernel) {
        ptx_insert_call(function, function->first->next, ptx_new_register(function, "b32"), more[1],
                        "7", NULL);
    } else if (strcmp(verb, "limit") == 0 && function->is_kernel) {
        ptx_set_directive(function, "maxnreg", (uint64_t)(ptx_directive(function, more[0]) + 40));
    }
}

static void run(PtxModule *module, const char *verb, char **more) {
    if (describe(module, verb))
        return;
    if (strcmp(verb, "import") == 0) {
        PtxModule *library = parse_file(more[0]);
        ptx_import(module, library, more[1]);
        ptx_release(library);
    }
    bool shows_graph = strcmp(verb, "graph") == 0;
    for (PtxFunction *function = module->functions; function; function = function->next)
        if (function->first && shows_graph)
            print_graph(function);
        else if (function->first && !function->is_added && strcmp(verb, "print") != 0)
            edit(function, verb, more);
    if (!shows_graph)
        ptx_print(module, out);
}

static uint32_t random_below(size_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 33) % limit);
}

/* Returns the new size, which is never larger. */
static size_t damage(char *text, size_t size) {
    static const char signs[] = "{}[]();:,.@!%$<>|\"/*+-09\n _";
    size_t at = random_below(size), length = random_below(size - at < 40 ? size - at : 40);
    switch (random_below(8)) {
    case 0:
        return at + 1;
    case 1:
        text[at] = (char)random_below(256);
        return size;
    case 2:
    case 3:
        memmove(text + at, text + random_below(size - length), length);
        return size;
    case 4:
    case 5:
        memmove(text + at, text + at + length, size - at - length);
        return size - length;
    default:
        text[at] = signs[random_below(sizeof signs - 1)];
        return size;
    }
}

static void use_in_every_way(PtxModule *module) {
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++)
        describe(module, descriptions[i].verb);
    run(module, "graph", NULL);
    run(module, "detour", NULL);
    ptx_edit_problem(module);
}

/* Each text is in memory of its exact size, so that a read past its end is seen. */
static bool try_damaged(char *whole, size_t size) {
    char *text = strdup(whole);
    for (uint32_t count = 1 + random_below(3); count--;)
        size = damage(text, size);
    char *exact = memcpy(malloc(size), text, size);
    Message problem = {0};
    PtxModule *module = ptx_parse(exact, size, &problem);
    if (module)
        use_in_every_way(module);
    else if (!problem.length)
        refuse("a refusal has no reason");
    ptx_release(module);
    text[size] = '\0';
    ptx_release(ptx_link((char *[]){text, whole}, 1 + random_below(2), &problem));
    free(exact);
    free(text);
    return module != NULL;
}

static void try_damage(const char *path, long rounds) {
    size_t size;
    char *whole = read_file(path, &size);
    out = fopen("/dev/null", "w");
    long parsed = 0;
    for (long i = 0; i < rounds; i++)
        parsed += try_damaged(whole, size);
    printf("%ld\n", parsed);
    free(whole);
}

int main(int count, char **arguments) {
    const char *verb = arguments[1];
    if (strcmp(verb, "damage") == 0) {
        try_damage(arguments[2], strtol(arguments[3], NULL, 10));
        return 0;
    }
    out = stdout;
    bool links = strcmp(verb, "link") == 0;
    PtxModule *module =
        links ? link_files(arguments + 2, (size_t)count - 2) : parse_file(arguments[2]);
    run(module, links ? "print" : verb, arguments + 3);
    if (ptx_edit_problem(module))
        refuse(ptx_edit_problem(module));
    ptx_release(module);
    return 0;
}
