#include "instrument/ptx/parser.h"
#include "instrument/ptx/types.h"

#include <string.h>

PtxLinkage ptx_parse_linkage(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (ptx_take_word(lexer, ".visible"))
        return LINKAGE_VISIBLE;
    if (ptx_take_word(lexer, ".extern"))
        return LINKAGE_EXTERN;
    if (ptx_take_word(lexer, ".weak"))
        return LINKAGE_WEAK;
    return ptx_take_word(lexer, ".common") ? LINKAGE_COMMON : LINKAGE_NONE;
}

bool ptx_at_declaration(const PtxParser *parser) {
    return ptx_word_in(parser->lexer.token,
                       ".reg .param .shared .local .global .const .tex .align .attribute");
}

static void parse_attributes(PtxParser *parser, PtxDeclaration *declaration) {
    PtxLexer *lexer = &parser->lexer;
    const char *start = lexer->token.start;
    while (lexer->kind == TOKEN_DOTTED || lexer->kind == TOKEN_NUMBER || ptx_at_sign(lexer, '('))
        ptx_skip_group(parser);
    declaration->attributes = ptx_intern(parser->module, ptx_text_since(lexer, start));
}

/* What follows .ptr describes the memory that a parameter points to. */
static PtxSymbol read_attributes(PtxModule *module, PtxDeclaration *declaration) {
    PtxSymbol symbol = {.linkage = declaration->linkage};
    uint32_t lanes = 1;
    uint64_t align = 0;
    declaration->type = "";
    PtxLexer lexer = ptx_lexer(word_of(declaration->attributes));
    while (lexer.kind != TOKEN_END && !ptx_take_word(&lexer, ".ptr")) {
        const char *word = ptx_intern(module, lexer.token) + 1;
        ptx_advance(&lexer);
        if (strcmp(word, "align") == 0)
            ptx_take_integer(&lexer, &align);
        else if (ptx_vector_length(word))
            lanes = ptx_vector_length(word);
        else if (ptx_type_size(word) || strcmp(word, "pred") == 0)
            declaration->type = word;
        else if (symbol.space == SPACE_GENERIC)
            symbol.space = ptx_space_named(word);
    }
    symbol.is_predicate = strcmp(declaration->type, "pred") == 0;
    symbol.size = lanes * ptx_type_size(declaration->type);
    symbol.align = (uint32_t)(align ? align : symbol.size);
    return symbol;
}

static void parse_dimensions(PtxParser *parser, PtxDeclaration *declaration, uint64_t *size) {
    PtxLexer *lexer = &parser->lexer;
    const char *start = lexer->token.start;
    while (ptx_at_sign(lexer, '[')) {
        PtxLexer inside = *lexer;
        uint64_t length;
        ptx_advance(&inside);
        if (!ptx_take_sum(&inside, &length) || !ptx_at_sign(&inside, ']') ||
            __builtin_mul_overflow(*size, length, size) || *size > PTX_FARTHEST)
            *size = 0;
        ptx_skip_group(parser);
    }
    declaration->dimensions = ptx_intern(parser->module, ptx_text_since(lexer, start));
}

static void parse_initializer(PtxParser *parser, PtxDeclaration *declaration) {
    PtxLexer *lexer = &parser->lexer;
    const char *start = lexer->token.start;
    while (!parser->has_failed && !ptx_at_sign(lexer, ';') && !ptx_at_sign(lexer, ','))
        ptx_skip_group(parser);
    declaration->initializer = ptx_allocate(parser->module, 1, sizeof(PtxOperand));
    *declaration->initializer = ptx_phrase_since(parser, start);
    ptx_resolve(parser->module, parser->scope, declaration->initializer, true);
}

/* A variable of the module may be declared .extern as well as defined. */
static PtxSymbol *declare(PtxParser *parser, Word name, PtxSymbol pattern) {
    PtxSymbol *known = ptx_table_get(&parser->scope->symbols, name);
    bool is_external =
        known && (known->linkage == LINKAGE_EXTERN || pattern.linkage == LINKAGE_EXTERN);
    if (known && is_external && known->kind == pattern.kind && known->space == pattern.space) {
        pattern.name = known->name;
        pattern.index = known->index;
        if (pattern.linkage != LINKAGE_EXTERN)
            *known = pattern;
        return known;
    }
    if (known && !ptx_word_in(name, "_"))
        ptx_fail(parser, ptx_format(parser->module, "%.80s is declared twice", known->name));
    return ptx_scope_add(parser->module, parser->scope, name, pattern);
}

PtxDeclaration *ptx_parse_declaration(PtxParser *parser, PtxSymbolKind kind, PtxLinkage linkage,
                                      const PtxDeclaration *previous) {
    PtxModule *module = parser->module;
    PtxDeclaration *declaration = ptx_allocate(module, 1, sizeof *declaration);
    declaration->linkage = linkage;
    if (previous)
        declaration->attributes = previous->attributes;
    else
        parse_attributes(parser, declaration);
    PtxSymbol pattern = read_attributes(module, declaration);
    if (pattern.space == SPACE_GENERIC)
        ptx_fail_expecting(parser, "a state space");
    bool is_register = kind == SYMBOL_VARIABLE && pattern.space == SPACE_REGISTER;
    pattern.kind = is_register ? SYMBOL_REGISTER : kind;

    Word name = ptx_expect_name(parser);
    declaration->is_range = ptx_take_sign(&parser->lexer, '<');
    if (declaration->is_range) {
        declaration->count = ptx_expect_count(parser);
        ptx_expect_sign(parser, '>');
    }
    parse_dimensions(parser, declaration, &pattern.size);
    if (declaration->is_range) {
        pattern.name = ptx_intern(module, name);
        if (ptx_table_get(&parser->scope->ranges, name))
            ptx_fail(parser, ptx_format(module, "%.80s<> is declared twice", pattern.name));
        declaration->symbol = ptx_allocate(module, 1, sizeof pattern);
        *declaration->symbol = pattern;
        ptx_scope_bind_range(module, parser->scope, declaration);
    } else {
        declaration->symbol = declare(parser, name, pattern);
    }
    if (ptx_take_sign(&parser->lexer, '='))
        parse_initializer(parser, declaration);
    return declaration;
}
