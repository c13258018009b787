#include "instrument/ptx/edit.h"

#include "instrument/ptx/parser.h"
#include "instrument/ptx/types.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static PtxDeclaration *new_range(PtxFunction *function, const char *type) {
    PtxModule *module = function->module;
    PtxDeclaration *range = ptx_allocate(module, 1, sizeof *range);
    *range = (PtxDeclaration){.symbol = ptx_allocate(module, 1, sizeof(PtxSymbol)),
                              .attributes = ptx_format(module, ".reg .%s", type),
                              .dimensions = "",
                              .is_range = true};
    *range->symbol = (PtxSymbol){.kind = SYMBOL_REGISTER,
                                 .name = ptx_fresh_name(module, '%'),
                                 .space = SPACE_REGISTER,
                                 .size = ptx_type_size(type),
                                 .align = ptx_type_size(type),
                                 .is_predicate = strcmp(type, "pred") == 0};
    if (!range->symbol->size && !range->symbol->is_predicate)
        ptx_note_problem(module, type, "is not a type");
    ptx_list_add(module, &function->heading->hoisted, range);
    return range;
}

const char *ptx_new_register(PtxFunction *function, const char *type) {
    PtxModule *module = function->module;
    PtxEntry *entry = ptx_table_entry(module, &function->heading->fresh, word_of(type));
    if (!entry->value)
        entry->value = new_range(function, type);
    PtxDeclaration *range = entry->value;
    char name[48];
    snprintf(name, sizeof name, "%s%" PRIu32, range->symbol->name, range->count++);
    return ptx_scope_add(module, function->heading->body, word_of(name), *range->symbol)->name;
}

const char *ptx_new_label(PtxFunction *function) {
    Word name = word_of(ptx_fresh_name(function->module, '$'));
    PtxSymbol label = {.kind = SYMBOL_LABEL};
    return ptx_scope_add(function->module, function->heading->body, name, label)->name;
}

__attribute__((format(printf, 1, 0))) static char *text_of(const char *format, va_list arguments) {
    char *text;
    size_t size;
    FILE *out = ptx_open_text(&text, &size);
    vfprintf(out, format, arguments);
    ptx_close_text(out);
    return text;
}

static PtxParser adding_parser(PtxModule *module, const char *text) {
    PtxParser parser = ptx_parser(module, word_of(text), &module->contents->problem);
    parser.is_adding = true;
    return parser;
}

/* Nothing can stand before the body's own brace, so that means just after it. */
static PtxStatement *inside_body(const PtxFunction *function, PtxStatement *before) {
    return before == function->first ? before->next : before;
}

PtxStatement *ptx_insert(PtxFunction *function, PtxStatement *before, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of(format, arguments);
    va_end(arguments);

    before = inside_body(function, before);
    PtxStatement *after = before->previous;
    PtxParser parser = adding_parser(function->module, text);
    parser.scope = before->scope;
    parser.location = before->location;
    parser.last = after;
    ptx_parse_statements(&parser);
    free(text);
    if (function->heading->is_flat)
        ptx_flatten_between(function, after, before);
    return after->next;
}

static PtxOperand *copy_operands(PtxModule *module, const PtxOperand *originals, size_t count) {
    PtxOperand *copies = ptx_allocate(module, count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = originals[i];
        copies[i].items = copy_operands(module, originals[i].items, originals[i].count);
    }
    return copies;
}

static void set_guard(PtxModule *module, PtxStatement *statement, const char *guard) {
    statement->guard_is_negated = *guard == '!';
    Word name = word_of(guard + statement->guard_is_negated);
    statement->guard = ptx_scope_find(module, statement->scope, name);
    if (!statement->guard || !statement->guard->is_predicate)
        ptx_note_problem(module, guard, "is not a predicate");
}

PtxStatement *ptx_insert_copy(PtxFunction *function, PtxStatement *before,
                              const PtxStatement *original, const char *guard) {
    PtxModule *module = function->module;
    before = inside_body(function, before);
    if (original->kind != STATEMENT_INSTRUCTION) {
        ptx_note_problem(module, function->symbol->name, "has a copy of what is no instruction");
        return before;
    }
    PtxStatement *copy = ptx_allocate(module, 1, sizeof *copy);
    *copy = *original;
    copy->modifiers = memcpy(ptx_allocate(module, copy->modifier_count, sizeof(const char *)),
                             original->modifiers, copy->modifier_count * sizeof(const char *));
    copy->operands = copy_operands(module, original->operands, original->operand_count);
    copy->scope = before->scope;
    if (guard)
        set_guard(module, copy, guard);
    copy->previous = before->previous;
    copy->next = before;
    copy->previous->next = before->previous = copy;
    return copy;
}

void ptx_declare(PtxModule *module, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of(format, arguments);
    va_end(arguments);
    PtxParser parser = adding_parser(module, text);
    ptx_parse_items(&parser);
    free(text);
}

static PtxDirective *find_directive(const PtxFunction *function, const char *name) {
    const PtxList *directives = &function->heading->directives;
    for (size_t i = 0; i < directives->count; i++)
        if (strcmp(((PtxDirective *)directives->items[i])->name, name) == 0)
            return directives->items[i];
    return NULL;
}

int64_t ptx_directive(const PtxFunction *function, const char *name) {
    const PtxDirective *directive = find_directive(function, name);
    if (!directive)
        return -1;
    PtxLexer lexer = ptx_lexer(word_of(directive->arguments));
    uint64_t value;
    return ptx_take_integer(&lexer, &value) && value <= INT64_MAX ? (int64_t)value : 0;
}

void ptx_set_directive(PtxFunction *function, const char *name, uint64_t value) {
    PtxModule *module = function->module;
    PtxDirective *directive = find_directive(function, name);
    if (!directive) {
        directive = ptx_allocate(module, 1, sizeof *directive);
        directive->name = ptx_intern(module, word_of(name));
        ptx_list_add(module, &function->heading->directives, directive);
    }
    directive->arguments = ptx_format(module, "%" PRIu64, value);
}

static void check_names(PtxModule *module, PtxScope *scope, PtxOperand *operand) {
    for (size_t i = 0; i < operand->count; i++)
        check_names(module, scope, &operand->items[i]);
    if (!operand->count && !ptx_resolve(module, scope, operand, true))
        ptx_note_problem(module, operand->text, "is used by added code, but is not declared");
    if (operand->symbol && operand->symbol->kind == SYMBOL_LABEL && !operand->symbol->label)
        ptx_note_problem(module, operand->symbol->name, "is branched to, but was never placed");
}

const char *ptx_edit_problem(const PtxModule *module) {
    const PtxContents *contents = module->contents;
    for (size_t i = 0; i < contents->unresolved.count; i++) {
        const PtxStatement *statement = contents->unresolved.items[i];
        for (size_t j = 0; j < statement->operand_count; j++)
            check_names(statement->scope->function->module, statement->scope,
                        &statement->operands[j]);
    }
    return contents->problem.length ? contents->problem.text : NULL;
}
