#include "instrument/ptx/parser.h"

#include <string.h>

enum {
    SCOPES_AROUND_BODY = 1 /* that of the parameters */
};

static PtxStatement *add(PtxParser *parser, PtxStatementKind kind) {
    PtxStatement *statement = ptx_allocate(parser->module, 1, sizeof *statement);
    statement->kind = kind;
    statement->location = parser->location;
    statement->is_added = parser->is_adding;
    statement->scope = parser->scope;
    statement->previous = parser->last;
    if (parser->last) {
        statement->next = parser->last->next;
        parser->last->next = statement;
    }
    if (statement->next)
        statement->next->previous = statement;
    return parser->last = statement;
}

static bool resolve_operands(PtxModule *module, PtxStatement *statement, bool with_labels) {
    bool is_whole = true;
    for (size_t i = 0; i < statement->operand_count; i++)
        is_whole &= ptx_resolve(module, statement->scope, &statement->operands[i], with_labels);
    return is_whole;
}

static void resolve_or_wait(PtxParser *parser, PtxStatement *statement) {
    if (!resolve_operands(parser->module, statement, false))
        ptx_list_add(parser->module, &parser->waiting, statement);
}

static void resolve_waiting(PtxParser *parser) {
    PtxModule *module = parser->module;
    for (size_t i = 0; i < parser->waiting.count; i++) {
        PtxStatement *statement = parser->waiting.items[i];
        resolve_operands(module, statement, true);
        if (parser->is_adding)
            ptx_list_add(module, &module->contents->unresolved, statement);
    }
    parser->waiting.count = 0;
}

static void parse_guard(PtxParser *parser, PtxStatement *statement) {
    statement->guard_is_negated = ptx_take_sign(&parser->lexer, '!');
    statement->guard = ptx_scope_find(parser->module, parser->scope, parser->lexer.token);
    if (!statement->guard || statement->guard->space != SPACE_REGISTER)
        ptx_fail_expecting(parser, "a declared predicate");
    ptx_advance(&parser->lexer);
}

static const char *take_dotted(PtxParser *parser) {
    const char *word = ptx_intern(parser->module, parser->lexer.token) + 1;
    ptx_advance(&parser->lexer);
    return word;
}

static void parse_modifiers(PtxParser *parser, PtxStatement *statement) {
    size_t count = 0;
    for (PtxLexer ahead = parser->lexer; ahead.kind == TOKEN_DOTTED; ptx_advance(&ahead))
        count++;
    statement->modifiers = ptx_allocate(parser->module, count, sizeof(const char *));
    while (statement->modifier_count < count)
        statement->modifiers[statement->modifier_count++] = take_dotted(parser);
}

static void parse_instruction(PtxParser *parser, PtxStatement *statement, Word opcode) {
    statement->opcode = ptx_intern(parser->module, opcode);
    statement->used_bytes = parser->used_bytes;
    parser->used_bytes = 0;
    parse_modifiers(parser, statement);
    ptx_parse_operands(parser, statement);
    ptx_expect_sign(parser, ';');
    resolve_or_wait(parser, statement);
}

/* This pragma is about the next instruction, so it is kept with it: nothing may come between. */
static bool take_used_bytes(PtxParser *parser) {
    static const char start[] = "\"used_bytes_mask ";
    PtxLexer ahead = parser->lexer;
    if (!ptx_take_word(&ahead, ".pragma") || ahead.token.length <= strlen(start) ||
        memcmp(ahead.token.start, start, strlen(start)) != 0)
        return false;
    PtxLexer inside = ptx_lexer((Word){ahead.token.start + 1, ahead.token.length - 2});
    uint64_t mask;
    ptx_advance(&inside);
    ptx_advance(&ahead);
    if (!ptx_take_integer(&inside, &mask) || !ptx_take_sign(&ahead, ';'))
        return false;
    parser->used_bytes = (uint32_t)mask;
    parser->lexer = ahead;
    return true;
}

static void parse_directive(PtxParser *parser, PtxStatement *statement) {
    const char *start = parser->lexer.token.start;
    statement->opcode = ptx_intern(parser->module, parser->lexer.token) + 1;
    ptx_skip_directive(parser);
    statement->operands = ptx_allocate(parser->module, 1, sizeof(PtxOperand));
    statement->operands[statement->operand_count++] = ptx_phrase_since(parser, start);
    if (strcmp(statement->opcode, "callprototype") != 0)
        resolve_or_wait(parser, statement);
}

/* ptx_new_label declares a label that is placed later. */
static PtxSymbol *declare_label(PtxParser *parser, Word name) {
    const PtxScope *body = parser->scope->function->heading->body;
    PtxSymbol *symbol = ptx_table_get(&body->symbols, name);
    if (symbol && symbol->kind == SYMBOL_LABEL && !symbol->label)
        return symbol;
    symbol = ptx_table_get(&parser->scope->symbols, name);
    if (symbol)
        ptx_fail(parser, ptx_format(parser->module, "%.80s is declared twice", symbol->name));
    return ptx_scope_add(parser->module, parser->scope, name, (PtxSymbol){.kind = SYMBOL_LABEL});
}

/* The label of a table or a prototype is one statement with it. */
static void parse_label(PtxParser *parser, Word name) {
    PtxSymbol *symbol = declare_label(parser, name);
    bool names_directive =
        ptx_word_in(parser->lexer.token, ".callprototype .calltargets .branchtargets");
    symbol->label = add(parser, names_directive ? STATEMENT_DIRECTIVE : STATEMENT_LABEL);
    symbol->label->symbol = symbol;
    if (names_directive)
        parse_directive(parser, symbol->label);
}

static void parse_declarations(PtxParser *parser, PtxLinkage linkage) {
    PtxDeclaration *declaration = NULL;
    do {
        declaration = ptx_parse_declaration(parser, SYMBOL_VARIABLE, linkage, declaration);
        add(parser, STATEMENT_DECLARATION)->declaration = declaration;
        parser->scope->has_parameters |= declaration->symbol->space == SPACE_PARAM;
    } while (ptx_take_sign(&parser->lexer, ','));
    ptx_expect_sign(parser, ';');
}

static void parse_dotted(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (ptx_take_word(lexer, ".loc")) {
        parser->location = ptx_parse_location(parser);
        add(parser, STATEMENT_LOCATION);
        return;
    }
    PtxLinkage linkage = ptx_parse_linkage(parser);
    if (linkage != LINKAGE_NONE || ptx_at_declaration(parser))
        parse_declarations(parser, linkage);
    else if (ptx_word_in(lexer->token, ".entry .func"))
        ptx_fail_expecting(parser, "'}'");
    else if (!take_used_bytes(parser))
        parse_directive(parser, add(parser, STATEMENT_DIRECTIVE));
}

static void open_scope(PtxParser *parser) {
    if (parser->scope->depth == SCOPES_AROUND_BODY + PTX_NESTING_LIMIT)
        ptx_fail(parser,
                 ptx_format(parser->module, "scopes nest more than %d deep", PTX_NESTING_LIMIT));
    add(parser, STATEMENT_OPEN);
    parser->scope = ptx_scope_open(parser->module, parser->scope, parser->scope->function);
}

static void close_scope(PtxParser *parser) {
    add(parser, STATEMENT_CLOSE);
    parser->scope = parser->scope->parent;
}

static void parse_statement(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer->kind == TOKEN_NAME) {
        Word name = ptx_expect_name(parser);
        if (ptx_take_sign(lexer, ':'))
            parse_label(parser, name);
        else
            parse_instruction(parser, add(parser, STATEMENT_INSTRUCTION), name);
    } else if (lexer->kind == TOKEN_DOTTED) {
        parse_dotted(parser);
    } else if (ptx_take_sign(lexer, '@')) {
        PtxStatement *statement = add(parser, STATEMENT_INSTRUCTION);
        parse_guard(parser, statement);
        parse_instruction(parser, statement, ptx_expect_name(parser));
    } else if (ptx_take_sign(lexer, '{')) {
        open_scope(parser);
    } else if (!ptx_take_sign(lexer, ';')) {
        ptx_fail_expecting(parser, "a statement");
    }
}

/* Stops at the end of the text, or at the brace that closes the present scope. */
static void parse_scope(PtxParser *parser) {
    const PtxScope *outermost = parser->scope;
    while (parser->lexer.kind != TOKEN_END) {
        if (!ptx_at_sign(&parser->lexer, '}')) {
            parse_statement(parser);
        } else if (parser->scope == outermost) {
            break;
        } else {
            ptx_advance(&parser->lexer);
            close_scope(parser);
        }
    }
    while (parser->scope != outermost) {
        ptx_fail_expecting(parser, "'}'");
        close_scope(parser);
    }
    resolve_waiting(parser);
}

void ptx_parse_body(PtxParser *parser, PtxFunction *function) {
    parser->last = NULL;
    parser->location = NULL;
    parser->used_bytes = 0;
    ptx_expect_sign(parser, '{');
    open_scope(parser);
    function->first = parser->last;
    function->heading->body = parser->scope;
    parse_scope(parser);
    ptx_expect_sign(parser, '}');
    close_scope(parser);
    function->last = parser->last;
}

void ptx_parse_statements(PtxParser *parser) {
    parse_scope(parser);
    if (parser->lexer.kind != TOKEN_END)
        ptx_fail_expecting(parser, "a statement");
}
